add_library(ittg_util STATIC handle_map.c parse.c vector.c)

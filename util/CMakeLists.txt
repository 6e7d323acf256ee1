add_library(ittg_util STATIC handle_map.c values.c vector.c)

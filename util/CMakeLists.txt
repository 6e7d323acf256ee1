add_library(ittg_util STATIC values.c vector.c)

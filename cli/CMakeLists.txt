add_library(ittg_cli STATIC out_of_memory.c progress_line.c)
target_link_libraries(ittg_cli PUBLIC ittg_analysis)

add_library(bench_measure OBJECT measure.c)

add_executable(bench-tasks tasks.c)
target_link_libraries(bench-tasks PRIVATE bench_measure ittnotify)

add_library(bench_measure OBJECT measure.c)

add_executable(bench-tasks tasks.c)
target_link_libraries(bench-tasks PRIVATE bench_measure ittnotify)

add_executable(bench-functions functions.c)
target_compile_options(bench-functions PRIVATE -finstrument-functions)
target_link_libraries(bench-functions PRIVATE bench_measure)

add_executable(bench-layer layer.c)
target_link_libraries(bench-layer PRIVATE bench_measure vulkan_rig)

add_executable(bench-gl gl.c)
target_link_libraries(bench-gl PRIVATE bench_measure gl_rig)

add_executable(bench-write write.c)
target_link_libraries(bench-write PRIVATE ittg_script)

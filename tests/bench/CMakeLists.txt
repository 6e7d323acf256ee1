add_library(bench_rounds OBJECT rounds.c)
target_link_libraries(bench_rounds PUBLIC Threads::Threads)

add_executable(bench-tasks tasks.c)
target_link_libraries(bench-tasks PRIVATE bench_rounds ittnotify)

add_executable(bench-functions functions.c)
target_compile_options(bench-functions PRIVATE -finstrument-functions)
target_link_libraries(bench-functions PRIVATE bench_rounds)

add_executable(bench-locks locks.c)
target_link_libraries(bench-locks PRIVATE bench_rounds)

add_executable(bench-layer layer.c)
target_link_libraries(bench-layer PRIVATE bench_rounds ittnotify vulkan_rig)

add_executable(bench-gl gl.c)
target_link_libraries(bench-gl PRIVATE bench_rounds gl_rig)

add_executable(game-at-60 game.c)
target_link_libraries(game-at-60 PRIVATE corpus_gates)

add_library(bench_turns_xcb MODULE frame_turns.c)
target_compile_definitions(bench_turns_xcb PRIVATE POLL=xcb_poll_for_event RESULT=intptr_t)
add_library(bench_turns_xlib MODULE frame_turns.c)
target_compile_definitions(bench_turns_xlib PRIVATE POLL=XPending RESULT=int)

add_executable(bench-write write.c)
target_link_libraries(bench-write PRIVATE ittg_capture_fixture)

foreach(program bench-calls bench-calls-instrumented)
  add_executable(${program} calls.c)
  target_link_libraries(${program} PRIVATE ittnotify Threads::Threads)
endforeach()
target_compile_options(bench-calls-instrumented PRIVATE -finstrument-functions)

add_executable(bench-redraw redraw.c)
target_link_libraries(bench-redraw PRIVATE ittg_viewer)

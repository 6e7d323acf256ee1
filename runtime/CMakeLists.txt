add_library(ittg_settings STATIC settings.c)
target_link_libraries(ittg_settings PUBLIC ittg_util)

# The watcher in `itt-trace record` uses this too.
add_library(ittg_thread_poll STATIC thread_poll.c)

# The collector in itt/ adds its sources, so that it can inline the hot path.
add_library(ittg_recorder STATIC
  arena.c
  background.c
  clock.c
  counters.c
  definitions.c
  emit.c
  fd_snapshot.c
  fd_table.c
  frame_deadline.c
  gpu_module.c
  intern.c
  on_hitch.c
  own_totals.c
  process.c
  ring_space.c
  run_control.c
  runtime.c
  signs_of_life.c
  space.c
  stream.c
  system.c
  thread.c
  thread_events.c
  thread_times.c
  warning.c
)
target_link_libraries(ittg_recorder PUBLIC ittg_capture ittg_settings ittg_thread_poll Threads::Threads)
# So that a call to one of its own exports takes no more instructions than any other.
target_compile_options(ittg_recorder PRIVATE -fno-semantic-interposition -fno-plt)

# Linked into each library that times a graphics API, which must hold the recorder too.
add_library(ittg_gpu_timing STATIC
  gpu_clock_sync.c gpu_code.c gpu_exit.c gpu_pass_name.c gpu_timing.c gpu_unwind.c gpu_waits.c)
target_link_libraries(ittg_gpu_timing PUBLIC ittg_util)

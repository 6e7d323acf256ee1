add_library(ittg_cpu_perf STATIC
  command_server.c
  perf_source.c
  pid_map.c
  proc_reader.c
  sample_writer.c
  sampler.c
  shared_memory.c
  source.c
  spin_finder.c
  state_writer.c
  thread_table.c
  timer_source.c
  wait_writer.c
)
target_link_libraries(ittg_cpu_perf PUBLIC ittg_symbols PRIVATE ittg_capture ittg_recorder)
add_subdirectory(waits)
add_subdirectory(watcher)

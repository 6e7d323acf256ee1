add_library(ittg_settings STATIC settings.c values.c)

# The collector in itt/ adds its sources, so that it can inline the hot path.
add_library(itt_trace_recorder SHARED
  apart.c
  arena.c
  clock.c
  counters.c
  definitions.c
  events.c
  gpu_module.c
  guest.c
  hitches.c
  intern.c
  pause.c
  process.c
  sibling.c
  slots.c
  space.c
  stream.c
  system.c
  thread.c
  thread_life.c
  thread_times.c
)
target_link_libraries(itt_trace_recorder PRIVATE ittg_capture ittg_settings Threads::Threads)
target_compile_options(itt_trace_recorder PRIVATE -fno-semantic-interposition)
# Never unloaded: thread destructors, fork handlers and bound modules all point into it.
target_link_options(itt_trace_recorder PRIVATE
  LINKER:-z,nodelete LINKER:-z,now LINKER:-Bsymbolic-functions)
install(TARGETS itt_trace_recorder)

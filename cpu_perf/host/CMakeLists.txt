pkg_check_modules(CPU_PERF REQUIRED IMPORTED_TARGET libdw libelf glib-2.0)
add_library(ittg_cpu_perf STATIC
  address_space.c
  module.c
  perf_source.c
  sample_writer.c
  sampler.c
  shared_memory.c
  source.c
  symbols.c
  timer_source.c
)
target_link_libraries(ittg_cpu_perf PUBLIC PkgConfig::CPU_PERF PRIVATE ittg_capture itt_trace_recorder)

pkg_check_modules(CPU_PERF REQUIRED IMPORTED_TARGET libdw libelf glib-2.0)
add_library(ittg_cpu_perf STATIC
  address_space.c
  cfi.c
  code_origin.c
  code_shape.c
  elf_file.c
  instruction.c
  module.c
  pe_file.c
  pe_unwind.c
  perf_source.c
  places.c
  proc_reader.c
  sample_writer.c
  sampler.c
  shared_memory.c
  source.c
  source_lines.c
  spin_finder.c
  state_writer.c
  symbol_table.c
  symbols.c
  thread_table.c
  timer_source.c
  unwinder.c
  wait_writer.c
)
target_link_libraries(ittg_cpu_perf PUBLIC PkgConfig::CPU_PERF PRIVATE ittg_capture itt_trace_recorder)
add_subdirectory(waits)
add_subdirectory(watcher)

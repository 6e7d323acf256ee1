pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
add_library(ittg_symbols STATIC
  address_space.c
  code_origin.c
  code_shape.c
  elf/cfi.c
  elf/elf_file.c
  instruction.c
  instrumented.c
  module.c
  module_set.c
  pe/pe_file.c
  pe/pe_unwind.c
  places.c
  source_lines.c
  symbol_table.c
  unwinder.c
)
target_link_libraries(ittg_symbols PUBLIC PkgConfig::GLIB PkgConfig::LIBDW
  PRIVATE ittg_capture itt_trace_recorder)

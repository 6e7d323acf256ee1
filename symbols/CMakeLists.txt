pkg_check_modules(LIBDW REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)
# Only its header is used here. `itt-trace symbolize` loads the library.
pkg_check_modules(DEBUGINFOD REQUIRED libdebuginfod)
find_library(LIBIBERTY iberty REQUIRED)

add_library(ittg_symbols STATIC
  address_space.c
  build_id.c
  code_origin.c
  code_shape.c
  demangle.c
  elf/cfi.c
  elf/elf_file.c
  elf/loaded_image.c
  elf/source_lines.c
  function_names.c
  generated/generated_code.c
  generated/jitdump.c
  generated/method_name.c
  generated/perf_map.c
  held_file.c
  instruction.c
  late_names.c
  mapped_range.c
  module.c
  module_set.c
  pe/llvm_symbolizer.c
  pe/pdb.c
  pe/pe_file.c
  pe/pe_unwind.c
  pe/wine_stack.c
  places.c
  symbol_search.c
  symbol_table.c
  unwinder.c
)
target_link_libraries(ittg_symbols PUBLIC PkgConfig::GLIB PkgConfig::LIBDW
  PRIVATE ittg_capture ittg_recorder PkgConfig::JSON_C ${LIBIBERTY} ${CMAKE_DL_LIBS})

# scripts/fuzz builds these, with clang. Any other build only lists them for the linters.
function(add_fuzzer name)
  cmake_parse_arguments(FUZZER "" "" "SOURCES;LIBRARIES" ${ARGN})
  list(TRANSFORM FUZZER_SOURCES PREPEND ${PROJECT_SOURCE_DIR}/)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${name}.c cpu_limit.c ${FUZZER_SOURCES})
  target_link_libraries(fuzz-${name} PRIVATE ${FUZZER_LIBRARIES} PkgConfig::GLIB m)
  target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer)
endfunction()

add_fuzzer(captures
  SOURCES tests/fuzz/capture_mutator.c apps/itt-trace/compare_findings.c
    apps/itt-trace/compare_text.c apps/itt-trace/overview.c
          apps/itt-trace/verdict_text.c
  LIBRARIES ittg_invariants)
add_fuzzer(fdinfo SOURCES gpu_perf/fdinfo.c)
add_fuzzer(i915
  SOURCES gpu_perf/oa_decoder.c gpu_perf/metrics.c gpu_perf/oa_clock.c gpu_perf/oa_report.c
          gpu_perf/i915_recording.c
  LIBRARIES ${CMAKE_DL_LIBS})
add_fuzzer(metadata SOURCES itt/collector/formatted.c)
add_fuzzer(options
  SOURCES apps/itt-trace/causal_options.c apps/itt-trace/compare_findings.c
    apps/itt-trace/compare_text.c apps/itt-trace/commands.c
          apps/itt-trace/run_options.c viewer/budget.c viewer/picture_size.c
  LIBRARIES ittg_capture_fixture ittg_settings)
find_library(LIBIBERTY iberty REQUIRED)
add_fuzzer(symbols
  SOURCES analysis/function_name.c symbols/demangle.c symbols/generated/jitdump.c
          symbols/generated/method_name.c symbols/generated/perf_map.c symbols/pe/pdb.c
          symbols/pe/pe_file.c symbols/pe/pe_unwind.c symbols/pe/wine_stack.c symbols/symbol_table.c
  LIBRARIES ${LIBIBERTY})
add_fuzzer(viewer SOURCES tests/fuzz/capture_mutator.c LIBRARIES ittg_viewer)

# Coverage of each pixel would take most of the time, and tell the fuzzer nothing.
if(ITT_TRACE_SANITIZE MATCHES fuzzer)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/viewer/canvas.c TARGET_DIRECTORY ittg_viewer
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()

pkg_check_modules(DRM REQUIRED libdrm)
target_include_directories(fuzz-i915 SYSTEM PRIVATE ${DRM_INCLUDE_DIRS})

add_executable(write-seed-capture EXCLUDE_FROM_ALL write_seed_capture.c)
target_link_libraries(write-seed-capture PRIVATE ittg_capture_fixture)

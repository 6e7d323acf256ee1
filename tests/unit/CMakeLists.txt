pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)

add_library(ittg_capture_fixture STATIC
  annotation_events.c basic_events.c every_record.c frame_events.c pipeline_events.c
  sample_events.c capture_fixture.c)
target_link_libraries(ittg_capture_fixture
  PUBLIC ittg_written_capture ittg_analysis PkgConfig::CMOCKA)

add_library(ittg_invariants STATIC invariants.c)
target_link_libraries(ittg_invariants PUBLIC ittg_exporters PRIVATE PkgConfig::JSON_C)

# Builds test_NAME.c, links it to the libraries that follow, and registers it with CTest.
function(add_unit_test name)
  add_executable(test_${name} test_${name}.c)
  target_link_libraries(test_${name} PRIVATE PkgConfig::CMOCKA ${ARGN})
  add_test(NAME ${name} COMMAND test_${name})
  # Only so that a hang fails. A GLib warning means that it was handed something invalid.
  set_tests_properties(${name} PROPERTIES TIMEOUT 600 ENVIRONMENT G_DEBUG=fatal-warnings)
endfunction()

foreach(name annotations clock code completeness corruption frames gpu_lulls gpu_work
             reader ring stats text)
  add_unit_test(${name} ittg_capture_fixture)
endforeach()
target_link_libraries(test_corruption PRIVATE ittg_invariants)
add_unit_test(noise ittg_analysis m)
add_unit_test(profile ittg_capture_fixture)
add_unit_test(experiments ittg_capture_fixture)
add_unit_test(causal_host ittg_causal ittg_capture_fixture)
add_unit_test(pipelines ittg_capture_fixture)
add_unit_test(hitches ittg_capture_fixture)
add_unit_test(view ittg_capture_fixture ittg_viewer)
add_unit_test(percentiles ittg_analysis)
add_unit_test(packed_samples ittg_analysis)
add_unit_test(format1 ittg_analysis)
add_unit_test(unknown_values ittg_capture_fixture)
add_unit_test(thinned_lanes ittg_capture_fixture)
add_unit_test(tail ittg_capture_fixture)
add_unit_test(links ittg_capture_fixture)
add_unit_test(inspection ittg_capture_fixture)
add_unit_test(verdicts ittg_capture_fixture)
add_unit_test(replay ittg_capture_fixture)

foreach(name fdinfo oa_report)
  add_unit_test(${name} ittg_gpu_perf PkgConfig::GLIB)
endforeach()

add_unit_test(round_trip ittg_analysis ittnotify)
add_dependencies(test_round_trip itt_trace)
set_target_properties(test_round_trip PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(test_round_trip PRIVATE COLLECTOR="$<TARGET_FILE:itt_trace>")

add_unit_test(gpu_timing ittg_gpu_timing)
add_unit_test(clock_choice)
add_unit_test(gpu_clock_sync ittg_gpu_timing -Wl,--wrap=clock_gettime)
add_unit_test(handle_map ittg_util Threads::Threads -Wl,--wrap=calloc)
add_unit_test(submit_plan ittg_util -Wl,--wrap=reallocarray)
target_sources(test_submit_plan PRIVATE ${PROJECT_SOURCE_DIR}/layer/submit_plan.c)
# The layer's headers include its generated dispatch tables.
target_include_directories(test_submit_plan SYSTEM PRIVATE
  ${PROJECT_BINARY_DIR}/layer ${VULKAN_INCLUDE_DIRS})
add_dependencies(test_submit_plan ittg_layer)

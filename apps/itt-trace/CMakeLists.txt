add_executable(itt-trace
  capabilities.c
  capture_input.c
  causal.c
  causal_options.c
  child_process.c
  commands.c
  compare.c
  compare_findings.c
  compare_text.c
  control.c
  doctor.c
  doctor_child.c
  doctor_gl.c
  doctor_gpus.c
  doctor_load.c
  doctor_log.c
  doctor_self_check.c
  doctor_vulkan.c
  environment.c
  export.c
  gpu_metric_list.c
  group_signal_probe.c
  host_sampler_cpu.c
  host_sampler_gpu.c
  import.c
  installation.c
  main.c
  leftovers.c
  output.c
  overview.c
  record.c
  record_summary.c
  report.c
  run_options.c
  symbolize.c
  traced_run.c
  verdict_text.c
)
target_link_libraries(itt-trace PRIVATE ittg_cli ittg_settings ittg_recorder ${CMAKE_DL_LIBS}
  ittg_egl ittg_exporters ittg_gpu_perf ittg_causal ittg_cpu_perf m)
add_dependencies(itt-trace itt_trace)
target_include_directories(itt-trace PRIVATE ${PROJECT_SOURCE_DIR}/itt/api/include)

# Defines NAME_FROM_EXECUTABLE, the path from the command to an installed folder.
function(define_folder name folder)
  file(RELATIVE_PATH path /prefix/${CMAKE_INSTALL_BINDIR} /prefix/${folder})
  target_compile_definitions(itt-trace PRIVATE ${name}_FROM_EXECUTABLE="${path}")
  set(${name}_FROM_EXECUTABLE ${path} PARENT_SCOPE)
endfunction()

define_folder(LIBRARIES ${CMAKE_INSTALL_LIBDIR})
define_folder(MANIFESTS ${ITT_TRACE_MANIFEST_DIR})
if(ITT_TRACE_PLATFORMS_DIR)
  define_folder(PLATFORMS ${ITT_TRACE_PLATFORMS_DIR})
  define_folder(LIBRARIES_32 ${ITT_TRACE_LIBDIR_32})
endif()

install(TARGETS itt-trace)

set(helpers ${CMAKE_INSTALL_LIBEXECDIR}/itt-trace)
define_folder(HELPERS ${helpers})
add_executable(group-signal-probe group_signal_probe_main.c)
set_target_properties(group-signal-probe PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${helpers})
add_dependencies(itt-trace group-signal-probe)
install(TARGETS group-signal-probe DESTINATION ${helpers})

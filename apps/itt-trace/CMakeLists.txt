add_executable(itt-trace
  causal.c
  causal_options.c
  changes.c
  commands.c
  companions.c
  compare.c
  control.c
  doctor.c
  doctor_gl.c
  doctor_gpus.c
  doctor_vulkan.c
  environment.c
  export.c
  gpu_counters.c
  import.c
  main.c
  outcome.c
  output.c
  overview.c
  privilege.c
  profiler.c
  program.c
  record.c
  report.c
  request.c
  verdict.c
  witness.c
)
target_link_libraries(itt-trace PRIVATE ittg_cli ittg_settings
  itt_trace_recorder ${CMAKE_DL_LIBS})
add_dependencies(itt-trace itt_trace)
target_link_libraries(itt-trace PRIVATE ittg_exporters)
target_link_libraries(itt-trace PRIVATE ittg_gpu_perf)
target_link_libraries(itt-trace PRIVATE ittg_causal ittg_cpu_perf m)
target_include_directories(itt-trace PRIVATE ${PROJECT_SOURCE_DIR}/itt/api/include)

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

set_target_properties(itt-trace PROPERTIES INSTALL_RPATH $ORIGIN/${LIBRARIES_FROM_EXECUTABLE})
install(TARGETS itt-trace)

set(helpers ${CMAKE_INSTALL_LIBEXECDIR}/itt-trace)
define_folder(HELPERS ${helpers})
add_executable(signal-witness witness_main.c)
set_target_properties(signal-witness PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${helpers})
add_dependencies(itt-trace signal-witness)
install(TARGETS signal-witness DESTINATION ${helpers})

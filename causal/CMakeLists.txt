add_library(itt_trace_causal MODULE
  guest/annotations.c
  guest/delays.c
)
target_link_libraries(itt_trace_causal PRIVATE ittg_capture Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(itt_trace_causal PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
install(TARGETS itt_trace_causal LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})

if(ITT_TRACE_OUTER_TREE)
  return()
endif()

add_library(ittg_causal STATIC
  host/advice.c
  host/coz_latency_bias.c
  host/experiment_writer.c
  host/point_reader.c
  host/scheduler.c
  host/target_choice.c
  host/target_name.c
  host/targets.c
)
target_link_libraries(ittg_causal PUBLIC ittg_cpu_perf PRIVATE ittg_recorder m)

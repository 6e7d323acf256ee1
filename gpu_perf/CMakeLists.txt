pkg_check_modules(DRM REQUIRED IMPORTED_TARGET libdrm)

add_library(ittg_gpu_perf STATIC
  drm_clients.c
  drm_devices.c
  fdinfo.c
  i915_recording.c
  idle_gpu.c
  metrics.c
  oa_clock.c
  oa_decoder.c
  oa_errors.c
  oa_report.c
  oa_unit.c
  pauses.c
  sampler.c
  track.c
)
target_link_libraries(ittg_gpu_perf PUBLIC ittg_recorder PkgConfig::DRM Threads::Threads
                                           ${CMAKE_DL_LIBS})

# For a traced program that samples the GPU itself. The runtime loads it on request. It holds no
# recorder, but comes to the process's own as libitt_trace.so does.
add_library(itt_trace_gpu MODULE module.c)
target_link_libraries(itt_trace_gpu PRIVATE itt_trace ittg_gpu_perf)
target_link_options(itt_trace_gpu PRIVATE LINKER:-z,nodelete LINKER:-z,now)
set_target_properties(itt_trace_gpu PROPERTIES INSTALL_RPATH $ORIGIN)
install(TARGETS itt_trace_gpu DESTINATION ${CMAKE_INSTALL_LIBDIR})

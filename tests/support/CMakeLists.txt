add_subdirectory(gl)
add_subdirectory(cpu)
add_subdirectory(i915)
add_subdirectory(itt)
add_subdirectory(recorder)
add_subdirectory(vulkan)
add_subdirectory(causal)
add_subdirectory(waits)

# An object of its own in every build, so that the linters know how it is compiled.
add_library(keep_loaded OBJECT keep_loaded.c)
if(ITT_TRACE_SANITIZE MATCHES address)
  target_sources(itt-gpuview PRIVATE $<TARGET_OBJECTS:keep_loaded>)
endif()

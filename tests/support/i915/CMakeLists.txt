pkg_check_modules(DRM REQUIRED libdrm)

add_library(simulated_machine MODULE driver.c files.c oa_unit.c)
target_include_directories(simulated_machine SYSTEM PRIVATE ${DRM_INCLUDE_DIRS})
target_link_libraries(simulated_machine PRIVATE ${CMAKE_DL_LIBS})

foreach(extra 2 3)
  add_library(i915_perf_plus_${extra} MODULE other_layout.c)
  target_compile_definitions(i915_perf_plus_${extra} PRIVATE EXTRA_POINTERS=${extra})
  target_link_libraries(i915_perf_plus_${extra} PRIVATE ${CMAKE_DL_LIBS})
endforeach()

add_executable(gpu-client client.c)
target_link_libraries(gpu-client PRIVATE ittnotify Threads::Threads)

add_library(crashing_driver MODULE crashing_driver.c)
add_library(capability_probe MODULE capability_probe.c)

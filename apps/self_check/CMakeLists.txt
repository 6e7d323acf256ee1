add_library(ittg_egl STATIC egl.c)
target_link_libraries(ittg_egl PUBLIC ${CMAKE_DL_LIBS})

add_executable(vulkan-load load.c vulkan.c ../demo/gpu.c ../demo/pass.c)
add_spirv(vulkan-load ${CMAKE_CURRENT_SOURCE_DIR}/churn.frag)
add_spirv(vulkan-load ${PROJECT_SOURCE_DIR}/apps/demo/shaders/screen.vert)
target_link_libraries(vulkan-load PRIVATE PkgConfig::VULKAN)

add_executable(gl-load load.c gl.c)
target_link_libraries(gl-load PRIVATE ittg_egl)

set(helpers ${CMAKE_INSTALL_LIBEXECDIR}/itt-trace)
foreach(load vulkan-load gl-load)
  target_link_libraries(${load} PRIVATE ittnotify PkgConfig::GLIB)
  set_target_properties(${load} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${helpers})
  add_dependencies(itt-trace ${load})
  install(TARGETS ${load} DESTINATION ${helpers})
endforeach()

add_subdirectory(gl)
add_subdirectory(itt)
add_subdirectory(recorder)
add_subdirectory(vulkan)

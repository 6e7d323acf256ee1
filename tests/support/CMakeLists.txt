add_subdirectory(itt)
add_subdirectory(vulkan)

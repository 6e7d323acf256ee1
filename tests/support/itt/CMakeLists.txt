add_executable(itt-scenarios main.c names.c processes.c strays.c tasks.c upsets.c)
target_link_libraries(itt-scenarios PRIVATE ittnotify)

add_executable(itt-whole-api whole_api.c)
target_link_libraries(itt-whole-api PRIVATE ittnotify)
set_target_properties(itt-whole-api PROPERTIES ENABLE_EXPORTS ON)

add_executable(itt-before-vulkan before_vulkan.c)
target_link_libraries(itt-before-vulkan PRIVATE ittnotify PkgConfig::VULKAN)

add_library(itt_plugin MODULE plugin.c)
target_link_libraries(itt_plugin PRIVATE ittnotify)

add_library(foreign_collector MODULE foreign_collector.c)
target_include_directories(foreign_collector PRIVATE ${PROJECT_SOURCE_DIR}/itt/api/include)

add_library(full_disk MODULE full_disk.c)

add_executable(itt-limits limits.c)
target_link_libraries(itt-limits PRIVATE ittnotify)

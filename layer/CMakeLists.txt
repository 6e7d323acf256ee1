find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_file(VULKAN_REGISTRY vk.xml REQUIRED
          HINTS ${VULKAN_PREFIX} ENV VULKAN_SDK PATH_SUFFIXES share/vulkan/registry)

add_custom_command(
  OUTPUT tables.h hooks.c
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${VULKAN_REGISTRY}
          ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS generate.py hooks.py newer_commands.py registry.py ${VULKAN_REGISTRY})

add_library(VkLayer_itt_trace MODULE
  calibration.c
  cmd_buffer.c
  commands.c
  create_info.c
  dependencies.c
  device.c
  device_setup.c
  entry.c
  frames.c
  instance.c
  objects.c
  overlays.c
  pipelines.c
  query_slots.c
  queue.c
  readback.c
  semaphores.c
  signals.c
  submit.c
  submit_plan.c
  waits.c
  ${CMAKE_CURRENT_BINARY_DIR}/tables.h
  ${CMAKE_CURRENT_BINARY_DIR}/hooks.c
)
target_include_directories(VkLayer_itt_trace SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${VULKAN_INCLUDE_DIRS})
target_compile_definitions(VkLayer_itt_trace PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(VkLayer_itt_trace PRIVATE itt_trace_recorder ittg_gpu_timing ittg_foreign_collector)
add_dependencies(VkLayer_itt_trace itt_trace)
# The loader unloads layers with each instance, but series numbers and ITT domains must last.
target_link_options(VkLayer_itt_trace PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
find_recorder_beside(VkLayer_itt_trace)

math(EXPR POINTER_BITS "${CMAKE_SIZEOF_VOID_P} * 8")
file(RELATIVE_PATH LAYER_FOLDER_FROM_MANIFEST /prefix/${ITT_TRACE_MANIFEST_DIR}
     /prefix/${CMAKE_INSTALL_LIBDIR})
set(MANIFEST ${ITT_TRACE_TREE}/${ITT_TRACE_MANIFEST_DIR}/${ITT_TRACE_MANIFEST_NAME})
configure_file(VkLayer_itt_trace.json.in ${MANIFEST} @ONLY)

install(TARGETS VkLayer_itt_trace LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
install(FILES ${MANIFEST} DESTINATION ${ITT_TRACE_MANIFEST_DIR})

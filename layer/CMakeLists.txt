find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_file(VULKAN_REGISTRY vk.xml REQUIRED
          HINTS ${VULKAN_PREFIX} ENV VULKAN_SDK PATH_SUFFIXES share/vulkan/registry)

add_custom_command(
  OUTPUT tables.h hooks.c
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/generate.py ${VULKAN_REGISTRY}
          ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS generate.py hooks.py newer_commands.py registry.py ${VULKAN_REGISTRY})

add_library(ittg_layer OBJECT
  calibration.c
  cmd_buffer.c
  commands.c
  create_info.c
  dependencies.c
  device.c
  device_setup.c
  entry.c
  exit.c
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
  unwinding.c
  waits.c
  ${CMAKE_CURRENT_BINARY_DIR}/tables.h
  ${CMAKE_CURRENT_BINARY_DIR}/hooks.c
)
target_include_directories(ittg_layer SYSTEM PRIVATE
  ${CMAKE_CURRENT_BINARY_DIR} ${VULKAN_INCLUDE_DIRS})
target_compile_definitions(ittg_layer PRIVATE VK_NO_PROTOTYPES)
target_link_libraries(ittg_layer PRIVATE ittg_gpu_timing ittg_foreign_collector)
target_link_libraries(itt_trace PRIVATE ittg_layer)

math(EXPR POINTER_BITS "${CMAKE_SIZEOF_VOID_P} * 8")
file(RELATIVE_PATH LAYER_FOLDER_FROM_MANIFEST /prefix/${ITT_TRACE_MANIFEST_DIR}
     /prefix/${CMAKE_INSTALL_LIBDIR})
set(MANIFEST ${ITT_TRACE_TREE}/${ITT_TRACE_MANIFEST_DIR}/${ITT_TRACE_MANIFEST_NAME})
configure_file(VkLayer_itt_trace.json.in ${MANIFEST} @ONLY)

install(FILES ${MANIFEST} DESTINATION ${ITT_TRACE_MANIFEST_DIR})

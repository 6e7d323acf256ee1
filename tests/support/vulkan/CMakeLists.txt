find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)

set(shader_headers)
foreach(shader cover.vert churn.frag churn.comp)
  string(REPLACE "." "_" array ${shader})
  add_custom_command(
    OUTPUT ${shader}.inc
    COMMAND ${GLSLANG_VALIDATOR} --quiet -V --vn ${array} -o ${shader}.inc
            ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}
    DEPENDS shaders/${shader} shaders/churn.glsl)
  list(APPEND shader_headers ${shader}.inc)
endforeach()

add_library(vulkan_rig OBJECT rig.c scene.c ${shader_headers})
target_include_directories(vulkan_rig PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(vulkan_rig PUBLIC PkgConfig::VULKAN Threads::Threads)

add_executable(vulkan-offscreen
  offscreen.c scenarios/batches.c
  scenarios/buffers.c scenarios/counts.c scenarios/extensions.c scenarios/faults.c
  scenarios/labels.c scenarios/lifetimes.c scenarios/passes.c scenarios/pauses.c
  scenarios/pipelines.c scenarios/polls.c
  scenarios/queues.c scenarios/submits.c scenarios/threads.c scenarios/waiting.c scenarios/waits.c)
target_link_libraries(vulkan-offscreen PRIVATE vulkan_rig ittnotify ${CMAKE_DL_LIBS})

add_executable(list-gpu-waits list_waits.c)
target_link_libraries(list-gpu-waits PRIVATE ittg_analysis)
add_dependencies(vulkan-offscreen list-gpu-waits)

add_executable(vulkan-windowed windowed.c)
target_link_libraries(vulkan-windowed PRIVATE vulkan_rig PkgConfig::GLFW)

# The quirks layer looks up ittg_rig_made_call in the program.
set_target_properties(vulkan-offscreen vulkan-windowed PROPERTIES ENABLE_EXPORTS ON)

add_library(VkLayer_quirks MODULE
  quirks/clock.c quirks/commands.c quirks/layer.c quirks/queues.c)
target_include_directories(VkLayer_quirks PRIVATE ${VULKAN_INCLUDE_DIRS})
target_link_libraries(VkLayer_quirks PRIVATE PkgConfig::GLIB ${CMAKE_DL_LIBS})
target_link_options(VkLayer_quirks PRIVATE LINKER:-z,nodelete)
configure_file(quirks/VkLayer_quirks.json ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/VkLayer_quirks.json
               COPYONLY)

add_library(vulkan_test_driver MODULE
  driver/commands.c driver/entry.c driver/gpus.c driver/objects.c driver/queues.c
  driver/swapchain.c driver/sync.c)
target_include_directories(vulkan_test_driver PRIVATE ${VULKAN_INCLUDE_DIRS})
# ThreadSanitizer must not see into it, as it cannot into a real driver: driver.h says why.
target_compile_options(vulkan_test_driver PRIVATE -Wno-unused-parameter -fno-sanitize=thread)
target_link_libraries(vulkan_test_driver PRIVATE PkgConfig::GLIB)
target_link_options(vulkan_test_driver PRIVATE LINKER:-z,nodelete)
configure_file(driver/test_driver.json ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/drivers/test_driver.json
               COPYONLY)

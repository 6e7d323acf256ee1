find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_path(GL_REGISTRY_DIR gl.xml REQUIRED PATH_SUFFIXES share/khronos-api share/opengl-registry)

add_custom_command(
  OUTPUT entry_sizes.h stubs.inc wrappers.c
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/gl_generate.py
          ${GL_REGISTRY_DIR}/gl.xml ${GL_REGISTRY_DIR}/glx.xml ${CMAKE_CURRENT_BINARY_DIR}
  DEPENDS gl_generate.py gl_hooks.py gl_registry.py ${GL_REGISTRY_DIR}/gl.xml
          ${GL_REGISTRY_DIR}/glx.xml)

add_library(itt_trace_gl MODULE
  bound_programs.c
  call.c
  code_objects.c
  commands.c
  context.c
  drawable.c
  driver.c
  entries.c
  exit.c
  exports.c
  fences.c
  framebuffer_names.c
  images.c
  libraries.c
  lists.c
  look_up.c
  namesakes.c
  overlay.c
  polling.c
  program_queries.c
  queries.c
  stubs.S
  thread.c
  timestamps.c
  vsync.c
  waits.c
  ${CMAKE_CURRENT_BINARY_DIR}/entry_sizes.h
  ${CMAKE_CURRENT_BINARY_DIR}/wrappers.c
)
# Through the C compiler, so that its flags, such as -m32, apply.
set_source_files_properties(stubs.S PROPERTIES LANGUAGE C COMPILE_OPTIONS -xassembler-with-cpp)
# These run before any library's constructors, even a sanitizer's.
set_source_files_properties(entries.c libraries.c namesakes.c PROPERTIES
  COMPILE_OPTIONS -fno-sanitize=all)
# Thousands of functions of three calls each, on which more effort gains nothing.
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/wrappers.c PROPERTIES
  COMPILE_OPTIONS "-O1;-g1")
target_include_directories(itt_trace_gl SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(itt_trace_gl PRIVATE ittg_gpu_timing ittg_foreign_collector)
hold_recorder(itt_trace_gl)

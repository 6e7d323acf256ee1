add_library(gl_rig OBJECT functions.c rig.c scene.c)
target_link_libraries(gl_rig PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(gl_scenarios OBJECT
  frames.c leaving.c programs.c scenarios.c state.c threads.c timing.c waits.c work.c)

# The same program, linked to each set of GL libraries. Its references to them are weak.
function(link_gl_scenarios target)
  target_link_libraries(${target} PRIVATE gl_rig gl_scenarios -Wl,--no-as-needed ${ARGN})
endfunction()
foreach(program gl-unlinked gl-libgl gl-opengl gl-gles1 gl-gles2)
  add_executable(${program} main.c)
endforeach()
link_gl_scenarios(gl-unlinked)
link_gl_scenarios(gl-libgl GL EGL)
link_gl_scenarios(gl-opengl OpenGL GLX EGL)
link_gl_scenarios(gl-gles1 GLESv1_CM EGL)
link_gl_scenarios(gl-gles2 GLESv2 EGL)

add_library(gl_plugin MODULE)
link_gl_scenarios(gl_plugin GL EGL)
add_executable(gl-host host.c)
target_link_libraries(gl-host PRIVATE ${CMAKE_DL_LIBS})

add_library(gl_null_driver SHARED null_driver.c timed_driver.c)
target_link_libraries(gl_null_driver PRIVATE Threads::Threads)
target_link_options(gl_null_driver PRIVATE LINKER:-z,nodelete)
target_compile_options(gl_null_driver PRIVATE -Wno-unused-parameter)
set_target_properties(gl_null_driver PROPERTIES
  OUTPUT_NAME EGL SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/drivers)

add_library(gl_batches MODULE batches.c)
target_compile_options(gl_batches PRIVATE -Wno-unused-parameter)

add_library(gl_quirks MODULE quirks.c)
foreach(level O0 O2)
  add_library(gl_overlay_${level} MODULE overlay.c)
  target_compile_options(gl_overlay_${level} PRIVATE -${level})
endforeach()

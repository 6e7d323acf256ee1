# These keep their flags whatever the build type, since the tests are about such programs.
add_compile_options(-O2 -g -fomit-frame-pointer)

add_executable(cpu-calls calls.c)
target_compile_options(cpu-calls PRIVATE -finstrument-functions)
target_link_libraries(cpu-calls PRIVATE ittnotify)

add_executable(cpu-spinner spinner.c)
target_link_libraries(cpu-spinner PRIVATE ittnotify)

add_executable(cpu-cramped cramped.c)
target_link_libraries(cpu-cramped PRIVATE ${CMAKE_DL_LIBS})

add_executable(cpu-loops loops.c)
target_link_libraries(cpu-loops PRIVATE Threads::Threads)

add_executable(no-perf no_perf.c)

foreach(which first second)
  add_library(cpu_called_${which} MODULE plugin.c)
  target_compile_definitions(cpu_called_${which} PRIVATE PLUGIN_WORK=in_${which} PLUGIN_MS=0)
  target_compile_options(cpu_called_${which} PRIVATE -finstrument-functions)

  add_library(cpu_sampled_${which} MODULE plugin.c)
  target_compile_definitions(cpu_sampled_${which} PRIVATE PLUGIN_WORK=in_${which} PLUGIN_MS=150)
endforeach()

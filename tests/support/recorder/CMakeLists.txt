foreach(program forks puppet ring)
  add_executable(recorder-${program} ${program}.c)
  target_link_libraries(recorder-${program} PRIVATE ittnotify)
endforeach()

add_library(no_wipe_on_fork MODULE no_wipe_on_fork.c)

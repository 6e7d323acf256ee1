# These keep their flags whatever the build type, since the tests are about such programs.
add_compile_options(-O2 -g -fomit-frame-pointer)

add_library(waits_devices SHARED devices.c)

foreach(name bystander pairs volume)
  add_executable(waits-${name} ${name}.c)
  target_link_libraries(waits-${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
endforeach()
target_link_libraries(waits-pairs PRIVATE waits_devices)
# Binding a symbol on first use would take more than a fibre's stack.
target_link_options(waits-bystander PRIVATE LINKER:-z,now)

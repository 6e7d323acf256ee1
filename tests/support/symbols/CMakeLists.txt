# These keep their flags whatever the build type, since the tests are about such programs.
add_compile_options(-O2 -g -fomit-frame-pointer)

add_executable(symbols-split split.c)
add_executable(symbols-reload reload.c)
target_link_libraries(symbols-reload PRIVATE ${CMAKE_DL_LIBS})
add_executable(symbols-generate generate.c)
add_executable(symbols-load-pe load_pe.c)
add_executable(symbols-retitle retitle.c)
target_link_libraries(symbols-retitle PRIVATE ittnotify)
add_executable(symbols-jail jail.c)

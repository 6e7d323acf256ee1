set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/lib)

add_subdirectory(lib)
add_subdirectory(support)
add_subdirectory(unit)
add_subdirectory(fuzz)
add_subdirectory(corpus)
add_subdirectory(bench)

# The games keep these flags whatever the build type and sanitizer, as shipped games would.
enable_language(CXX)
set_directory_properties(PROPERTIES
  COMPILE_OPTIONS "-O2;-g;-fomit-frame-pointer;-Wall;-Wextra;-Wno-unused-parameter;\
-Wno-missing-field-initializers;$<$<BOOL:${ITT_TRACE_WERROR}>:-Werror>")

add_library(corpus_engine SHARED engine/renderer.c engine/swapchain.c engine/work.c)
set_target_properties(corpus_engine PROPERTIES C_VISIBILITY_PRESET default)
target_link_libraries(corpus_engine PRIVATE vulkan_rig gl_rig)

add_library(corpus_gates OBJECT c/gate.c)
target_link_libraries(corpus_gates PUBLIC corpus_engine Threads::Threads)

add_executable(game-c c/files.c c/game.c c/pacing.c c/pipelines.c c/processes.c c/runs.c
                      c/threads.c)
target_link_libraries(game-c PRIVATE corpus_gates)
# As many games do, it keeps the name of main when it is stripped.
set_target_properties(game-c PROPERTIES C_VISIBILITY_PRESET default)
target_link_options(game-c PRIVATE -Wl,--export-dynamic-symbol=main)

add_executable(game-cpp game.cpp)
target_compile_features(game-cpp PRIVATE cxx_std_20)
target_link_libraries(game-cpp PRIVATE corpus_engine Threads::Threads)

# All that it takes to record a scene.
add_custom_target(corpus)
get_directory_property(preloads DIRECTORY ${PROJECT_SOURCE_DIR}/cpu_perf BUILDSYSTEM_TARGETS)
add_dependencies(corpus game-c game-cpp no-perf vulkan_test_driver itt-trace itt_trace itt_trace_gl
                 ${preloads})

find_program(RUSTC rustc)
if(RUSTC)
  set(game ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/game-rust)
  add_custom_command(
    OUTPUT ${game}
    COMMAND ${RUSTC} --edition 2021 -O -g -L $<TARGET_FILE_DIR:corpus_engine>
            -C link-arg=-Wl,-rpath,$ORIGIN/../lib -o ${game} ${CMAKE_CURRENT_SOURCE_DIR}/game.rs
    DEPENDS game.rs corpus_engine
    VERBATIM)
  add_custom_target(game-rust-program ALL DEPENDS ${game})
  add_dependencies(corpus game-rust-program)
endif()

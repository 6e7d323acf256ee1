find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)
pkg_check_modules(DEMO_CAIRO REQUIRED IMPORTED_TARGET cairo)

add_executable(itt-trace-demo
  flock.c gpu.c main.c options.c pass.c renderer.c screenshot.c slowdowns.c window.c)
target_include_directories(itt-trace-demo PRIVATE ${PROJECT_BINARY_DIR})
target_link_libraries(itt-trace-demo PRIVATE
  ittnotify PkgConfig::DEMO_CAIRO PkgConfig::GLFW PkgConfig::GLIB PkgConfig::VULKAN
  Threads::Threads m)
install(TARGETS itt-trace-demo)

# shaders/sky.frag becomes the array sky_frag, in apps/demo/spirv/sky.frag.h of the build tree.
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/spirv)
foreach(shader bloom_across.frag bloom_down.frag column.frag column.vert firefly.frag firefly.vert
               mist.frag screen.vert shadow.vert sky.frag tone_map.frag waves.comp)
  string(MAKE_C_IDENTIFIER ${shader} array)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/spirv/${shader}.h)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${GLSLANG_VALIDATOR} --quiet -V -I${PROJECT_SOURCE_DIR} --vn ${array} -o ${header}
            ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}
    DEPENDS shaders/${shader} shaders/blur.glsl shaders/world.glsl scene.h
    VERBATIM)
  target_sources(itt-trace-demo PRIVATE ${header})
endforeach()

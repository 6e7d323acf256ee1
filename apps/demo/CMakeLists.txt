find_program(GLSLANG_VALIDATOR glslangValidator REQUIRED)
pkg_check_modules(DEMO_CAIRO REQUIRED IMPORTED_TARGET cairo)

add_executable(itt-trace-demo
  flock.c gpu.c main.c options.c pass.c renderer.c screenshot.c slowdowns.c window.c)
target_link_libraries(itt-trace-demo PRIVATE
  ittnotify PkgConfig::DEMO_CAIRO PkgConfig::GLFW PkgConfig::GLIB PkgConfig::VULKAN
  Threads::Threads m)
install(TARGETS itt-trace-demo)

# sky.frag becomes the array sky_frag, in spirv/sky.frag.h of the caller's folder in the build tree.
# Further arguments are the files that it includes.
function(add_spirv target path)
  get_filename_component(shader ${path} NAME)
  string(MAKE_C_IDENTIFIER ${shader} array)
  set(header ${CMAKE_CURRENT_BINARY_DIR}/spirv/${shader}.h)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/spirv)
  add_custom_command(
    OUTPUT ${header}
    COMMAND ${GLSLANG_VALIDATOR} --quiet -V -I${PROJECT_SOURCE_DIR} --vn ${array} -o ${header}
            ${path}
    DEPENDS ${path} ${ARGN}
    VERBATIM)
  target_sources(${target} PRIVATE ${header})
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR})
endfunction()

foreach(shader bloom_across.frag bloom_down.frag column.frag column.vert firefly.frag firefly.vert
               mist.frag screen.vert shadow.vert sky.frag tone_map.frag waves.comp)
  add_spirv(itt-trace-demo ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}
            shaders/blur.glsl shaders/world.glsl scene.h)
endforeach()

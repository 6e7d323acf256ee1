cmake_minimum_required(VERSION 3.20)
project(itt-trace VERSION 0.1.0 LANGUAGES C)

option(ITT_TRACE_TESTS "Build the tests and benchmarks" OFF)
option(ITT_TRACE_WERROR "Treat compiler warnings as errors" OFF)
option(ITT_TRACE_32BIT "Also build the in-process libraries for 32-bit x86 programs" OFF)
set(ITT_TRACE_SANITIZE "" CACHE STRING "Sanitizers to build with: address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "" FORCE)
endif()
set(CMAKE_INSTALL_LIBDIR lib CACHE STRING "Where libraries go, relative to the prefix")
include(GNUInstallDirs)

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes
                    $<$<BOOL:${ITT_TRACE_WERROR}>:-Werror>)
if(ITT_TRACE_SANITIZE)
  add_compile_options(-fsanitize=${ITT_TRACE_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${ITT_TRACE_SANITIZE})
endif()
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 ITT_TRACE_VERSION="${PROJECT_VERSION}")
include_directories(${PROJECT_SOURCE_DIR})

# The build tree has the layout of an installed one, so the parts find each other in both.
# ITT_TRACE_OUTER_TREE is set in the nested build of cmake/32bit.cmake, which adds to that tree.
if(ITT_TRACE_OUTER_TREE)
  set(ITT_TRACE_TREE ${ITT_TRACE_OUTER_TREE})
  set(ITT_TRACE_MANIFEST_NAME VkLayer_itt_trace_32.json)
else()
  set(ITT_TRACE_TREE ${PROJECT_BINARY_DIR})
  set(ITT_TRACE_MANIFEST_NAME VkLayer_itt_trace.json)
endif()
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${ITT_TRACE_TREE}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${ITT_TRACE_TREE}/${CMAKE_INSTALL_LIBDIR})
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
set(ITT_TRACE_MANIFEST_DIR share/vulkan/explicit_layer.d)

find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(VULKAN REQUIRED IMPORTED_TARGET vulkan)

include(cmake/recorder.cmake)

# What runs inside the traced program.
add_subdirectory(util)
add_subdirectory(capture)
add_subdirectory(runtime)
add_subdirectory(itt)
add_subdirectory(layer)
add_subdirectory(hooks)
add_subdirectory(cpu_perf)
add_subdirectory(causal)

# A preload that needs a symbol which the program's glibc lacks stops the program, and a container's
# may be older than ours. So these keep to glibc 2.34. Packed relocations would need 2.36.
include(CheckLinkerFlag)
check_linker_flag(C LINKER:--fatal-warnings,-z,nopack-relative-relocs CAN_UNPACK_RELOCATIONS)
foreach(library itt_trace itt_trace_causal itt_trace_functions itt_trace_gl itt_trace_timer
                itt_trace_waits)
  target_sources(${library} PRIVATE util/old_glibc.c)
  if(CAN_UNPACK_RELOCATIONS)
    target_link_options(${library} PRIVATE LINKER:-z,nopack-relative-relocs)
  endif()
endforeach()

if(ITT_TRACE_OUTER_TREE)
  return()
endif()
include(cmake/32bit.cmake)

pkg_check_modules(GLIB REQUIRED IMPORTED_TARGET glib-2.0)
pkg_check_modules(GLFW REQUIRED IMPORTED_TARGET glfw3)

add_subdirectory(symbols)
add_subdirectory(gpu_perf)
add_subdirectory(analysis)
add_subdirectory(cli)
add_subdirectory(viewer)
add_subdirectory(apps/itt-trace)
add_subdirectory(apps/demo)
add_subdirectory(apps/demo/recipes)
add_subdirectory(apps/self_check)
add_subdirectory(packaging)

if(ITT_TRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

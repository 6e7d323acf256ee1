# What a tree for x86-64 holds for 32-bit programs.

if(NOT (CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND CMAKE_SIZEOF_VOID_P EQUAL 8))
  if(ITT_TRACE_32BIT)
    message(FATAL_ERROR "ITT_TRACE_32BIT needs a build for x86-64")
  endif()
  return()
endif()

set(ITT_TRACE_LIBDIR_32 lib32)
set(ITT_TRACE_PLATFORMS_DIR ${CMAKE_INSTALL_LIBEXECDIR}/itt-trace)

# CMake has one target architecture per build, so this project is configured a second time.
function(add_32bit_libraries)
  include(CheckCSourceCompiles)
  set(CMAKE_REQUIRED_FLAGS -m32)
  check_c_source_compiles("#include <errno.h>\nint main(void) { return errno; }" LINKS_32BIT)
  if(NOT LINKS_32BIT)
    unset(LINKS_32BIT CACHE)
    message(FATAL_ERROR "ITT_TRACE_32BIT needs `${CMAKE_C_COMPILER} -m32` to link a program. "
                        "On Debian, install gcc-multilib.")
  endif()

  # SSE2 keeps our arithmetic clear of the x87 precision that the program has chosen. Old games
  # align their stacks to 4 bytes only.
  set(flags "${CMAKE_C_FLAGS} -m32 -msse2 -mfpmath=sse -mstackrealign")
  set(folder ${PROJECT_BINARY_DIR}/32bit)
  include(ExternalProject)
  ExternalProject_Add(32bit-libraries
    PREFIX ${folder}/steps
    SOURCE_DIR ${PROJECT_SOURCE_DIR}
    BINARY_DIR ${folder}
    CMAKE_ARGS --log-level=WARNING --no-warn-unused-cli
               -DITT_TRACE_OUTER_TREE=${PROJECT_BINARY_DIR}
               -DITT_TRACE_WERROR=${ITT_TRACE_WERROR}
               -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
               -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
               -DCMAKE_C_FLAGS=${flags}
               -DCMAKE_INSTALL_LIBDIR=${ITT_TRACE_LIBDIR_32}
               -DCMAKE_INSTALL_INCLUDEDIR=${CMAKE_INSTALL_INCLUDEDIR}
               -DVULKAN_REGISTRY=${VULKAN_REGISTRY}
               -DGL_REGISTRY_DIR=${GL_REGISTRY_DIR}
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
  install(SCRIPT ${folder}/cmake_install.cmake)
endfunction()

# LD_PRELOAD reaches children of both widths, and the loader of each warns of an entry that it
# cannot load. An empty library keeps it quiet, and links with no 32-bit libc.
function(add_empty_32bit_preload folder name)
  set(library ${PROJECT_BINARY_DIR}/${folder}/libitt_trace_${name}.so)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_custom_command(
    OUTPUT ${library}
    COMMAND ${CMAKE_C_COMPILER} -m32 -shared -nostdlib -x c /dev/null -o ${library})
  add_custom_target(empty-32bit-${name} ALL DEPENDS ${library})
  install(FILES ${library} DESTINATION ${folder})
endfunction()

function(link_platforms name folder)
  set(links ${ITT_TRACE_PLATFORMS_DIR}/${name})
  file(RELATIVE_PATH target /prefix/${links} /prefix/${folder})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${links})
  foreach(platform ${ARGN})
    file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/${links}/${platform} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/${links}/${platform} DESTINATION ${links})
  endforeach()
endfunction()

# One path in LD_PRELOAD must lead each width to its own library, so it needs one of the loader's
# tokens. $LIB will not do: "lib" is 64-bit on Arch and 32-bit on Fedora, Debian has two values for
# 32-bit programs, and a container brings its own. $PLATFORM names the processor, in the same way
# everywhere. These are its values, from the kernel and from glibc; and none, for a script that has
# let a shell expand it.
set(PLATFORMS_64 for-x86_64 for-haswell for-xeon_phi for-)
set(PLATFORMS_32 for-i386 for-i486 for-i586 for-i686)

# `itt-trace record` picks a set of links by whether lib32 is there, as a packager may split it off.
foreach(name causal gl functions timer waits)
  add_empty_32bit_preload(${ITT_TRACE_PLATFORMS_DIR}/empty32 ${name})
endforeach()
link_platforms(only64 ${CMAKE_INSTALL_LIBDIR} ${PLATFORMS_64})
link_platforms(only64 ${ITT_TRACE_PLATFORMS_DIR}/empty32 ${PLATFORMS_32})
if(ITT_TRACE_32BIT)
  add_32bit_libraries()
  link_platforms(both ${CMAKE_INSTALL_LIBDIR} ${PLATFORMS_64})
  link_platforms(both ${ITT_TRACE_LIBDIR_32} ${PLATFORMS_32})
endif()

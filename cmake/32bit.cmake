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
               -DCMAKE_ASM_FLAGS=-m32
               -DCMAKE_INSTALL_LIBDIR=${ITT_TRACE_LIBDIR_32}
               -DCMAKE_INSTALL_INCLUDEDIR=${CMAKE_INSTALL_INCLUDEDIR}
               -DVULKAN_REGISTRY=${VULKAN_REGISTRY}
    BUILD_ALWAYS ON
    INSTALL_COMMAND "")
  install(SCRIPT ${folder}/cmake_install.cmake)
endfunction()

# LD_PRELOAD reaches children of both widths, and the loader of each warns of an entry that it
# cannot load. An empty library keeps it quiet, and links with no 32-bit libc.
function(add_empty_32bit_preload folder)
  set(library ${PROJECT_BINARY_DIR}/${folder}/libitt_trace_gl.so)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  add_custom_command(
    OUTPUT ${library}
    COMMAND ${CMAKE_C_COMPILER} -m32 -shared -nostdlib -x c /dev/null -o ${library})
  add_custom_target(empty-32bit-preload ALL DEPENDS ${library})
  install(FILES ${library} DESTINATION ${folder})
endfunction()

function(link_platforms folder)
  file(RELATIVE_PATH target /prefix/${ITT_TRACE_PLATFORMS_DIR} /prefix/${folder})
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${ITT_TRACE_PLATFORMS_DIR})
  foreach(platform ${ARGN})
    set(link ${PROJECT_BINARY_DIR}/${ITT_TRACE_PLATFORMS_DIR}/${platform})
    file(CREATE_LINK ${target} ${link} SYMBOLIC)
    install(FILES ${link} DESTINATION ${ITT_TRACE_PLATFORMS_DIR})
  endforeach()
endfunction()

if(ITT_TRACE_32BIT)
  set(folder_32 ${ITT_TRACE_LIBDIR_32})
  add_32bit_libraries()
else()
  set(folder_32 ${ITT_TRACE_PLATFORMS_DIR}/no-32bit)
  add_empty_32bit_preload(${folder_32})
endif()

# One path in LD_PRELOAD must lead each width to its own library, so it needs one of the loader's
# tokens. $LIB will not do: "lib" is 64-bit on Arch and 32-bit on Fedora, Debian has two values for
# 32-bit programs, and a container brings its own. $PLATFORM names the processor, in the same way
# everywhere. These are its values, from the kernel and from glibc.
link_platforms(${CMAKE_INSTALL_LIBDIR} x86_64 haswell xeon_phi)
link_platforms(${folder_32} i386 i486 i586 i686)

find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)

function(describe template name folder)
  add_custom_command(
    OUTPUT ${name}.out
    COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/describe.py
            $<TARGET_FILE:itt-trace> $<TARGET_FILE:itt-gpuview> ${PROJECT_VERSION}
            ${CMAKE_CURRENT_SOURCE_DIR}/${template} ${name}.out
    DEPENDS describe.py ${template} itt-trace itt-gpuview)
  add_custom_target(describe-${name} ALL DEPENDS ${name}.out)
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${name}.out DESTINATION ${folder} RENAME ${name})
endfunction()

# They come from running the programs, which a cross build cannot do.
if(NOT CMAKE_CROSSCOMPILING)
  foreach(program itt-trace itt-gpuview)
    describe(${program}.1.in ${program}.1 ${CMAKE_INSTALL_MANDIR}/man1)
    describe(completion.bash ${program} ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  endforeach()
endif()

install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})
# Debian looks for a package's licence under this name.
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} RENAME copyright)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION ${CMAKE_INSTALL_DOCDIR})

# The loader finds a bare LD_PRELOAD name under /usr/local only through its cache.
install(CODE [[
  if(CMAKE_INSTALL_PREFIX MATCHES "^/usr/local/?$" AND "$ENV{DESTDIR}" STREQUAL "")
    execute_process(COMMAND /sbin/ldconfig)
  endif()
]])

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The itt-trace project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "frame and GPU tracer for Vulkan, OpenGL and ITT")
set(CPACK_PACKAGE_DESCRIPTION
  "Tells why a frame was slow, whether the CPU or the GPU is to blame, and what
is worth making faster. It needs no recompile and no root.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# What no link shows: the viewer's font, a driver, and the library of Intel's metric sets.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-dejavu-core | fonts-noto-core")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "intel-gpu-tools, llvm, libdebuginfod1, bash-completion")
include(CPack)

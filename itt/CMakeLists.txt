# The static part, which instrumented programs link.
add_library(ittnotify STATIC api/early.c api/jit.c api/library.c api/progress.c api/static_part.c
                             api/store.c)
set_target_properties(ittnotify PROPERTIES
  OUTPUT_NAME itt_trace_notify
  ARCHIVE_OUTPUT_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
target_include_directories(ittnotify PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/api/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/itt-trace>)
target_link_libraries(ittnotify PUBLIC ${CMAKE_DL_LIBS} -pthread)
if(ITT_TRACE_SANITIZE MATCHES address)
  # Programs link it without a sanitizer's library, so it keeps only the checks that need none.
  target_compile_options(ittnotify PRIVATE -fno-sanitize=address -fsanitize-undefined-trap-on-error)
endif()

install(TARGETS ittnotify EXPORT itt-trace)
install(DIRECTORY api/include/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/itt-trace)
install(EXPORT itt-trace NAMESPACE itt-trace:: FILE itt-trace-config.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/itt-trace)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(itt-trace-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/itt-trace-config-version.cmake
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/itt-trace)
file(RELATIVE_PATH PREFIX_FROM_PKGCONFIG /prefix/${CMAKE_INSTALL_LIBDIR}/pkgconfig /prefix)
configure_file(api/itt-trace.pc.in itt-trace.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/itt-trace.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

target_sources(ittg_recorder PRIVATE
  collector/address_map.c
  collector/clocks.c
  collector/collector.c
  collector/counters.c
  collector/formatted.c
  collector/frames.c
  collector/jit.c
  collector/markers.c
  collector/metadata.c
  collector/modules.c
  collector/names.c
  collector/progress.c
  collector/records.c
  collector/relations.c
  collector/sync.c
  collector/tasks.c
)
target_include_directories(ittg_recorder PRIVATE api/include)

# The collector, and with what layer/ adds also the Vulkan layer. Both are opened outside the global
# scope, so only as one library do they have one recorder. As a filter on its own name, a second copy
# of the file gives way to the one that is already loaded.
add_library(itt_trace SHARED entry.c)
target_include_directories(itt_trace PRIVATE api/include)
target_link_options(itt_trace PRIVATE LINKER:--auxiliary=$<TARGET_SONAME_FILE_NAME:itt_trace>)
hold_recorder(itt_trace)

add_library(ittg_foreign_collector STATIC foreign_collector.c)
target_link_libraries(ittg_foreign_collector PUBLIC ittnotify)

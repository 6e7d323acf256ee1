# A library that records holds the whole recorder, since a missing dependency of a preload would stop
# the program. It calls the recorder's exports through the dynamic loader, which binds every library
# to the first copy in the process. The other copies never start.

# The version keeps the libraries of two releases from each other's recorder.
set(recorder_versions ${PROJECT_BINARY_DIR}/recorder.map)
file(CONFIGURE OUTPUT ${recorder_versions}
     CONTENT "ITT_TRACE_${PROJECT_VERSION} { global: ittg_*; };\n")

function(hold_recorder library)
  target_sources(${library} PRIVATE $<TARGET_OBJECTS:ittg_recorder>)
  target_link_libraries(${library} PRIVATE ittg_recorder)
  # Never unloaded: thread destructors, fork handlers and bound modules all point into it. Binding a
  # symbol on first use would take kilobytes of a signal handler's stack. A packager's -Bsymbolic
  # would give each library a recorder of its own.
  target_link_options(${library} PRIVATE
    LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs LINKER:--version-script=${recorder_versions}
    LINKER:--export-dynamic-symbol=ittg_*)
  set_property(TARGET ${library} APPEND PROPERTY LINK_DEPENDS ${recorder_versions})
  install(TARGETS ${library} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

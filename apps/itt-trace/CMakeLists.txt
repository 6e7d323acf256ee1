add_executable(itt-trace
  environment.c
  main.c
  outcome.c
  overview.c
  program.c
  record.c
  report.c
)
target_link_libraries(itt-trace PRIVATE ittg_analysis ittg_settings ${CMAKE_DL_LIBS})
target_include_directories(itt-trace PRIVATE ${PROJECT_SOURCE_DIR}/itt/api/include)

file(RELATIVE_PATH LIBRARIES /prefix/${CMAKE_INSTALL_BINDIR} /prefix/${CMAKE_INSTALL_LIBDIR})
file(RELATIVE_PATH MANIFESTS /prefix/${CMAKE_INSTALL_BINDIR} /prefix/${ITT_TRACE_MANIFEST_DIR})
target_compile_definitions(itt-trace PRIVATE
  LIBRARIES_FROM_EXECUTABLE="${LIBRARIES}" MANIFESTS_FROM_EXECUTABLE="${MANIFESTS}")
install(TARGETS itt-trace)

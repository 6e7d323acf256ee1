add_executable(itt-trace
  main.c
  overview.c
  report.c
)
target_link_libraries(itt-trace PRIVATE ittg_analysis)
install(TARGETS itt-trace)

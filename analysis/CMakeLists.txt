pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)

add_library(ittg_analysis STATIC
  clock.c
  comparison.c
  definitions.c
  frame_commands.c
  frames.c
  gpu_lanes.c
  gpu_work.c
  health.c
  noise.c
  print.c
  query.c
  reports.c
  selection.c
  stats.c
  table.c
  text.c
  threads.c
  timeline.c
)
target_link_libraries(ittg_analysis PUBLIC ittg_capture PkgConfig::GLIB PRIVATE PkgConfig::JSON_C m)

pkg_check_modules(JSON_C REQUIRED IMPORTED_TARGET json-c)

add_library(ittg_analysis STATIC
  annotation_reports.c
  bulk.c
  call_tree.c
  causal/causal.c
  causal/methods.c
  causal/results.c
  clock.c
  code.c
  comparison.c
  counters.c
  definitions.c
  digest.c
  frame_commands.c
  frame_figures.c
  frame_reports.c
  frames.c
  functions.c
  gaps.c
  gpu_counters.c
  gpu_lanes.c
  gpu_work.c
  health.c
  hitches.c
  links.c
  loose_spans.c
  noise.c
  out_of_memory.c
  pacing.c
  plain_spans.c
  print.c
  profile.c
  profile_reports.c
  progress.c
  query.c
  ranker.c
  records.c
  remarks.c
  reports.c
  samples.c
  selection.c
  self_times.c
  stats.c
  table.c
  tail.c
  text.c
  threads.c
  timeline.c
  untidy.c
  verdict.c
  waits.c
)
target_link_libraries(ittg_analysis PUBLIC ittg_capture PkgConfig::GLIB PRIVATE PkgConfig::JSON_C m)

add_subdirectory(export)

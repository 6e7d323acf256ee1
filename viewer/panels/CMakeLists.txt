target_sources(ittg_viewer PRIVATE
  bottom_up.c
  causal.c
  flame.c
  histogram.c
  job.c
  panels.c
  search_box.c
  selection.c
  tables.c
  tree.c
  ui.c
)

target_sources(ittg_viewer PRIVATE
  panels.c
)

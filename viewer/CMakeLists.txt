pkg_check_modules(PANGOCAIRO REQUIRED IMPORTED_TARGET pangocairo cairo-png cairo-svg)
pkg_check_modules(GL REQUIRED IMPORTED_TARGET gl)

add_library(ittg_viewer STATIC
  arrows.c
  budget.c
  canvas.c
  details.c
  dormancy.c
  draw.c
  draw_counter.c
  draw_events.c
  draw_header.c
  draw_links.c
  draw_marks.c
  draw_overlays.c
  draw_ruler.c
  draw_samples.c
  draw_strip.c
  draw_strip_marks.c
  draw_tracks.c
  export.c
  first_view.c
  follow.c
  input.c
  layout.c
  loading.c
  lookout.c
  lettering.c
  navigate.c
  pick.c
  reload.c
  rows.c
  scale.c size.c
  strip.c
  target.c
  theme.c
  title.c
  view.c
  window.c
)
target_link_libraries(ittg_viewer PUBLIC
  ittg_cli ittg_util PkgConfig::GLIB PkgConfig::PANGOCAIRO PkgConfig::GLFW PkgConfig::GL m)
add_subdirectory(panels)

add_executable(itt-gpuview main.c)
target_link_libraries(itt-gpuview PRIVATE ittg_viewer)
install(TARGETS itt-gpuview)

pkg_check_modules(PANGOCAIRO REQUIRED IMPORTED_TARGET pangocairo cairo-png cairo-svg)
pkg_check_modules(GL REQUIRED IMPORTED_TARGET gl)

add_library(ittg_viewer STATIC
  axis.c budget.c colour.c picture_size.c text_line.c
  canvas.c inactive_rows.c layout.c rows.c strip.c
  view.c
  arrows.c cause_mark.c details.c first_view.c navigate.c pick.c
  draw_counter.c draw_events.c draw_frames.c draw_label.c draw_samples.c
  draw_header.c draw_links.c draw_marks.c draw_overlays.c draw_ruler.c draw_strip.c draw_tracks.c
  draw.c export.c input.c reload.c title.c
  file_watch.c follow.c loading.c window.c
)
target_link_libraries(ittg_viewer PUBLIC
  ittg_cli ittg_util PkgConfig::GLIB PkgConfig::PANGOCAIRO PkgConfig::GLFW PkgConfig::GL m)
add_subdirectory(panels)

add_executable(itt-gpuview main.c)
target_link_libraries(itt-gpuview PRIVATE ittg_viewer)
install(TARGETS itt-gpuview)

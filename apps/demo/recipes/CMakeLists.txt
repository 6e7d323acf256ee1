pkg_check_modules(RECIPE_GL REQUIRED IMPORTED_TARGET egl gl)

add_executable(itt-trace-recipe
  assets.c audio.c autosave.c blur.c collisions.c entities.c exposure.c main.c materials.c script.c
  gl.c)
set_source_files_properties(entities.c PROPERTIES COMPILE_OPTIONS -finstrument-functions)
target_link_libraries(itt-trace-recipe PRIVATE ittnotify PkgConfig::GLIB PkgConfig::RECIPE_GL)
install(TARGETS itt-trace-recipe)

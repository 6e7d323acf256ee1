add_library(ittg_written_capture STATIC written_capture.c)
target_link_libraries(ittg_written_capture PUBLIC ittg_capture PkgConfig::GLIB)

# The same writer for c_writer.py. Python cannot load a library that needs a sanitizer.
add_library(written_capture MODULE written_capture.c ${PROJECT_SOURCE_DIR}/capture/checksum.c
            ${PROJECT_SOURCE_DIR}/capture/writer.c)
set_target_properties(written_capture PROPERTIES C_VISIBILITY_PRESET default)
target_compile_options(written_capture PRIVATE -fno-sanitize=all)
target_link_options(written_capture PRIVATE -fno-sanitize=all LINKER:-Bsymbolic,--no-undefined)
target_link_libraries(written_capture PRIVATE PkgConfig::GLIB)

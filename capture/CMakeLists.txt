add_library(ittg_capture STATIC
  checksum.c
  reader.c
  run_file.c
  writer.c
)

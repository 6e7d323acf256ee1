add_library(ittg_capture STATIC
  append.c
  checksum.c
  control.c
  reader.c
  ring.c
  run_file.c
  shared_memory.c
  writer.c
)

add_library(ittg_capture STATIC
  checksum.c
  writer.c
)

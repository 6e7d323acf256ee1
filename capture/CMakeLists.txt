add_library(ittg_capture STATIC
  append.c
  checksum.c
  command_socket.c
  control.c
  reader.c
  ring.c
  run_file.c
  seccomp.c
  shared_memory.c
  writer.c
)

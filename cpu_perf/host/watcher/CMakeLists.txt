# Writes a table's rows with the system calls that a kernel header defines.
function(list_system_calls header output)
  execute_process(COMMAND ${CMAKE_C_COMPILER} -E -dM -include ${header} -x c /dev/null
    OUTPUT_VARIABLE macros ERROR_QUIET)
  string(REGEX MATCHALL "#define __NR_[a-z0-9_]+ [0-9]+" calls "${macros}")
  list(TRANSFORM calls REPLACE "#define __NR_([a-z0-9_]+) ([0-9]+)" "[\\2] = \"\\1\",\n")
  list(JOIN calls "" rows)
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${output} CONTENT "[MAX_NUMBER] = NULL,\n${rows}")
endfunction()
list_system_calls(asm/unistd.h native_calls.inc)
list_system_calls(asm/unistd_32.h 32bit_calls.inc)

target_sources(ittg_cpu_perf PRIVATE
  blocked_thread.c
  census.c
  faulted_file.c
  lock_holder.c
  stalls.c
  system_call.c
  watched_process.c
  watcher_source.c
)
target_link_libraries(ittg_cpu_perf PRIVATE ittg_thread_poll)
target_include_directories(ittg_cpu_perf PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

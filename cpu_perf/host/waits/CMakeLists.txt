target_sources(ittg_cpu_perf PRIVATE
  shared_keys.c
  wait_source.c
  wake_history.c
)

# In the runtime, so that they can inline the hot path.
target_sources(ittg_recorder PRIVATE
  guest/function_table.c
  guest/functions.c
  guest/library_path.c
  guest/spare_stack.c
)

add_library(itt_trace_functions MODULE guest/functions_preload.c)
hold_recorder(itt_trace_functions)
target_compile_options(itt_trace_functions PRIVATE -fno-plt)

# What the two preloads that hook libc have in common.
add_library(ittg_libc_preload OBJECT
  ../capture/command_socket.c
  ../capture/seccomp.c
  ../capture/shared_memory.c
  guest/checked_copy.c
  guest/hook.c
  guest/own_clock.c
  guest/own_stack.c
  guest/sandbox.c
  guest/seccomp_filter.c
  guest/thread_start.c
  guest/wine.c
)
# They go into every program, and run before a sanitizer has started.
if(ITT_TRACE_SANITIZE)
  target_compile_options(ittg_libc_preload PUBLIC -fno-sanitize=all)
  target_link_options(ittg_libc_preload PUBLIC -fno-sanitize=all)
endif()

add_library(itt_trace_timer MODULE
  guest/sampling_timer.c
  guest/sampling_timer_preload.c
  guest/signal_stack.c
)
target_link_libraries(itt_trace_timer PRIVATE ittg_libc_preload)

add_library(itt_trace_waits MODULE
  guest/waits/descriptors.c
  guest/waits/futex_hooks.c
  guest/waits/io_hooks.c
  guest/waits/ioctl_hooks.c
  guest/waits/life_hooks.c
  guest/waits/lock_hooks.c
  guest/waits/modules.c
  guest/waits/poll_hooks.c
  guest/waits/ring.c
  guest/waits/sleep_hooks.c
  guest/waits/stdio_hooks.c
  guest/waits/transfer.c
  guest/waits/wait_stack.c
  guest/waits/waits.c
)
target_link_libraries(itt_trace_waits PRIVATE ittg_libc_preload)

set(timer_script ${CMAKE_CURRENT_SOURCE_DIR}/guest/hook.map)
set(waits_script ${timer_script})
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|i.86)$")
  set(waits_script ${CMAKE_CURRENT_SOURCE_DIR}/guest/waits/versions.map)
endif()
target_link_options(itt_trace_timer PRIVATE LINKER:--version-script=${timer_script})
target_link_options(itt_trace_waits PRIVATE LINKER:--version-script=${waits_script})

foreach(preload itt_trace_timer itt_trace_waits)
  target_link_libraries(${preload} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  # Binding a symbol on first use would take kilobytes of a signal handler's stack.
  target_link_options(${preload} PRIVATE LINKER:-z,nodelete LINKER:-z,now LINKER:-z,defs)
  install(TARGETS ${preload} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
endforeach()

if(NOT ITT_TRACE_OUTER_TREE)
  add_subdirectory(host)
  # Every plain `record` needs these, so building the command alone must bring them.
  add_dependencies(ittg_cpu_perf itt_trace_timer itt_trace_waits)
endif()

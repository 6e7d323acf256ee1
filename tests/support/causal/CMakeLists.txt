# These keep their flags whatever the build type, since the tests are about such programs.
add_compile_options(-O2 -g -gdwarf-5 -fomit-frame-pointer)

add_executable(causal-workloads workloads.c)
target_link_libraries(causal-workloads PRIVATE ittnotify)

add_executable(causal-ledger ledger.c primitives.c)
target_link_libraries(causal-ledger PRIVATE ittnotify ittg_cpu_perf)
set_target_properties(causal-ledger PROPERTIES ENABLE_EXPORTS ON)

add_executable(causal-guest guest.c primitives.c)
target_link_libraries(causal-guest PRIVATE ittnotify)

add_executable(causal-steady steady.c)
target_link_libraries(causal-steady PRIVATE ittnotify)

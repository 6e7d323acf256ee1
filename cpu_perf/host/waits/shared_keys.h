/* Gives an object in shared memory one key in all the processes that map it. For one thread. */
#ifndef ITTG_CPU_PERF_HOST_WAITS_SHARED_KEYS_H
#define ITTG_CPU_PERF_HOST_WAITS_SHARED_KEYS_H

#include <stdbool.h>
#include <stdint.h>

struct ittg_shared_keys *ittg_shared_keys_new(void);
void ittg_shared_keys_free(struct ittg_shared_keys *keys);

/* Replaces the address and returns true, if it is in a shared mapping. `now_ns` is the time of the
 * round: a process's mappings are read at most once in each. */
bool ittg_shared_keys_translate(struct ittg_shared_keys *keys, uint32_t pid, uint64_t now_ns,
                                uint64_t *address);

/* Forgets what has not been used lately. */
void ittg_shared_keys_expire(struct ittg_shared_keys *keys, uint64_t now_ns);

#endif

/* Makes memory to share with the program, which maps it by capture/shared_memory.h. Any thread. */
#ifndef ITTG_CPU_PERF_HOST_SHARED_MEMORY_H
#define ITTG_CPU_PERF_HOST_SHARED_MEMORY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct ittg_shared_memory {
    void *bytes; /* The run's id, and then zeros. */
    size_t size;
    int descriptor;
};

/* Sets the variable, a static name, that leads the program to it. False, with errno set, if it
 * fails. */
bool ittg_shared_memory_open(struct ittg_shared_memory *memory, size_t size, uint64_t run_id,
                             const char *variable, char ***environment);
void ittg_shared_memory_close(const struct ittg_shared_memory *memory);

#endif

/* Stands in for a libi915_perf of another version: it loads the real one, and moves its counters
 * apart by EXTRA_POINTERS, between their texts and the rest. IGT 1.28 added two there. */
#include "gpu_perf/igt_abi.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define OLD_SIZE 80
#define TEXTS_SIZE 32
#define NEW_SIZE (OLD_SIZE + EXTRA_POINTERS * sizeof(void *))

__attribute__((visibility("default"))) igt_open_function intel_perf_for_devinfo;
__attribute__((visibility("default"))) igt_free_function intel_perf_free;

static void widen(struct igt_set *set)
{
    const char *old = set->counters;
    char *counters = calloc((size_t)set->counter_count, NEW_SIZE);
    size_t old_size = *(void **)(old + OLD_SIZE) == set ? OLD_SIZE : IGT_1_28_COUNTER_SIZE;

    for (size_t i = 0; i < (size_t)set->counter_count; i++) {
        size_t rest = OLD_SIZE - TEXTS_SIZE;
        memcpy(counters + i * NEW_SIZE, old + i * old_size, TEXTS_SIZE);
        memcpy(counters + (i + 1) * NEW_SIZE - rest, old + (i + 1) * old_size - rest, rest);
    }
    set->counters = counters;
}

struct igt_perf *intel_perf_for_devinfo(uint32_t device_id, uint32_t revision,
                                        uint64_t timestamp_hz, uint64_t min_hz, uint64_t max_hz,
                                        const void *topology)
{
    void *real = dlopen(getenv("REAL_I915_PERF"), RTLD_NOW);
    igt_open_function *open_real = dlsym(real, "intel_perf_for_devinfo");
    struct igt_perf *perf = open_real(device_id, revision, timestamp_hz, min_hz, max_hz, topology);

    for (struct igt_link *link = perf->sets.next; link != &perf->sets; link = link->next)
        widen((struct igt_set *)((char *)link - offsetof(struct igt_set, link)));
    return perf;
}

void intel_perf_free(struct igt_perf *perf)
{
    (void)perf;
}

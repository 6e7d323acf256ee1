/*
 * The structures of libi915_perf.so.1.5, from intel-gpu-tools (IGT), as far as we read them.
 * Debian ships the library without headers. Its counters grew in IGT 1.28 with no new soname, so
 * metrics.c tells the two layouts apart at run time, and checks the rest before it trusts them.
 */
#ifndef ITTG_GPU_PERF_IGT_ABI_H
#define ITTG_GPU_PERF_IGT_ABI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define IGT_SONAME "libi915_perf.so.1.5"
#define IGT_DELTA_SLOTS 64

/* The library aborts on a topology whose masks are longer than these. */
#define IGT_SLICE_MASK_BYTES 1
#define IGT_SUBSLICE_MASK_BYTES 6
#define IGT_EU_MASK_BYTES 96

struct igt_link {
    struct igt_link *previous;
    struct igt_link *next;
};

struct igt_perf {
    const char *name;
    void *root_group;
    struct igt_link sets; /* The head of a circular list. */
    char short_name[20];
    char long_name[100];
    bool flags[2];
    uint32_t device_id;
    uint32_t graphics_version;
    uint32_t revision;
    int32_t timestamp_shift;
    uint64_t timestamp_mask;
    uint64_t timestamp_hz;
    uint64_t min_hz;
    uint64_t max_hz;
    uint64_t eu_count;
    uint64_t slice_facts[5];
    uint64_t threads_per_eu;
};

struct igt_registers {
    const uint32_t *pairs; /* Address and value. */
    uint32_t count;
};

struct igt_set {
    const char *name;
    const char *symbol;
    const char *guid;
    void *counters;
    int counter_count;
    uint64_t config_id;
    int format;
    int report_size;
    int time_slot;
    int clock_slot;
    int a_slot;
    int b_slot;
    int c_slot;
    int perfcnt_slot;
    struct igt_registers boolean_registers;
    struct igt_registers mux_registers;
    struct igt_registers flex_registers;
    struct igt_link link;
};

enum igt_storage {
    IGT_STORAGE_DOUBLE = 2,
    IGT_STORAGE_FLOAT = 3,
};

union igt_formula {
    uint64_t (*whole)(const struct igt_perf *, const struct igt_set *, uint64_t *deltas);
    double (*real)(const struct igt_perf *, const struct igt_set *, uint64_t *deltas);
};

/* A counter is a head and then a tail. From IGT 1.28 on, two pointers lie between them. */
struct igt_counter_head {
    const struct igt_set *set;
    const char *name;
    const char *symbol;
    const char *description;
};

struct igt_counter_tail {
    uint32_t storage;
    uint32_t type;
    uint32_t unit;
    union igt_formula max;
    union igt_formula read;
    struct igt_link link;
};

#define IGT_1_27_COUNTER_SIZE (sizeof(struct igt_counter_head) + sizeof(struct igt_counter_tail))
#define IGT_1_28_COUNTER_SIZE (IGT_1_27_COUNTER_SIZE + 2 * sizeof(void *))

typedef struct igt_perf *igt_open_function(uint32_t device_id, uint32_t revision,
                                           uint64_t timestamp_hz, uint64_t min_hz, uint64_t max_hz,
                                           const void *topology);
typedef void igt_free_function(struct igt_perf *perf);

#if UINTPTR_MAX == UINT64_MAX
_Static_assert(offsetof(struct igt_perf, device_id) == 156 &&
                   offsetof(struct igt_perf, timestamp_hz) == 184 &&
                   offsetof(struct igt_perf, threads_per_eu) == 256 &&
                   offsetof(struct igt_set, link) == 128 && IGT_1_27_COUNTER_SIZE == 80,
               "the layout of libi915_perf");
#endif

#endif

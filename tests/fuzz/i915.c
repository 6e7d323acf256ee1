/* A file of i915-perf-recorder through the decoder and Intel's formulas. */
#include "gpu_perf/i915_recording.h"
#include "tests/fuzz/fuzzer.h"

#include <dlfcn.h>
#include <sanitizer/allocator_interface.h>
#include <stdlib.h>

/* libi915_perf leaks 16 KiB each time it is opened, which would add up to gigabytes here. */
static struct {
    bool watching;
    size_t count;
    void *blocks[1 << 16];
} opening;

static void note_block(const volatile void *block, G_GNUC_UNUSED size_t size)
{
    if (opening.watching && opening.count < G_N_ELEMENTS(opening.blocks))
        opening.blocks[opening.count++] = (void *)block;
}

static void ignore_free(G_GNUC_UNUSED const volatile void *block)
{
}

static void free_leftovers(void)
{
    while (opening.count) {
        void *block = opening.blocks[--opening.count];
        if (__sanitizer_get_ownership(block))
            free(block);
    }
}

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    g_assert_nonnull(dlopen(IGT_SONAME, RTLD_NOW));
    __sanitizer_install_malloc_and_free_hooks(note_block, ignore_free);
    return 0;
}

struct import {
    struct ittg_i915_recording recording;
    int64_t end_ns;
};

static void take_interval(void *context, const struct ittg_oa_interval *interval)
{
    struct import *import = context;
    double values[ITTG_MAX_METRICS];

    g_assert_cmpint(interval->begin_ns, >=, import->end_ns);
    g_assert_cmpint(interval->end_ns, >=, interval->begin_ns);
    import->end_ns = interval->end_ns;
    ittg_metrics_evaluate(&import->recording.metrics, import->recording.set, &interval->deltas,
                          values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct import import = {.end_ns = INT64_MIN};
    struct ittg_i915_recording *recording = &import.recording;
    struct ittg_problem problem = {""};

    opening.watching = true;
    bool opened = ittg_i915_recording_open(recording, data, size, &problem);
    opening.watching = false;
    g_assert_true(opened || *problem.text);
    if (opened) {
        ittg_i915_recording_decode(recording, take_interval, &import);
        ittg_metrics_wrap_ns(&recording->metrics, recording->set);
    }
    ittg_i915_recording_close(recording);
    free_leftovers();
    return 0;
}

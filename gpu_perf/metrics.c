#include "gpu_perf/metrics.h"

#include <dlfcn.h>
#include <i915_drm.h>
#include <string.h>
#include <strings.h>

#define NS_PER_S 1000000000
#define DG2_THREADS_PER_EU 8

/* The index is the library's enum intel_perf_logical_counter_unit_t. */
static const struct {
    const char *name;
    bool is_amount;
} units[] = {
    {"bytes", true},  {"Hz", false},     {"ns", true},     {"us", true},       {"pixels", true},
    {"texels", true}, {"threads", true}, {"%", false},     {"messages", true}, {"", true},
    {"cycles", true}, {"events", true},  {"ratio", false}, {"ratio", false},   {"ratio", false},
    {"ratio", false}, {"ratio", false},  {"GB/s", false},
};

static const struct igt_counter_head *head_of(const struct igt_set *set, size_t size, int counter)
{
    return (const void *)((const char *)set->counters + size * (size_t)counter);
}

static const struct igt_counter_tail *tail_of(const struct igt_set *set, size_t size, int counter)
{
    return (const struct igt_counter_tail *)head_of(set, size, counter + 1) - 1;
}

static bool is_real(const struct igt_counter_tail *tail)
{
    return tail->storage == IGT_STORAGE_DOUBLE || tail->storage == IGT_STORAGE_FLOAT;
}

static bool slots_fit(int first, unsigned count)
{
    return first >= 0 && (unsigned)first + count <= IGT_DELTA_SLOTS;
}

static bool is_decodable(const struct igt_set *set)
{
    unsigned a_count = ittg_oa_a_counter_count(set->format);
    return a_count && set->counter_count > 1 && set->counter_count <= ITTG_MAX_METRICS &&
           slots_fit(set->time_slot, 1) && slots_fit(set->a_slot, a_count) &&
           (set->format == ITTG_OA_FORMAT_HASWELL || slots_fit(set->clock_slot, 1)) &&
           slots_fit(set->b_slot, ITTG_OA_B_COUNTERS) && slots_fit(set->c_slot, ITTG_OA_C_COUNTERS);
}

const struct igt_set *ittg_metrics_next_set(const struct ittg_metrics *metrics,
                                            const struct igt_set *set)
{
    const struct igt_link *head = &metrics->perf->sets;

    for (const struct igt_link *link = set ? set->link.next : head->next; link != head;
         link = link->next) {
        set = (const void *)((const char *)link - offsetof(struct igt_set, link));
        if (is_decodable(set))
            return set;
    }
    return NULL;
}

const struct igt_set *ittg_metrics_find_set(const struct ittg_metrics *metrics, const char *symbol)
{
    const struct igt_set *set = ittg_metrics_next_set(metrics, NULL);
    while (set && strcasecmp(set->symbol, symbol) != 0)
        set = ittg_metrics_next_set(metrics, set);
    return set;
}

struct ittg_metric ittg_metrics_describe(const struct ittg_metrics *metrics,
                                         const struct igt_set *set, int counter)
{
    const struct igt_counter_head *head = head_of(set, metrics->counter_size, counter);
    const struct igt_counter_tail *tail = tail_of(set, metrics->counter_size, counter);
    bool known = tail->unit < sizeof(units) / sizeof(units[0]);

    /* A fraction with the unit of an amount is an average, such as a latency in cycles. */
    return (struct ittg_metric){.symbol = head->symbol,
                                .description = head->description ?: "",
                                .unit = known ? units[tail->unit].name : "",
                                .adds_up = known && units[tail->unit].is_amount && !is_real(tail)};
}

void ittg_metrics_evaluate(const struct ittg_metrics *metrics, const struct igt_set *set,
                           const struct ittg_oa_deltas *deltas, double *values)
{
    uint64_t slots[IGT_DELTA_SLOTS] = {0};

    /* The library's own subtraction halves DG2's time, and in some versions not Meteor Lake's.
     * Whole ticks, at the frequency that they really have, are right with every version. */
    slots[set->time_slot] = deltas->ticks;
    if (set->format != ITTG_OA_FORMAT_HASWELL)
        slots[set->clock_slot] = deltas->clocks;
    memcpy(slots + set->a_slot, deltas->a, ittg_oa_a_counter_count(set->format) * sizeof(*slots));
    memcpy(slots + set->b_slot, deltas->b, sizeof(deltas->b));
    memcpy(slots + set->c_slot, deltas->c, sizeof(deltas->c));

    for (int i = 0; i < set->counter_count; i++) {
        const struct igt_counter_tail *tail = tail_of(set, metrics->counter_size, i);
        values[i] = is_real(tail) ? tail->read.real(metrics->perf, set, slots)
                                  : (double)tail->read.whole(metrics->perf, set, slots);
    }
}

uint64_t ittg_metrics_wrap_ns(const struct ittg_metrics *metrics, const struct igt_set *set)
{
    const struct igt_perf *perf = metrics->perf;

    /* Counters that sum over the EUs have 8 more bits than the clock's, except on Haswell. */
    double per_clock = (double)perf->eu_count / (set->format == ITTG_OA_FORMAT_HASWELL ? 1 : 256);
    double per_second = (double)perf->max_hz * (per_clock > 1 ? per_clock : 1);
    return per_second >= 1e3 ? (uint64_t)(0x1p32 * NS_PER_S / per_second) : UINT64_MAX;
}

static bool is_usable_topology(const struct ittg_oa_gpu *gpu)
{
    struct drm_i915_query_topology_info head;

    if (gpu->topology_size < sizeof(head))
        return false;
    memcpy(&head, gpu->topology, sizeof(head));
    size_t data_size = gpu->topology_size - sizeof(head);
    size_t subslice_bytes = (size_t)head.max_slices * head.subslice_stride;
    size_t eu_bytes = (size_t)head.max_slices * head.max_subslices * head.eu_stride;

    return eu_bytes && head.subslice_offset == IGT_SLICE_MASK_BYTES &&
           head.max_subslices <= 8 * head.subslice_stride &&
           head.max_eus_per_subslice <= 8 * head.eu_stride &&
           subslice_bytes <= IGT_SUBSLICE_MASK_BYTES && eu_bytes <= IGT_EU_MASK_BYTES &&
           head.subslice_offset + subslice_bytes <= data_size &&
           head.eu_offset + eu_bytes <= data_size;
}

/* Every counter starts with a pointer to its set, which gives their size away. */
static bool counters_have_size(const struct ittg_metrics *metrics, size_t size)
{
    for (const struct igt_set *set = NULL; (set = ittg_metrics_next_set(metrics, set));) {
        for (int i = 0; i < set->counter_count; i++) {
            if (head_of(set, size, i)->set != set)
                return false;
        }
    }
    return true;
}

static bool measures_a_second(const struct ittg_metrics *metrics, const struct igt_set *set)
{
    double values[ITTG_MAX_METRICS] = {0};

    ittg_metrics_evaluate(metrics, set,
                          &(struct ittg_oa_deltas){.ticks = metrics->perf->timestamp_hz}, values);
    for (int i = 0; i < set->counter_count; i++) {
        if (strcmp(head_of(set, metrics->counter_size, i)->symbol, "GpuTime") == 0)
            return values[i] == NS_PER_S;
    }
    return false;
}

static bool recognise_layout(struct ittg_metrics *metrics, const struct ittg_oa_gpu *gpu)
{
    if (metrics->perf->device_id != gpu->device_id ||
        metrics->perf->timestamp_hz != gpu->timestamp_hz)
        return false;
    metrics->counter_size = counters_have_size(metrics, IGT_1_27_COUNTER_SIZE)
                                ? IGT_1_27_COUNTER_SIZE
                                : IGT_1_28_COUNTER_SIZE;
    const struct igt_set *basic = ittg_metrics_find_set(metrics, "RenderBasic");
    if (!basic || !counters_have_size(metrics, metrics->counter_size) ||
        !measures_a_second(metrics, basic))
        return false;

    if (basic->format == ITTG_OA_FORMAT_DG2) /* IGT 1.27 gives Meteor Lake 7. */
        metrics->perf->threads_per_eu = DG2_THREADS_PER_EU;
    return true;
}

bool ittg_metrics_open(struct ittg_metrics *metrics, const struct ittg_oa_gpu *gpu,
                       struct ittg_problem *problem)
{
    /* The library exports names with no prefix, so it must be local. It stays loaded. */
    void *library = dlopen(IGT_SONAME, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        return ITTG_REFUSE(problem,
                           "Intel's metric library cannot be loaded (%s). Install intel-gpu-tools "
                           "(igt-gpu-tools on Fedora), version 1.27 or later.",
                           dlerror());
    if (!is_usable_topology(gpu))
        return ITTG_REFUSE(problem, "the GPU's topology is malformed, or larger than libi915_perf "
                                    "can hold.");

    igt_open_function *open_perf = dlsym(library, "intel_perf_for_devinfo");
    metrics->free_perf = dlsym(library, "intel_perf_free");
    if (open_perf && metrics->free_perf) {
        metrics->perf = open_perf(gpu->device_id, gpu->revision, gpu->timestamp_hz, gpu->min_hz,
                                  gpu->max_hz, gpu->topology);
        if (!metrics->perf)
            return ITTG_REFUSE(problem,
                               "libi915_perf has no metrics for the GPU with device id 0x%04x. A "
                               "newer intel-gpu-tools may know it.",
                               gpu->device_id);
        if (recognise_layout(metrics, gpu))
            return true;
    }
    return ITTG_REFUSE(problem, "this " IGT_SONAME " has a layout that itt-trace does not know. "
                                "Install intel-gpu-tools of a version from 1.27 to 2.2.");
}

void ittg_metrics_close(struct ittg_metrics *metrics)
{
    if (metrics->perf)
        metrics->free_perf(metrics->perf);
    metrics->perf = NULL;
}

#include "runtime/gpu_clock_sync.h"

#include "runtime/runtime.h"
#include "util/time.h"

#define SHORTEST_INTERVAL_NS UINT64_C(50000000)
#define LONGEST_INTERVAL_NS UINT64_C(1000000000)

void ittg_gpu_clock_sync_start(struct ittg_gpu_clock_sync *clock, struct ittg_clock_record record,
                               const char *device_name)
{
    ittg_define_gpu_clock(&record, device_name);
    clock->id = record.id;
    clock->started_ns = ittg_monotonic_ns();
    ittg_gpu_clock_sync_if_due(clock);
}

static void write_best_pair(const struct ittg_gpu_clock_sync *clock)
{
    struct ittg_clock_pair_record best = {0};
    for (uint32_t i = 0; i < clock->readings_per_pair; i++) {
        struct ittg_gpu_clock_reading reading = {0};
        uint64_t before_ns = ittg_monotonic_ns();
        if (!clock->read(clock->source, &reading))
            continue;
        uint64_t after_ns = ittg_monotonic_ns();
        if (reading.ns < before_ns || reading.ns > after_ns) {
            reading.deviation_ns = (after_ns - before_ns) / 2;
            reading.ns = before_ns + reading.deviation_ns;
        }
        uint32_t deviation = reading.deviation_ns < UINT32_MAX ? reading.deviation_ns : UINT32_MAX;
        if (!best.clock || deviation < best.deviation_ns)
            best = (struct ittg_clock_pair_record){reading.ticks, reading.ns, clock->id, deviation};
    }
    if (best.clock)
        ittg_define_gpu_clock_pair(&best);
}

void ittg_gpu_clock_sync_if_due(struct ittg_gpu_clock_sync *clock)
{
    if (!clock->read || !clock->id)
        return;
    uint64_t now_ns = ittg_monotonic_ns();
    uint64_t due_ns = __atomic_load_n(&clock->due_ns, __ATOMIC_RELAXED);
    if (now_ns < due_ns)
        return;

    uint64_t interval_ns = now_ns - clock->started_ns + SHORTEST_INTERVAL_NS;
    if (interval_ns > LONGEST_INTERVAL_NS)
        interval_ns = LONGEST_INTERVAL_NS;
    if (__atomic_compare_exchange_n(&clock->due_ns, &due_ns, now_ns + interval_ns, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        write_best_pair(clock);
}

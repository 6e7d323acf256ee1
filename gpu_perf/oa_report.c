#include "gpu_perf/oa_report.h"

#include <stddef.h>
#include <string.h>

#define REASON_AT 0
#define TIMER_REASON (1u << 19) /* Haswell gives no reasons. */
#define TIMESTAMP_AT 4
#define CLOCKS_AT 12
#define HIGH_BYTES_AT 160
#define B_AT 192
#define C_AT 224
#define MASK_40 ((UINT64_C(1) << 40) - 1)

/* These A counters lie side by side. A wide one has its bits 32-39 at HIGH_BYTES_AT plus its
 * number. */
struct a_counter_run {
    unsigned count;
    unsigned at;
    bool wide;
};

static const struct a_counter_run *a_runs(enum ittg_oa_format format)
{
    static const struct a_counter_run haswell[] = {{45, 12, false}, {0}};
    static const struct a_counter_run broadwell[] = {{32, 16, true}, {4, 144, false}, {0}};
    static const struct a_counter_run dg2[] = {{4, 16, false},
                                               {20, 32, true},
                                               {4, 112, false},
                                               {4, 128, true},
                                               {5, 144, false},
                                               {1, 184, false},
                                               {0}};
    static const struct a_counter_run unknown[] = {{0}};

    return format == ITTG_OA_FORMAT_HASWELL     ? haswell
           : format == ITTG_OA_FORMAT_BROADWELL ? broadwell
           : format == ITTG_OA_FORMAT_DG2       ? dg2
                                                : unknown;
}

unsigned ittg_oa_a_counter_count(enum ittg_oa_format format)
{
    unsigned count = 0;
    for (const struct a_counter_run *run = a_runs(format); run->count; run++)
        count += run->count;
    return count;
}

static uint32_t word_at(const uint8_t *report, size_t at)
{
    uint32_t word;
    memcpy(&word, report + at, sizeof(word));
    return word;
}

uint32_t ittg_oa_timestamp(const uint8_t *report)
{
    return word_at(report, TIMESTAMP_AT);
}

bool ittg_oa_is_periodic(enum ittg_oa_format format, const uint8_t *report)
{
    return format == ITTG_OA_FORMAT_HASWELL || word_at(report, REASON_AT) & TIMER_REASON;
}

static uint32_t step_32(const uint8_t *before, const uint8_t *after, size_t at)
{
    return word_at(after, at) - word_at(before, at);
}

static uint64_t value_40(const uint8_t *report, size_t at, unsigned number)
{
    return word_at(report, at) | (uint64_t)report[HIGH_BYTES_AT + number] << 32;
}

void ittg_oa_add_step(struct ittg_oa_deltas *sum, enum ittg_oa_format format, const uint8_t *before,
                      const uint8_t *after)
{
    sum->ticks += step_32(before, after, TIMESTAMP_AT);
    if (format != ITTG_OA_FORMAT_HASWELL)
        sum->clocks += step_32(before, after, CLOCKS_AT);

    unsigned number = 0;
    for (const struct a_counter_run *run = a_runs(format); run->count; run++) {
        for (size_t at = run->at; at < run->at + 4 * run->count; at += 4, number++) {
            sum->a[number] +=
                run->wide ? (value_40(after, at, number) - value_40(before, at, number)) & MASK_40
                          : step_32(before, after, at);
        }
    }
    for (size_t i = 0; i < ITTG_OA_B_COUNTERS; i++)
        sum->b[i] += step_32(before, after, B_AT + 4 * i);
    for (size_t i = 0; i < ITTG_OA_C_COUNTERS; i++)
        sum->c[i] += step_32(before, after, C_AT + 4 * i);
}

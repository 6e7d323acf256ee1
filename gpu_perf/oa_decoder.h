/* Turns the records of an i915 perf stream, live or from a file, into intervals of time with the
 * counters' deltas. Whatever is lost or in doubt becomes a gap between two intervals. One
 * thread at a time may use a decoder. */
#ifndef ITTG_GPU_PERF_OA_DECODER_H
#define ITTG_GPU_PERF_OA_DECODER_H

#include "gpu_perf/oa_clock.h"
#include "gpu_perf/oa_report.h"
#include "gpu_perf/problem.h"

struct ittg_oa_record {
    uint32_t type;
    const uint8_t *payload; /* It is not aligned. */
    size_t size;            /* This counts only the payload. */
};

enum ittg_oa_framing {
    ITTG_OA_RECORD_READ,
    ITTG_OA_NO_MORE,
    ITTG_OA_CUT_OFF,
    ITTG_OA_BAD_SIZE,
};

/* Reads the record at `*cursor`, and moves past it if it is whole. */
enum ittg_oa_framing ittg_oa_next_record(const uint8_t **cursor, const uint8_t *end,
                                         struct ittg_oa_record *record);

struct ittg_oa_interval {
    int64_t begin_ns; /* This is the previous one's end, unless there is a gap. */
    int64_t end_ns;
    struct ittg_oa_deltas deltas;
};

typedef void ittg_oa_interval_function(void *context, const struct ittg_oa_interval *interval);

struct ittg_oa_decoder {
    /* The caller sets these, and zeroes the rest. */
    enum ittg_oa_format format;
    struct ittg_oa_clock clock;
    uint64_t period_ticks; /* The GPU's timer makes a report this often. */
    uint64_t least_ticks;  /* Steps are summed until they are this long. It must not be 0. */
    ittg_oa_interval_function *take_interval;
    void *context;

    /* Keep this near the next report's time. It gives the high bits of the first timestamp after a
     * gap. */
    int64_t near_ticks;

    uint64_t report_losses;
    uint64_t buffer_losses;
    uint64_t time_jumps;
    uint64_t longest_step_ticks;

    bool has_previous;
    uint8_t previous[ITTG_OA_REPORT_SIZE];
    int64_t previous_ticks;
    struct ittg_oa_interval open;
};

/* Skips the types that it does not know, and samples that are not of a report's size. The clock
 * must have a point by now. */
void ittg_oa_decoder_add(struct ittg_oa_decoder *decoder, const struct ittg_oa_record *record);

/* Hands over what has been summed. The next report starts afresh. */
void ittg_oa_decoder_break(struct ittg_oa_decoder *decoder);

/* Puts a warning in `problem`, and returns whether there was any gap to warn of. */
bool ittg_oa_decoder_describe_gaps(const struct ittg_oa_decoder *decoder,
                                   struct ittg_problem *problem);

#endif

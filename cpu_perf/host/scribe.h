/* Follows a source's events and writes their records, on the calling thread. One at a time. */
#ifndef ITTG_CPU_PERF_HOST_SCRIBE_H
#define ITTG_CPU_PERF_HOST_SCRIBE_H

#include "cpu_perf/host/address_space.h"

/* Gets each unwound stack in place of the capture, on the scribe's thread, where it may use the
 * modules. `places` numbers the frames' addresses, from 1 and with no gaps. */
struct ittg_stack_listener {
    void (*hear)(void *data, uint32_t tag, const struct ittg_code_address *frames,
                 const uint32_t *places, size_t depth);
    void *data;
};

/* The period is the source's. The listener may be all zero. */
struct ittg_scribe *ittg_scribe_new(uint64_t withheld_period_ns,
                                    struct ittg_stack_listener listener);

/* In the order of their times. */
void ittg_scribe_follow(struct ittg_scribe *scribe, const struct ittg_cpu_event *event);

void ittg_scribe_free(struct ittg_scribe *scribe);

#endif

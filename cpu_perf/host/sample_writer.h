/* Follows the sources' events, unwinds their stacks, and writes the records. One thread at a time.
 */
#ifndef ITTG_CPU_PERF_HOST_SAMPLE_WRITER_H
#define ITTG_CPU_PERF_HOST_SAMPLE_WRITER_H

#include "cpu_perf/host/source.h"
#include "symbols/address_space.h"
#include "symbols/module_set.h"

/* Gets each unwound stack in place of the capture, on the thread that unwinds, where it may use the
 * modules. `places` numbers the frames' addresses, from 1 and with no gaps. */
struct ittg_stack_listener {
    void (*on_stack)(void *data, uint32_t tag, const struct ittg_code_address *frames,
                     const uint32_t *places, size_t depth);
    void *data;
};

/* All but the first two may be zero. They must outlive the sampler. */
struct ittg_sampling_plan {
    const struct ittg_file_header *header;
    struct ittg_module_set *modules;
    struct ittg_stack_listener listener;
    bool finds_spins;
    bool is_light; /* Cost comes before detail. */
};

/* `source` is the one that samples, and is not kept. */
struct ittg_sample_writer *ittg_sample_writer_new(const struct ittg_sampling_plan *plan,
                                                  const struct ittg_sample_source *source);

/* Events must come in the order of their times, and the last must be a pause. */
void ittg_sample_writer_follow(struct ittg_sample_writer *writer,
                               const struct ittg_cpu_event *event);

void ittg_sample_writer_free(struct ittg_sample_writer *writer);

#endif

/* Names for a capture's threads, functions and waits that stay the same in another run or build.
 * One thread at a time may use them. Their texts last until they are cleared. */
#ifndef ITTG_ANALYSIS_COMPARE_LASTING_NAMES_H
#define ITTG_ANALYSIS_COMPARE_LASTING_NAMES_H

#include "analysis/answers/cause.h"
#include "analysis/answers/wait_sites.h"
#include "analysis/compare/measures.h"

struct ittg_lasting_names {
    const struct ittg_added_run *run;
    struct ittg_wait_sites sites;
    const struct ittg_thread_group **by_actor;
    const char **by_function; /* By name. */
    const char **by_stack;
    const char **by_frame;
    GStringChunk *texts;
};

/* The run must have frames. */
struct ittg_lasting_names ittg_lasting_names_new(const struct ittg_added_run *run);
void ittg_lasting_names_clear(struct ittg_lasting_names *names);

/* NULL for a queue, and for a thread of ours. The result belongs to the run's measures. */
const struct ittg_thread_group *ittg_lasting_thread(struct ittg_lasting_names *names,
                                                    uint32_t actor);

/* The function of a stack that analysis/answers/culprits.h would name. */
const char *ittg_lasting_culprit(struct ittg_lasting_names *names, uint32_t stack);

/* A frame's own function; NULL if that has no symbol, or would say little. */
const char *ittg_lasting_caller(struct ittg_lasting_names *names, uint32_t frame);

/* "lock in decode_png" */
const char *ittg_lasting_wait(struct ittg_lasting_names *names, uint32_t actor,
                              const struct ittg_graph_wait *wait);

/* "hitches from collect_garbage" */
const char *ittg_lasting_hitch_cause(struct ittg_lasting_names *names,
                                     const struct ittg_cause *cause);

#endif

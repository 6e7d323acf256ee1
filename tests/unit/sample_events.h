/* Shorthands for the records that `itt-trace record` adds for --sample and --functions. */
#ifndef ITTG_TESTS_UNIT_SAMPLE_EVENTS_H
#define ITTG_TESTS_UNIT_SAMPLE_EVENTS_H

#include "tests/unit/capture_fixture.h"

#define SAMPLED 1 /* The sampler's id for the capture's first thread. */

enum place {
    MAIN = 1,
    WALK,
    WALK_LOOP,
    DRAW,
    STRIPPED
};

uint32_t function_id(struct process *process, uint64_t address, const char *build_id);
uint32_t add_symbol(struct process *command, uint64_t address, const char *text);

/* Defines the places above. Returns the stream for its samples. */
struct thread *add_command(struct capture *capture);

#define add_sample(stream, ns, weight_ns, ...)                           \
    add_stack(stream, SAMPLED, ns, weight_ns, (uint32_t[]){__VA_ARGS__}, \
              G_N_ELEMENTS(((uint32_t[]){__VA_ARGS__})))

void add_state(struct thread *stream, int64_t begin_ns, int64_t end_ns, uint32_t state);

#endif

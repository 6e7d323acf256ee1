/* Scripts the records that `itt-trace record` adds for --sample and --functions. */
#ifndef ITTG_TESTS_SAMPLED_H
#define ITTG_TESTS_SAMPLED_H

#include "capture/format.h"
#include "tests/unit/script.h"

#define SAMPLED 1 /* The sampler's id for the script's first thread. */

enum place {
    MAIN = 1,
    WALK,
    WALK_LOOP,
    DRAW,
    STRIPPED
};

/* A record of any kind, with up to two texts. */
void put(struct thread *thread, int kind, const void *fields, size_t size, const char *first,
         const char *second);

uint32_t function_id(struct process *process, uint64_t address, const char *build_id);
uint32_t add_symbol(struct process *command, uint64_t address, const char *text);
void add_place(struct process *command, enum place id, uint32_t function, uint32_t line);

/* Defines the places above. Returns the stream for its samples. */
struct thread *add_command(struct script *script);

#define add_sample(stream, ns, weight_ns, ...)                                                   \
    put_record(stream, (struct ittg_record){                                                     \
                           ITTG_RECORD_SAMPLE,                                                   \
                           {{&(struct ittg_sample_record){ORIGIN_NS + (ns), SAMPLED, weight_ns}, \
                             sizeof(struct ittg_sample_record)},                                 \
                            {(uint32_t[]){__VA_ARGS__}, sizeof((uint32_t[]){__VA_ARGS__})}}})

void add_state(struct thread *stream, int64_t begin_ns, int64_t end_ns, uint32_t state);

#endif

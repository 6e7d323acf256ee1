/* Shorthands for compiles, and for draws that have their facts. */
#ifndef ITTG_TESTS_UNIT_PIPELINE_EVENTS_H
#define ITTG_TESTS_UNIT_PIPELINE_EVENTS_H

#include "tests/unit/basic_events.h"

struct compiled {
    uint32_t object;
    const char *name;
    uint32_t flags;
    uint32_t parts[3]; /* They go up to the first zero. */
};

/* The first is for the newest open span, and the second adds a call named "compile". */
void mark_compile(struct thread *thread, struct compiled compiled);
void compile_in(struct thread *thread, int64_t begin_ms, int64_t end_ms, struct compiled compiled);

void rename_object(struct thread *thread, int64_t ns, uint32_t object, const char *name);

/* Says that the first span of the work that was just added to queue 1 is a draw of "sky". */
void describe_draw(struct thread *thread, uint32_t number);

/* A submission to queue 1, whose clock counts nanoseconds. Its draws run back to back. */
struct timed_draws {
    uint32_t number;
    int64_t submit_ns;
    uint32_t count;
    int64_t draw_ns, stamps_ns;
};

void submit_draws(struct thread *thread, struct timed_draws draws);

#endif

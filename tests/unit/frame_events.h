/* Shorthands for the waits, work and edges of frames. Times here are whole milliseconds. */
#ifndef ITTG_TESTS_UNIT_FRAME_EVENTS_H
#define ITTG_TESTS_UNIT_FRAME_EVENTS_H

#include "tests/unit/capture_fixture.h"

/* Each of these adds a Vulkan call with that role. */
void wait_for_gpu(struct thread *thread, int64_t begin_ms, int64_t end_ms);
void wait_in_acquire(struct thread *thread, int64_t begin_ms, int64_t end_ms);
void wait_in_present(struct thread *thread, int64_t begin_ms, int64_t end_ms);

void wait_for_lock(struct thread *thread, int64_t begin_ms, int64_t end_ms, const char *name);
void work_on(struct thread *thread, int64_t begin_ms, int64_t end_ms, const char *task);

/* Gives the kernel's totals for the thread. A negative `queued_ms` is unknown. */
void note_times(struct thread *thread, int64_t ms, int64_t running_ms, int64_t queued_ms);

/* Ends a frame of the series "window", with those totals. */
void present_at(struct thread *thread, int64_t ms, int64_t running_ms, int64_t queued_ms);

/* Adds an edge to the ITT series "engine", after that many pauses. */
void mark_frame(struct thread *thread, int64_t ms, enum ittg_frame_edge edge, uint16_t pauses);

/* A submission of one pass, inside the label "scene". `number` counts from 1 in each queue, and
 * the first one defines the queue. */
struct submission {
    uint32_t queue;
    uint32_t number;
    int64_t submit_ms;
    int64_t begin_ms;
    int64_t end_ms;
    const char *pass;
};

void submit_pass(struct thread *thread, struct submission submission);

/* In a GL context, the pass may begin before its submit. */
void submit_gl_pass(struct thread *thread, struct submission submission);

/* This is table_text with whole milliseconds in place of nanoseconds. */
char *table_in_ms(struct capture *capture, const char *table, const char *columns);

#define assert_table_ms(capture, table, columns, expected)              \
    do {                                                                \
        g_autofree char *actual = table_in_ms(capture, table, columns); \
        assert_string_equal(actual, expected);                          \
    } while (0)

#endif

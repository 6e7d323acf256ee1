/* Shorthands over the writer for tasks, calls, frames and GPU work, which take names as texts. */
#ifndef ITTG_TESTS_UNIT_BASIC_EVENTS_H
#define ITTG_TESTS_UNIT_BASIC_EVENTS_H

#include "tests/lib/written_capture.h"

/* A call or a series gets the facts that the producer of its domain would give it. */
uint32_t name_id(struct process *process, enum ittg_category category, const char *domain,
                 const char *text);

/* Names a Vulkan call that has a role. */
uint32_t call_id(struct process *process, enum ittg_role role, const char *text);

void begin_task(struct thread *thread, int64_t ns, const char *text);
void begin_call(struct thread *thread, int64_t ns, const char *text);
void add_task(struct thread *thread, int64_t begin_ns, int64_t end_ns, const char *text);
void add_marker(struct thread *thread, int64_t ns, const char *text);

void add_present(struct thread *thread, int64_t ns, const char *source, const char *series);
void add_itt_edge(struct thread *thread, int64_t ns, enum ittg_frame_edge edge, uint64_t key);

/* Defines a queue, and a clock with the same id. */
void add_gpu_track(struct process *process, uint32_t id, double ns_per_tick, uint32_t valid_bits,
                   enum ittg_queue_kind kind);
void add_queue(struct process *process, uint32_t id, double ns_per_tick, uint32_t valid_bits);

/* The call lasts one nanosecond. */
void add_submit(struct thread *thread, int64_t ns, uint32_t queue, uint32_t number);

struct gpu_span {
    uint64_t begin_ticks;
    uint64_t end_ticks;
    enum ittg_category category;
    const char *text;
};

struct gpu_work {
    uint32_t queue;
    uint32_t number;
    int64_t submitted_ns;
    int64_t seen_ns;
    struct gpu_span spans[6]; /* In the order of their ends, up to the first with no text. */
};

void add_work(struct thread *thread, struct gpu_work work);

#endif

/*
 * Works out what the layer must run around the command buffers of one submit call. Each batch is
 * wrapped on its own:
 *
 *     [reset all slots, stamp]  A  [stamp]  B  [stamp, copy all slots to host memory]
 *
 * A plan names the layer's own slots by their order, so that any flight can carry it out, and one
 * that carried out an equal plan before needs no new recording. Used under the queue's lock.
 */
#ifndef ITTG_LAYER_PLAN_H
#define ITTG_LAYER_PLAN_H

#include "layer/buffers.h"

enum ittg_action {
    ITTG_STEP_RESET,
    ITTG_STEP_RESET_OWN,
    ITTG_STEP_STAMP_OWN,
    ITTG_STEP_COPY,
    ITTG_STEP_COPY_OWN,
    ITTG_STEP_END_BUFFER, /* The last of these also signals the flight's event. */
};

struct ittg_step {
    uint32_t action;
    uint32_t slot; /* A slot of the program's buffers. */
    uint32_t own;  /* The number of one of the flight's slots. */
    uint32_t count;
};

typedef ITTG_VECTOR(struct ittg_step) ittg_steps;

/* One of the program's command buffers, and whether one of the layer's goes next to it. */
struct ittg_planned_buffer {
    struct ittg_buffer *state; /* NULL if the layer does not follow it. */
    bool insert_before, insert_after;
};

struct ittg_plan {
    ittg_steps steps;
    ittg_marks marks; /* A stamp's value is the number of the flight's slot that gets its result. */
    uint32_t own_count;
    bool resets_only; /* It times nothing, and so needs no slot of its own. */
    bool has_program_marks;
    bool out_of_memory;
    uint64_t segment_count;
};

void ittg_plan_begin(struct ittg_plan *plan, bool resets_only);
void ittg_plan_add_mark(struct ittg_plan *plan, struct ittg_mark mark);

/* Sets the insert flags. Without `time_buffers`, only the ends of the batch are stamped. */
void ittg_plan_batch(struct ittg_plan *plan, struct ittg_planned_buffer *buffers, uint32_t count,
                     bool time_buffers);

/* For buffers that cannot be timed: their stamps will run, so their slots must still be reset, by
 * one buffer ahead of them. */
void ittg_plan_resets_only(struct ittg_plan *plan, const struct ittg_planned_buffer *buffers,
                           uint32_t count);

void ittg_plan_free(struct ittg_plan *plan);

#endif

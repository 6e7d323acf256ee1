/*
 * Works out what the layer must run around the command buffers of one submit call. Each batch is
 * wrapped on its own:
 *
 *     [reset all slots, stamp]  A  [stamp]  B  [stamp, copy all slots to host memory]
 *
 * A plan names the layer's own slots by their order, so that any readback can carry it out, and one
 * that carried out an equal plan before needs no new recording. The queue's lock guards it.
 */
#ifndef ITTG_LAYER_SUBMIT_PLAN_H
#define ITTG_LAYER_SUBMIT_PLAN_H

#include "layer/cmd_buffer.h"

enum ittg_vk_step_action {
    ITTG_VK_STEP_RESET,
    ITTG_VK_STEP_RESET_OWN,
    ITTG_VK_STEP_STAMP_OWN,
    ITTG_VK_STEP_COPY,
    ITTG_VK_STEP_COPY_OWN,
    ITTG_VK_STEP_END_BUFFER, /* The last of these also signals the readback's event. */
};

struct ittg_vk_step {
    uint32_t action;
    uint32_t slot; /* The first slot, of those in the program's buffers. */
    uint32_t own;  /* The first slot, of those that the readback owns. */
    uint32_t count;
};

typedef ITTG_VECTOR(struct ittg_vk_step) ittg_vk_steps;

/* One of the program's command buffers, and whether one of the layer's goes next to it. */
struct ittg_vk_planned_buffer {
    struct ittg_vk_cmd_buffer *state; /* NULL if the layer does not follow it. */
    bool insert_before, insert_after;
};

struct ittg_vk_submit_plan {
    ittg_vk_steps steps;
    ittg_gpu_marks marks; /* A stamp's slot is here the readback's own, which gets its result. */
    uint32_t own_count;
    uint32_t first_part,
        part;         /* The call's submissions, from 0, that the marks begin and end in. */
    bool resets_only; /* It times nothing, and so needs no slot of its own. */
    bool has_program_marks;
    bool out_of_memory;
    uint64_t segment_count; /* A segment is a run of buffers in which no slot is written twice. */
};

void ittg_vk_submit_plan_begin(struct ittg_vk_submit_plan *plan, bool resets_only);
void ittg_vk_submit_plan_add_mark(struct ittg_vk_submit_plan *plan, struct ittg_gpu_mark mark);

/* Sets the insert flags. Without `time_buffers`, only the ends of the batch are stamped. */
void ittg_vk_submit_plan_add_batch(struct ittg_vk_submit_plan *plan,
                                   struct ittg_vk_planned_buffer *buffers, uint32_t count,
                                   bool time_buffers);

/* Adds buffers that cannot be timed. Their stamps will still run, so one buffer ahead of them must
 * reset their slots. */
void ittg_vk_submit_plan_add_resets(struct ittg_vk_submit_plan *plan,
                                    const struct ittg_vk_planned_buffer *buffers, uint32_t count);

void ittg_vk_submit_plan_free(struct ittg_vk_submit_plan *plan);

#endif

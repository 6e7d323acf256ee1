#include "layer/submit_plan.h"

void ittg_vk_submit_plan_begin(struct ittg_vk_submit_plan *plan, bool resets_only)
{
    plan->resets_only = resets_only;
    plan->steps.count = plan->marks.count = plan->own_count = plan->first_part = plan->part = 0;
    plan->has_program_marks = plan->out_of_memory = false;
}

void ittg_vk_submit_plan_add_mark(struct ittg_vk_submit_plan *plan, struct ittg_gpu_mark mark)
{
    plan->out_of_memory |= !ITTG_VECTOR_PUSH(&plan->marks, mark);
}

/* Ranges are joined while they run on within one page of slots and one block of the readback's. */
static bool continues(const struct ittg_vk_step *last, const struct ittg_vk_step *step)
{
    bool uses_slot = step->action == ITTG_VK_STEP_RESET || step->action == ITTG_VK_STEP_COPY;
    bool uses_own = step->action != ITTG_VK_STEP_RESET;
    return last->action == step->action &&
           (!uses_slot ||
            (step->slot == last->slot + last->count && step->slot % ITTG_VK_PAGE_SLOTS)) &&
           (!uses_own || (step->own == last->own + last->count && step->own % ITTG_VK_BLOCK_SLOTS));
}

static void add_step(struct ittg_vk_submit_plan *plan, struct ittg_vk_step step)
{
    ittg_vk_steps *steps = &plan->steps;
    if (steps->count && step.count && continues(&steps->items[steps->count - 1], &step))
        steps->items[steps->count - 1].count += step.count;
    else
        plan->out_of_memory |= !ITTG_VECTOR_PUSH(steps, step);
}

static void add_own_range(struct ittg_vk_submit_plan *plan, enum ittg_vk_step_action action,
                          uint32_t first, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_step(plan, (struct ittg_vk_step){.action = action, .own = first + i, .count = 1});
}

static void end_buffer(struct ittg_vk_submit_plan *plan)
{
    add_step(plan, (struct ittg_vk_step){.action = ITTG_VK_STEP_END_BUFFER});
}

static void stamp_own(struct ittg_vk_submit_plan *plan, uint32_t own)
{
    add_step(plan, (struct ittg_vk_step){.action = ITTG_VK_STEP_STAMP_OWN, .own = own});
    ittg_vk_submit_plan_add_mark(plan, ITTG_GPU_STAMP(own));
}

static bool has_slot(const struct ittg_gpu_mark *mark)
{
    return mark->kind == ITTG_GPU_MARK_STAMP && mark->slot != ITTG_GPU_NO_SLOT;
}

/* Adds a step for each stamp in the buffers. Copies go to the readback's slots from `own` on. */
static void add_program_steps(struct ittg_vk_submit_plan *plan, enum ittg_vk_step_action action,
                              uint32_t own, const struct ittg_vk_planned_buffer *buffers,
                              uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct ittg_vk_cmd_buffer *buffer = buffers[i].state;
        for (uint32_t m = 0; buffer && m < buffer->marks.count; m++) {
            const struct ittg_gpu_mark *mark = &buffer->marks.items[m];
            if (!has_slot(mark))
                continue;
            /* Of a multiview stamp's slots, some drivers only ever write the first. */
            if (action == ITTG_VK_STEP_COPY)
                add_step(plan, (struct ittg_vk_step){action, mark->slot, own++, 1});
            else
                add_step(plan, (struct ittg_vk_step){action, mark->slot, 0, mark->slot_count});
        }
    }
}

static void add_program_marks(struct ittg_vk_submit_plan *plan,
                              const struct ittg_vk_cmd_buffer *buffer, bool copied)
{
    plan->has_program_marks |= buffer->marks.count != 0;
    for (uint32_t m = 0; m < buffer->marks.count; m++) {
        struct ittg_gpu_mark mark = buffer->marks.items[m];
        if (has_slot(&mark))
            mark.slot = copied ? plan->own_count++ : ITTG_GPU_NO_SLOT;
        ittg_vk_submit_plan_add_mark(plan, mark);
    }
}

/* Returns how many of the buffers make up the next segment. */
static uint32_t find_segment(struct ittg_vk_submit_plan *plan,
                             const struct ittg_vk_planned_buffer *buffers, uint32_t count)
{
    plan->segment_count++;
    for (uint32_t i = 0; i < count; i++) {
        struct ittg_vk_cmd_buffer *buffer = buffers[i].state;
        /* Only these can repeat; and they have stamps only if this is their family's one queue. */
        if (!buffer || !buffer->recording.simultaneous || !buffer->recording.has_stamps)
            continue;
        if (i && buffer->planned_in == plan->segment_count)
            return i;
        buffer->planned_in = plan->segment_count;
    }
    return count;
}

/* Nothing may come between a buffer that suspends a pass and the one that resumes it. */
static uint32_t choose_places(struct ittg_vk_planned_buffer *buffers, uint32_t count,
                              bool time_buffers)
{
    uint32_t stamp_count = 1;
    bool suspended = false;
    for (uint32_t i = 0; i < count; i++) {
        buffers[i].insert_before = i == 0 || (time_buffers && !suspended);
        stamp_count += buffers[i].insert_before;
        if (!buffers[i].state)
            suspended = true;
        else if (buffers[i].state->recording.place != ITTG_VK_PASS_UNKNOWN)
            suspended = buffers[i].state->recording.place == ITTG_VK_PASS_SUSPENDED;
    }
    buffers[count - 1].insert_after = true;
    return stamp_count;
}

static void plan_segment(struct ittg_vk_submit_plan *plan, struct ittg_vk_planned_buffer *buffers,
                         uint32_t count, bool time_buffers)
{
    uint32_t stamp_count = choose_places(buffers, count, time_buffers);
    uint32_t first_own = plan->own_count, own = first_own;
    plan->own_count += stamp_count;
    add_own_range(plan, ITTG_VK_STEP_RESET_OWN, first_own, stamp_count);
    add_program_steps(plan, ITTG_VK_STEP_RESET, 0, buffers, count);

    for (uint32_t i = 0; i < count; i++) {
        const struct ittg_vk_cmd_buffer *buffer = buffers[i].state;
        if (buffer)
            ittg_vk_submit_plan_add_mark(
                plan, ITTG_GPU_BEGIN(ITTG_GPU_SPAN_BUFFER, ittg_vk_cmd_buffer_name(buffer)));
        if (buffers[i].insert_before) {
            stamp_own(plan, own++);
            end_buffer(plan);
        }
        if (buffer) {
            add_program_marks(plan, buffer, true);
            ittg_vk_submit_plan_add_mark(plan, ITTG_GPU_END(ITTG_GPU_SPAN_BUFFER, 0));
        }
    }

    stamp_own(plan, own++);
    add_own_range(plan, ITTG_VK_STEP_COPY_OWN, first_own, stamp_count);
    add_program_steps(plan, ITTG_VK_STEP_COPY, own, buffers, count);
    end_buffer(plan);
}

void ittg_vk_submit_plan_add_batch(struct ittg_vk_submit_plan *plan,
                                   struct ittg_vk_planned_buffer *buffers, uint32_t count,
                                   bool time_buffers)
{
    while (count) {
        uint32_t length = find_segment(plan, buffers, count);
        if (plan->resets_only) {
            buffers[0].insert_before = true;
            ittg_vk_submit_plan_add_resets(plan, buffers, length);
        } else {
            plan_segment(plan, buffers, length, time_buffers);
        }
        buffers += length;
        count -= length;
    }
}

void ittg_vk_submit_plan_add_resets(struct ittg_vk_submit_plan *plan,
                                    const struct ittg_vk_planned_buffer *buffers, uint32_t count)
{
    add_program_steps(plan, ITTG_VK_STEP_RESET, 0, buffers, count);
    end_buffer(plan);
    for (uint32_t i = 0; i < count; i++) {
        if (buffers[i].state)
            add_program_marks(plan, buffers[i].state, false);
    }
    ittg_vk_submit_plan_add_mark(plan, ITTG_GPU_STAMP(ITTG_GPU_NO_SLOT));
}

void ittg_vk_submit_plan_free(struct ittg_vk_submit_plan *plan)
{
    free(plan->steps.items);
    free(plan->marks.items);
}

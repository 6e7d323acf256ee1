#include "layer/plan.h"

void ittg_plan_begin(struct ittg_plan *plan, bool resets_only)
{
    plan->resets_only = resets_only;
    plan->steps.count = plan->marks.count = plan->own_count = 0;
    plan->has_program_marks = plan->out_of_memory = false;
}

void ittg_plan_add_mark(struct ittg_plan *plan, struct ittg_mark mark)
{
    plan->out_of_memory |= !ITTG_VECTOR_PUSH(&plan->marks, mark);
}

/* Ranges are joined while they run on within one page of slots and one block of the flight's. */
static bool continues(const struct ittg_step *last, const struct ittg_step *step)
{
    bool uses_slot = step->action == ITTG_STEP_RESET || step->action == ITTG_STEP_COPY;
    bool uses_own = step->action != ITTG_STEP_RESET;
    return last->action == step->action &&
           (!uses_slot ||
            (step->slot == last->slot + last->count && step->slot % ITTG_PAGE_SLOTS)) &&
           (!uses_own || (step->own == last->own + last->count && step->own % ITTG_BLOCK_SLOTS));
}

static void add_step(struct ittg_plan *plan, struct ittg_step step)
{
    ittg_steps *steps = &plan->steps;
    if (steps->count && step.count && continues(&steps->items[steps->count - 1], &step))
        steps->items[steps->count - 1].count += step.count;
    else
        plan->out_of_memory |= !ITTG_VECTOR_PUSH(steps, step);
}

static void add_own_range(struct ittg_plan *plan, enum ittg_action action, uint32_t first,
                          uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        add_step(plan, (struct ittg_step){.action = action, .own = first + i, .count = 1});
}

static void end_buffer(struct ittg_plan *plan)
{
    add_step(plan, (struct ittg_step){.action = ITTG_STEP_END_BUFFER});
}

static void stamp_own(struct ittg_plan *plan, uint32_t own)
{
    add_step(plan, (struct ittg_step){.action = ITTG_STEP_STAMP_OWN, .own = own});
    ittg_plan_add_mark(plan, (struct ittg_mark){ITTG_MARK_STAMP, 1, own});
}

static bool has_slot(const struct ittg_mark *mark)
{
    return mark->kind == ITTG_MARK_STAMP && mark->value != ITTG_NO_SLOT;
}

/* Adds a step for each stamp in the buffers. Copies go to the flight's slots from `own` on. */
static void add_program_steps(struct ittg_plan *plan, enum ittg_action action, uint32_t own,
                              const struct ittg_planned_buffer *buffers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        const struct ittg_buffer *buffer = buffers[i].state;
        for (uint32_t m = 0; buffer && m < buffer->marks.count; m++) {
            const struct ittg_mark *mark = &buffer->marks.items[m];
            if (!has_slot(mark))
                continue;
            /* Of a multiview stamp's slots, some drivers only ever write the first. */
            if (action == ITTG_STEP_COPY)
                add_step(plan, (struct ittg_step){action, mark->value, own++, 1});
            else
                add_step(plan, (struct ittg_step){action, mark->value, 0, mark->width});
        }
    }
}

static void add_program_marks(struct ittg_plan *plan, const struct ittg_buffer *buffer, bool copied)
{
    plan->has_program_marks |= buffer->marks.count != 0;
    for (uint32_t m = 0; m < buffer->marks.count; m++) {
        struct ittg_mark mark = buffer->marks.items[m];
        if (has_slot(&mark))
            mark.value = copied ? plan->own_count++ : ITTG_NO_SLOT;
        ittg_plan_add_mark(plan, mark);
    }
}

/* A run of buffers in which no slot is written twice. Returns its length. */
static uint32_t find_segment(struct ittg_plan *plan, const struct ittg_planned_buffer *buffers,
                             uint32_t count)
{
    plan->segment_count++;
    for (uint32_t i = 0; i < count; i++) {
        struct ittg_buffer *buffer = buffers[i].state;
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
static uint32_t choose_places(struct ittg_planned_buffer *buffers, uint32_t count,
                              bool time_buffers)
{
    uint32_t stamp_count = 1;
    bool suspended = false;
    for (uint32_t i = 0; i < count; i++) {
        buffers[i].insert_before = i == 0 || (time_buffers && !suspended);
        stamp_count += buffers[i].insert_before;
        if (!buffers[i].state)
            suspended = true;
        else if (buffers[i].state->recording.place != ITTG_PLACE_UNKNOWN)
            suspended = buffers[i].state->recording.place == ITTG_PLACE_SUSPENDED;
    }
    buffers[count - 1].insert_after = true;
    return stamp_count;
}

static void plan_segment(struct ittg_plan *plan, struct ittg_planned_buffer *buffers,
                         uint32_t count, bool time_buffers)
{
    uint32_t stamp_count = choose_places(buffers, count, time_buffers);
    uint32_t first_own = plan->own_count, own = first_own;
    plan->own_count += stamp_count;
    add_own_range(plan, ITTG_STEP_RESET_OWN, first_own, stamp_count);
    add_program_steps(plan, ITTG_STEP_RESET, 0, buffers, count);

    for (uint32_t i = 0; i < count; i++) {
        const struct ittg_buffer *buffer = buffers[i].state;
        if (buffer)
            ittg_plan_add_mark(plan, (struct ittg_mark){.kind = ITTG_MARK_BUFFER_BEGIN,
                                                        .value = ittg_buffer_span_name(buffer)});
        if (buffers[i].insert_before) {
            stamp_own(plan, own++);
            end_buffer(plan);
        }
        if (buffer) {
            add_program_marks(plan, buffer, true);
            ittg_plan_add_mark(plan, (struct ittg_mark){.kind = ITTG_MARK_BUFFER_END});
        }
    }

    stamp_own(plan, own++);
    add_own_range(plan, ITTG_STEP_COPY_OWN, first_own, stamp_count);
    add_program_steps(plan, ITTG_STEP_COPY, own, buffers, count);
    end_buffer(plan);
}

void ittg_plan_batch(struct ittg_plan *plan, struct ittg_planned_buffer *buffers, uint32_t count,
                     bool time_buffers)
{
    while (count) {
        uint32_t length = find_segment(plan, buffers, count);
        if (plan->resets_only) {
            buffers[0].insert_before = true;
            ittg_plan_resets_only(plan, buffers, length);
        } else {
            plan_segment(plan, buffers, length, time_buffers);
        }
        buffers += length;
        count -= length;
    }
}

void ittg_plan_resets_only(struct ittg_plan *plan, const struct ittg_planned_buffer *buffers,
                           uint32_t count)
{
    const struct ittg_mark unknown_work = {ITTG_MARK_STAMP, 1, ITTG_NO_SLOT};
    add_program_steps(plan, ITTG_STEP_RESET, 0, buffers, count);
    end_buffer(plan);
    for (uint32_t i = 0; i < count; i++) {
        if (buffers[i].state)
            add_program_marks(plan, buffers[i].state, false);
    }
    ittg_plan_add_mark(plan, unknown_work);
}

void ittg_plan_free(struct ittg_plan *plan)
{
    free(plan->steps.items);
    free(plan->marks.items);
}

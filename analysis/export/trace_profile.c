#include "analysis/export/trace_profile.h"

#include "analysis/profile.h"

static void start_row(struct ittg_trace_writer *writer, const struct ittg_sampled_thread *thread,
                      const char *title)
{
    ittg_trace_start_rows(writer, (struct ittg_trace_row){.kind = ITTG_TRACE_SPANS,
                                                          .pid = writer->pids[thread->process],
                                                          .name = title});
}

/* Innermost first, a function to a line. */
static void describe_stack(GString *text, const struct ittg_timeline *timeline, uint32_t innermost)
{
    const struct ittg_stack_frame *frames = timeline->profile->frames;

    g_string_truncate(text, 0);
    for (uint32_t i = innermost; i != ITTG_NO_INDEX; i = frames[i].caller) {
        if (i != innermost)
            g_string_append_c(text, '\n');
        g_string_append(text, timeline->names[frames[i].function].text);
    }
}

static void write_samples(struct ittg_trace_writer *writer,
                          const struct ittg_sampled_thread *thread)
{
    g_autofree char *title = g_strdup_printf("%s (samples)", thread->name);
    g_autoptr(GString) stack = g_string_new(NULL);

    start_row(writer, thread, title);
    for (size_t i = 0; i < thread->sample_count && !ittg_trace_failed(writer); i++) {
        const struct ittg_stack_sample *sample = &thread->samples[i];
        const struct ittg_stack_frame *frame = &writer->timeline->profile->frames[sample->frame];
        if (!ittg_selection_holds(writer->export->selection, sample->time_ns))
            continue;

        describe_stack(stack, writer->timeline, sample->frame);
        ittg_trace_add_text(writer, "stack", stack->str);
        ittg_trace_add_number(writer, "weight_ns", sample->weight_ns);
        if (frame->position.file)
            ittg_trace_add_text(writer, "file", frame->position.file);
        if (frame->position.line)
            ittg_trace_add_number(writer, "line", frame->position.line);
        ittg_trace_emit(writer, ittg_trace_row_tid(writer, 0),
                        ittg_trace_other_event(ITTG_TRACE_INSTANT, "sample",
                                               writer->timeline->names[frame->function].text,
                                               sample->time_ns));
    }
}

static void write_states(struct ittg_trace_writer *writer, const struct ittg_sampled_thread *thread)
{
    static const char *const names[ITTG_STATE_COUNT] = {
        [ITTG_STATE_RUNNING] = "running",
        [ITTG_STATE_PREEMPTED] = "preempted",
        [ITTG_STATE_BLOCKED] = "blocked",
    };
    g_autofree char *title = g_strdup_printf("%s (scheduler)", thread->name);

    start_row(writer, thread, title);
    for (size_t i = 0; i < thread->state_count && !ittg_trace_failed(writer); i++) {
        const struct ittg_state_interval *interval = &thread->states[i];
        if (ittg_selection_holds(writer->export->selection, interval->begin_ns))
            ittg_trace_emit_slice(writer, ittg_trace_row_tid(writer, 0), "scheduler",
                                  names[interval->state], interval->begin_ns, interval->end_ns);
    }
}

void ittg_trace_write_profile(struct ittg_trace_writer *writer)
{
    const struct ittg_profile *profile = writer->timeline->profile;

    for (uint32_t i = 0; i < profile->thread_count; i++) {
        write_samples(writer, &profile->threads[i]);
        write_states(writer, &profile->threads[i]);
    }
}

#include "cpu_perf/host/sample_writer.h"

#include "cpu_perf/host/state_writer.h"
#include "cpu_perf/host/wait_writer.h"
#include "util/wine_call.h"

/* Definitions may take this share of the capture, up to a size that also bounds our memory. */
#define ROOM_DIVISOR 4
#define LARGEST_ROOM (256u << 20)

struct ittg_sample_writer {
    struct ittg_sampling_plan plan;
    struct ittg_definition_room room;
    struct ittg_function_names *names;
    struct ittg_thread_table *threads;
    struct ittg_places *places;
    struct ittg_wait_writer *waits;
    struct ittg_state_writer *states; /* NULL unless the source sees switches. */
    bool paused;
    bool has_told_of_room;
};

struct ittg_sample_writer *ittg_sample_writer_new(const struct ittg_sampling_plan *plan,
                                                  const struct ittg_sample_source *source)
{
    struct ittg_sample_writer *writer = g_new0(struct ittg_sample_writer, 1);

    writer->plan = *plan;
    writer->room.size = MIN(plan->header->size_limit / ROOM_DIVISOR, LARGEST_ROOM) ?: LARGEST_ROOM;
    writer->names = ittg_function_names_new(&writer->room);
    writer->threads = ittg_thread_table_new(writer->names, &writer->room);
    writer->places = ittg_places_new(writer->names, &writer->room);
    writer->waits = ittg_wait_writer_new(writer->threads, writer->places, &writer->room);
    if (source->sees_switches)
        writer->states =
            ittg_state_writer_new(writer->threads, writer->places, source->withheld_period_ns);
    return writer;
}

void ittg_sample_writer_free(struct ittg_sample_writer *writer)
{
    g_clear_pointer(&writer->states, ittg_state_writer_free);
    ittg_wait_writer_free(writer->waits);
    ittg_places_free(writer->places);
    ittg_thread_table_free(writer->threads);
    ittg_function_names_free(writer->names);
    g_free(writer);
}

static uint32_t define_thread(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    return ittg_thread_table_define(writer->threads, ittg_thread_table_get(writer->threads, event),
                                    event->ns);
}

static void follow_sample(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    const struct ittg_stack_listener *listener = &writer->plan.listener;
    struct ittg_unwound_stack stack;
    uint32_t places[ITTG_MAX_SAMPLE_DEPTH];

    ittg_thread_table_unwind(writer->threads, event, &stack);
    ittg_places_define_all(writer->places, &stack, places);
    if (listener->on_stack) {
        listener->on_stack(listener->data, event->tag, stack.frames, places, stack.depth);
        return;
    }

    struct ittg_sample_record record = {event->ns, define_thread(writer, event),
                                        (uint32_t)MIN(event->weight_ns, UINT32_MAX)};
    if (!record.thread)
        return;
    ittg_emit_even_if_paused(
        ITTG_RECORD_OF(ITTG_RECORD_SAMPLE, record, {places, stack.depth * sizeof(*places)}));
    if (writer->plan.finds_spins)
        ittg_wait_writer_follow_sample(writer->waits, event, record.thread, &stack, places);
}

static void follow_wake(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    struct ittg_wake_record record = event->wake;

    if (g_str_has_prefix(ittg_thread_table_get(writer->threads, event)->name, "llvmpipe-"))
        record.flags |= ITTG_WAKE_BY_RASTERISER;
    record.thread = define_thread(writer, event);
    if (record.thread)
        ittg_emit_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_WAKE, record));
}

static void follow_totals(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    struct ittg_thread_totals_record record = event->totals;

    record.thread = define_thread(writer, event);
    if (record.thread)
        ittg_emit_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_THREAD_TOTALS, record));
}

static void tell_of_room(struct ittg_sample_writer *writer)
{
    if (writer->has_told_of_room || !ittg_definition_room_is_short(&writer->room))
        return;
    ittg_define_note(
        "The capture ran short of room for names. Later samples and waits may lack "
        "lines, functions, stacks and file names, and short-lived threads are left out.");
    writer->has_told_of_room = true;
}

/* Once a timer samples a thread on Wine's Unix side, perf events would count that time again. */
static bool is_left_to_timer(struct ittg_sample_writer *writer, const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *thread = ittg_thread_table_get(writer->threads, event);

    thread->wine_call = event->registers->wine_call ?: thread->wine_call;
    return writer->states && thread->wine_call && !event->registers->wine_call &&
           ittg_wine_call_may_lie_at(thread->wine_call, event->registers->stack);
}

void ittg_sample_writer_follow(struct ittg_sample_writer *writer,
                               const struct ittg_cpu_event *event)
{
    if (event->kind == ITTG_CPU_SAMPLE && is_left_to_timer(writer, event))
        return;
    if (event->kind != ITTG_CPU_EXIT)
        ittg_thread_table_follow(writer->threads, event);
    if (writer->states)
        ittg_state_writer_follow(writer->states, event);
    ittg_wait_writer_follow(writer->waits, event);

    if (event->kind == ITTG_CPU_EXIT)
        ittg_thread_table_follow(writer->threads, event);
    else if (event->kind == ITTG_CPU_PAUSE || event->kind == ITTG_CPU_RESUME)
        writer->paused = event->kind == ITTG_CPU_PAUSE;
    else if (event->kind == ITTG_CPU_SAMPLE && !writer->paused)
        follow_sample(writer, event);
    else if (event->kind == ITTG_CPU_WAKE && !writer->paused)
        follow_wake(writer, event);
    else if (event->kind == ITTG_CPU_TOTALS && !writer->paused)
        follow_totals(writer, event);
    tell_of_room(writer);
}

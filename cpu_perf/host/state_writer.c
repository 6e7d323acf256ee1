#include "cpu_perf/host/state_writer.h"

#define KERNEL_NAME "(unsampled)"

/* Each core counts towards a thread's next sample by itself, so samples may lag this far. */
#define LAGGING_PERIODS 3

/* Fewer withheld samples than this, or than one in this many, are not worth a note. */
#define NOTABLE_SAMPLES 10

struct ittg_state_writer {
    struct ittg_thread_table *threads;
    struct ittg_places *places;
    uint32_t kernel_place;
    uint64_t withheld_period_ns;
    uint64_t samples, withheld_samples; /* The first includes the second. */
    bool paused;
};

struct ittg_state_writer *ittg_state_writer_new(struct ittg_thread_table *threads,
                                                struct ittg_places *places,
                                                uint64_t withheld_period_ns)
{
    struct ittg_state_writer *writer = g_new(struct ittg_state_writer, 1);

    *writer = (struct ittg_state_writer){threads, places, .withheld_period_ns = withheld_period_ns};
    return writer;
}

void ittg_state_writer_free(struct ittg_state_writer *writer)
{
    if (writer->withheld_samples >= MAX(NOTABLE_SAMPLES, writer->samples / NOTABLE_SAMPLES))
        ittg_define_note("Much of the running time shows as " KERNEL_NAME
                         ", in the kernel. To see which functions "
                         "entered it, record as root or with kernel.perf_event_paranoid at 1.");
    g_free(writer);
}

static void count_sample(struct ittg_state_writer *writer, struct ittg_followed_thread *thread,
                         uint64_t weight_ns)
{
    thread->unsampled_ns -= MIN(weight_ns, thread->unsampled_ns);
    writer->samples++;
}

/* Context switches tell how long a thread ran, and so how many samples the kernel has withheld. */
static void add_withheld_samples(struct ittg_state_writer *writer,
                                 struct ittg_followed_thread *thread, uint64_t ns)
{
    uint64_t period_ns = writer->withheld_period_ns;
    uint64_t from_ns = MAX(thread->since_ns, thread->counted_until_ns);

    if (!period_ns || writer->paused || thread->state != ITTG_STATE_RUNNING || ns <= from_ns)
        return;
    thread->counted_until_ns = ns;
    thread->unsampled_ns += ns - from_ns;
    while (thread->unsampled_ns > LAGGING_PERIODS * period_ns) {
        struct ittg_sample_record record = {
            ns - (thread->unsampled_ns - LAGGING_PERIODS * period_ns),
            ittg_thread_table_define(writer->threads, thread, ns), (uint32_t)period_ns};
        if (!writer->kernel_place)
            writer->kernel_place =
                ittg_places_define_named(writer->places, "(kernel)", KERNEL_NAME);
        if (record.thread)
            ittg_emit_even_if_paused(ITTG_RECORD_OF(
                ITTG_RECORD_SAMPLE, record, {&writer->kernel_place, sizeof(writer->kernel_place)}));
        count_sample(writer, thread, period_ns);
        writer->withheld_samples++;
    }
}

static void change_state(struct ittg_state_writer *writer, struct ittg_followed_thread *thread,
                         uint32_t state, uint64_t ns)
{
    if (!thread)
        return;
    add_withheld_samples(writer, thread, ns);
    if (!writer->paused && thread->state != ITTG_UNKNOWN_STATE && ns > thread->since_ns) {
        struct ittg_thread_state_record record = {
            thread->since_ns, ns, ittg_thread_table_define(writer->threads, thread, ns),
            thread->state};
        if (record.thread)
            ittg_emit_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_THREAD_STATE, record));
    }
    thread->state = state;
    thread->since_ns = MAX(ns, thread->since_ns);
}

static void follow_all(struct ittg_state_writer *writer, const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *thread;
    GHashTableIter each;

    ittg_thread_table_iterate(writer->threads, &each);
    while (g_hash_table_iter_next(&each, NULL, (void **)&thread)) {
        if (event->kind == ITTG_CPU_GAP)
            thread->state = ITTG_UNKNOWN_STATE;
        change_state(writer, thread, thread->state, event->ns);
    }
    if (event->kind != ITTG_CPU_GAP)
        writer->paused = event->kind == ITTG_CPU_PAUSE;
}

void ittg_state_writer_follow(struct ittg_state_writer *writer, const struct ittg_cpu_event *event)
{
    struct ittg_followed_thread *thread = ittg_thread_table_find(writer->threads, event->tid);

    switch (event->kind) {
    case ITTG_CPU_SAMPLE:
        if (thread && !writer->paused) {
            add_withheld_samples(writer, thread, event->ns);
            count_sample(writer, thread, event->weight_ns);
        }
        break;
    case ITTG_CPU_EXEC:
        change_state(writer, thread, ITTG_STATE_RUNNING, event->ns);
        break;
    case ITTG_CPU_FORK:
        change_state(writer, thread, ITTG_STATE_PREEMPTED, event->ns); /* It waits for a core. */
        break;
    case ITTG_CPU_EXIT:
        change_state(writer, thread, ITTG_UNKNOWN_STATE, event->ns);
        break;
    case ITTG_CPU_SWITCH:
        change_state(writer, thread, event->state, event->ns);
        break;
    case ITTG_CPU_GAP:
    case ITTG_CPU_PAUSE:
    case ITTG_CPU_RESUME:
        follow_all(writer, event);
        break;
    default:
        break;
    }
}

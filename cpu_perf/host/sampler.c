/* One thread only empties the sources, whose buffers are small. The other unwinds and writes, and
 * may stall for a second over a large library's debug information. */
#include "cpu_perf/host/sampler.h"

#include "capture/control.h"
#include "cpu_perf/host/proc_reader.h"
#include "runtime/runtime.h"
#include "util/order.h"
#include "util/time.h"

/* Waking with cold caches is most of what light sampling costs here. Its rounds are long, except
 * for a while after new code has come, when processes are apt to be brief. */
#define ROUND_MS 10
#define LIGHT_ROUND_MS 40
#define UNSETTLED_NS 200000000
#define LIGHT_BATCH_NS 200000000

/* See ittg_proc_reader_new. */
#define IDLE_RATIO 50
#define LIGHT_IDLE_RATIO 4000

#define MAX_QUEUED_BYTES (256 << 20)

struct ittg_sampler {
    GPtrArray *sources;
    const struct ittg_file_header *header;
    struct ittg_sample_writer *sample_writer;
    GThread *taker;
    GThread *writer;
    GAsyncQueue *batches; /* Of GPtrArray. An empty one is the last. */
    int queued_bytes;
    GAsyncQueue *stop_requests;
    bool is_light;

    /* Only the thread that takes events uses these. */
    GPtrArray *pending;
    struct ittg_module_set *modules;
    struct ittg_pid_map *pids;
    uint32_t control;
    uint64_t last_round_ns;
    uint64_t last_batch_ns;
    uint64_t new_code_ns;
    struct ittg_proc_reader *proc_reader; /* NULL if a source does its job. */
};

static void add_moment(struct ittg_sampler *sampler, enum ittg_cpu_event_kind kind, uint64_t ns)
{
    ittg_cpu_event_add(sampler->pending, (struct ittg_cpu_event){.kind = kind, .ns = ns}, NULL, 0);
}

/* Turns pauses into events. The header has only the latest change each way, so if there were more,
 * the whole round counts as paused. */
static void follow_control(struct ittg_sampler *sampler)
{
    const struct ittg_file_header *header = sampler->header;

    ittg_run_is_paused(); /* Lets --delay and --duration take effect. */
    uint32_t word = ittg_control_word(header), before = sampler->control;
    if (word == before)
        return;

    bool once = word - before <= 2 || word == ITTG_CONTROL_FINISHED;
    if (!ittg_control_is_paused(before))
        add_moment(sampler, ITTG_CPU_PAUSE,
                   once ? __atomic_load_n(&header->paused_ns, __ATOMIC_RELAXED)
                        : sampler->last_round_ns);
    if (!ittg_control_is_paused(word))
        add_moment(sampler, ITTG_CPU_RESUME,
                   __atomic_load_n(&header->resumed_ns, __ATOMIC_RELAXED));
    sampler->control = word;
}

static int compare_times(const void *left, const void *right)
{
    const struct ittg_cpu_event *const *a = left, *const *b = right;
    return ITTG_COMPARE((*a)->ns, (*b)->ns);
}

static int size_of(const struct ittg_cpu_event *event)
{
    return (int)(sizeof(*event) + event->size);
}

/* When unwinding falls behind, samples go first and then switches. Mappings and names must stay. */
static bool must_drop(struct ittg_sampler *sampler, struct ittg_cpu_event *event)
{
    int queued_bytes = g_atomic_int_get(&sampler->queued_bytes);
    return (event->kind == ITTG_CPU_SAMPLE && queued_bytes > MAX_QUEUED_BYTES) ||
           (event->kind == ITTG_CPU_SWITCH && queued_bytes > 2 * MAX_QUEUED_BYTES);
}

static void hand_over(struct ittg_sampler *sampler, uint64_t before_ns)
{
    GPtrArray *pending = sampler->pending, *batch = g_ptr_array_new_with_free_func(g_free);
    guint count = 0;

    g_ptr_array_sort(pending, compare_times);
    for (; count < pending->len; count++) {
        struct ittg_cpu_event *event = pending->pdata[count];
        if (event->ns >= before_ns)
            break;
        if (must_drop(sampler, event)) {
            ittg_emit_lost(1);
            g_free(event);
        } else {
            g_atomic_int_add(&sampler->queued_bytes, size_of(event));
            g_ptr_array_add(batch, event);
        }
    }
    g_ptr_array_remove_range(pending, 0, count);
    if (batch->len)
        g_async_queue_push(sampler->batches, batch);
    else
        g_ptr_array_unref(batch);
}

/* This cannot wait for the thread that writes, as processes end and files change. */
static void complete_event(struct ittg_sampler *sampler, struct ittg_cpu_event *event)
{
    if (event->kind == ITTG_CPU_MAP)
        event->module = ittg_module_set_find(
            sampler->modules,
            (struct ittg_mapping){(pid_t)event->pid, &event->range, event->data, event->seen_ns});
    if (event->kind == ITTG_CPU_FORK || event->kind == ITTG_CPU_EXEC)
        ittg_pid_map_doubt(sampler->pids, event->pid, event->tid);
    if (event->pid)
        event->own_ids = ittg_pid_map_inward(sampler->pids, event->pid, event->tid);
    if (event->kind == ITTG_CPU_EXIT)
        ittg_pid_map_note_exit(sampler->pids, event->tid);
}

static void take_round(struct ittg_sampler *sampler, uint64_t now_ns)
{
    guint first = sampler->pending->len;
    uint64_t lost = 0;

    for (guint i = 0; i < sampler->sources->len; i++) {
        struct ittg_sample_source *source = sampler->sources->pdata[i];
        lost += source->take(source, sampler->pending);
    }
    if (sampler->proc_reader &&
        ittg_proc_reader_follow(sampler->proc_reader, sampler->pending, first))
        sampler->new_code_ns = now_ns;
    for (guint i = first; i < sampler->pending->len; i++)
        complete_event(sampler, sampler->pending->pdata[i]);
    follow_control(sampler);
    if (lost && !ittg_control_is_paused(sampler->control))
        ittg_emit_lost(lost);
}

/* Returns false if it is time for the last round. */
static bool wait_for_round(struct ittg_sampler *sampler, uint64_t now_ns)
{
    bool is_settled = sampler->is_light && now_ns - sampler->new_code_ns >= UNSETTLED_NS;
    int round_ms = is_settled ? LIGHT_ROUND_MS : ROUND_MS;

    return !g_async_queue_timeout_pop(sampler->stop_requests, round_ms * G_TIME_SPAN_MILLISECOND);
}

/* The program may run for hours after --duration or --max-size, and need not pay for that. */
static bool has_finished(const struct ittg_sampler *sampler)
{
    return sampler->is_light &&
           (sampler->control == ITTG_CONTROL_FINISHED ||
            __atomic_load_n(&sampler->header->stop_reason, __ATOMIC_RELAXED) != ITTG_STOP_NONE);
}

static void close_sources(struct ittg_sampler *sampler)
{
    for (guint i = 0; i < sampler->sources->len; i++) {
        struct ittg_sample_source *source = sampler->sources->pdata[i];
        source->close(source);
    }
    g_ptr_array_unref(sampler->sources);
}

/* Cores and threads have their own buffers, so an event waits a round for any earlier one. */
static void *take_events(void *data)
{
    struct ittg_sampler *sampler = data;
    uint64_t now_ns = sampler->new_code_ns = ittg_monotonic_ns();

    while (wait_for_round(sampler, now_ns) && !has_finished(sampler)) {
        now_ns = ittg_monotonic_ns();
        take_round(sampler, now_ns);
        if (!sampler->is_light || now_ns - sampler->last_batch_ns >= LIGHT_BATCH_NS) {
            hand_over(sampler, sampler->last_round_ns);
            sampler->last_batch_ns = now_ns;
        }
        sampler->last_round_ns = now_ns;
    }
    take_round(sampler, now_ns);
    add_moment(sampler, ITTG_CPU_PAUSE, ittg_monotonic_ns()); /* Ends what still goes on. */
    hand_over(sampler, UINT64_MAX);
    close_sources(sampler);
    return NULL;
}

static void *write_events(void *data)
{
    struct ittg_sampler *sampler = data;

    for (bool last = false; !last;) {
        g_autoptr(GPtrArray) batch = g_async_queue_pop(sampler->batches);
        /* Shows the hand-over to ThreadSanitizer, which cannot see GLib's locks. */
        (void)g_atomic_int_get(&sampler->queued_bytes);
        for (guint i = 0; i < batch->len; i++) {
            if (__atomic_load_n(&sampler->header->stop_reason, __ATOMIC_RELAXED) == ITTG_STOP_NONE)
                ittg_sample_writer_follow(sampler->sample_writer, batch->pdata[i]);
            g_atomic_int_add(&sampler->queued_bytes, -size_of(batch->pdata[i]));
        }
        last = batch->len == 0;
    }
    return NULL;
}

struct ittg_sampler *ittg_sampler_start(GPtrArray *sources, const struct ittg_sampling_plan *plan,
                                        GError **error)
{
    struct ittg_sampler *sampler = g_new(struct ittg_sampler, 1);
    const struct ittg_sample_source *source = sources->pdata[0];

    *sampler = (struct ittg_sampler){.sources = sources,
                                     .header = plan->header,
                                     .sample_writer = ittg_sample_writer_new(plan, source),
                                     .batches = g_async_queue_new(),
                                     .stop_requests = g_async_queue_new(),
                                     .is_light = plan->is_light,
                                     .pending = g_ptr_array_new(),
                                     .modules = plan->modules,
                                     .pids = ittg_pid_map_new()};
    for (guint i = 0; i < sources->len; i++)
        ((struct ittg_sample_source *)sources->pdata[i])->pids = sampler->pids;
    if (!source->describes_processes)
        sampler->proc_reader = ittg_proc_reader_new(plan->is_light ? LIGHT_IDLE_RATIO : IDLE_RATIO);
    follow_control(sampler);
    sampler->writer = g_thread_try_new("unwinder", write_events, sampler, error);
    if (sampler->writer)
        sampler->taker = g_thread_try_new("sampler", take_events, sampler, error);
    if (sampler->taker)
        return sampler;
    ittg_sampler_stop(sampler);
    return NULL;
}

void ittg_sampler_stop(struct ittg_sampler *sampler)
{
    g_async_queue_push(sampler->stop_requests, sampler);
    if (sampler->taker)
        g_thread_join(sampler->taker);
    else
        close_sources(sampler);
    if (sampler->writer) {
        g_async_queue_push(sampler->batches, g_ptr_array_new());
        g_thread_join(sampler->writer);
    }
    ittg_sample_writer_free(sampler->sample_writer);
    g_ptr_array_set_free_func(sampler->pending, g_free);
    g_ptr_array_unref(sampler->pending);
    g_async_queue_unref(sampler->batches);
    g_async_queue_unref(sampler->stop_requests);
    g_clear_pointer(&sampler->proc_reader, ittg_proc_reader_free);
    ittg_pid_map_free(sampler->pids);
    g_free(sampler);
}

/* What `itt-trace record` writes about the program's threads: samples, states, waits and wakes. */
#include "analysis/bulk.h"
#include "analysis/load/stacks.h"
#include "analysis/load/steps.h"
#include "util/order.h"

struct loaded_thread {
    struct ittg_sampled_thread result;
    struct ittg_stack_owner owner;
    const char *program;
    GArray *samples;
    GArray *states;
    GArray *waits;
    GArray *totals;
    bool is_ours;
};

struct profile_reading {
    struct ittg_loader *loader;
    struct ittg_stack_reading *stacks;
    GArray *wakes;
    GArray *threads;
    GTree *
        process_index; /* A struct ittg_process, by its pid and namespace, to its index plus one. */

    /* Of the writer being read. */
    const struct ittg_writer *writer;
    guint first_thread;
};

/* ---- Definitions ---- */

static bool read_sampling(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_sampling_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    reading->loader->timeline->profile->sampling_flags |= record.flags;
    return true;
}

static struct loaded_thread *find_thread(const struct profile_reading *reading, uint32_t id)
{
    return id >= 1 && id <= reading->threads->len - reading->first_thread
               ? &g_array_index(reading->threads, struct loaded_thread,
                                reading->first_thread + id - 1)
               : NULL;
}

static bool read_thread(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_sampled_thread_record record;
    const char *program = ittg_event_take_with_text(event, &record, sizeof(record));
    const char *name = program ? ittg_event_take_text(event) : NULL;

    if (name && record.id == reading->threads->len - reading->first_thread + 1) {
        struct loaded_thread added = {
            .result = {.tid = record.tid},
            .owner = {.pid = record.pid},
            .samples = g_array_new(false, false, sizeof(struct ittg_stack_sample)),
            .states = g_array_new(false, false, sizeof(struct ittg_state_interval)),
            .waits = g_array_new(false, false, sizeof(struct ittg_recorded_wait)),
            .totals = g_array_new(false, false, sizeof(struct ittg_thread_times)),
        };
        ittg_event_take(event, &added.owner.pid_namespace, sizeof(added.owner.pid_namespace));
        g_array_append_val(reading->threads, added);
    }
    struct loaded_thread *thread = name ? find_thread(reading, record.id) : NULL;
    if (thread) {
        thread->program =
            *program ? ittg_loader_keep_text(reading->loader, program) : ITTG_UNKNOWN_TEXT;
        thread->result.name = ittg_loader_keep_text(reading->loader, name);
    }
    return name;
}

static bool read_own_thread(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_own_thread_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct loaded_thread *thread = find_thread(reading, record.thread);
    if (thread)
        thread->is_ours = true;
    return true;
}

static bool read_definition(void *data, struct ittg_event *event)
{
    struct profile_reading *reading = data;

    switch (event->kind) {
    case ITTG_RECORD_SAMPLED_THREAD:
        return read_thread(reading, event);
    case ITTG_RECORD_OWN_THREAD:
        return read_own_thread(reading, event);
    case ITTG_RECORD_SAMPLING:
        return read_sampling(reading, event);
    default:
        return ittg_stack_reading_define(reading->stacks, event);
    }
}

static int compare_processes(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct ittg_process *a = left, *b = right;
    return ITTG_COMPARE(a->pid, b->pid) ?: ITTG_COMPARE(a->pid_namespace, b->pid_namespace);
}

static void index_process(struct profile_reading *reading, uint32_t index)
{
    const struct ittg_process *process =
        &g_array_index(reading->loader->processes, struct ittg_process, index);
    g_tree_insert(reading->process_index, g_memdup2(process, sizeof(*process)),
                  GUINT_TO_POINTER(index + 1));
}

/* Its index plus one, or zero. A process with no /proc cannot tell its namespace. */
static uint32_t find_process(const struct profile_reading *reading, struct ittg_process process)
{
    return GPOINTER_TO_UINT(
        g_tree_lookup(reading->process_index, &process)
            ?: g_tree_lookup(reading->process_index, &(struct ittg_process){.pid = process.pid}));
}

/* A process that recorded nothing itself is known only from here. It goes before the observers. */
static void find_processes(struct profile_reading *reading)
{
    GArray *processes = reading->loader->processes, *tracks = reading->loader->tracks;
    uint32_t *count = &reading->loader->timeline->traced_process_count, known = *count;

    for (guint i = reading->first_thread; i < reading->threads->len; i++) {
        struct loaded_thread *thread = &g_array_index(reading->threads, struct loaded_thread, i);
        struct ittg_process process = {thread->owner.pid, thread->program,
                                       thread->owner.pid_namespace
                                           ?: reading->writer->pid_namespace};
        if (!find_process(reading, process)) {
            g_array_insert_val(processes, *count, process);
            index_process(reading, (*count)++);
        }
        thread->result.process = thread->owner.process = find_process(reading, process) - 1;
    }
    for (guint i = 0; i < tracks->len; i++) {
        struct ittg_track *track = &g_array_index(tracks, struct ittg_track, i);
        track->process += track->process >= known ? *count - known : 0;
    }
}

/* ---- Events ---- */

/* Counts the event. NULL if its thread is ours, or the file does not define it. */
static struct loaded_thread *thread_of_event(const struct profile_reading *reading, uint32_t id,
                                             bool is_sample)
{
    struct ittg_timeline *timeline = reading->loader->timeline;
    struct loaded_thread *thread = find_thread(reading, id);

    if (thread && thread->is_ours)
        return NULL;
    if (thread && is_sample && timeline->profile->sampling_flags != ITTG_SAMPLING_CAUSES)
        timeline->events++;
    else if (thread)
        timeline->cause_events++;
    else
        ittg_loader_note_undefined(reading->loader, reading->writer);
    return thread;
}

static bool read_sample(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_sample_record record;

    if (!ittg_event_take(event, &record, sizeof(record)) || event->payload_size < sizeof(uint32_t))
        return false;
    struct loaded_thread *thread = thread_of_event(reading, record.thread, true);
    if (thread) {
        int64_t ns = ittg_stored_ns(record.ns);
        struct ittg_stack_sample sample = {
            ns, record.weight_ns,
            ittg_stack_reading_take(reading->stacks, &thread->owner, event, ns)};
        g_array_append_val(thread->samples, sample);
    }
    return true;
}

static struct ittg_recorded_wait wait_of(struct profile_reading *reading,
                                         struct loaded_thread *thread,
                                         const struct ittg_wait_record *record)
{
    return (struct ittg_recorded_wait){
        .begin_ns = ittg_stored_ns(record->begin_ns),
        .end_ns = ittg_stored_ns(MAX(record->begin_ns, record->end_ns)),
        .object = record->object,
        .frame = ittg_stack_reading_find(reading->stacks, &thread->owner, record->stack,
                                         ittg_stored_ns(record->end_ns)),
        .name = ittg_loader_find_name(reading->loader, record->name, ITTG_CATEGORY_WAIT_OBJECT),
        .kind = record->kind < ITTG_WAIT_KINDS ? record->kind : ITTG_WAIT_UNKNOWN,
        .flags = record->flags,
    };
}

static bool read_wait(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_wait_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct loaded_thread *thread = thread_of_event(reading, record.thread, false);
    if (!thread)
        return true;
    struct ittg_recorded_wait wait = wait_of(reading, thread, &record);
    ittg_event_take(event, &wait.relocked, sizeof(wait.relocked));
    g_array_append_val(thread->waits, wait);
    return true;
}

static bool read_glimpse(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_glimpse_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct loaded_thread *thread = thread_of_event(reading, record.wait.thread, false);
    if (thread && ittg_stored_ns(record.wait.end_ns) >= thread->result.glimpse.end_ns) {
        thread->result.glimpse = wait_of(reading, thread, &record.wait);
        thread->result.holder_tid = record.holder;
    }
    return true;
}

static bool read_wake(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_wake_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct ittg_recorded_wake wake = {ittg_stored_ns(record.ns), record.object,
                                      reading->first_thread + record.thread - 1, record.flags};
    if (thread_of_event(reading, record.thread, false))
        g_array_append_val(reading->wakes, wake);
    return true;
}

static bool read_totals(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_thread_totals_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct loaded_thread *thread = find_thread(reading, record.thread);
    struct ittg_thread_times totals = {
        ittg_stored_ns(record.ns), ittg_stored_ns(record.running_ns),
        record.queued_ns == ITTG_QUEUED_UNKNOWN ? ITTG_NO_TIME : ittg_stored_ns(record.queued_ns)};
    if (thread && !thread->is_ours)
        g_array_append_val(thread->totals, totals);
    return true;
}

static bool read_state(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_thread_state_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    if (record.state >= ITTG_STATE_COUNT)
        return true;
    struct loaded_thread *thread = thread_of_event(reading, record.thread, true);
    if (!thread)
        return true;

    GArray *states = thread->states;
    struct ittg_state_interval interval = {ittg_stored_ns(record.begin_ns),
                                           ittg_stored_ns(record.end_ns), record.state};
    if (states->len)
        interval.begin_ns =
            MAX(interval.begin_ns,
                g_array_index(states, struct ittg_state_interval, states->len - 1).end_ns);
    if (interval.begin_ns < interval.end_ns)
        g_array_append_val(states, interval);
    return true;
}

static bool read_event(void *data, struct ittg_event *event)
{
    struct profile_reading *reading = data;

    switch (event->kind) {
    case ITTG_RECORD_SAMPLE:
        return read_sample(reading, event);
    case ITTG_RECORD_THREAD_STATE:
        return read_state(reading, event);
    case ITTG_RECORD_WAIT:
        return read_wait(reading, event);
    case ITTG_RECORD_GLIMPSE:
        return read_glimpse(reading, event);
    case ITTG_RECORD_WAKE:
        return read_wake(reading, event);
    case ITTG_RECORD_THREAD_TOTALS:
        return read_totals(reading, event);
    default:
        return true;
    }
}

/* ---- All of it ---- */

void ittg_load_observations(struct ittg_loader *loader, const struct ittg_writer *writer,
                            bool definitions, bool (*read)(void *data, struct ittg_event *event),
                            void *data)
{
    struct ittg_reader *reader = &loader->reader;

    for (size_t i = 0; i < writer->chunk_count; i++) {
        const struct ittg_chunk_entry *entry = &writer->chunks[i];
        struct ittg_chunk chunk;
        struct ittg_event event;
        bool well_formed = true;
        if ((bool)ittg_thread_holds_definitions(entry->header.thread) != definitions ||
            !(definitions || writer->observes || entry->header.thread == writer->totals_thread) ||
            !ittg_reader_read_chunk(reader, entry, &chunk))
            continue;

        while (ittg_chunk_next_event(&chunk, &event))
            well_formed &= read(data, &event);
        if (!well_formed || chunk.next != chunk.end)
            ittg_reader_note_damage(reader, entry->offset, "a sampler's record is malformed");
    }
}

static void read_writer(struct profile_reading *reading, const struct ittg_writer *writer)
{
    reading->writer = writer;
    reading->first_thread = reading->threads->len;
    ittg_stack_reading_enter(reading->stacks, writer);

    ittg_loader_bind_names(reading->loader, writer, true);
    ittg_load_observations(reading->loader, writer, true, read_definition, reading);
    find_processes(reading);
    ittg_load_observations(reading->loader, writer, false, read_event, reading);
    ittg_loader_bind_names(reading->loader, writer, false);
}

ITTG_DEFINE_ORDER(compare_samples, struct ittg_stack_sample, ITTG_BY(time_ns))
ITTG_DEFINE_ORDER(compare_waits, struct ittg_recorded_wait, ITTG_BY(begin_ns))
ITTG_DEFINE_ORDER(compare_totals, struct ittg_thread_times, ITTG_BY(time_ns))

static void take_threads(struct profile_reading *reading, struct ittg_profile *profile)
{
    profile->thread_count = reading->threads->len;
    profile->threads = g_new(struct ittg_sampled_thread, profile->thread_count);
    for (guint i = 0; i < reading->threads->len; i++) {
        struct loaded_thread *read = &g_array_index(reading->threads, struct loaded_thread, i);
        struct ittg_sampled_thread *thread = &profile->threads[i];
        ittg_bulk_sort(read->samples, compare_samples);
        ittg_bulk_sort(read->waits, compare_waits);
        ittg_bulk_sort(read->totals, compare_totals);
        g_free(read->owner.last_stack);
        *thread = read->result;
        thread->sample_count = read->samples->len;
        thread->samples = (struct ittg_stack_sample *)g_array_free(read->samples, false);
        thread->state_count = read->states->len;
        thread->states = (struct ittg_state_interval *)g_array_free(read->states, false);
        thread->wait_count = read->waits->len;
        thread->waits = (struct ittg_recorded_wait *)g_array_free(read->waits, false);
        thread->totals_count = read->totals->len;
        thread->totals = (struct ittg_thread_times *)g_array_free(read->totals, false);
    }
}

ITTG_DEFINE_ORDER(compare_threads, struct ittg_sampled_thread, ITTG_BY(process) ?: ITTG_BY(tid))

static void link_tracks(const struct ittg_loader *loader, struct ittg_profile *profile)
{
    g_autoptr(GTree) threads = g_tree_new(compare_threads);

    /* A later thread may have got the same id. The busier one has the track. */
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        struct ittg_sampled_thread *thread = &profile->threads[i];
        const struct ittg_sampled_thread *other = g_tree_lookup(threads, thread);
        if (!other ||
            other->sample_count + other->wait_count <= thread->sample_count + thread->wait_count)
            g_tree_replace(threads, thread, thread);
    }
    profile->thread_of_track = g_new(uint32_t, loader->tracks->len);
    for (guint i = 0; i < loader->tracks->len; i++) {
        const struct ittg_track *track = &g_array_index(loader->tracks, struct ittg_track, i);
        struct ittg_sampled_thread key = {.process = track->process, .tid = track->tid};
        struct ittg_sampled_thread *thread = track->tid ? g_tree_lookup(threads, &key) : NULL;
        profile->thread_of_track[i] =
            thread ? (uint32_t)(thread - profile->threads) : ITTG_NO_INDEX;
        if (thread && track->kind == ITTG_TRACK_THREAD) {
            thread->has_track = true;
            thread->name = track->name; /* The program may have given it a better one. */
        }
    }
}

/* Format 1 has no flags, and has samples only where they were asked for. */
static void count_sampled(struct ittg_timeline *timeline)
{
    const struct ittg_profile *profile = timeline->profile;

    if (profile->sampling_flags ? !(profile->sampling_flags & ITTG_SAMPLING_DENSE)
                                : !profile->frame_count)
        return;
    timeline->counted_process_count = timeline->traced_process_count;
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        const struct ittg_sampled_thread *thread = &profile->threads[i];
        timeline->thread_count +=
            !thread->has_track && (thread->sample_count || thread->state_count);
    }
}

/* The command is shown as a process only for the sake of its counters. */
static void drop_idle_observer(struct ittg_loader *loader)
{
    const GArray *tracks = loader->tracks, *writers = loader->writers;
    uint32_t traced = loader->timeline->traced_process_count;
    bool used = false;

    for (guint i = 0; i < tracks->len; i++)
        used |= g_array_index(tracks, struct ittg_track, i).process >= traced;
    for (guint i = 0; i < writers->len; i++) {
        const struct ittg_writer *writer = &g_array_index(writers, struct ittg_writer, i);
        used |= writer->observes && writer->code_events;
    }
    if (!used)
        g_array_set_size(loader->processes, traced);
}

void ittg_load_profile(struct ittg_loader *loader)
{
    struct ittg_profile *profile = loader->timeline->profile = g_new0(struct ittg_profile, 1);
    struct ittg_loaded_symbols *symbols = ittg_loaded_symbols_read(loader);
    struct profile_reading reading = {
        .loader = loader,
        .stacks = ittg_stack_reading_new(loader, symbols),
        .threads = g_array_new(false, false, sizeof(struct loaded_thread)),
        .process_index = g_tree_new_full(compare_processes, NULL, g_free, NULL),
        .wakes = g_array_new(false, false, sizeof(struct ittg_recorded_wake)),
    };

    loader->timeline->counted_process_count = loader->timeline->traced_process_count;
    for (guint i = 0; i < loader->timeline->traced_process_count; i++)
        index_process(&reading, i);
    for (guint i = 0; i < loader->writers->len; i++) {
        const struct ittg_writer *writer = &g_array_index(loader->writers, struct ittg_writer, i);
        if (writer->observes || writer->totals_thread)
            read_writer(&reading, writer);
    }

    drop_idle_observer(loader);
    take_threads(&reading, profile);
    link_tracks(loader, profile);
    ittg_stack_reading_finish(reading.stacks, profile);
    ittg_loaded_symbols_finish(symbols, profile);
    count_sampled(loader->timeline);
    profile->wake_count = reading.wakes->len;
    profile->wakes = (struct ittg_recorded_wake *)g_array_free(reading.wakes, false);
    g_array_unref(reading.threads);
    g_tree_unref(reading.process_index);
}

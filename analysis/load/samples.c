/* What `itt-trace record` writes about the program: symbols, stack samples, and threads' states,
 * waits and wakes. */
#include "analysis/bulk.h"
#include "analysis/code.h"
#include "analysis/load/steps.h"
#include "analysis/profile.h"
#include "util/order.h"

#define JIT_MODULE "(jit)"
#define SHARED_CALLERS 64

struct sampled_place {
    uint64_t address;
    uint32_t function; /* Into names; ITTG_NO_INDEX for code in no file. */
    struct ittg_source_position position;
};

struct known_caller {
    uint32_t place; /* Its id. */
    uint32_t frame;
};

struct defined_stack {
    guint first_id; /* Into stack_places. */
    guint depth;
    uint32_t frame; /* ITTG_NO_INDEX until it is used. */
};

struct loaded_thread {
    struct ittg_sampled_thread result;
    uint32_t pid;
    const char *program;
    GArray *samples;
    GArray *states;
    GArray *waits;
    GArray *totals;
    /* The last sample, outermost first, since the next one shares most of its callers. */
    struct known_caller *last_stack;
    size_t last_depth;
};

struct profile_reading {
    struct ittg_loader *loader;
    GArray *definitions; /* These four make the profile. */
    GArray *wakes;
    GArray *frames;
    GArray *threads;
    GTree *frame_index;   /* A struct ittg_stack_frame to its index plus one. */
    GTree *process_index; /* A pid to its index plus one. */

    /* Of the writer being read. Its ids count from 1 in these. */
    const struct ittg_writer *writer;
    GArray *places;
    GArray *stacks;
    GArray *stack_places;
    guint first_thread;
};

static int compare_frames(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct ittg_stack_frame *a = left, *b = right;
    return ITTG_COMPARE(a->caller, b->caller)
               ?: ITTG_COMPARE(a->function, b->function)
                  ?: ITTG_COMPARE(a->position.line, b->position.line)
                     ?: g_strcmp0(a->position.file, b->position.file);
}

/* ---- Definitions ---- */

/* ITTG_NO_INDEX unless the id is of a name in that category. */
static uint32_t find_name(const struct profile_reading *reading, uint32_t id,
                          enum ittg_category category)
{
    uint32_t found = id <= ITTG_MAX_ID ? reading->loader->name_by_id[id] : 0;
    return found && ittg_loader_name(reading->loader, found - 1)->category == category
               ? found - 1
               : ITTG_NO_INDEX;
}

static uint32_t find_function(const struct profile_reading *reading, uint32_t id)
{
    return find_name(reading, id, ITTG_CATEGORY_FUNCTION);
}

static struct ittg_source_position position_in(struct profile_reading *reading, const char *file,
                                               uint32_t line)
{
    return (struct ittg_source_position){
        *file ? ittg_loader_keep_text(reading->loader, file) : NULL, line};
}

static bool read_symbol(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_symbol_record record;
    const char *text = ittg_event_take_with_text(event, &record, sizeof(record));
    const char *file = text ? ittg_event_take_text(event) : NULL;
    uint32_t name = file ? find_function(reading, record.function) : ITTG_NO_INDEX;

    if (name != ITTG_NO_INDEX) {
        ittg_loader_name(reading->loader, name)->text =
            ittg_loader_keep_text(reading->loader, text);
        ittg_loader_name(reading->loader, name)->lacks_symbol = false;
        g_array_set_size(reading->definitions, MAX(reading->definitions->len, name + 1));
        g_array_index(reading->definitions, struct ittg_source_position, name) =
            position_in(reading, file, record.line);
    }
    return file;
}

/* After a damaged chunk the ids no longer follow on, and the rest stay unknown. */
static bool read_place(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_place_record record;
    const char *file = ittg_event_take_with_text(event, &record, sizeof(record));

    if (file && record.id == reading->places->len + 1) {
        struct sampled_place place = {record.address, find_function(reading, record.function),
                                      position_in(reading, file, record.line)};
        g_array_append_val(reading->places, place);
        if (place.function != ITTG_NO_INDEX && record.origin <= ITTG_FUNCTION_OF_RUNTIME)
            ittg_loader_name(reading->loader, place.function)->origin = (uint8_t)record.origin;
    }
    return file;
}

static size_t take_places(struct ittg_event *event, uint32_t ids[ITTG_MAX_SAMPLE_DEPTH])
{
    size_t depth = MIN(event->payload_size / sizeof(*ids), ITTG_MAX_SAMPLE_DEPTH);

    ittg_event_take(event, ids, depth * sizeof(*ids));
    return depth;
}

static bool read_stack(struct profile_reading *reading, struct ittg_event *event)
{
    struct ittg_stack_record record;
    uint32_t ids[ITTG_MAX_SAMPLE_DEPTH];

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    if (record.id == reading->stacks->len + 1) {
        struct defined_stack stack = {reading->stack_places->len, (guint)take_places(event, ids),
                                      ITTG_NO_INDEX};
        g_array_append_vals(reading->stack_places, ids, stack.depth);
        g_array_append_val(reading->stacks, stack);
    }
    return true;
}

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
            .pid = record.pid,
            .samples = g_array_new(false, false, sizeof(struct ittg_stack_sample)),
            .states = g_array_new(false, false, sizeof(struct ittg_state_interval)),
            .waits = g_array_new(false, false, sizeof(struct ittg_recorded_wait)),
            .totals = g_array_new(false, false, sizeof(struct ittg_thread_times)),
        };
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

static bool read_definition(struct profile_reading *reading, struct ittg_event *event)
{
    switch (event->kind) {
    case ITTG_RECORD_SYMBOL:
        return read_symbol(reading, event);
    case ITTG_RECORD_PLACE:
        return read_place(reading, event);
    case ITTG_RECORD_SAMPLED_THREAD:
        return read_thread(reading, event);
    case ITTG_RECORD_STACK:
        return read_stack(reading, event);
    case ITTG_RECORD_SAMPLING:
        return read_sampling(reading, event);
    default:
        return true;
    }
}

/* A process that recorded nothing itself is known only from here. It goes before the observers. */
static void find_processes(struct profile_reading *reading)
{
    GArray *processes = reading->loader->processes, *tracks = reading->loader->tracks;
    uint32_t *count = &reading->loader->timeline->traced_process_count, known = *count;

    for (guint i = reading->first_thread; i < reading->threads->len; i++) {
        struct loaded_thread *thread = &g_array_index(reading->threads, struct loaded_thread, i);
        void *pid = GUINT_TO_POINTER(thread->pid);
        if (!g_tree_lookup(reading->process_index, pid)) {
            struct ittg_process process = {.pid = thread->pid, .name = thread->program};
            g_array_insert_val(processes, *count, process);
            g_tree_insert(reading->process_index, pid, GUINT_TO_POINTER(++*count));
        }
        thread->result.process = GPOINTER_TO_UINT(g_tree_lookup(reading->process_index, pid)) - 1;
    }
    for (guint i = 0; i < tracks->len; i++) {
        struct ittg_track *track = &g_array_index(tracks, struct ittg_track, i);
        track->process += track->process >= known ? *count - known : 0;
    }
}

/* ---- Events ---- */

static uint32_t add_frame(struct profile_reading *reading, struct ittg_stack_frame frame)
{
    uint32_t found = GPOINTER_TO_UINT(g_tree_lookup(reading->frame_index, &frame));
    if (found)
        return found - 1;
    g_array_append_val(reading->frames, frame);
    g_tree_insert(reading->frame_index, g_memdup2(&frame, sizeof(frame)),
                  GUINT_TO_POINTER(reading->frames->len));
    return reading->frames->len - 1;
}

/* `text` is NULL for code that has no name. */
static uint32_t name_function(struct profile_reading *reading, const char *module, const char *text)
{
    struct ittg_name name = {.category = ITTG_CATEGORY_FUNCTION,
                             .lacks_symbol = !text,
                             .domain = module,
                             .text = text ?: ITTG_NO_SYMBOL_TEXT};
    return ittg_loader_add_name(reading->loader, name);
}

/* A method comes with those that it is inlined into. */
static uint32_t add_generated_frames(struct profile_reading *reading, uint32_t caller,
                                     uint32_t process, uint64_t address, int64_t ns)
{
    const struct ittg_timeline *timeline = reading->loader->timeline;
    const struct ittg_code_range *chain[ITTG_MAX_SAMPLE_DEPTH];
    size_t count = 0;

    for (const struct ittg_code_range *range = ittg_code_find(timeline, process, address, ns).range;
         range && count < G_N_ELEMENTS(chain); range = range->parent)
        chain[count++] = range;
    if (!count)
        return add_frame(
            reading, (struct ittg_stack_frame){
                         .caller = caller, .function = name_function(reading, JIT_MODULE, NULL)});

    while (count--) {
        const struct ittg_code_range *range = chain[count];
        uint32_t function =
            name_function(reading, *range->module ? range->module : JIT_MODULE, range->name);
        struct ittg_source_position position = {*range->source ? range->source : NULL,
                                                ittg_code_line_at(timeline, range, address)};
        caller = add_frame(reading, (struct ittg_stack_frame){caller, function, position});
    }
    return caller;
}

static uint32_t add_place(struct profile_reading *reading, uint32_t caller, uint32_t id,
                          uint32_t process, int64_t ns)
{
    if (id < 1 || id > reading->places->len) {
        ittg_loader_note_undefined(reading->loader, reading->writer);
        uint32_t unknown = name_function(reading, ITTG_UNKNOWN_TEXT, ITTG_UNKNOWN_TEXT);
        return add_frame(reading, (struct ittg_stack_frame){.caller = caller, .function = unknown});
    }

    const struct sampled_place *place =
        &g_array_index(reading->places, struct sampled_place, id - 1);
    return place->function == ITTG_NO_INDEX
               ? add_generated_frames(reading, caller, process, place->address, ns)
               : add_frame(reading,
                           (struct ittg_stack_frame){caller, place->function, place->position});
}

/* Generated code may have another name at another time. */
static bool has_lasting_name(const struct profile_reading *reading, uint32_t id)
{
    return id >= 1 && id <= reading->places->len &&
           g_array_index(reading->places, struct sampled_place, id - 1).function != ITTG_NO_INDEX;
}

/* Returns the innermost frame. The ids begin with the innermost. */
static uint32_t add_stack(struct profile_reading *reading, struct loaded_thread *thread,
                          const uint32_t *ids, size_t depth, int64_t ns)
{
    uint32_t frame = ITTG_NO_INDEX;

    if (!thread->last_stack)
        thread->last_stack = g_new0(struct known_caller, SHARED_CALLERS);
    for (size_t level = 0; level < depth; level++) {
        uint32_t id = ids[depth - 1 - level];
        if (level < thread->last_depth && thread->last_stack[level].place == id) {
            frame = thread->last_stack[level].frame;
            continue;
        }
        frame = add_place(reading, frame, id, thread->result.process, ns);
        thread->last_depth = MIN(thread->last_depth, level);
        if (level == thread->last_depth && level < SHARED_CALLERS && has_lasting_name(reading, id))
            thread->last_stack[thread->last_depth++] = (struct known_caller){id, frame};
    }
    return frame;
}

/* Counts the event. NULL if the file does not define its thread. */
static struct loaded_thread *thread_of_event(const struct profile_reading *reading, uint32_t id,
                                             bool is_sample)
{
    struct ittg_timeline *timeline = reading->loader->timeline;
    struct loaded_thread *thread = find_thread(reading, id);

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
    uint32_t ids[ITTG_MAX_SAMPLE_DEPTH];
    size_t depth = ittg_event_take(event, &record, sizeof(record)) ? take_places(event, ids) : 0;
    struct loaded_thread *thread = depth ? thread_of_event(reading, record.thread, true) : NULL;

    if (thread) {
        int64_t ns = ittg_stored_ns(record.ns);
        struct ittg_stack_sample sample = {ns, record.weight_ns,
                                           add_stack(reading, thread, ids, depth, ns)};
        g_array_append_val(thread->samples, sample);
    }
    return depth;
}

static uint32_t frame_of_stack(struct profile_reading *reading, struct loaded_thread *thread,
                               uint32_t id, int64_t ns)
{
    if (id < 1 || id > reading->stacks->len)
        return ITTG_NO_INDEX;

    struct defined_stack *stack = &g_array_index(reading->stacks, struct defined_stack, id - 1);
    if (stack->frame == ITTG_NO_INDEX && stack->depth)
        stack->frame = add_stack(reading, thread,
                                 &g_array_index(reading->stack_places, uint32_t, stack->first_id),
                                 stack->depth, ns);
    return stack->frame;
}

static struct ittg_recorded_wait wait_of(struct profile_reading *reading,
                                         struct loaded_thread *thread,
                                         const struct ittg_wait_record *record)
{
    return (struct ittg_recorded_wait){
        .begin_ns = ittg_stored_ns(record->begin_ns),
        .end_ns = ittg_stored_ns(MAX(record->begin_ns, record->end_ns)),
        .object = record->object,
        .frame = frame_of_stack(reading, thread, record->stack, ittg_stored_ns(record->end_ns)),
        .name = find_name(reading, record->name, ITTG_CATEGORY_WAIT_OBJECT),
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
    if (thread)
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

static bool read_event(struct profile_reading *reading, struct ittg_event *event)
{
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

static void read_chunks(struct profile_reading *reading, bool definitions)
{
    struct ittg_reader *reader = &reading->loader->reader;
    const struct ittg_writer *writer = reading->writer;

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
            well_formed &=
                definitions ? read_definition(reading, &event) : read_event(reading, &event);
        if (!well_formed || chunk.next != chunk.end)
            ittg_reader_note_damage(reader, entry->offset, "a sampler's record is malformed");
    }
}

static void read_writer(struct profile_reading *reading, const struct ittg_writer *writer)
{
    reading->writer = writer;
    reading->first_thread = reading->threads->len;
    g_array_set_size(reading->places, 0);
    g_array_set_size(reading->stacks, 0);
    g_array_set_size(reading->stack_places, 0);

    ittg_loader_bind_names(reading->loader, writer, true);
    read_chunks(reading, true);
    find_processes(reading);
    read_chunks(reading, false);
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
        g_free(read->last_stack);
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

    for (uint32_t i = 0; i < profile->thread_count; i++)
        g_tree_insert(threads, &profile->threads[i], &profile->threads[i]);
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
    for (uint32_t i = 0; i < profile->thread_count; i++)
        timeline->thread_count += !profile->threads[i].has_track;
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
    struct profile_reading reading = {
        .loader = loader,
        .definitions = g_array_new(false, true, sizeof(struct ittg_source_position)),
        .frames = g_array_new(false, false, sizeof(struct ittg_stack_frame)),
        .threads = g_array_new(false, false, sizeof(struct loaded_thread)),
        .frame_index = g_tree_new_full(compare_frames, NULL, g_free, NULL),
        .process_index = g_tree_new_full(ittg_loader_compare_ids, NULL, NULL, NULL),
        .places = g_array_new(false, false, sizeof(struct sampled_place)),
        .stacks = g_array_new(false, false, sizeof(struct defined_stack)),
        .stack_places = g_array_new(false, false, sizeof(uint32_t)),
        .wakes = g_array_new(false, false, sizeof(struct ittg_recorded_wake)),
    };

    loader->timeline->counted_process_count = loader->timeline->traced_process_count;
    for (guint i = 0; i < loader->timeline->traced_process_count; i++)
        g_tree_insert(
            reading.process_index,
            GUINT_TO_POINTER(g_array_index(loader->processes, struct ittg_process, i).pid),
            GUINT_TO_POINTER(i + 1));
    for (guint i = 0; i < loader->writers->len; i++) {
        const struct ittg_writer *writer = &g_array_index(loader->writers, struct ittg_writer, i);
        if (writer->observes || writer->totals_thread)
            read_writer(&reading, writer);
    }

    drop_idle_observer(loader);
    take_threads(&reading, profile);
    link_tracks(loader, profile);
    profile->frame_count = reading.frames->len;
    count_sampled(loader->timeline);
    profile->frames = (struct ittg_stack_frame *)g_array_free(reading.frames, false);
    profile->definition_count = reading.definitions->len;
    profile->definitions = (struct ittg_source_position *)g_array_free(reading.definitions, false);
    profile->wake_count = reading.wakes->len;
    profile->wakes = (struct ittg_recorded_wake *)g_array_free(reading.wakes, false);
    g_array_unref(reading.threads);
    g_array_unref(reading.places);
    g_array_unref(reading.stacks);
    g_array_unref(reading.stack_places);
    g_tree_unref(reading.frame_index);
    g_tree_unref(reading.process_index);
}

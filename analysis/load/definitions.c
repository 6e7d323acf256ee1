/* A writer's stream of definitions: its process, names, tracks, clocks and notes. */
#include "analysis/load/format1.h"
#include "analysis/load/loader.h"
#include "capture/format.h"
#include "util/order.h"

#include <string.h>

/* No real clock is outside these, and the arithmetic is safe within them. */
#define MIN_NS_PER_TICK 1e-6
#define MAX_NS_PER_TICK 1e9

struct thread_name {
    uint32_t thread; /* The key: a thread's number, or else its tid. The other is zero. */
    uint32_t tid;
    uint32_t source;
    const char *text;
};

const char *ittg_keep_text(struct ittg_loader *loader, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert(loader->timeline->texts, valid);
}

int ittg_compare_names(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct ittg_name *a = left, *b = right;
    return ITTG_COMPARE(a->category, b->category) ?: ITTG_COMPARE(a->number, b->number) ?: ITTG_COMPARE(a->flags, b->flags)
               ?: strcmp(a->text, b->text) ?: strcmp(a->domain, b->domain);
}

uint32_t ittg_intern_name(struct ittg_loader *loader, struct ittg_name name)
{
    uint32_t found = GPOINTER_TO_UINT(g_tree_lookup(loader->name_index, &name));
    if (found)
        return found - 1;

    /* The key has the program's own bytes: made valid, two Latin-1 names may read the same. */
    struct ittg_name *key = g_memdup2(&name, sizeof(name));
    key->domain = g_string_chunk_insert(loader->timeline->texts, name.domain);
    key->text = g_string_chunk_insert(loader->timeline->texts, name.text);

    loader->untidy[ITTG_UNTIDY_BAD_TEXT] +=
        !g_utf8_validate(name.domain, -1, NULL) || !g_utf8_validate(name.text, -1, NULL);
    name.domain = ittg_keep_text(loader, name.domain);
    name.text = ittg_keep_text(loader, name.text);
    g_array_append_val(loader->names, name);
    g_tree_insert(loader->name_index, key, GUINT_TO_POINTER(loader->names->len));
    return loader->names->len - 1;
}

static int compare_ids(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return ITTG_COMPARE(GPOINTER_TO_UINT(left), GPOINTER_TO_UINT(right));
}

static int compare_thread_names(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct thread_name *a = left, *b = right;
    return ITTG_COMPARE(a->thread, b->thread) ?: ITTG_COMPARE(a->tid, b->tid);
}

struct ittg_queue *ittg_writer_queue(struct ittg_writer *writer, uint32_t id)
{
    struct ittg_queue *queue = g_tree_lookup(writer->queues, GUINT_TO_POINTER(id));

    if (!queue) {
        queue = g_new0(struct ittg_queue, 1);
        queue->links = g_array_new(false, false, sizeof(struct ittg_submit_link));
        queue->work = g_array_new(false, false, sizeof(struct ittg_work));
        queue->spans = g_array_new(false, false, sizeof(struct ittg_work_span));
        g_tree_insert(writer->queues, GUINT_TO_POINTER(id), queue);
    }
    return queue;
}

static void free_queue(void *data)
{
    struct ittg_queue *queue = data;

    g_array_unref(queue->links);
    g_array_unref(queue->work);
    g_array_unref(queue->spans);
    g_free(queue);
}

static struct ittg_gpu_clock *gpu_clock(struct ittg_writer *writer, uint32_t id)
{
    struct ittg_gpu_clock *clock = g_tree_lookup(writer->gpu_clocks, GUINT_TO_POINTER(id));

    if (!clock) {
        clock = g_new0(struct ittg_gpu_clock, 1);
        g_tree_insert(writer->gpu_clocks, GUINT_TO_POINTER(id), clock);
    }
    return clock;
}

static void free_gpu_clock(void *data)
{
    struct ittg_gpu_clock *clock = data;

    ittg_clock_clear(&clock->clock);
    g_free(clock);
}

const char *ittg_take_thread_name(struct ittg_writer *writer, uint32_t thread, uint32_t tid)
{
    struct thread_name by_number = {.thread = thread}, by_tid = {.tid = tid};
    const struct thread_name *name = g_tree_lookup(writer->thread_names, &by_number);
    const struct thread_name *early = g_tree_lookup(writer->thread_names, &by_tid);

    if (early && (!name || early->source > name->source))
        name = early;
    const char *text = name ? name->text : NULL;
    g_tree_remove(writer->thread_names, &by_tid); /* A later thread may reuse the tid. */
    return text;
}

static bool valid_id(uint32_t id)
{
    return id >= 1 && id <= ITTG_MAX_ID;
}

static bool valid_width(uint32_t bits)
{
    return bits >= 1 && bits <= 64;
}

/* A record's struct and the text that follows it. NULL if either is missing. */
static const char *take_with_text(struct ittg_event *event, void *record, size_t size)
{
    return ittg_event_take(event, record, size) ? ittg_event_take_text(event) : NULL;
}

static bool read_process(struct ittg_loader *loader, struct ittg_writer *writer,
                         struct ittg_event *event)
{
    struct ittg_process_record record;
    const char *program = take_with_text(event, &record, sizeof(record));

    if (!program)
        return false;
    writer->program = ittg_keep_text(loader, program);
    writer->identity = record.identity;
    writer->pid = record.pid;
    return true;
}

static bool read_process_end(struct ittg_writer *writer, struct ittg_event *event)
{
    struct ittg_process_end_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    writer->ended = true;
    writer->end_ticks = record.ticks;
    return true;
}

static bool read_name(struct ittg_loader *loader, struct ittg_writer *writer,
                      struct ittg_event *event)
{
    struct ittg_name_record record;
    const char *domain = take_with_text(event, &record, sizeof(record));
    const char *text = domain ? ittg_event_take_text(event) : NULL;

    if (!text || !valid_id(record.id))
        return false;

    /* All names of unknown categories become one, and whatever bears it is skipped. */
    const struct ittg_name_facts *facts = &record.facts;
    struct ittg_name name = {.category = ITTG_CATEGORY_NONE, .domain = "", .text = ""};
    if (facts->category != ITTG_CATEGORY_NONE && facts->category < ITTG_CATEGORY_COUNT)
        name = (struct ittg_name){
            .category = facts->category,
            .role = facts->role < ITTG_ROLE_COUNT ? facts->role : ITTG_ROLE_NONE,
            .flags = facts->flags & ITTG_NAME_KNOWN_FLAGS,
            .number = facts->number,
            .domain = domain,
            .text = text,
        };
    struct ittg_name_binding binding = {record.id, ittg_intern_name(loader, name)};
    g_array_append_val(writer->bindings, binding);
    return true;
}

static bool read_thread_name(struct ittg_loader *loader, struct ittg_writer *writer,
                             struct ittg_event *event)
{
    struct ittg_thread_name_record record;
    const char *text = take_with_text(event, &record, sizeof(record));

    if (!text)
        return false;
    struct thread_name name = {record.thread, record.thread ? 0 : record.tid, record.source, NULL};
    const struct thread_name *earlier = g_tree_lookup(writer->thread_names, &name);
    if (!earlier || earlier->source <= name.source) {
        name.text = ittg_keep_text(loader, text);
        struct thread_name *kept = g_memdup2(&name, sizeof(name));
        g_tree_replace(writer->thread_names, kept, kept);
    }
    return true;
}

static bool read_track(struct ittg_loader *loader, struct ittg_writer *writer,
                       struct ittg_event *event)
{
    struct ittg_track_record record;
    const char *name = take_with_text(event, &record, sizeof(record));

    if (!name || !valid_id(record.id) || (record.clock && !valid_width(record.valid_bits)))
        return false;
    struct ittg_queue *queue = ittg_writer_queue(writer, record.id);
    queue->name = ittg_keep_text(loader, name);
    queue->skipped = record.kind != ITTG_QUEUE_EXPLICIT && record.kind != ITTG_QUEUE_CONTEXT;
    queue->starts_early = record.kind == ITTG_QUEUE_CONTEXT;
    queue->clock = record.clock;
    queue->valid_bits = record.valid_bits;
    return true;
}

static bool read_clock(struct ittg_loader *loader, struct ittg_writer *writer,
                       struct ittg_event *event)
{
    struct ittg_clock_record record;
    const char *device = take_with_text(event, &record, sizeof(record));

    if (!device || !valid_id(record.id) || !valid_width(record.valid_bits) ||
        !(record.ns_per_tick >= MIN_NS_PER_TICK && record.ns_per_tick <= MAX_NS_PER_TICK))
        return false;
    struct ittg_gpu_clock *clock = gpu_clock(writer, record.id);
    clock->device = ittg_keep_text(loader, device);
    clock->in_software = record.flags & ITTG_CLOCK_OF_SOFTWARE_DEVICE;
    clock->ns_per_tick = record.ns_per_tick;
    clock->valid_bits = record.valid_bits;
    return true;
}

static bool read_clock_pair(struct ittg_writer *writer, struct ittg_event *event)
{
    struct ittg_clock_pair_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    struct ittg_clock *clock = record.clock == ITTG_CPU_CLOCK
                                   ? &writer->cpu_clock
                                   : &gpu_clock(writer, record.clock)->clock;
    ittg_clock_add_pair(clock, record.ticks, record.ns, record.deviation_ns);
    writer->last_ns = MAX(writer->last_ns, ittg_stored_ns(record.ns));
    return true;
}

static bool read_note(struct ittg_loader *loader, struct ittg_event *event)
{
    const char *text = ittg_event_take_text(event);
    const char *item = text ? ittg_event_take_text(event) : NULL;

    if (item)
        ittg_take_note(loader, text, item);
    return item != NULL;
}

/* False if it is malformed. */
static bool read_definition(struct ittg_loader *loader, struct ittg_writer *writer,
                            struct ittg_event *event)
{
    if (event->tag != ITTG_TAG_RECORD)
        return false;
    switch (event->kind) {
    case ITTG_RECORD_PROCESS:
        return read_process(loader, writer, event);
    case ITTG_RECORD_PROCESS_END:
        return read_process_end(writer, event);
    case ITTG_RECORD_NAME:
        return read_name(loader, writer, event);
    case ITTG_RECORD_THREAD_NAME:
        return read_thread_name(loader, writer, event);
    case ITTG_RECORD_TRACK:
        return read_track(loader, writer, event);
    case ITTG_RECORD_CLOCK:
        return read_clock(loader, writer, event);
    case ITTG_RECORD_CLOCK_PAIR:
        return read_clock_pair(writer, event);
    case ITTG_RECORD_OBSERVER:
        writer->observes = true;
        return true;
    case ITTG_RECORD_NOTE:
        return read_note(loader, event);
    case ITTG_RECORD_CODE:
        return ittg_read_code(loader, writer, event);
    default:
        return ittg_read_experiment(loader, event);
    }
}

static void read_chunk(struct ittg_loader *loader, struct ittg_writer *writer,
                       const struct ittg_chunk_entry *entry)
{
    struct ittg_chunk chunk;
    struct ittg_event event;
    bool well_formed = true;

    if (!ittg_reader_read_chunk(&loader->reader, entry, &chunk))
        return;
    g_autoptr(GString) upgraded = g_string_new(NULL);
    while (ittg_chunk_next_event(&chunk, &event))
        well_formed &=
            ittg_format1_upgrade(&event, upgraded) && read_definition(loader, writer, &event);
    if (!well_formed || chunk.next != chunk.end)
        ittg_reader_note_damage(&loader->reader, entry->offset, "a definition is malformed");
}

static gboolean fit_gpu_clock(G_GNUC_UNUSED void *id, void *value, G_GNUC_UNUSED void *unused)
{
    struct ittg_gpu_clock *clock = value;

    if (clock->device)
        ittg_clock_fit_nominal(&clock->clock, clock->ns_per_tick, clock->valid_bits);
    return false;
}

void ittg_read_definitions(struct ittg_loader *loader, struct ittg_writer *writer)
{
    writer->pid = writer->chunks[0].header.pid;
    writer->bindings = g_array_new(false, false, sizeof(struct ittg_name_binding));
    writer->thread_names = g_tree_new_full(compare_thread_names, NULL, g_free, NULL);
    writer->gpu_clocks = g_tree_new_full(compare_ids, NULL, NULL, free_gpu_clock);
    writer->queues = g_tree_new_full(compare_ids, NULL, NULL, free_queue);
    writer->edges = g_array_new(false, false, sizeof(struct ittg_edge));
    writer->stretches = g_array_new(false, false, sizeof(struct ittg_stretch));
    writer->loose_edges = g_array_new(false, false, sizeof(struct ittg_loose_edge));
    writer->remarks = g_array_new(false, false, sizeof(struct ittg_remark));
    writer->pause_times = g_array_new(false, false, sizeof(int64_t));
    writer->counters = g_tree_new_full(compare_ids, NULL, NULL, g_free);

    for (size_t i = 0; i < writer->chunk_count; i++) {
        const struct ittg_chunk_header *header = &writer->chunks[i].header;
        ittg_clock_add_pair(&writer->cpu_clock, header->base_ticks, header->base_ns, 0);
        writer->last_ns = MAX(writer->last_ns, ittg_stored_ns(header->base_ns));
        if (ittg_holds_definitions(header->thread)) {
            writer->definition_chunk_count++;
            read_chunk(loader, writer, &writer->chunks[i]);
        }
    }
    ittg_clock_fit(&writer->cpu_clock);
    g_tree_foreach(writer->gpu_clocks, fit_gpu_clock, NULL);
}

void ittg_writer_clear(struct ittg_writer *writer)
{
    ittg_clock_clear(&writer->cpu_clock);
    g_array_unref(writer->bindings);
    g_tree_unref(writer->thread_names);
    g_tree_unref(writer->gpu_clocks);
    g_tree_unref(writer->queues);
    g_array_unref(writer->edges);
    g_array_unref(writer->stretches);
    g_array_unref(writer->loose_edges);
    g_array_unref(writer->remarks);
    g_array_unref(writer->pause_times);
    g_tree_unref(writer->counters);
}

/* A writer's stream of definitions: its process, names, tracks, clocks and notes. */
#include "analysis/load/format1.h"
#include "analysis/load/steps.h"
#include "util/order.h"

/* No real clock is outside these, and the arithmetic is safe within them. */
#define MIN_NS_PER_TICK 1e-6
#define MAX_NS_PER_TICK 1e9

struct thread_name {
    uint32_t thread; /* The key: a thread's number, or else its tid. The other is zero. */
    uint32_t tid;
    uint32_t source;
    const char *text;
};

static int compare_thread_names(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct thread_name *a = left, *b = right;
    return ITTG_COMPARE(a->thread, b->thread) ?: ITTG_COMPARE(a->tid, b->tid);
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

const char *ittg_load_thread_name(struct ittg_writer *writer, uint32_t thread, uint32_t tid)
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

static bool read_process(struct ittg_loader *loader, struct ittg_writer *writer,
                         struct ittg_event *event)
{
    struct ittg_process_record record;
    const char *program = ittg_event_take_with_text(event, &record, sizeof(record));

    if (!program)
        return false;
    writer->program = ittg_loader_keep_text(loader, program);
    writer->identity = record.identity;
    writer->pid = record.pid;
    ittg_event_take(event, &writer->pid_namespace, sizeof(writer->pid_namespace));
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
    const char *domain = ittg_event_take_with_text(event, &record, sizeof(record));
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
    writer->has_skipped_names |= name.category == ITTG_CATEGORY_NONE;
    struct ittg_name_binding binding = {record.id, ittg_loader_add_name(loader, name)};
    g_array_append_val(writer->bindings, binding);
    return true;
}

static bool read_thread_name(struct ittg_loader *loader, struct ittg_writer *writer,
                             struct ittg_event *event)
{
    struct ittg_thread_name_record record;
    const char *text = ittg_event_take_with_text(event, &record, sizeof(record));

    if (!text)
        return false;
    struct thread_name name = {record.thread, record.thread ? 0 : record.tid, record.source, NULL};
    const struct thread_name *earlier = g_tree_lookup(writer->thread_names, &name);
    if (!earlier || earlier->source <= name.source) {
        name.text = ittg_loader_keep_text(loader, text);
        struct thread_name *kept = g_memdup2(&name, sizeof(name));
        g_tree_replace(writer->thread_names, kept, kept);
    }
    return true;
}

static bool read_track(struct ittg_loader *loader, struct ittg_writer *writer,
                       struct ittg_event *event)
{
    struct ittg_track_record record;
    const char *name = ittg_event_take_with_text(event, &record, sizeof(record));

    if (!name || !valid_id(record.id) || (record.clock && !valid_width(record.valid_bits)))
        return false;
    struct ittg_loaded_queue *queue = ittg_writer_queue(writer, record.id);
    queue->name = ittg_loader_keep_text(loader, name);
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
    const char *device = ittg_event_take_with_text(event, &record, sizeof(record));

    if (!device || !valid_id(record.id) || !valid_width(record.valid_bits) ||
        !(record.ns_per_tick >= MIN_NS_PER_TICK && record.ns_per_tick <= MAX_NS_PER_TICK))
        return false;
    struct ittg_gpu_clock *clock = gpu_clock(writer, record.id);
    clock->device = ittg_loader_keep_text(loader, device);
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
        ittg_load_note(loader, text, item);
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
    case ITTG_RECORD_ALIVE:
        return ittg_load_sign_of_life(loader, writer, event);
    case ITTG_RECORD_INTERRUPTED:
        writer->was_interrupted = true;
        return true;
    case ITTG_RECORD_NOTE:
        return read_note(loader, event);
    case ITTG_RECORD_CODE:
        return ittg_load_code_record(loader, writer, event);
    default:
        return ittg_load_experiment_record(loader, event);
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

void ittg_load_definitions(struct ittg_loader *loader, struct ittg_writer *writer)
{
    ittg_writer_init(writer);
    writer->thread_names = g_tree_new_full(compare_thread_names, NULL, g_free, NULL);

    for (size_t i = 0; i < writer->chunk_count; i++) {
        const struct ittg_chunk_header *header = &writer->chunks[i].header;
        ittg_clock_add_pair(&writer->cpu_clock, header->base_ticks, header->base_ns, 0);
        writer->last_ns = MAX(writer->last_ns, ittg_stored_ns(header->base_ns));
        if (ittg_thread_holds_definitions(header->thread)) {
            writer->definition_chunk_count++;
            read_chunk(loader, writer, &writer->chunks[i]);
        }
    }
    ittg_clock_fit(&writer->cpu_clock);
    g_tree_foreach(writer->gpu_clocks, fit_gpu_clock, NULL);
}

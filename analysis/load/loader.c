#include "analysis/load/loader.h"

#include "util/order.h"

#include <string.h>

const char *ittg_loader_keep_text(struct ittg_loader *loader, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return g_string_chunk_insert(loader->timeline->texts, valid);
}

int ittg_loader_compare_names(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct ittg_name *a = left, *b = right;
    return ITTG_COMPARE(a->category, b->category) ?: ITTG_COMPARE(a->number, b->number) ?: ITTG_COMPARE(a->flags, b->flags)
               ?: strcmp(a->text, b->text) ?: strcmp(a->domain, b->domain);
}

uint32_t ittg_loader_add_name(struct ittg_loader *loader, struct ittg_name name)
{
    uint32_t found = GPOINTER_TO_UINT(g_tree_lookup(loader->name_index, &name));
    if (found)
        return found - 1;

    /* The key has the program's own bytes: made valid, two Latin-1 names may read the same. */
    struct ittg_name *key = g_memdup2(&name, sizeof(name));
    key->domain = g_string_chunk_insert(loader->timeline->texts, name.domain);
    key->text = g_string_chunk_insert(loader->timeline->texts, name.text);

    loader->misuses[ITTG_MISUSE_BAD_TEXT] +=
        !g_utf8_validate(name.domain, -1, NULL) || !g_utf8_validate(name.text, -1, NULL);
    name.domain = ittg_loader_keep_text(loader, name.domain);
    name.text = ittg_loader_keep_text(loader, name.text);
    g_array_append_val(loader->names, name);
    g_tree_insert(loader->name_index, key, GUINT_TO_POINTER(loader->names->len));
    return loader->names->len - 1;
}

uint32_t ittg_loader_find_name(const struct ittg_loader *loader, uint32_t id,
                               enum ittg_category category)
{
    uint32_t found = id <= ITTG_MAX_ID ? loader->name_by_id[id] : 0;
    return found && ittg_loader_name(loader, found - 1)->category == category ? found - 1
                                                                              : ITTG_NO_INDEX;
}

/* One table serves all writers in turn: one each would let a small file claim gigabytes. */
void ittg_loader_bind_names(struct ittg_loader *loader, const struct ittg_writer *writer,
                            bool bound)
{
    const uint32_t on_stacks = ittg_categories_at(ITTG_LOCATION_THREAD_STACK);

    for (guint i = 0; i < writer->bindings->len; i++) {
        const struct ittg_name_binding *binding =
            &g_array_index(writer->bindings, struct ittg_name_binding, i);
        const struct ittg_name *name = ittg_loader_name(loader, binding->name);
        loader->name_by_id[binding->id] = bound ? binding->name + 1 : 0;
        loader->stack_category_by_id[binding->id] =
            bound ? on_stacks & ITTG_CATEGORY_BIT(name->category) : 0;
    }
}

void ittg_loader_warn(struct ittg_loader *loader, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *raw = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    g_autofree char *text = g_utf8_make_valid(raw, -1);
    if (!g_tree_lookup(loader->warned, text)) {
        g_tree_insert(loader->warned, text, text);
        g_ptr_array_add(loader->warnings, g_steal_pointer(&text));
    }
}

void ittg_loader_note_undefined(struct ittg_loader *loader, const struct ittg_writer *writer)
{
    struct ittg_reader *reader = &loader->reader;
    /* A writer that is still running may have defined it after we read its definitions. */
    bool may_be_live = reader->growing || !writer->ended;

    loader->definitions_missing = true;
    if (!may_be_live && !reader->cut && reader->header.stop_reason == ITTG_STOP_NONE)
        ittg_reader_note_damage(reader, 0, "events refer to things that it does not define");
}

void ittg_loader_note_gap(struct ittg_loader *loader, struct ittg_gap gap)
{
    if (gap.kind == ITTG_GAP_LOST && loader->reader.header.ring_slot_size)
        gap.kind = ITTG_GAP_OVERWRITTEN;
    g_array_append_val(loader->gaps, gap);
}

int ittg_loader_compare_ids(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return ITTG_COMPARE(GPOINTER_TO_UINT(left), GPOINTER_TO_UINT(right));
}

struct ittg_loaded_queue *ittg_writer_queue(struct ittg_writer *writer, uint32_t id)
{
    struct ittg_loaded_queue *queue = g_tree_lookup(writer->queues, GUINT_TO_POINTER(id));

    if (!queue) {
        queue = g_new0(struct ittg_loaded_queue, 1);
        queue->links = g_array_new(false, false, sizeof(struct ittg_submit_link));
        queue->work = g_array_new(false, false, sizeof(struct ittg_loaded_work));
        queue->spans = g_array_new(false, false, sizeof(struct ittg_work_span));
        queue->stamps = g_array_new(false, false, sizeof(struct ittg_loaded_stamp));
        queue->draws = g_array_new(false, true, sizeof(struct ittg_draw));
        g_tree_insert(writer->queues, GUINT_TO_POINTER(id), queue);
    }
    return queue;
}

static void free_queue(void *data)
{
    struct ittg_loaded_queue *queue = data;

    g_array_unref(queue->links);
    g_array_unref(queue->work);
    g_array_unref(queue->spans);
    g_array_unref(queue->stamps);
    g_array_unref(queue->draws);
    g_free(queue);
}

static void free_gpu_clock(void *data)
{
    struct ittg_gpu_clock *clock = data;

    ittg_clock_clear(&clock->clock);
    g_free(clock);
}

void ittg_writer_init(struct ittg_writer *writer)
{
    writer->pid = writer->chunks[0].header.pid;
    writer->bindings = g_array_new(false, false, sizeof(struct ittg_name_binding));
    writer->gpu_clocks = g_tree_new_full(ittg_loader_compare_ids, NULL, NULL, free_gpu_clock);
    writer->queues = g_tree_new_full(ittg_loader_compare_ids, NULL, NULL, free_queue);
    writer->edges = g_array_new(false, false, sizeof(struct ittg_loaded_frame_edge));
    writer->periods = g_array_new(false, false, sizeof(struct ittg_intact_period));
    writer->async_edges = g_array_new(false, false, sizeof(struct ittg_async_edge));
    writer->metadata = g_array_new(false, false, sizeof(struct ittg_metadata));
    writer->gpu_waits = g_array_new(false, false, sizeof(struct ittg_loaded_gpu_wait));
    writer->queue_waits = g_array_new(false, false, sizeof(struct ittg_queue_wait_record));
    writer->compiles = g_array_new(false, false, sizeof(struct ittg_loaded_compile));
    writer->compiled = g_tree_new_full(ittg_loader_compare_ids, NULL, NULL, g_free);
    writer->pause_times = g_array_new(false, false, sizeof(int64_t));
    writer->counters = g_tree_new_full(ittg_loader_compare_ids, NULL, NULL, g_free);
}

void ittg_writer_clear(struct ittg_writer *writer)
{
    ittg_clock_clear(&writer->cpu_clock);
    g_array_unref(writer->bindings);
    g_tree_unref(writer->thread_names);
    g_tree_unref(writer->gpu_clocks);
    g_tree_unref(writer->queues);
    g_array_unref(writer->edges);
    g_array_unref(writer->periods);
    g_clear_pointer(&writer->awaited, g_array_unref);
    g_array_unref(writer->async_edges);
    g_array_unref(writer->metadata);
    g_array_unref(writer->gpu_waits);
    g_array_unref(writer->queue_waits);
    g_array_unref(writer->compiles);
    g_tree_unref(writer->compiled);
    g_array_unref(writer->pause_times);
    g_tree_unref(writer->counters);
}

int64_t ittg_writer_next_pause_ns(const struct ittg_writer *writer, int64_t ns)
{
    const GArray *times = writer->pause_times;
    size_t next = ittg_lower_bound(times->data, times->len, sizeof(ns), &ns, ittg_compare_times);
    return next < times->len ? g_array_index(times, int64_t, next) : INT64_MAX;
}

bool ittg_writer_lost_nothing(const struct ittg_writer *writer, uint32_t begin_period,
                              int64_t begin_ns, uint32_t end_period, int64_t end_ns)
{
    const struct ittg_intact_period *periods =
        (const struct ittg_intact_period *)writer->periods->data;
    return begin_period == end_period ||
           (periods[begin_period].end_ns >= end_ns && periods[end_period].begin_ns <= begin_ns);
}

int ittg_key_compare(const struct ittg_key *a, const struct ittg_key *b)
{
    return ITTG_COMPARE(a->parts[0], b->parts[0]) ?: ITTG_COMPARE(a->parts[1], b->parts[1]) ?: ITTG_COMPARE(a->parts[2], b->parts[2]);
}

int ittg_record_time_compare(const struct ittg_record_time *a, const struct ittg_record_time *b)
{
    return ITTG_COMPARE(a->ns, b->ns) ?: ITTG_COMPARE(a->order, b->order);
}

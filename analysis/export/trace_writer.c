#include "analysis/export/trace_writer.h"

#include "analysis/query.h"

/* Above the kernel's limit on pids, and easy to tell from a real one. */
#define FIRST_MADE_UP_ID 10000000

/* ---- Rows ---- */

/* Ids repeat across containers, after an exec, and when the kernel reuses them. */
static uint32_t take_id(struct ittg_trace_id_pool *pool, uint32_t real)
{
    bool usable = real && real < FIRST_MADE_UP_ID;
    return usable && g_hash_table_add(pool->taken, GUINT_TO_POINTER(real)) ? real
                                                                           : pool->next_made_up++;
}

void ittg_trace_start_rows(struct ittg_trace_writer *writer, struct ittg_trace_row first)
{
    writer->row = first;
    g_array_set_size(writer->row_tids, 0);
}

uint32_t ittg_trace_row_tid(struct ittg_trace_writer *writer, uint32_t index)
{
    if (index >= writer->row_tids->len)
        g_array_set_size(writer->row_tids, index + 1);

    uint32_t *tid = &g_array_index(writer->row_tids, uint32_t, index);
    if (!*tid) {
        struct ittg_trace_row row = writer->row;
        g_autofree char *numbered = index ? g_strdup_printf("%s #%u", row.name, index + 1) : NULL;
        row.name = numbered ?: row.name;
        *tid = row.tid = take_id(&writer->tid_pool, row.tid);
        writer->sink->row(writer->sink->data, &row);
    }
    return *tid;
}

/* ---- Events ---- */

struct ittg_trace_event ittg_trace_named_event(struct ittg_trace_writer *writer,
                                               enum ittg_trace_event_type type, uint32_t name_index,
                                               int64_t time_ns)
{
    const struct ittg_name *name = &writer->timeline->names[name_index];
    char **category = &writer->categories[name_index];

    if (!*category) {
        const char *kind = ittg_categories[name->category].trace_word ?: "other";
        bool has_domain = *name->domain && !ittg_category_is_on_gpu(name->category);
        *category = has_domain ? g_strconcat(kind, ",", name->domain, NULL) : g_strdup(kind);
    }
    return (struct ittg_trace_event){.type = type,
                                     .time_ns = time_ns,
                                     .key = name_index,
                                     .name = name->text,
                                     .category = *category};
}

struct ittg_trace_event ittg_trace_other_event(enum ittg_trace_event_type type,
                                               const char *category, const char *name,
                                               int64_t time_ns)
{
    return (struct ittg_trace_event){
        .type = type, .time_ns = time_ns, .key = ITTG_NO_INDEX, .name = name, .category = category};
}

void ittg_trace_emit(struct ittg_trace_writer *writer, uint32_t tid, struct ittg_trace_event event)
{
    event.pid = writer->row.pid;
    event.tid = tid;
    event.time_ns = MAX(event.time_ns, 0);
    event.arguments = writer->arguments;
    event.flows = &writer->flow_ids;
    writer->sink->event(writer->sink->data, &event);

    GArray *const gathered[] = {writer->arguments, event.flows->starting, event.flows->ending};
    for (size_t i = 0; i < G_N_ELEMENTS(gathered); i++) {
        if (gathered[i]->len)
            g_array_set_size(gathered[i], 0);
    }
}

void ittg_trace_emit_slice(struct ittg_trace_writer *writer, uint32_t tid, const char *category,
                           const char *name, int64_t begin_ns, int64_t end_ns)
{
    ittg_trace_emit(writer, tid,
                    ittg_trace_other_event(ITTG_TRACE_BEGIN, category, name, begin_ns));
    ittg_trace_emit(writer, tid, ittg_trace_other_event(ITTG_TRACE_END, category, name, end_ns));
}

void ittg_trace_add_text(struct ittg_trace_writer *writer, const char *name, const char *text)
{
    struct ittg_trace_argument argument = {.name = name, .text = text};
    g_array_append_val(writer->arguments, argument);
}

void ittg_trace_add_number(struct ittg_trace_writer *writer, const char *name, int64_t number)
{
    struct ittg_trace_argument argument = {.name = name, .number = number};
    if (number != ITTG_NO_TIME)
        g_array_append_val(writer->arguments, argument);
}

void ittg_trace_add_command_counts(struct ittg_trace_writer *writer, uint32_t draws,
                                   uint32_t dispatches)
{
    if (draws == ITTG_NO_COUNT)
        return;
    ittg_trace_add_number(writer, "draws", draws);
    ittg_trace_add_number(writer, "dispatches", dispatches);
}

/* A reader keeps one value for each name, so a repeated name gets a number. */
static const char *unique_argument_name(GHashTable *names, const char *wanted)
{
    char *name = g_strdup(wanted);
    guint uses = GPOINTER_TO_UINT(g_hash_table_lookup(names, wanted));

    while (g_hash_table_contains(names, name)) {
        g_free(name);
        name = g_strdup_printf("%s #%u", wanted, ++uses);
    }
    if (uses)
        g_hash_table_insert(names, g_strdup(wanted), GUINT_TO_POINTER(uses));
    g_hash_table_insert(names, name, GUINT_TO_POINTER(1));
    return name;
}

void ittg_trace_add_metadata(struct ittg_trace_writer *writer, struct ittg_place place)
{
    const struct ittg_timeline *timeline = writer->timeline;
    size_t first, count = ittg_timeline_find_arguments(timeline, place, &first);

    if (!count)
        return;
    g_hash_table_remove_all(writer->argument_names);
    for (guint i = 0; i < writer->arguments->len; i++)
        unique_argument_name(writer->argument_names,
                             g_array_index(writer->arguments, struct ittg_trace_argument, i).name);
    for (size_t i = first; i < first + count; i++) {
        const struct ittg_argument *argument = &timeline->arguments[i];
        const char *name = timeline->names[argument->name].text;
        ittg_trace_add_text(writer,
                            unique_argument_name(writer->argument_names, *name ? name : "value"),
                            argument->value);
    }
}

/* ---- The writer ---- */

static void write_processes(struct ittg_trace_writer *writer)
{
    for (uint32_t i = 0; i < writer->timeline->process_count; i++) {
        const struct ittg_process *process = &writer->timeline->processes[i];
        writer->pids[i] = take_id(&writer->pid_pool, process->pid);
        writer->sink->row(writer->sink->data, &(struct ittg_trace_row){.kind = ITTG_TRACE_PROCESS,
                                                                       .pid = writer->pids[i],
                                                                       .name = process->name});
    }
}

void ittg_trace_writer_init(struct ittg_trace_writer *writer, const struct ittg_export *export,
                            const struct ittg_trace_sink *sink)
{
    const struct ittg_timeline *timeline = export->timeline;

    *writer = (struct ittg_trace_writer){
        .export = export,
        .timeline = timeline,
        .sink = sink,
        .flows = ittg_flows_new(export),
        /* The pools are separate, since a thread whose tid is a pid is that process's main thread.
         */
        .pid_pool = {g_hash_table_new(NULL, NULL), FIRST_MADE_UP_ID},
        .tid_pool = {g_hash_table_new(NULL, NULL), FIRST_MADE_UP_ID + timeline->process_count},
        .pids = g_new(uint32_t, timeline->process_count),
        .tids = g_new0(uint32_t, timeline->track_count),
        .categories = g_new0(char *, timeline->name_count),
        .row_tids = g_array_new(false, true, sizeof(uint32_t)),
        .arguments = g_array_new(false, false, sizeof(struct ittg_trace_argument)),
        .argument_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .flow_ids = {g_array_new(false, false, sizeof(uint64_t)),
                     g_array_new(false, false, sizeof(uint64_t))},
    };
    write_processes(writer);
}

void ittg_trace_writer_clear(struct ittg_trace_writer *writer)
{
    for (uint32_t i = 0; i < writer->timeline->name_count; i++)
        g_free(writer->categories[i]);
    g_free(writer->categories);
    g_free(writer->pids);
    g_free(writer->tids);
    ittg_flows_free(writer->flows);
    g_hash_table_unref(writer->pid_pool.taken);
    g_hash_table_unref(writer->tid_pool.taken);
    g_hash_table_unref(writer->argument_names);
    g_array_unref(writer->row_tids);
    g_array_unref(writer->arguments);
    g_array_unref(writer->flow_ids.starting);
    g_array_unref(writer->flow_ids.ending);
}

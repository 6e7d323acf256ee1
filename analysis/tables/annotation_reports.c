#include "analysis/tables/annotation_reports.h"

#include "analysis/code.h"
#include "analysis/query.h"
#include "analysis/tables/report_rows.h"

#include <inttypes.h>

static union ittg_cell address_cell(struct ittg_table *table, uint64_t address)
{
    char text[sizeof("0x") + 2 * sizeof(address)];
    g_snprintf(text, sizeof(text), "0x%" PRIx64, address);
    return TEXT(ittg_table_keep(table, text));
}

static const char *unless_empty(const char *text)
{
    return *text ? text : NULL;
}

/* ---- counters ---- */

static const struct ittg_column counter_columns[] = {
    {"name", ITTG_COLUMN_TEXT},     {"unit", ITTG_COLUMN_TEXT},
    {"samples", ITTG_COLUMN_COUNT}, {"min", ITTG_COLUMN_DECIMAL},
    {"mean", ITTG_COLUMN_DECIMAL},  {"max", ITTG_COLUMN_DECIMAL},
    {"last", ITTG_COLUMN_DECIMAL},  {"domain", ITTG_COLUMN_TEXT},
    {"pid", ITTG_COLUMN_ID},        {"description", ITTG_COLUMN_TEXT},
};

static void add_counter(struct ittg_table *table, const struct ittg_timeline *timeline,
                        const struct ittg_selection *selection, const struct ittg_track *track)
{
    const struct ittg_counter_track *counter = track->counter;
    struct ittg_sample min = {.type = ITTG_VALUE_NONE}, max = min, last = min;
    long double sum = 0;
    uint64_t count = 0;

    for (size_t i = 0; i < counter->samples.count; i++) {
        struct ittg_sample sample = ittg_packed_sample_at(&counter->samples, i);
        if (sample.type == ITTG_VALUE_NONE || !ittg_selection_holds(selection, sample.time_ns))
            continue;
        long double value = ittg_sample_value(&sample);
        min = count && ittg_sample_value(&min) <= value ? min : sample;
        max = count && ittg_sample_value(&max) >= value ? max : sample;
        last = sample;
        sum += value;
        count++;
    }
    struct ittg_sample mean = {.type = ITTG_VALUE_REAL,
                               .value.real = (double)(sum / MAX(count, 1))};
    /* Rounding must not take the mean of large integers beyond them. */
    struct ittg_sample middle = !count || mean.value.real <= ittg_sample_value(&min) ? min
                                : mean.value.real >= ittg_sample_value(&max)         ? max
                                                                                     : mean;
    ADD_ROW(table, counter_columns, SUBJECT(COUNTER, track - timeline->tracks), TEXT(track->name),
            TEXT(unless_empty(counter->unit)), NUMBER(count),
            ittg_cell_exact(table, min.type, min.value),
            ittg_cell_exact(table, middle.type, middle.value),
            ittg_cell_exact(table, max.type, max.value),
            ittg_cell_exact(table, last.type, last.value),
            TEXT(timeline->names[counter->name].domain), NUMBER(pid_of(timeline, track)),
            TEXT(unless_empty(counter->description)));
}

static void fill_counters(struct ittg_table *table, const struct ittg_report_input *input)
{
    for (uint32_t i = 0; i < input->timeline->track_count; i++) {
        const struct ittg_track *track = &input->timeline->tracks[i];
        if (track->counter && ittg_filter_keeps_process(input->selection->only, track->process))
            add_counter(table, input->timeline, input->selection, track);
    }
    sort_by(table, "name");
}

const struct ittg_report ittg_counters_report =
    REPORT("counters", counter_columns, fill_counters,
           "Counters come from __itt_counter_create and from --gpu-metrics SET.");

/* ---- sync ---- */

static const struct ittg_column sync_columns[] = {
    {"name", ITTG_COLUMN_TEXT},        {"waits", ITTG_COLUMN_COUNT},
    {"wait_ns", ITTG_COLUMN_DURATION}, {"max_wait_ns", ITTG_COLUMN_DURATION},
    {"cancelled", ITTG_COLUMN_COUNT},  {"open", ITTG_COLUMN_COUNT},
    {"type", ITTG_COLUMN_TEXT},        {"pid", ITTG_COLUMN_ID},
    {"address", ITTG_COLUMN_TEXT},
};

struct wait_tally {
    uint64_t waits, wait_ns, cancelled, open;
    int64_t max_ns;
};

static void add_wait(struct wait_tally *tally, const struct ittg_timeline *timeline,
                     const struct ittg_selection *selection, const struct ittg_wait *wait)
{
    struct ittg_place place = wait->place;
    const struct ittg_span *span =
        &timeline->tracks[place.track].lanes[place.lane].spans[place.index];

    if (!ittg_selection_holds(selection, span->begin_ns) ||
        !ittg_filter_keeps_track(selection->only, place.track))
        return;
    tally->open += span->open;
    if (span->open)
        return;
    tally->waits++;
    tally->cancelled += wait->cancelled;
    tally->wait_ns += (uint64_t)(span->end_ns - span->begin_ns);
    tally->max_ns = MAX(tally->max_ns, span->end_ns - span->begin_ns);
}

static void fill_sync(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_timeline *timeline = input->timeline;
    const struct ittg_thread_filter *only = input->selection->only;

    for (uint32_t i = 0, next = 0; i < timeline->sync_object_count; i++) {
        const struct ittg_sync_object *object = &timeline->sync_objects[i];
        const struct ittg_name *name = &timeline->names[object->name];
        struct wait_tally tally = {.max_ns = ITTG_NO_TIME};

        for (; next < timeline->wait_count && timeline->waits[next].object == i; next++)
            add_wait(&tally, timeline, input->selection, &timeline->waits[next]);
        if (!ittg_filter_keeps_process(only, object->process) ||
            (only && only->grain == ITTG_GRAIN_THREAD && !tally.waits && !tally.open))
            continue;
        ADD_ROW(table, sync_columns, SUBJECT(SYNC_OBJECT, i), TEXT(name->text), NUMBER(tally.waits),
                NUMBER(tally.wait_ns), NUMBER(tally.max_ns), NUMBER(tally.cancelled),
                NUMBER(tally.open), TEXT(unless_empty(name->domain)),
                NUMBER(timeline->processes[object->process].pid),
                address_cell(table, object->address));
    }
    sort_by(table, "wait_ns");
}

const struct ittg_report ittg_sync_report =
    REPORT("sync", sync_columns, fill_sync,
           "Objects that the program marks with __itt_sync_create are recorded with --sync.");

/* ---- metadata and relations ---- */

/* clang-format off */
#define ARGUMENT_COLUMNS(key, value)                                                       \
    {"kind", ITTG_COLUMN_TEXT},  {"name", ITTG_COLUMN_TEXT},       {key, ITTG_COLUMN_TEXT}, \
    {value, ITTG_COLUMN_TEXT},   {"time_ns", ITTG_COLUMN_INSTANT}, {"pid", ITTG_COLUMN_ID}, \
    {"tid", ITTG_COLUMN_ID}
/* clang-format on */

static const struct ittg_column metadata_columns[] = {ARGUMENT_COLUMNS("key", "value")};
static const struct ittg_column relation_columns[] = {ARGUMENT_COLUMNS("relation", "to")};

static const char *kind_of(const struct ittg_timeline *timeline, const struct ittg_subject *subject)
{
    if (subject->name == ITTG_NO_INDEX)
        return subject->process                        ? "process"
               : subject->place.track != ITTG_NO_INDEX ? "thread"
                                                       : NULL;
    return ittg_categories[timeline->names[subject->name].category].table_word;
}

/* The variant is the category of the keys to list. */
static void fill_arguments(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_timeline *timeline = input->timeline;

    for (uint32_t i = 0; i < timeline->argument_count; i++) {
        const struct ittg_argument *argument = &timeline->arguments[i];
        const struct ittg_subject *subject = &argument->subject;
        const struct ittg_track *thread = &timeline->tracks[argument->thread];
        const struct ittg_name *key = &timeline->names[argument->name];
        if ((int)key->category == input->variant &&
            ittg_filter_keeps_track(input->selection->only, argument->thread) &&
            ittg_selection_holds(input->selection, argument->time_ns))
            ADD_ROW(
                table, metadata_columns, SUBJECT(ARGUMENT, i), TEXT(kind_of(timeline, subject)),
                TEXT(subject->name == ITTG_NO_INDEX ? NULL : timeline->names[subject->name].text),
                TEXT(key->text), TEXT(argument->value), NUMBER(argument->time_ns),
                NUMBER(pid_of(timeline, thread)), NUMBER(thread->tid));
    }
    sort_by(table, "time_ns");
}

const struct ittg_report ittg_metadata_report =
    VARIANT_REPORT("metadata", metadata_columns, fill_arguments, ITTG_CATEGORY_ARGUMENT,
                   "Metadata comes from __itt_metadata_add and __itt_metadata_str_add.");
const struct ittg_report ittg_relations_report =
    VARIANT_REPORT("relations", relation_columns, fill_arguments, ITTG_CATEGORY_RELATION,
                   "Relations come from __itt_relation_add and from tasks that name a parent.");

/* ---- jit ---- */

static const struct ittg_column jit_columns[] = {
    {"name", ITTG_COLUMN_TEXT},       {"inlined_in", ITTG_COLUMN_TEXT},
    {"module", ITTG_COLUMN_TEXT},     {"source", ITTG_COLUMN_TEXT},
    {"line", ITTG_COLUMN_ID},         {"pid", ITTG_COLUMN_ID},
    {"address", ITTG_COLUMN_TEXT},    {"size", ITTG_COLUMN_COUNT},
    {"load_ns", ITTG_COLUMN_INSTANT}, {"unload_ns", ITTG_COLUMN_INSTANT},
};

static void fill_jit(struct ittg_table *table, const struct ittg_report_input *input)
{
    size_t count;
    const struct ittg_code_range *ranges = ittg_code_ranges(input->timeline, &count);

    for (size_t i = 0; i < count; i++) {
        const struct ittg_code_range *range = &ranges[i];
        bool gone =
            range->unload_ns != ITTG_NO_TIME && range->unload_ns < input->selection->begin_ns;
        uint32_t line = ittg_code_line_at(input->timeline, range, range->address);
        if (!gone && ittg_filter_keeps_process(input->selection->only, range->process) &&
            range->load_ns < input->selection->end_ns)
            ADD_ROW(table, jit_columns, SUBJECT(CODE, i), TEXT(range->name),
                    TEXT(range->parent ? range->parent->name : NULL),
                    TEXT(unless_empty(range->module)), TEXT(unless_empty(range->source)),
                    NUMBER(line ? line : ITTG_NO_NUMBER),
                    NUMBER(input->timeline->processes[range->process].pid),
                    address_cell(table, range->address), NUMBER(range->size),
                    NUMBER(range->load_ns), NUMBER(range->unload_ns));
    }
    sort_by(table, "load_ns");
}

const struct ittg_report ittg_jit_report =
    REPORT("jit", jit_columns, fill_jit,
           "Generated code is listed when a compiler reports it with iJIT_NotifyEvent.");

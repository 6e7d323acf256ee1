#include "analysis/tables/gpu_counter_reports.h"

#include "analysis/query.h"
#include "analysis/tables/report_rows.h"
#include "util/order.h"

#include <math.h>
#include <string.h>

#define NO_COUNTERS_ADVICE \
    "Record GPU counters with --gpu-metrics SET; `--gpu-metrics list` has the sets."

struct gpu_counter {
    const struct ittg_counter_track *track;
    uint32_t track_index;
    const char *name;
    const char *scope;
    const char *unit; /* The unit of a sum or a mean, or NULL if it has none. */

    /* Processes that take turns to sample have a track each, and those are neighbours in the list.
     * The first says how many there are, and stands for all. */
    guint track_count;
};

/* Sums over the samples that overlap some ranges of time, each weighted by its overlap. */
struct overlap {
    double amount;      /* Each value times the share of its sample that lies within them. */
    double level_by_ns; /* Each value times the nanoseconds of its sample within them. */
    double covered_ns;
    double total_ns;
};

/* Returns zero for a sample with no value or no end, as the last of a sampler that was killed. */
static int64_t length_of(const struct ittg_counter_track *counter, size_t index)
{
    struct ittg_sample sample = ittg_packed_sample_at(&counter->samples, index);
    return index + 1 < counter->samples.count && sample.type != ITTG_VALUE_NONE
               ? ittg_counter_sample_end_ns(counter, index) - sample.time_ns
               : 0;
}

static void add_samples(struct overlap *overlap, const struct ittg_counter_track *counter,
                        int64_t begin_ns, int64_t end_ns)
{
    size_t after = ittg_counter_find_sample(counter, 0, begin_ns);

    for (size_t i = after ? after - 1 : 0;
         i < counter->samples.count && ittg_counter_sample_ns(counter, i) < end_ns; i++) {
        struct ittg_sample sample = ittg_packed_sample_at(&counter->samples, i);
        int64_t length_ns = length_of(counter, i);
        int64_t shared_ns = MIN(end_ns, sample.time_ns + length_ns) - MAX(begin_ns, sample.time_ns);
        if (shared_ns <= 0)
            continue;
        double value_by_ns = (double)ittg_sample_value(&sample) * (double)shared_ns;
        overlap->amount += value_by_ns / (double)length_ns;
        overlap->level_by_ns += value_by_ns;
        overlap->covered_ns += (double)shared_ns;
    }
}

static void add_overlap(struct overlap *overlap, const struct gpu_counter *counter,
                        int64_t begin_ns, int64_t end_ns)
{
    overlap->total_ns += (double)(end_ns - begin_ns);
    for (guint i = 0; i < counter->track_count; i++)
        add_samples(overlap, counter[i].track, begin_ns, end_ns);
}

static int compare_names(const struct gpu_counter *a, const struct gpu_counter *b)
{
    return strcmp(a->scope, b->scope) ?: strcmp(a->name, b->name);
}

static int compare_counters(const void *left, const void *right)
{
    const struct gpu_counter *a = left, *b = right;
    return compare_names(a, b)
               ?: ITTG_COMPARE(ittg_counter_sample_ns(a->track, 0),
                               ittg_counter_sample_ns(b->track, 0));
}

static void group_tracks(struct gpu_counter *counters, guint count)
{
    for (guint first = 0, i = 0; i < count; i++) {
        if (compare_names(&counters[first], &counters[i]) != 0)
            first = i;
        counters[first].track_count++;
    }
}

/* Returns a new array of struct gpu_counter: the whole GPU's counters, by scope and name. */
static GArray *find_counters(const struct ittg_timeline *timeline)
{
    GArray *found = g_array_new(false, false, sizeof(struct gpu_counter));

    for (uint32_t i = 0; i < timeline->track_count; i++) {
        const struct ittg_counter_track *track = timeline->tracks[i].counter;
        const struct ittg_name *name = track ? &timeline->names[track->name] : NULL;
        if (!name || !(name->flags & ITTG_NAME_WHOLE_DEVICE))
            continue;

        struct gpu_counter counter = {track,
                                      i,
                                      name->text,
                                      name->domain,
                                      *track->total_unit ? track->total_unit : NULL,
                                      .track_count = 0};
        g_array_append_val(found, counter);
    }
    g_array_sort(found, compare_counters);
    group_tracks((struct gpu_counter *)found->data, found->len);
    return found;
}

static union ittg_cell decimal_cell(struct ittg_table *table, double value)
{
    return ittg_cell_exact(table, isfinite(value) ? ITTG_VALUE_REAL : ITTG_VALUE_NONE,
                           (union ittg_number){.real = value});
}

static double value_of(const struct gpu_counter *counter, const struct overlap *overlap)
{
    if (overlap->covered_ns == 0)
        return NAN;
    return counter->track->is_amount ? overlap->amount : overlap->level_by_ns / overlap->covered_ns;
}

/* clang-format off */
#define FIGURE_COLUMNS                                                  \
    {"counter", ITTG_COLUMN_TEXT}, {"value", ITTG_COLUMN_DECIMAL},      \
    {"unit", ITTG_COLUMN_TEXT},    {"covered_ns", ITTG_COLUMN_DURATION}, \
    {"scope", ITTG_COLUMN_TEXT}
/* clang-format on */

#define FIGURE_CELLS(table, counter, overlap)                                                      \
    TEXT((counter)->name), decimal_cell(table, value_of(counter, overlap)), TEXT((counter)->unit), \
        NUMBER(MIN((overlap)->covered_ns, 0x1p62)), TEXT((counter)->scope)

/* ---- frame_counters ---- */

static const struct ittg_column frame_columns[] = {
    {"frame", ITTG_COLUMN_ID}, {"duration_ns", ITTG_COLUMN_DURATION}, FIGURE_COLUMNS};

static void fill_frames(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_selection *selection = input->selection;
    g_autoptr(GArray) counters = find_counters(input->timeline);

    for (size_t i = selection->frames.first; selection->series && i <= selection->frames.last;
         i++) {
        const struct ittg_frame *frame = &selection->series->frames[i];
        for (guint c = 0; c < counters->len; c++) {
            const struct gpu_counter *counter = &g_array_index(counters, struct gpu_counter, c);
            if (!counter->track_count)
                continue;
            struct overlap overlap = {0};
            add_overlap(&overlap, counter, frame->begin_ns, frame->end_ns);
            ADD_ROW(table, frame_columns,
                    SUBJECT_IN(FRAME, selection->series - input->timeline->series, i), NUMBER(i),
                    NUMBER(frame->end_ns - frame->begin_ns),
                    FIGURE_CELLS(table, counter, &overlap));
        }
    }
}

const struct ittg_report ittg_frame_counters_report =
    REPORT("frame_counters", frame_columns, fill_frames, NO_COUNTERS_ADVICE);

/* ---- pass_counters ---- */

static const struct ittg_column pass_columns[] = {{"kind", ITTG_COLUMN_TEXT},
                                                  {"name", ITTG_COLUMN_TEXT},
                                                  {"calls", ITTG_COLUMN_COUNT},
                                                  {"total_ns", ITTG_COLUMN_DURATION},
                                                  FIGURE_COLUMNS};

ITTG_DEFINE_ORDER(compare_spans, struct ittg_span, ITTG_BY(name) ?: ITTG_BY(begin_ns))

/* The finished GPU work that was submitted in the selection, by name and then by time. */
static GArray *find_work(const struct ittg_timeline *timeline,
                         const struct ittg_selection *selection)
{
    GArray *work = g_array_new(false, false, sizeof(struct ittg_span));

    for (uint32_t t = 0; t < timeline->track_count; t++) {
        const struct ittg_track *track = &timeline->tracks[t];
        for (uint32_t l = 0; track->kind == ITTG_TRACK_GPU_QUEUE && l < track->lane_count; l++) {
            for (size_t i = 0; i < track->lanes[l].span_count; i++) {
                const struct ittg_span *span = &track->lanes[l].spans[i];
                if (!span->open && ittg_selection_holds_span(selection, timeline, span))
                    g_array_append_val(work, *span);
            }
        }
    }
    g_array_sort(work, compare_spans);
    return work;
}

/* Time in which several instances ran counts once, as the counters are of the whole GPU. */
static struct overlap overlap_of_union(const struct gpu_counter *counter,
                                       const struct ittg_span *spans, size_t count)
{
    struct overlap overlap = {0};
    int64_t reached_ns = INT64_MIN;

    for (const struct ittg_span *span = spans; span < spans + count; span++) {
        if (span->end_ns <= reached_ns)
            continue;
        add_overlap(&overlap, counter, MAX(span->begin_ns, reached_ns), span->end_ns);
        reached_ns = span->end_ns;
    }
    return overlap;
}

static void fill_passes(struct ittg_table *table, const struct ittg_report_input *input)
{
    g_autoptr(GArray) counters = find_counters(input->timeline);
    g_autoptr(GArray) work = find_work(input->timeline, input->selection);
    const struct ittg_span *spans = (const struct ittg_span *)work->data;

    for (size_t first = 0, end; first < work->len; first = end) {
        const struct ittg_name *name = &input->timeline->names[spans[first].name];
        end = first + 1;
        while (end < work->len && spans[end].name == spans[first].name)
            end++;
        for (guint c = 0; c < counters->len; c++) {
            const struct gpu_counter *counter = &g_array_index(counters, struct gpu_counter, c);
            if (!counter->track_count)
                continue;
            struct overlap overlap = overlap_of_union(counter, spans + first, end - first);
            ADD_ROW(table, pass_columns, SUBJECT(NAME, spans[first].name),
                    TEXT(ittg_categories[name->category].table_word), TEXT(name->text),
                    NUMBER(end - first), NUMBER(MIN(overlap.total_ns, 0x1p62)),
                    FIGURE_CELLS(table, counter, &overlap));
        }
    }
    sort_by(table, "total_ns");
}

const struct ittg_report ittg_pass_counters_report =
    REPORT("pass_counters", pass_columns, fill_passes, NO_COUNTERS_ADVICE);

/* ---- gpu_samples ---- */

static const struct ittg_column sample_columns[] = {
    {"counter", ITTG_COLUMN_TEXT},
    {"start_ns", ITTG_COLUMN_INSTANT},
    {"duration_ns", ITTG_COLUMN_DURATION},
    {"value", ITTG_COLUMN_DECIMAL},
    {"unit", ITTG_COLUMN_TEXT},
    {"scope", ITTG_COLUMN_TEXT},
};

static void fill_samples(struct ittg_table *table, const struct ittg_report_input *input)
{
    g_autoptr(GArray) counters = find_counters(input->timeline);

    for (guint c = 0; c < counters->len; c++) {
        const struct gpu_counter *counter = &g_array_index(counters, struct gpu_counter, c);
        for (size_t i = 0; i < counter->track->samples.count; i++) {
            struct ittg_sample sample = ittg_packed_sample_at(&counter->track->samples, i);
            int64_t length_ns = length_of(counter->track, i);
            if (length_ns && ittg_selection_holds(input->selection, sample.time_ns))
                ADD_ROW(table, sample_columns, SUBJECT_IN(COUNTER_SAMPLE, counter->track_index, i),
                        TEXT(counter->name), NUMBER(sample.time_ns), NUMBER(length_ns),
                        decimal_cell(table, (double)ittg_sample_value(&sample)),
                        TEXT(counter->unit), TEXT(counter->scope));
        }
    }
}

const struct ittg_report ittg_gpu_samples_report =
    REPORT("gpu_samples", sample_columns, fill_samples, NO_COUNTERS_ADVICE);

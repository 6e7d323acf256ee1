/* Passes that are named only after their targets are told apart by their order on a queue within a
 * frame: "640x480 RGBA8", then "640x480 RGBA8 #2". Outside frames, each submission counts anew. */
#include "analysis/bulk.h"
#include "analysis/load/steps.h"
#include "analysis/query.h"
#include "util/order.h"

/* Later passes share the last name, so that a frame with thousands does not have a row for each. */
#define MOST_NUMBERS 64
#define MOST_SERIES 64

/* The names with one text. */
struct pass_family {
    uint32_t names[MOST_NUMBERS]; /* By number, from 0. Each is an index plus one, or zero. */
    uint64_t round;               /* `count` is of this frame. */
    uint32_t count;
};

struct listed_pass {
    int64_t begin_ns;
    struct ittg_span *span;
};

struct pass_numbering {
    struct ittg_timeline *timeline;
    GArray *new_names;
    struct pass_family **families; /* By name. */
    uint64_t round;

    /* Those of the queue's process. */
    const struct ittg_series *series[MOST_SERIES];
    size_t series_count;
};

static int compare_texts(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct ittg_name *a = left, *b = right;
    return strcmp(a->text, b->text) ?: strcmp(a->domain, b->domain);
}

/* The tree owns the families. */
static GTree *find_families(struct pass_numbering *numbering)
{
    GTree *by_text = g_tree_new_full(compare_texts, NULL, NULL, g_free);

    for (uint32_t i = 0; i < numbering->timeline->name_count; i++) {
        struct ittg_name *name = &numbering->timeline->names[i];
        if (name->category != ITTG_CATEGORY_GPU_PASS ||
            (name->flags & (ITTG_NAME_NUMBERED_BY_ORDER | ITTG_NAME_OVERFLOW)) !=
                ITTG_NAME_NUMBERED_BY_ORDER)
            continue;
        struct pass_family *family = g_tree_lookup(by_text, name);
        if (!family) {
            family = g_new0(struct pass_family, 1);
            family->names[0] = i + 1;
            g_tree_insert(by_text, name, family);
        }
        numbering->families[i] = family;
    }
    return by_text;
}

static uint32_t numbered_name(struct pass_numbering *numbering, struct pass_family *family)
{
    struct ittg_timeline *timeline = numbering->timeline;
    uint32_t *slot = &family->names[family->count - 1];

    if (!*slot) {
        struct ittg_name name = timeline->names[family->names[0] - 1];
        char *text = g_strdup_printf("%s #%u%s", name.text, family->count,
                                     family->count == MOST_NUMBERS ? " and later" : "");
        name.text = g_string_chunk_insert(timeline->texts, text);
        g_array_append_val(numbering->new_names, name);
        *slot = timeline->name_count + numbering->new_names->len;
        g_free(text);
    }
    return *slot - 1;
}

/* The frames of the submission's own API come first, since others need not be in step with it. */
static const struct ittg_frame *frame_of(const struct pass_numbering *numbering, uint32_t index)
{
    const struct ittg_frame *found = NULL;

    for (size_t s = 0; index != ITTG_NO_INDEX && s < numbering->series_count; s++) {
        const struct ittg_submit *submit = &numbering->timeline->submits[index];
        const struct ittg_series *series = numbering->series[s];
        size_t frame = ittg_series_frame_at(series, submit->submit_ns);
        if (frame == series->frame_count || !ittg_series_counts_submit(series, submit))
            continue;
        if (series->api_level == numbering->timeline->names[submit->call].number)
            return &series->frames[frame];
        found = found ?: &series->frames[frame];
    }
    return found;
}

ITTG_DEFINE_ORDER(compare_passes, struct listed_pass, ITTG_BY(begin_ns) ?: ITTG_BY(span->end_ns))

static GArray *list_passes(const struct pass_numbering *numbering, const struct ittg_track *queue)
{
    GArray *passes = g_array_new(false, false, sizeof(struct listed_pass));

    for (uint32_t depth = 0; depth < queue->lane_count; depth++) {
        const struct ittg_lane *lane = &queue->lanes[depth];
        for (size_t i = 0; i < lane->span_count; i++) {
            struct listed_pass pass = {lane->spans[i].begin_ns, &lane->spans[i]};
            if (numbering->families[pass.span->name])
                g_array_append_val(passes, pass);
        }
    }
    ittg_bulk_sort(passes, compare_passes);
    return passes;
}

static void number_queue(struct pass_numbering *numbering, const struct ittg_track *queue)
{
    const struct ittg_timeline *timeline = numbering->timeline;
    g_autoptr(GArray) passes = list_passes(numbering, queue);
    const struct ittg_frame *frame = NULL;
    uint32_t submit = ITTG_NO_INDEX;

    numbering->series_count = 0;
    for (uint32_t s = 0; passes->len && s < timeline->series_count; s++) {
        if (timeline->series[s].process == queue->process && numbering->series_count < MOST_SERIES)
            numbering->series[numbering->series_count++] = &timeline->series[s];
    }
    for (guint i = 0; i < passes->len; i++) {
        struct ittg_span *span = g_array_index(passes, struct listed_pass, i).span;
        struct pass_family *family = numbering->families[span->name];
        if (span->submit != submit || submit == ITTG_NO_INDEX) {
            const struct ittg_frame *next = frame_of(numbering, submit = span->submit);
            numbering->round += !next || next != frame;
            frame = next;
        }
        if (family->round != numbering->round)
            family->count = 1;
        else if (!(timeline->names[span->name].flags & ITTG_NAME_RESUMES_PASS))
            family->count = MIN(family->count + 1, MOST_NUMBERS);
        family->round = numbering->round;
        span->name = numbered_name(numbering, family);
    }
}

void ittg_load_pass_order(struct ittg_timeline *timeline)
{
    g_autoptr(GArray) new_names = g_array_new(false, false, sizeof(struct ittg_name));
    struct pass_numbering numbering = {
        timeline, new_names, .families = g_new0(struct pass_family *, timeline->name_count)};
    GTree *families = find_families(&numbering);

    for (uint32_t t = 0; g_tree_nnodes(families) && t < timeline->track_count; t++) {
        if (timeline->tracks[t].kind == ITTG_TRACK_GPU_QUEUE)
            number_queue(&numbering, &timeline->tracks[t]);
    }
    g_tree_unref(families);
    g_free(numbering.families);

    timeline->names =
        g_renew(struct ittg_name, timeline->names, timeline->name_count + new_names->len);
    for (guint i = 0; i < new_names->len; i++)
        timeline->names[timeline->name_count++] = g_array_index(new_names, struct ittg_name, i);
}

/*
 * Puts a queue's GPU work on the CPU's clock.
 *
 * A GPU time is its ticks through a clock, plus a shift for its submission. The CPU bounds that
 * shift: work starts after it was submitted, and ends before it was seen finished. With a
 * calibrated clock the shift is zero unless noise breaks a bound. With none, or one that the bounds
 * refute, the clock is the nominal rate and the shift is the tightest lower bound nearby.
 */
#include "analysis/bulk.h"
#include "analysis/load/gpu_lulls.h"
#include "analysis/load/lane_layout.h"
#include "analysis/load/steps.h"
#include "util/order.h"

/* A calibration is refuted when it puts over one submission in ten this far outside its bounds. */
#define GROSS_ERROR_NS 1000000
#define REFUTING_SHARE 10

/* A bound loosens by one part in this many of its age, since clocks drift: 200 ppm. */
#define DRIFT_DIVISOR 5000

struct submission {
    uint32_t first_work; /* Into the queue's work. */
    uint32_t work_count;
    uint32_t submit; /* Into the loader's submits, or ITTG_NO_INDEX. */
    bool of_overlay;
    bool whole; /* Its bounds are from its own span, and not from what is left of it. */
    int64_t submitted_ns;
    int64_t seen_ns;
    uint64_t wrapped_begin_ticks;
    uint64_t length_ticks;

    uint64_t begin_ticks;
    int64_t begin_ns; /* Both before the shift. */
    int64_t end_ns;
    int64_t shift_ns;
};

struct placement {
    struct ittg_loader *loader;
    struct ittg_loaded_queue *queue;
    struct ittg_clock *clock;
    uint32_t valid_bits;
    struct submission *submissions; /* In the queue's order. */
    uint32_t count;
    GArray *lulls; /* Of struct ittg_gpu_lull. */
};

static const struct ittg_loaded_work *work_at(const struct placement *placement, uint32_t index)
{
    return &g_array_index(placement->queue->work, struct ittg_loaded_work, index);
}

static const struct ittg_work_span *spans_of(const struct placement *placement,
                                             const struct ittg_loaded_work *work)
{
    return &g_array_index(placement->queue->spans, struct ittg_work_span, work->first_span);
}

static enum ittg_category category_of(const struct placement *placement, uint32_t name)
{
    return ittg_loader_name(placement->loader, name)->category;
}

static struct ittg_submit *submit_at(const struct ittg_loader *loader, uint32_t index)
{
    return &g_array_index(loader->submits, struct ittg_submit, index);
}

/* Negative if `to` is a little earlier. */
static int64_t ticks_until(const struct placement *placement, uint64_t from, uint64_t to)
{
    return ittg_clamp_ns((int64_t)(ittg_clock_widen_after(to, placement->valid_bits, from) - from));
}

ITTG_DEFINE_ORDER(compare_work, struct ittg_loaded_work, ITTG_BY(number) ?: ITTG_BY(seen_ns))

static void include_in_bounds(const struct placement *placement, struct submission *submission,
                              const struct ittg_work_span *span, bool first)
{
    enum ittg_category category = category_of(placement, span->name);
    bool own = category == ITTG_CATEGORY_GPU_SUBMIT;
    /* A label's begin may lie in an earlier submission. */
    uint64_t begin = category == ITTG_CATEGORY_GPU_LABEL ? span->end_ticks : span->begin_ticks;

    if (first || (own && !submission->whole)) {
        submission->wrapped_begin_ticks = begin;
        submission->length_ticks = 0;
        submission->whole = own;
        submission->of_overlay =
            ittg_loader_name(placement->loader, span->name)->flags & ITTG_NAME_OF_OVERLAY;
    } else if (submission->whole && !own) {
        return;
    }

    uint64_t known = submission->wrapped_begin_ticks;
    int64_t from = ittg_clamp_ns(
        (int64_t)(ittg_clock_widen_near(begin, placement->valid_bits, known) - known));
    int64_t to = from + MAX(ticks_until(placement, begin, span->end_ticks), 0);
    int64_t length = MAX((int64_t)submission->length_ticks, to) - MIN(from, 0);
    submission->wrapped_begin_ticks += (uint64_t)MIN(from, 0);
    submission->length_ticks = (uint64_t)ittg_clamp_ns(length);
}

static void gather_submissions(struct placement *placement)
{
    struct ittg_loaded_queue *queue = placement->queue;
    const struct ittg_submit_link *links = (const struct ittg_submit_link *)queue->links->data;
    struct submission *current = NULL;
    guint link = 0;

    ittg_bulk_sort(queue->work, compare_work);
    placement->submissions = g_new(struct submission, queue->work->len);

    for (guint i = 0; i < queue->work->len; i++) {
        const struct ittg_loaded_work *work = work_at(placement, i);
        if (!current || work->number != work[-1].number) {
            current = &placement->submissions[placement->count++];
            *current = (struct submission){
                .first_work = i, .submit = ITTG_NO_INDEX, .submitted_ns = work->submitted_ns};
            while (link < queue->links->len && links[link].number < work->number)
                link++;
            if (link < queue->links->len && links[link].number == work->number) {
                current->submit = links[link].submit;
                int64_t call_ns = submit_at(placement->loader, current->submit)->submit_ns;
                if (!queue->starts_early)
                    current->submitted_ns = MAX(current->submitted_ns, call_ns);
            }
        }
        for (uint32_t s = 0; s < work->span_count; s++)
            include_in_bounds(placement, current, &spans_of(placement, work)[s],
                              current->work_count == 0 && s == 0);
        current->seen_ns = work->seen_ns;
        current->work_count++;
    }
}

static void set_begin(const struct placement *placement, struct submission *submission,
                      uint64_t ticks)
{
    submission->begin_ticks = ticks;
    submission->begin_ns = ittg_clock_ns(placement->clock, ticks);
    submission->end_ns = ittg_clock_ns(placement->clock, ticks + submission->length_ticks);
    submission->shift_ns = 0;
}

static int64_t least_shift_ns(const struct submission *submission)
{
    return submission->submitted_ns - submission->begin_ns;
}

static int64_t greatest_shift_ns(const struct submission *submission)
{
    return submission->seen_ns - submission->end_ns;
}

/* False if the bounds refute the calibration. */
static bool place_by_calibration(const struct placement *placement)
{
    uint64_t outside = 0;

    for (uint32_t i = 0; i < placement->count; i++) {
        struct submission *submission = &placement->submissions[i];
        uint64_t submitted = ittg_clock_ticks_near(placement->clock, submission->submitted_ns);
        set_begin(placement, submission,
                  ittg_clock_widen_after(submission->wrapped_begin_ticks, placement->valid_bits,
                                         submitted));
        outside += least_shift_ns(submission) > GROSS_ERROR_NS ||
                   greatest_shift_ns(submission) < -GROSS_ERROR_NS;
    }
    return outside * REFUTING_SHARE <= placement->count;
}

static int64_t drift_ns(const struct submission *a, const struct submission *b)
{
    return llabs(a->begin_ns - b->begin_ns) / DRIFT_DIVISOR;
}

/* Makes `nominal` the placement's clock. */
static void place_by_bounds(struct placement *placement, struct ittg_clock *nominal,
                            double ns_per_tick)
{
    struct submission *all = placement->submissions;

    ittg_clock_add_pair(nominal, all[0].wrapped_begin_ticks, (uint64_t)MAX(all[0].submitted_ns, 0),
                        0);
    ittg_clock_fit_nominal(nominal, ns_per_tick, 64);
    placement->clock = nominal;

    int64_t offset_ns = 0;
    for (uint32_t i = 0; i < placement->count; i++) {
        uint64_t expected = ittg_clock_ticks_near(nominal, all[i].submitted_ns - offset_ns);
        set_begin(
            placement, &all[i],
            ittg_clock_widen_near(all[i].wrapped_begin_ticks, placement->valid_bits, expected));
        offset_ns = all[i].shift_ns = least_shift_ns(&all[i]);
    }

    /* Work that found the GPU idle gives the tight bounds. Spread them forwards, then back. */
    for (uint32_t i = 1; i < placement->count; i++) {
        int64_t carried = all[i - 1].shift_ns - drift_ns(&all[i - 1], &all[i]);
        all[i].shift_ns = MAX(all[i].shift_ns, MIN(carried, greatest_shift_ns(&all[i])));
    }
    for (uint32_t i = placement->count - 1; i-- > 0;) {
        int64_t carried = all[i + 1].shift_ns - drift_ns(&all[i + 1], &all[i]);
        all[i].shift_ns = MAX(all[i].shift_ns, MIN(carried, greatest_shift_ns(&all[i])));
    }
}

static void keep_within_bounds(const struct placement *placement)
{
    for (uint32_t i = 0; i < placement->count; i++) {
        struct submission *submission = &placement->submissions[i];
        int64_t shift_ns = MIN(submission->shift_ns, greatest_shift_ns(submission));

        /* A shift must not make submissions overlap that did not. */
        if (i && submission[-1].end_ns <= submission->begin_ns) {
            int64_t free_ns = ittg_clamp_ns(submission[-1].end_ns + submission[-1].shift_ns);
            shift_ns = MAX(shift_ns, free_ns - submission->begin_ns);
        }
        submission->shift_ns = MAX(shift_ns, least_shift_ns(submission));
    }
}

static int64_t shifted_ns(const struct placement *placement, const struct submission *submission,
                          uint64_t ticks)
{
    return ittg_clamp_ns(ittg_clock_ns(placement->clock, ticks) + submission->shift_ns);
}

static int64_t stamp_ns(const struct placement *placement, const struct submission *submission,
                        uint64_t ticks)
{
    return shifted_ns(
        placement, submission,
        ittg_clock_widen_after(ticks, placement->valid_bits, submission->begin_ticks));
}

/* Of the time after the last stamp that has an issue, only the submit call tells anything. */
static void place_stamps(const struct placement *placement, const struct submission *submission,
                         GArray *placed)
{
    struct ittg_placed_stamp last = {.taken_ns =
                                         ittg_clamp_ns(submission->end_ns + submission->shift_ns)};

    for (uint32_t w = 0; w < submission->work_count; w++) {
        const struct ittg_loaded_work *work = work_at(placement, submission->first_work + w);
        for (uint32_t s = work->first_stamp; s < work->first_stamp + work->stamp_count; s++) {
            const struct ittg_loaded_stamp *stamp =
                &g_array_index(placement->queue->stamps, struct ittg_loaded_stamp, s);
            int64_t taken_ns = stamp_ns(placement, submission, stamp->ticks);
            struct ittg_placed_stamp next = {MIN(taken_ns, last.taken_ns), stamp->issued_ns,
                                             stamp->kind};
            g_array_append_val(placed, next);
        }
    }
    g_array_append_val(placed, last);
}

static void find_lulls(const struct placement *placement)
{
    g_autoptr(GArray) stamps = g_array_new(false, false, sizeof(struct ittg_placed_stamp));
    struct ittg_lull_finder finder = {.loader = placement->loader, .lulls = placement->lulls};

    for (uint32_t i = 0; i < placement->count; i++) {
        const struct submission *submission = &placement->submissions[i];
        place_stamps(placement, submission, g_array_set_size(stamps, 0));
        ittg_lulls_add_submission(&finder,
                                  submission->submit == ITTG_NO_INDEX
                                      ? NULL
                                      : submit_at(placement->loader, submission->submit),
                                  ittg_clamp_ns(submission->begin_ns + submission->shift_ns),
                                  (struct ittg_placed_stamp *)stamps->data, stamps->len);
    }
}

static int begins_by(const void *submission, const void *ticks)
{
    uint64_t begin_ticks = ((const struct submission *)submission)->begin_ticks;
    return (int64_t)(*(const uint64_t *)ticks - begin_ticks) >= 0 ? -1 : 1;
}

static struct ittg_layout_span place_span(const struct placement *placement,
                                          const struct submission *submission,
                                          const struct ittg_work_span *span)
{
    enum ittg_category category = category_of(placement, span->name);
    uint64_t end =
        ittg_clock_widen_after(span->end_ticks, placement->valid_bits, submission->begin_ticks);
    uint64_t begin = end - (uint64_t)ticks_until(placement, span->begin_ticks, span->end_ticks);
    const struct submission *owner = submission;

    /* A label belongs to the submission in which it began, which a ring may have lost. */
    if (category == ITTG_CATEGORY_GPU_LABEL && (int64_t)(begin - submission->begin_ticks) < 0) {
        const struct submission *all = placement->submissions;
        size_t begun =
            ittg_lower_bound(all, (size_t)(submission - all), sizeof(*all), &begin, begins_by);
        owner = begun ? &all[begun - 1] : NULL;
    }

    int64_t begin_ns = shifted_ns(placement, owner ?: submission, begin);
    int64_t end_ns = shifted_ns(placement, submission, end);
    if (owner)
        begin_ns = MAX(begin_ns, ittg_clamp_ns(owner->begin_ns + owner->shift_ns));
    end_ns = MAX(begin_ns, end_ns);
    return (struct ittg_layout_span){
        .span = {.begin_ns = ittg_lulls_skip_idle(placement->lulls, begin_ns, end_ns),
                 .end_ns = end_ns,
                 .name = span->name,
                 .submit = owner ? owner->submit : ITTG_NO_INDEX},
        .category = category,
    };
}

/* Spans are recorded as they end, so a secondary comes before the primary that contains it. */
static void mark_secondaries(GArray *spans, guint first)
{
    const struct ittg_span *primary = NULL;

    for (guint i = spans->len; i-- > first;) {
        struct ittg_layout_span *span = &g_array_index(spans, struct ittg_layout_span, i);
        if (span->category != ITTG_CATEGORY_GPU_COMMAND_BUFFER)
            continue;
        span->secondary = primary && primary->begin_ns <= span->span.begin_ns &&
                          span->span.end_ns <= primary->end_ns;
        if (!span->secondary)
            primary = &span->span;
    }
}

static void add_spans(const struct placement *placement, const struct submission *submission,
                      GArray *spans)
{
    guint first = spans->len;

    for (uint32_t w = 0; w < submission->work_count; w++) {
        const struct ittg_loaded_work *work = work_at(placement, submission->first_work + w);
        for (uint32_t s = 0; s < work->span_count; s++) {
            struct ittg_layout_span span =
                place_span(placement, submission, &spans_of(placement, work)[s]);
            const GArray *draws = placement->queue->draws;
            if (work->first_span + s < draws->len)
                span.draw = &g_array_index(draws, struct ittg_draw, work->first_span + s);
            span.order = spans->len;
            g_array_append_val(spans, span);
        }
    }
    mark_secondaries(spans, first);

    if (submission->whole && submission->submit != ITTG_NO_INDEX) {
        struct ittg_submit *submit = submit_at(placement->loader, submission->submit);
        int64_t begin_ns = ittg_clamp_ns(submission->begin_ns + submission->shift_ns);
        int64_t end_ns = ittg_clamp_ns(submission->end_ns + submission->shift_ns);
        submit->gpu_end_ns = MAX(begin_ns, end_ns);
        submit->gpu_begin_ns = ittg_lulls_skip_idle(placement->lulls, begin_ns, submit->gpu_end_ns);
        submit->of_overlay = submission->of_overlay;
    }
}

static int64_t begin_of(const GArray *spans, guint index)
{
    return g_array_index(spans, struct ittg_layout_span, index).span.begin_ns;
}

/* Submissions are laid out a few at a time, wherever none that follows reaches back among them. */
static void lay_out(const struct placement *placement, struct ittg_track *track)
{
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(struct ittg_layout_span));
    int64_t *earliest_ns = g_new(int64_t, (size_t)placement->count + 1); /* From each one on. */
    struct ittg_lane_layout *layout = ittg_lane_layout_new();
    int64_t latest_ns = INT64_MIN;

    earliest_ns[placement->count] = INT64_MAX;
    for (uint32_t i = placement->count; i-- > 0;) {
        add_spans(placement, &placement->submissions[i], g_array_set_size(spans, 0));
        earliest_ns[i] = earliest_ns[i + 1];
        for (guint s = 0; s < spans->len; s++)
            earliest_ns[i] = MIN(earliest_ns[i], begin_of(spans, s));
    }
    g_array_set_size(spans, 0);
    for (uint32_t i = 0; i < placement->count; i++) {
        guint first = spans->len;
        add_spans(placement, &placement->submissions[i], spans);
        for (guint s = first; s < spans->len; s++)
            latest_ns = MAX(latest_ns, begin_of(spans, s));
        if (latest_ns < earliest_ns[i + 1]) {
            ittg_lane_layout_add(layout, spans);
            g_array_set_size(spans, 0);
        }
    }
    ittg_lane_layout_finish(layout, track);
    g_free(earliest_ns);
}

static void place_queue(struct ittg_loader *loader, struct ittg_loaded_queue *queue,
                        struct ittg_gpu_clock *gpu, struct ittg_track *track)
{
    struct placement placement = {
        .loader = loader,
        .queue = queue,
        .clock = &gpu->clock,
        .valid_bits = MIN(queue->valid_bits, gpu->valid_bits),
        .lulls = g_array_new(false, false, sizeof(struct ittg_gpu_lull)),
    };
    struct ittg_clock nominal = {0};
    bool calibrated = gpu->clock.pairs != NULL;

    track->starts_early = queue->starts_early;
    gather_submissions(&placement);
    if (!calibrated || !place_by_calibration(&placement)) {
        place_by_bounds(&placement, &nominal, gpu->ns_per_tick);
        track->approximate = true;
        ittg_loader_warn(loader,
                         "When GPU work ran on %s is approximate, though its lengths are not: %s.",
                         gpu->device,
                         calibrated ? "the driver's clock calibration contradicts its timestamps"
                                    : "the driver offers no clock calibration");
    }
    keep_within_bounds(&placement);
    if (queue->starts_early)
        find_lulls(&placement);

    lay_out(&placement, track);
    track->lull_count = placement.lulls->len;
    track->lulls = (struct ittg_gpu_lull *)g_array_free(placement.lulls, false);
    loader->timeline->events += 2 * (uint64_t)queue->spans->len;

    ittg_clock_clear(&nominal);
    g_free(placement.submissions);
}

/* Done for all submits in one pass: a search for each submit would be quadratic where submissions
 * overlap. */
static void note_gpu_lanes(struct ittg_loader *loader, const struct ittg_track *track)
{
    for (uint32_t depth = 0; depth < track->lane_count; depth++) {
        for (size_t i = 0; i < track->lanes[depth].span_count; i++) {
            const struct ittg_span *span = &track->lanes[depth].spans[i];
            if (span->submit == ITTG_NO_INDEX)
                continue;
            struct ittg_submit *submit = submit_at(loader, span->submit);
            if (span->begin_ns <= submit->gpu_begin_ns && span->end_ns >= submit->gpu_begin_ns)
                submit->gpu_lane = MIN(submit->gpu_lane, depth);
        }
    }
}

static void add_queue(struct ittg_loader *loader, struct ittg_writer *writer,
                      struct ittg_loaded_queue *queue)
{
    struct ittg_gpu_clock *gpu = g_tree_lookup(writer->gpu_clocks, GUINT_TO_POINTER(queue->clock));
    struct ittg_track track = {
        .kind = ITTG_TRACK_GPU_QUEUE,
        .process = writer->process,
        .name = queue->name ?: ITTG_UNKNOWN_TEXT,
        .device = gpu ? gpu->device : NULL,
        .in_software = gpu && gpu->in_software,
    };

    if (!queue->name || (queue->work->len && !track.device))
        ittg_loader_note_undefined(loader, writer);
    if (queue->work->len && track.device)
        place_queue(loader, queue, gpu, &track);
    for (guint i = 0; i < queue->links->len; i++) {
        uint32_t submit = g_array_index(queue->links, struct ittg_submit_link, i).submit;
        submit_at(loader, submit)->queue = loader->tracks->len;
        submit_at(loader, submit)->gpu_lane = ITTG_NO_INDEX;
    }
    note_gpu_lanes(loader, &track);
    g_array_append_val(loader->tracks, track);
}

void ittg_load_gpu_work(struct ittg_loader *loader, struct ittg_writer *writer)
{
    for (GTreeNode *node = g_tree_node_first(writer->queues); node; node = g_tree_node_next(node)) {
        struct ittg_loaded_queue *queue = g_tree_node_value(node);
        if (queue->links->len || queue->work->len)
            add_queue(loader, writer, queue);
    }
    g_tree_remove_all(writer->queues);
}

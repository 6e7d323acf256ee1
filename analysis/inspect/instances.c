#include "analysis/inspect/instances.h"

#include "analysis/profile.h"
#include "analysis/query.h"
#include "util/order.h"

/* Samples further apart than this many of their periods have a sleep between them. */
#define RUN_GAP_PERIODS 3

struct ittg_name_instance ittg_instance_at(const struct ittg_timeline *timeline,
                                           struct ittg_place place)
{
    const struct ittg_track *track = &timeline->tracks[place.track];

    if (place.lane == ITTG_INSTANTS_LANE) {
        int64_t time_ns = track->instants[place.index].time_ns;
        return (struct ittg_name_instance){place, time_ns, time_ns, .open = false};
    }
    const struct ittg_span *span = &track->lanes[place.lane].spans[place.index];
    return (struct ittg_name_instance){place, span->begin_ns, span->end_ns, .open = span->open};
}

void ittg_instances_visit(const struct ittg_timeline *timeline,
                          const struct ittg_selection *selection, const bool *names,
                          ittg_instance_visitor *visit, void *data)
{
    for (uint32_t t = 0; t < timeline->track_count; t++) {
        const struct ittg_track *track = &timeline->tracks[t];
        for (uint32_t lane = 0; lane < track->lane_count; lane++) {
            const struct ittg_span *spans = track->lanes[lane].spans;
            for (size_t i = 0, count = track->lanes[lane].span_count; i < count; i++) {
                if (names[spans[i].name] &&
                    (!selection || ittg_selection_holds_span(selection, timeline, &spans[i])))
                    visit(data, &(struct ittg_name_instance){{t, lane, i},
                                                             spans[i].begin_ns,
                                                             spans[i].end_ns,
                                                             .open = spans[i].open});
            }
        }
        for (size_t i = 0; i < track->instant_count; i++) {
            int64_t ns = track->instants[i].time_ns;
            if (names[track->instants[i].name] &&
                (!selection || ittg_selection_holds(selection, ns)))
                visit(data, &(struct ittg_name_instance){
                                {t, ITTG_INSTANTS_LANE, i}, ns, ns, .open = false});
        }
    }
}

void ittg_instance_keep_longest(struct ittg_name_instance *longest,
                                const struct ittg_name_instance *other)
{
    int order = ITTG_COMPARE(longest->open, other->open)
                    ?: ITTG_COMPARE(other->end_ns - other->begin_ns,
                                    longest->end_ns - longest->begin_ns)
                       ?: ITTG_COMPARE(longest->begin_ns, other->begin_ns);

    if (longest->begin_ns == ITTG_NO_TIME || order > 0)
        *longest = *other;
}

static uint32_t outermost_level_of(const struct ittg_profile *profile, uint32_t innermost,
                                   const bool *names)
{
    uint32_t frames[ITTG_MAX_SAMPLE_DEPTH], depth = ittg_profile_stack(profile, innermost, frames);

    for (uint32_t level = 0; level < depth; level++) {
        if (names[profile->frames[frames[level]].function])
            return level;
    }
    return 0;
}

void ittg_instances_visit_sampled(const struct ittg_timeline *timeline,
                                  const struct ittg_selection *selection, const bool *names,
                                  ittg_instance_visitor *visit, void *data)
{
    const struct ittg_profile *profile = timeline->profile;
    bool *on_stack = g_new(bool, profile->frame_count);

    for (uint32_t i = 0; i < profile->frame_count; i++) {
        const struct ittg_stack_frame *frame = &profile->frames[i];
        on_stack[i] =
            names[frame->function] || (frame->caller != ITTG_NO_INDEX && on_stack[frame->caller]);
    }
    for (uint32_t t = 0; t < profile->thread_count; t++) {
        const struct ittg_sampled_thread *thread = &profile->threads[t];
        struct ittg_name_instance run = ITTG_NO_INSTANCE;
        for (size_t i = 0; i < thread->sample_count; i++) {
            const struct ittg_stack_sample *sample = &thread->samples[i];
            bool counts = on_stack[sample->frame] &&
                          (!selection || ittg_selection_holds(selection, sample->time_ns));
            if (run.place.track == t &&
                (!counts ||
                 sample->time_ns - run.end_ns > RUN_GAP_PERIODS * (int64_t)sample->weight_ns)) {
                visit(data, &run);
                run = ITTG_NO_INSTANCE;
            }
            if (counts && run.place.track != t) {
                run.place =
                    (struct ittg_place){t, outermost_level_of(profile, sample->frame, names), i};
                run.sampled = true;
                run.begin_ns = ittg_profile_sample_begin_ns(thread, i);
            }
            run.end_ns = sample->time_ns;
        }
        if (run.place.track == t)
            visit(data, &run);
    }
    g_free(on_stack);
}

static void visit_for_longest(void *longest, const struct ittg_name_instance *other)
{
    ittg_instance_keep_longest(longest, other);
}

struct ittg_name_instance ittg_instances_longest(const struct ittg_timeline *timeline,
                                                 const struct ittg_selection *selection,
                                                 const bool *names, bool sampled)
{
    struct ittg_name_instance longest = ITTG_NO_INSTANCE;

    if (!sampled)
        ittg_instances_visit(timeline, selection, names, visit_for_longest, &longest);
    if (longest.begin_ns == ITTG_NO_TIME)
        ittg_instances_visit_sampled(timeline, selection, names, visit_for_longest, &longest);
    return longest;
}

struct self_range {
    int64_t begin_ns;
    int64_t end_ns;
};

/* The time that a lane's spans take from a range of their holder's. Adds to `deeper` where the
 * next lane may take more: on a thread, within children of another table; on a queue, whose spans
 * need not nest, wherever this lane is empty. */
static int64_t taken_ns(const struct ittg_timeline *timeline, const struct ittg_track *track,
                        const struct ittg_lane *lane, enum ittg_category category,
                        struct self_range range, GArray *deeper)
{
    bool on_queue = ittg_category_is_on_gpu(category);
    int64_t total_ns = 0;

    for (size_t i = ittg_lane_find_span(lane, 0, range.begin_ns + 1);
         i < lane->span_count && lane->spans[i].begin_ns < range.end_ns; i++) {
        const struct ittg_span *span = &lane->spans[i];
        struct self_range child = {MAX(span->begin_ns, range.begin_ns),
                                   MIN(span->end_ns, range.end_ns)};
        if (on_queue && child.begin_ns > range.begin_ns)
            g_array_append_val(deeper, ((struct self_range){range.begin_ns, child.begin_ns}));
        if (on_queue || timeline->names[span->name].category == category)
            total_ns += ittg_track_busy_ns(track, child.begin_ns, child.end_ns);
        else
            g_array_append_val(deeper, child);
        range.begin_ns = child.end_ns;
    }
    if (on_queue && range.begin_ns < range.end_ns)
        g_array_append_val(deeper, range);
    return total_ns;
}

int64_t ittg_span_self_ns(const struct ittg_timeline *timeline, struct ittg_place place)
{
    const struct ittg_track *track = &timeline->tracks[place.track];
    const struct ittg_span *span = &track->lanes[place.lane].spans[place.index];

    if (span->open || span->gapped)
        return ITTG_NO_TIME;
    if (track->lanes[place.lane].shares)
        return track->lanes[place.lane].shares[place.index].self_ns;

    int64_t self_ns = ittg_track_busy_ns(track, span->begin_ns, span->end_ns);
    GArray *ranges = g_array_new(false, false, sizeof(struct self_range));
    g_array_append_val(ranges, ((struct self_range){span->begin_ns, span->end_ns}));
    for (uint32_t lane = place.lane + 1; lane < track->lane_count && ranges->len; lane++) {
        GArray *deeper = g_array_new(false, false, sizeof(struct self_range));
        for (guint i = 0; i < ranges->len; i++)
            self_ns -=
                taken_ns(timeline, track, &track->lanes[lane], timeline->names[span->name].category,
                         g_array_index(ranges, struct self_range, i), deeper);
        g_array_unref(ranges);
        ranges = deeper;
    }
    g_array_unref(ranges);
    return self_ns;
}

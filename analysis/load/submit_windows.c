/*
 * Which window each submission's work reaches, in a process that has several.
 *
 * Its own record may say. If not, the presents that wait for it do. Work that neither ties to a
 * window, such as a shadow map, goes with the work that waits for it on another queue, or else with
 * the next that its thread submits.
 */
#include "analysis/load/steps.h"
#include "analysis/query.h"
#include "util/order.h"

/* Later windows count the work of all. */
#define MOST_WINDOWS 64

/* Returns false if no process has two windows. Series are in the order of process and API. */
static bool number_windows(struct ittg_timeline *timeline)
{
    bool any = false;
    int count = 0;

    for (uint32_t s = 1; s < timeline->series_count; s++) {
        struct ittg_series *series = &timeline->series[s], *before = series - 1;
        if (series->process != before->process) {
            count = 0;
        } else if (series->presented && before->presented &&
                   series->api_level == before->api_level && count + 1 < MOST_WINDOWS) {
            before->window = before->window ?: UINT64_C(1) << count++;
            series->window = UINT64_C(1) << count++;
            any = true;
        }
    }
    return any;
}

struct named_window {
    uint32_t process;
    uint32_t name;
    uint64_t window;
};

ITTG_DEFINE_ORDER(compare_windows, struct named_window, ITTG_BY(process) ?: ITTG_BY(name))

/* A record may name a surface that has no frames, such as a hidden window. */
static void follow_records(const struct ittg_timeline *timeline, bool *recorded)
{
    g_autoptr(GArray) named = g_array_new(false, false, sizeof(struct named_window));

    for (uint32_t s = 0; s < timeline->series_count; s++) {
        const struct ittg_series *series = &timeline->series[s];
        struct named_window window = {series->process, series->name_index, series->window};
        g_array_append_val(named, window);
    }
    g_array_sort(named, compare_windows);
    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        struct ittg_submit *submit = &timeline->submits[i];
        struct named_window key = {timeline->tracks[submit->thread].process, submit->target, 0};
        const struct named_window *found =
            bsearch(&key, named->data, named->len, sizeof(key), compare_windows);
        submit->windows = found ? found->window : 0;
        recorded[i] = submit->windows && !submit->has_several_targets;
    }
}

/* The last present to end by the frame's end; or NULL. */
static const struct ittg_span *present_of(const struct ittg_timeline *timeline,
                                          const struct ittg_frame *frame)
{
    const struct ittg_track *thread = &timeline->tracks[frame->thread];
    struct ittg_place around = ittg_span_around(timeline, frame->thread, frame->end_ns);
    uint32_t depth = around.track == ITTG_NO_INDEX ? 0 : around.lane + 1;

    /* A present that ends just as its frame does is still around that moment. */
    for (uint32_t lane = depth - (depth > 0); lane <= depth && lane < thread->lane_count; lane++) {
        const struct ittg_span *spans = thread->lanes[lane].spans;
        size_t next = ittg_lane_find_span(&thread->lanes[lane], 0, frame->end_ns + 1);
        if (next && spans[next - 1].end_ns > frame->begin_ns &&
            timeline->names[spans[next - 1].name].role == ITTG_ROLE_PRESENT)
            return &spans[next - 1];
    }
    return NULL;
}

ITTG_DEFINE_ORDER(compare_waits, struct ittg_gpu_wait, ITTG_BY(thread) ?: ITTG_BY(begin_ns))

static void follow_present(const struct ittg_timeline *timeline, const struct ittg_frame *frame,
                           uint64_t window, const bool *recorded)
{
    const struct ittg_span *present = present_of(timeline, frame);
    if (!present)
        return;
    if (present->submit != ITTG_NO_INDEX && !recorded[present->submit])
        timeline->submits[present->submit].windows |= window;

    struct ittg_gpu_wait key = {.begin_ns = present->begin_ns, .thread = frame->thread};
    for (size_t i = ittg_lower_bound(timeline->gpu_waits, timeline->gpu_wait_count, sizeof(key),
                                     &key, compare_waits);
         i < timeline->gpu_wait_count && compare_waits(&timeline->gpu_waits[i], &key) == 0; i++) {
        uint32_t submit = timeline->gpu_waits[i].submit;
        if (submit != ITTG_NO_INDEX && !recorded[submit])
            timeline->submits[submit].windows |= window;
    }
}

static void follow_later_work(const struct ittg_timeline *timeline)
{
    uint64_t *of_waiters = g_new0(uint64_t, timeline->submit_count);
    const struct ittg_submit **next =
        g_new0(const struct ittg_submit *, timeline->track_count); /* By thread. */
    size_t wait = timeline->queue_wait_count;

    for (uint32_t i = timeline->submit_count; i-- > 0;) {
        struct ittg_submit *submit = &timeline->submits[i];
        const struct ittg_submit *later = next[submit->thread];
        submit->windows = submit->windows ?: of_waiters[i];
        if (!submit->windows && later &&
            timeline->names[later->call].number == timeline->names[submit->call].number)
            submit->windows = later->windows;
        if (submit->windows)
            next[submit->thread] = submit;
        for (; wait && timeline->queue_waits[wait - 1].submit == i; wait--)
            of_waiters[timeline->queue_waits[wait - 1].awaited] |= submit->windows;
    }
    g_free(next);
    g_free(of_waiters);
}

/* The windows of another API are no rivals: under zink they are the same ones. */
static void list_other_windows(const struct ittg_timeline *timeline)
{
    struct ittg_series *all = timeline->series;

    for (uint32_t first = 0, end; first < timeline->series_count; first = end) {
        uint64_t windows = all[first].window;
        for (end = first + 1;
             end < timeline->series_count && windows && all[end].window &&
             all[end].process == all[first].process && all[end].api_level == all[first].api_level;
             end++)
            windows |= all[end].window;
        for (uint32_t s = first; s < end; s++)
            all[s].other_windows = windows & ~all[s].window;
    }
}

void ittg_load_submit_windows(struct ittg_timeline *timeline)
{
    if (!number_windows(timeline))
        return;

    bool *recorded = g_new(bool, timeline->submit_count);
    follow_records(timeline, recorded);
    for (uint32_t s = 0; s < timeline->series_count; s++) {
        const struct ittg_series *series = &timeline->series[s];
        for (size_t i = 0; series->window && i < series->frame_count; i++)
            follow_present(timeline, &series->frames[i], series->window, recorded);
    }
    g_free(recorded);
    follow_later_work(timeline);
    list_other_windows(timeline);
}

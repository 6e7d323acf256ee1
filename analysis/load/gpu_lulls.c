#include "analysis/load/gpu_lulls.h"

#include "analysis/query.h"
#include "util/order.h"

/* This bounds the work for a file whose tasks nest thousands deep. */
#define SEARCHED_LANES 64u

static void add_lull(GArray *lulls, int64_t begin_ns, int64_t end_ns, bool is_idle)
{
    struct ittg_gpu_lull lull = {begin_ns, end_ns, .is_idle = is_idle};

    if (lulls->len) {
        struct ittg_gpu_lull *last = &g_array_index(lulls, struct ittg_gpu_lull, lulls->len - 1);
        if (last->is_idle == is_idle && last->end_ns == begin_ns) {
            last->end_ns = MAX(last->end_ns, end_ns);
            return;
        }
        lull.begin_ns = MAX(begin_ns, last->end_ns);
        lull.idle_before_ns =
            last->idle_before_ns + last->is_idle * (last->end_ns - last->begin_ns);
    }
    if (lull.begin_ns < lull.end_ns)
        g_array_append_val(lulls, lull);
}

/* The first call that may stall, and lies within two times; or NULL. */
static const struct ittg_span *first_upload(const struct ittg_loader *loader,
                                            const struct ittg_track *thread, int64_t begin_ns,
                                            int64_t end_ns)
{
    const struct ittg_span *first = NULL;

    for (uint32_t depth = 0; depth < MIN(thread->lane_count, SEARCHED_LANES); depth++) {
        const struct ittg_lane *lane = &thread->lanes[depth];
        if (!(lane->categories & ITTG_CATEGORY_BIT(ITTG_CATEGORY_API)))
            continue;
        for (size_t i = ittg_lane_find_span(lane, 0, begin_ns + 1);
             i < lane->span_count && lane->spans[i].end_ns <= end_ns; i++) {
            if (ittg_loader_name(loader, lane->spans[i].name)->flags & ITTG_NAME_MAY_STALL) {
                first = &lane->spans[i];
                end_ns = first->end_ns;
                break;
            }
        }
    }
    return first;
}

/* How much of a time in a call the thread can have been blocked, by the readings around it. */
static int64_t take_blocked_ns(struct ittg_lull_finder *finder, const struct ittg_track *thread,
                               int64_t begin_ns, int64_t end_ns)
{
    size_t next = ITTG_FIRST_AT_LEAST(thread->times, thread->times_count, time_ns, end_ns);
    if (!next || next == thread->times_count)
        return 0;

    const struct ittg_thread_times *after = &thread->times[next], *before = after - 1;
    if (finder->reading != after) {
        finder->reading = after;
        finder->off_cpu_ns =
            after->time_ns - before->time_ns - (after->running_ns - before->running_ns);
        if (after->queued_ns != ITTG_NO_TIME && before->queued_ns != ITTG_NO_TIME)
            finder->off_cpu_ns -= after->queued_ns - before->queued_ns;
    }
    int64_t blocked_ns = MAX(MIN(finder->off_cpu_ns, end_ns - begin_ns), 0);
    finder->off_cpu_ns -= blocked_ns;
    return blocked_ns;
}

/* A thread that blocks in an upload waits for the GPU, which is therefore at work. */
static void add_doubt(struct ittg_lull_finder *finder, const struct ittg_submit *call,
                      int64_t begin_ns, int64_t end_ns)
{
    const struct ittg_track *thread =
        &g_array_index(finder->loader->tracks, struct ittg_track, call->thread);

    for (const struct ittg_span *upload;
         begin_ns < end_ns && (upload = first_upload(finder->loader, thread, begin_ns, end_ns));
         begin_ns = upload->end_ns) {
        int64_t blocked_ns =
            take_blocked_ns(finder, thread, MAX(upload->begin_ns, begin_ns), upload->end_ns);
        add_lull(finder->lulls, begin_ns, upload->end_ns - blocked_ns, false);
    }
    add_lull(finder->lulls, begin_ns, end_ns, false);
}

/* A stamp that was taken after the next flush may have been held back until that. One that was
 * taken before it shows a driver that hands work over as it comes. */
static void find_hand_overs(struct ittg_placed_stamp *stamps, size_t count, int64_t flush_ns)
{
    for (struct ittg_placed_stamp *stamp = stamps + count; stamp-- > stamps;) {
        if (stamp->kind == ITTG_STAMP_FLUSHED)
            flush_ns = stamp->issued_ns;
        else if (stamp->kind == ITTG_STAMP_UNKNOWN)
            stamp->issued_ns = flush_ns;
        else if (stamp->kind == ITTG_STAMP_ISSUED && stamp->taken_ns > flush_ns)
            stamp->issued_ns = MAX(stamp->issued_ns, flush_ns);
        else if (stamp->kind == ITTG_STAMP_AFTER_NOTHING)
            stamp->issued_ns = stamp->taken_ns;
    }
}

void ittg_lulls_add_submission(struct ittg_lull_finder *finder, const struct ittg_submit *call,
                               int64_t begin_ns, struct ittg_placed_stamp *stamps, size_t count)
{
    find_hand_overs(stamps, count, call ? call->submit_ns : INT64_MIN);
    for (const struct ittg_placed_stamp *stamp = stamps; stamp < stamps + count; stamp++) {
        int64_t end_ns = MIN(stamp->issued_ns, stamp->taken_ns);
        if (stamp->kind == ITTG_STAMP_HELD || stamp->kind == ITTG_STAMP_AFTER_NOTHING)
            add_lull(finder->lulls, begin_ns, end_ns, true);
        else if (call && begin_ns < end_ns)
            add_doubt(finder, call, begin_ns, end_ns);
        begin_ns = MAX(begin_ns, stamp->taken_ns);
    }
}

int64_t ittg_lulls_skip_idle(const GArray *lulls, int64_t begin_ns, int64_t end_ns)
{
    const struct ittg_gpu_lull *all = (const struct ittg_gpu_lull *)lulls->data;
    size_t at = ITTG_FIRST_AT_LEAST(all, lulls->len, end_ns, begin_ns + 1);

    return at < lulls->len && all[at].is_idle && all[at].begin_ns <= begin_ns
               ? MIN(all[at].end_ns, end_ns)
               : begin_ns;
}

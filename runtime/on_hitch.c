#include "runtime/on_hitch.h"

#include "runtime/arena.h"
#include "runtime/process.h"
#include "runtime/ring_space.h"
#include "runtime/thread.h"
#include "util/time.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/param.h>

/* Beyond this many at once, the oldest is forgotten. */
#define MAX_OPEN_FRAMES 64

struct open_frame {
    struct ittg_frame_edge_record begin; /* Its series is zero in an unused element. */
    struct ittg_frame_key key;
    uint64_t begin_ns;
};

static struct {
    pthread_mutex_t lock;
    struct open_frame all[MAX_OPEN_FRAMES];
} * frames;

static uint64_t threshold_ns;

int ittg_on_hitch_start(uint64_t longer_than_ns)
{
    threshold_ns = longer_than_ns;
    if (threshold_ns)
        frames = ittg_arena_allocate_unforked(sizeof(*frames));
    return threshold_ns && !frames ? ENOMEM : 0;
}

static bool is_hitch(uint64_t begin_ns, uint64_t end_ns)
{
    return frames && end_ns > begin_ns && end_ns - begin_ns > threshold_ns;
}

static bool matches(const struct open_frame *frame, uint32_t series,
                    const struct ittg_frame_key *key)
{
    return frame->begin.series == series && memcmp(&frame->key, key, sizeof(*key)) == 0;
}

/* Finds the frame with that series and key, or else an unused element, or else the oldest. */
static struct open_frame *place_of(uint32_t series, const struct ittg_frame_key *key)
{
    struct open_frame *oldest = frames->all;
    for (struct open_frame *frame = frames->all; frame < frames->all + MAX_OPEN_FRAMES; frame++) {
        if (matches(frame, series, key))
            return frame;
        if (frame->begin_ns < oldest->begin_ns)
            oldest = frame;
    }
    return oldest;
}

bool ittg_on_hitch_check_edge(const struct ittg_frame_edge_record *edge,
                              const struct ittg_frame_key *key, struct ittg_long_frame *hitch)
{
    if (!frames)
        return false;

    uint64_t now_ns = ittg_monotonic_ns();
    pthread_mutex_lock(&frames->lock);
    struct open_frame *place = place_of(edge->series, key), before = *place;
    bool ends_frame = matches(&before, edge->series, key);
    if (edge->edge != ITTG_FRAME_END)
        *place = (struct open_frame){*edge, *key, now_ns};
    else if (ends_frame)
        *place = (struct open_frame){0};
    pthread_mutex_unlock(&frames->lock);

    /* The frame up to a swapchain's first present is the program starting. */
    bool first = before.begin.edge == ITTG_FRAME_BEGIN && edge->edge == ITTG_FRAME_NEXT;
    *hitch = (struct ittg_long_frame){before.begin.ticks, before.begin_ns, now_ns};
    return ends_frame && !first && before.begin.pauses == edge->pauses &&
           is_hitch(before.begin_ns, now_ns);
}

void ittg_on_hitch_keep_start(uint64_t begin_ns, uint64_t now_ns)
{
    if (is_hitch(begin_ns, now_ns))
        ittg_ring_keep_start(ittg_ring_space(), begin_ns, now_ns - begin_ns);
}

static void keep(uint64_t begin_ns, uint64_t end_ns)
{
    ittg_ring_keep_hitch(ittg_ring_space(), begin_ns, end_ns,
                         ittg_thread_self()->stream.space.slot);
}

void ittg_on_hitch_keep(uint64_t begin_ns, uint64_t end_ns)
{
    if (is_hitch(begin_ns, end_ns))
        keep(begin_ns, end_ns);
}

void ittg_on_hitch_keep_recent(uint64_t length_ns)
{
    uint64_t now_ns = ittg_monotonic_ns();

    if (ittg_process_is_ring())
        keep(now_ns - MIN(length_ns, now_ns), now_ns);
}

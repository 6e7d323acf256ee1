/* The run is looked at in slices. A new phase begins where two slices in a row differ from the
 * phase so far, in their bound or their frame time. */
#include "analysis/answers/phases.h"

#include <math.h>

#define LONGEST_SLICE_NS 500000000
#define LEAST_SLICES 16
#define LEAST_SLICE_FRAMES 4
#define RATE_CHANGE 1.5

struct character {
    double total_ns;
    double squares;
    double by_bound_ns[ITTG_BOUND_COUNT];
};

struct cutter {
    const struct ittg_frame_vote *votes; /* From frame `first`. */
    size_t first;
    double slice_ns;
    GArray *phases;
};

static const struct ittg_frame_vote *vote_of(const struct cutter *cutter, size_t frame)
{
    return &cutter->votes[frame - cutter->first];
}

static void add_frame(struct character *character, const struct ittg_frame_vote *vote)
{
    double ns = (double)vote->weight_ns;

    character->total_ns += ns;
    character->squares += ns * ns;
    character->by_bound_ns[vote->bound] += ns;
}

/* The length of the frame that a moment is likely to be in, which cheap frames hardly change. */
static double frame_ns_of(const struct character *character)
{
    return MAX(character->squares / MAX(character->total_ns, 1), 1);
}

static enum ittg_bound bound_of(const struct character *character)
{
    enum ittg_bound best = ITTG_BOUND_UNKNOWN;

    for (enum ittg_bound bound = best; bound < ITTG_BOUND_COUNT; bound++)
        best = character->by_bound_ns[bound] > character->by_bound_ns[best] ? bound : best;
    return best;
}

static bool differs(const struct character *slice, const struct character *phase)
{
    enum ittg_bound bound = bound_of(slice);

    return fabs(log(frame_ns_of(slice) / frame_ns_of(phase))) >= log(RATE_CHANGE) ||
           (slice->by_bound_ns[bound] >= slice->total_ns * 2 / 3 &&
            phase->by_bound_ns[bound] < phase->total_ns / 3);
}

/* Moves `next` past a slice. It is all zero if too little is left before `end`. */
static struct character take_slice(const struct cutter *cutter, size_t *next, size_t end)
{
    struct character slice = {0};

    for (size_t count = 0; count < LEAST_SLICE_FRAMES || slice.total_ns < cutter->slice_ns;
         count++) {
        if (*next == end)
            return (struct character){0};
        add_frame(&slice, vote_of(cutter, (*next)++));
    }
    return slice;
}

static double misfit(const struct ittg_frame_vote *vote, const struct character *character)
{
    return fabs(log((double)MAX(vote->weight_ns, 1) / frame_ns_of(character))) +
           (vote->bound != bound_of(character));
}

/* The frame in the range before which most is like `before`, and from which most is like `after`.
 */
static size_t find_change(const struct cutter *cutter, struct ittg_frame_range range,
                          const struct character *before, const struct character *after)
{
    size_t change = range.first;
    double cost = 0, least = 0;

    for (size_t i = range.first; i < range.last; i++) {
        cost += misfit(vote_of(cutter, i), before) - misfit(vote_of(cutter, i), after);
        if (cost < least) {
            least = cost;
            change = i + 1;
        }
    }
    return change;
}

static void add_phase(const struct cutter *cutter, size_t first, size_t end, bool is_loading)
{
    struct ittg_phase phase = {{first, end - 1}, is_loading};

    if (first < end)
        g_array_append_val(cutter->phases, phase);
}

static void cut_play(const struct cutter *cutter, size_t first, size_t end)
{
    size_t next = first, previous = first;
    struct character phase = take_slice(cutter, &next, end);

    while (next < end) {
        size_t begin = next;
        struct character slice = take_slice(cutter, &next, end);
        size_t beyond = next;
        struct character following = take_slice(cutter, &beyond, end);
        if (following.total_ns > 0 && differs(&slice, &phase) && differs(&following, &phase)) {
            size_t change = find_change(cutter, (struct ittg_frame_range){previous + 1, next},
                                        &phase, &following);
            add_phase(cutter, first, change, false);
            first = change;
            phase = following;
            previous = next;
            next = beyond;
            continue;
        }
        for (size_t i = previous = begin; i < next; i++)
            add_frame(&phase, vote_of(cutter, i));
    }
    add_phase(cutter, first, end, false);
}

GArray *ittg_phases_find(struct ittg_frame_range frames, const struct ittg_frame_vote *votes,
                         const GArray *loading)
{
    struct cutter cutter = {votes, frames.first, 0,
                            g_array_new(false, false, sizeof(struct ittg_phase))};
    size_t next = frames.first;

    for (size_t i = frames.first; i <= frames.last; i++)
        cutter.slice_ns += (double)vote_of(&cutter, i)->weight_ns / LEAST_SLICES;
    cutter.slice_ns = MIN(cutter.slice_ns, LONGEST_SLICE_NS);
    for (guint i = 0; i < loading->len; i++) {
        struct ittg_frame_range range = g_array_index(loading, struct ittg_frame_range, i);
        if (range.last < next || range.first > frames.last)
            continue;
        range.first = MAX(range.first, next);
        cut_play(&cutter, next, range.first);
        next = MIN(range.last, frames.last) + 1;
        add_phase(&cutter, range.first, next, true);
    }
    cut_play(&cutter, next, frames.last + 1);
    return cutter.phases;
}

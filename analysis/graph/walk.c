#include "analysis/graph/walk.h"

#define FRAMES_LATER 3
#define MOST_DETOURS 16
#define MOST_HOPS 8 /* At one moment. More would be a circle, which only estimates can make. */

/* A wait of less than this part of a frame does not show that its waker sets the pace. */
#define BRIEF_PART 32
#define MOST_WAITS_IN_A_ROW 16

/* Where the walk is, and how it came there. */
struct position {
    uint32_t actor;
    uint32_t via_actor;
    const struct ittg_graph_wait *via;
    bool inferred;
};

/* The walk follows an incidental waker only until the wait's begin, and then comes back. */
struct detour {
    struct position from;
    int64_t until_ns;
};

struct walk {
    const struct ittg_wait_graph *graph;
    const struct ittg_frame *frame;
    GArray *steps;
    struct position at;
    int64_t now_ns;
    struct detour detours[MOST_DETOURS + 1]; /* The first ends the walk. */
    size_t depth;
    size_t hops;
};

/* Goes back to a time, but not beyond the end of the newest detour. */
static void step_back(struct walk *walk, int64_t to_ns, const struct ittg_graph_wait *wait)
{
    to_ns = MAX(to_ns, walk->detours[walk->depth].until_ns);
    if (to_ns >= walk->now_ns)
        return;

    struct ittg_path_step step = {to_ns,
                                  MIN(walk->now_ns, walk->frame->end_ns),
                                  wait,
                                  walk->at.via,
                                  walk->at.via_actor,
                                  walk->at.actor,
                                  walk->at.inferred};
    if (step.begin_ns < step.end_ns)
        g_array_append_val(walk->steps, step);
    walk->now_ns = to_ns;
    walk->hops = 0;
}

static bool is_at_same_place(const struct ittg_graph_wait *a, const struct ittg_graph_wait *b)
{
    return a->source == ITTG_WAIT_FROM_RECORD && b->source == ITTG_WAIT_FROM_RECORD &&
           a->recorded->frame == b->recorded->frame && a->recorded->frame != ITTG_NO_INDEX;
}

/* Timers and other clients cut a server's idle time into short waits. So waits at one place, with
 * less work than waiting between them, count as one. */
static bool is_brief(const struct walk *walk, const struct ittg_graph_wait *wait)
{
    const struct ittg_graph_wait *first = walk->graph->actors[walk->at.actor].waits;
    int64_t limit_ns = (walk->frame->end_ns - walk->frame->begin_ns) / BRIEF_PART;
    int64_t idle_ns = wait->woken_ns - wait->begin_ns, work_ns = 0;

    if (wait->source == ITTG_WAIT_FROM_QUEUE || ittg_graph_wait_starts_thread(wait))
        return false;
    for (int count = 1; idle_ns < limit_ns; count++, wait--) {
        if (wait == first || count == MOST_WAITS_IN_A_ROW || !is_at_same_place(wait, wait - 1))
            return true;
        work_ns += wait->begin_ns - wait[-1].end_ns;
        idle_ns += wait[-1].end_ns - wait[-1].begin_ns;
        if (work_ns > MIN(idle_ns, limit_ns))
            return true;
    }
    return false;
}

static void go_to_waker(struct walk *walk, const struct ittg_graph_wait *wait)
{
    if ((wait->incidental || is_brief(walk, wait)) && walk->depth < MOST_DETOURS &&
        wait->begin_ns > walk->detours[walk->depth].until_ns)
        walk->detours[++walk->depth] = (struct detour){walk->at, wait->begin_ns};
    walk->at = (struct position){wait->waker, walk->at.actor, wait, wait->inferred};
    walk->hops++;
}

/* The actor's last wait that began before now; or NULL. */
static const struct ittg_graph_wait *wait_before(const struct walk *walk)
{
    const struct ittg_actor *actor = &walk->graph->actors[walk->at.actor];
    size_t next = ittg_actor_find_wait(actor, walk->now_ns - 1);

    next += next < actor->wait_count && actor->waits[next].begin_ns < walk->now_ns;
    return next ? &actor->waits[next - 1] : NULL;
}

static void pass_one_wait(struct walk *walk)
{
    const struct ittg_graph_wait *wait = wait_before(walk);
    int64_t until_ns = walk->detours[walk->depth].until_ns;

    step_back(walk, wait ? wait->end_ns : until_ns, NULL);
    if (!wait || walk->now_ns <= until_ns)
        return;
    if (walk->hops >= MOST_HOPS) {
        /* Threads that all seem to spin are running, and one of them is at work. */
        step_back(walk, wait->begin_ns, wait->kind == ITTG_WAIT_SPIN ? NULL : wait);
        return;
    }
    step_back(walk, wait->woken_ns, wait);
    /* A waker that came no later than the wait's begin held nothing up. */
    if (wait->waker != ITTG_NO_INDEX && walk->now_ns > MAX(until_ns, wait->begin_ns))
        go_to_waker(walk, wait);
}

size_t ittg_walk_frame(const struct ittg_wait_graph *graph, const struct ittg_frame *frame,
                       enum ittg_walk_start start, GArray *steps)
{
    struct walk walk;
    size_t visits = 0;

    /* No initialiser, since clearing all the detours would take most of a simple walk's time. */
    walk.graph = graph;
    walk.frame = frame;
    walk.steps = g_array_set_size(steps, 0);
    walk.at = (struct position){.actor = frame->thread};
    walk.now_ns = frame->end_ns;
    walk.detours[0].until_ns = frame->begin_ns;
    walk.depth = walk.hops = 0;

    /* What a program waits for after its last frame, as it shuts down, tells nothing. */
    if (start == ITTG_WALK_FROM_LATER)
        walk.now_ns =
            MAX(frame->end_ns, MIN(frame->end_ns + FRAMES_LATER * (frame->end_ns - frame->begin_ns),
                                   graph->actors[frame->thread].last_frame_end_ns));
    for (; walk.now_ns > frame->begin_ns; visits++) {
        if (walk.now_ns > walk.detours[walk.depth].until_ns)
            pass_one_wait(&walk);
        else
            walk.at = walk.detours[walk.depth--].from;
    }
    return visits;
}

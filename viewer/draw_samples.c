/*
 * A sampled thread: when it ran, was pre-empted and was blocked, its stacks as a flame chart, and
 * its waits. A pixel shows the first state and the first sample that end in it or beyond.
 */
#include "viewer/draw_contents.h"

#include "analysis/profile.h"
#include "viewer/details.h"

#include <math.h>

#define JOIN_WIDTH 1.5 /* Samples of one function that are nearer than this make one box. */

/* A shorter label would say no more than "waits for". */
#define MIN_LABELLED_WAIT_WIDTH 100

static double next_pixel(const struct ittg_view *view, struct ittg_canvas *canvas, double x,
                         int64_t end_ns)
{
    return fmax(ittg_canvas_snap(canvas, ittg_view_x(view, end_ns)), x + 1 / view->scale);
}

/* The states differ in height too, for eyes that cannot tell the colours apart. */
static void draw_states(const struct ittg_view *view, struct ittg_canvas *canvas,
                        const struct ittg_sampled_thread *thread, double y)
{
    static const double insets[ITTG_STATE_COUNT] = {
        [ITTG_STATE_PREEMPTED] = 2, [ITTG_STATE_BLOCKED] = 3};
    double x = view->layout.tracks.x, right = ittg_box_right(view->layout.tracks);

    for (size_t i; x < right && (i = ittg_profile_find_state(thread, ittg_view_time(view, x))) <
                                    thread->state_count;) {
        const struct ittg_state_interval *state = &thread->states[i];
        double left = fmax(ittg_canvas_snap(canvas, ittg_view_x(view, state->begin_ns)), x);
        x = next_pixel(view, canvas, left, state->end_ns);
        struct ittg_box box = {left, y, x - left, ITTG_STATES_HEIGHT - 2};
        ittg_canvas_fill(canvas, ittg_box_inset(box, 0, insets[state->state]),
                         ittg_colour_of_state(state->state));
    }
}

/* Samples in a row that have one function at one depth, and the same callers. */
struct function_run {
    uint32_t function;
    double left, right;
};

static void draw_run(const struct ittg_view *view, struct ittg_canvas *canvas,
                     struct function_run run, double y)
{
    struct ittg_box box = {run.left, y, run.right - run.left, ITTG_LANE_HEIGHT - 1};
    if (box.width <= 0)
        return;

    /* They are paler than spans, because their edges are estimates. */
    bool lit = !view->matches || view->matches[run.function];
    uint32_t colour =
        ittg_colour_mix(ITTG_COLOUR_BACKGROUND, view->colours[run.function], lit ? 104 : 32);
    box.width -= box.width >= ITTG_MIN_GAPPED_WIDTH;
    ittg_canvas_fill(canvas, box, colour);
    ittg_draw_label(view, canvas, box, lit ? ITTG_COLOUR_TEXT : ITTG_COLOUR_DIM_TEXT,
                    view->labels[run.function], 0);
}

/* A sample stands for CPU time, so it does not reach back beyond the end of a wait. */
static int64_t sample_begin_ns(const struct ittg_actor *actor, size_t index)
{
    int64_t begin_ns = ittg_profile_sample_begin_ns(actor->sampled, index);
    size_t ended = ittg_actor_find_wait(actor, actor->sampled->samples[index].time_ns - 1);

    return ended ? MAX(begin_ns, actor->waits[ended - 1].end_ns) : begin_ns;
}

static void draw_stacks(const struct ittg_view *view, struct ittg_canvas *canvas,
                        const struct ittg_row *row, double top)
{
    const struct ittg_profile *profile = view->timeline->profile;
    const struct ittg_sampled_thread *thread = &profile->threads[row->item];
    const struct ittg_actor *actor = &view->graph->actors[view->graph->actor_of_sampled[row->item]];
    struct function_run runs[ITTG_MAX_SAMPLE_DEPTH] = {0};
    double x = view->layout.tracks.x, right = ittg_box_right(view->layout.tracks);

    for (size_t i = ittg_profile_find_sample(thread, ittg_view_time(view, x));
         i < thread->sample_count && x < right;) {
        uint32_t frames[ITTG_MAX_SAMPLE_DEPTH], depth = 1;
        frames[0] = thread->samples[i].frame;
        if (!row->folded)
            depth = ittg_profile_stack(profile, frames[0], frames);

        double begin_x = ittg_view_x(view, sample_begin_ns(actor, i));
        double left = fmax(ittg_canvas_snap(canvas, begin_x), x);
        bool same = left - x < JOIN_WIDTH;
        x = next_pixel(view, canvas, left, thread->samples[i].time_ns);
        for (uint32_t lane = 0; lane < depth; lane++) {
            uint32_t function = profile->frames[frames[lane]].function;
            same &= runs[lane].function == function && left - runs[lane].right < JOIN_WIDTH;
            if (!same) {
                draw_run(view, canvas, runs[lane], top + lane * ITTG_LANE_HEIGHT);
                runs[lane] = (struct function_run){.function = function, .left = left};
            }
            runs[lane].right = x;
        }
        size_t beyond = ittg_profile_find_sample(thread, ittg_view_time(view, x));
        i = MAX(beyond, i + 1);
    }
    for (uint32_t lane = 0; lane < row->lanes; lane++)
        draw_run(view, canvas, runs[lane], top + lane * ITTG_LANE_HEIGHT);
}

/* A wait covers all the row's lanes, since a thread that spins has samples meanwhile. It is quiet,
 * because an idle thread is one long wait. */
static void draw_wait(const struct ittg_view *view, struct ittg_canvas *canvas,
                      const struct ittg_row *row, struct ittg_element wait)
{
    struct ittg_interval time = ittg_view_time_of(view, wait);
    struct ittg_box box = ittg_view_box_of(view, wait), lanes = box;

    lanes.height = (double)MAX(row->lanes, 1) * ITTG_LANE_HEIGHT - 1;
    ittg_canvas_fill(canvas, lanes, ITTG_COLOUR_BACKGROUND);
    box.width -= 1;
    ittg_canvas_fill(canvas, box, ITTG_COLOUR_PANEL);
    if (box.width < MIN_LABELLED_WAIT_WIDTH)
        return;

    g_autofree char *label = ittg_details_wait_label(view, wait);
    ittg_draw_label(view, canvas, box, ITTG_COLOUR_DIM_TEXT, label, time.end_ns - time.begin_ns);
}

static void draw_waits(const struct ittg_view *view, struct ittg_canvas *canvas,
                       const struct ittg_row *row)
{
    struct ittg_element wait = {.kind = ITTG_ELEMENT_WAIT,
                                view->graph->actor_of_sampled[row->item]};
    const struct ittg_actor *actor = &view->graph->actors[wait.track];
    double x = view->layout.tracks.x, right = ittg_box_right(view->layout.tracks);

    for (; x < right; wait.index++) {
        wait.index = MAX(wait.index, ittg_actor_find_wait(actor, ittg_view_time(view, x)));
        if (wait.index >= actor->wait_count)
            return;
        if (ittg_view_shows_wait(view, wait))
            draw_wait(view, canvas, row, wait);
        x = next_pixel(view, canvas, x, actor->waits[wait.index].end_ns);
    }
}

void ittg_draw_samples(const struct ittg_view *view, struct ittg_canvas *canvas,
                       const struct ittg_row *row)
{
    double top = ittg_view_lane_y(view, row, 0);
    draw_states(view, canvas, &view->timeline->profile->threads[row->item],
                top - ITTG_STATES_HEIGHT);
    draw_stacks(view, canvas, row, top);
    draw_waits(view, canvas, row);
}

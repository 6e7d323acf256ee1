#include "viewer/follow.h"

#include "analysis/load/load.h"
#include "util/time.h"
#include "viewer/file_watch.h"
#include "viewer/navigate.h"
#include "viewer/panels/panels.h"
#include "viewer/reload.h"

#include <math.h>

/* Loads are spaced so that the viewer, drawing included, uses about a tenth of a core. */
#define CPU_SHARE 0.1
#define SHORTEST_PERIOD_S 0.2
#define LONGEST_PERIOD_S 2.0
#define POLL_S 0.02

#define FRAMES_SHOWN 6
#define FRAMES_TO_JUDGE_BY 30
#define WIDTH_WITHOUT_FRAMES_NS 1e9

struct follower {
    struct ittg_window *window;
    struct ittg_loading *loading;
    struct ittg_loading_result *shown;
    bool started;                /* `shown` is of this run, and not an earlier one. */
    double begun_s, begun_cpu_s; /* When the last load began. */
    double chosen_width_ns;      /* The width that we chose, or zero once it is settled. */
};

static double read_s(clockid_t clock)
{
    return (double)ittg_read_clock_ns(clock) / 1e9;
}

static bool keeps_up(const struct ittg_view *view)
{
    return view->left_ns + view->width_ns >=
               (double)(view->timeline->end_ns - view->timeline->begin_ns) &&
           view->selected.kind == ITTG_ELEMENT_NONE && !ittg_view_has_range(view);
}

/* A run starts with no frames and then slow ones, so the width is chosen again until it settles. */
static void choose_width(struct follower *follower, struct ittg_view *view)
{
    view->width_ns = view->digest
                         ? FRAMES_SHOWN * (double)MAX(view->digest->verdict.pacing.p50_ns, 1000)
                         : WIDTH_WITHOUT_FRAMES_NS;
    bool settled = view->series && view->series->frame_count >= FRAMES_TO_JUDGE_BY;
    follower->chosen_width_ns = settled ? 0 : view->width_ns;
}

static bool differ(const struct ittg_timeline *a, const struct ittg_timeline *b)
{
    return a->events != b->events || a->end_ns != b->end_ns || a->live != b->live ||
           g_strv_length(a->warnings) != g_strv_length(b->warnings);
}

static const struct ittg_series *find_series_again(const struct ittg_view *view,
                                                   const struct ittg_timeline *timeline)
{
    const struct ittg_series *old = view->series;

    for (size_t i = 0; i < timeline->series_count; i++) {
        const struct ittg_series *series = &timeline->series[i];
        if (g_str_equal(series->source, old->source) && g_str_equal(series->name, old->name) &&
            timeline->processes[series->process].pid == view->timeline->processes[old->process].pid)
            return series;
    }
    return NULL;
}

/* The loading thread made its view of the series that the options name. */
static void adopt(struct ittg_view *view, struct ittg_loading_result *fresh)
{
    const struct ittg_series *chosen =
        view->series_chosen ? find_series_again(view, fresh->timeline) : NULL;

    if (chosen && chosen != fresh->view.series) {
        ittg_view_finish(&fresh->view);
        ittg_view_init(&fresh->view, view->path, fresh->timeline, chosen);
    }
    ittg_reload_adopt(view, &fresh->view);
    view->series_chosen = chosen != NULL;
}

static void show(struct follower *follower, struct ittg_loading_result fresh)
{
    struct ittg_loading_result *shown = follower->shown;
    struct ittg_view *view = &shown->view;
    bool first = !follower->started;
    bool moves = first || keeps_up(view), had_view = shown->timeline != NULL;
    bool chooses = first || view->width_ns == follower->chosen_width_ns;

    follower->started = true;
    if (!had_view) {
        *shown = fresh;
        ittg_window_set_view(follower->window, view);
    } else if (first ||
               (differ(shown->timeline, fresh.timeline) && (moves || !fresh.timeline->live))) {
        adopt(view, &fresh);
        ittg_timeline_free(shown->timeline);
        shown->timeline = fresh.timeline;
    } else {
        ittg_loading_result_clear(&fresh);
        return;
    }

    if (shown->timeline->live) {
        if (chooses)
            choose_width(follower, view);
        ittg_navigate_to_newest(view);
    } else if (moves && had_view) {
        ittg_view_show_all(view);
    }
    ittg_window_invalidate(follower->window);
}

static const char *status_of(const struct follower *follower)
{
    int percent = ittg_loading_percent(follower->loading);

    if (percent >= 0) {
        g_autofree char *text = g_strdup_printf("Reading: %d%%", percent);
        return g_intern_string(text);
    }
    if (!keeps_up(&follower->shown->view))
        return "Held; End returns to live";
    return follower->shown->timeline->trimmed ? "Live; counting from the oldest frame kept"
                                              : "Live";
}

/* Returns false once the user has closed the window. */
static bool step(struct follower *follower, double timeout_s)
{
    struct ittg_view *view = &follower->shown->view;
    const char *status = follower->started ? status_of(follower) : NULL;

    if (view->status != status) {
        view->status = status;
        ittg_window_invalidate(follower->window);
    }
    return ittg_window_step(follower->window, timeout_s);
}

/* A drag holds indexes into the timeline, and the panels' workers read it. */
static bool wait_for_load(struct follower *follower)
{
    if (!follower->shown->timeline)
        return ittg_loading_show(follower->loading, follower->window);
    while (!ittg_loading_wait(follower->loading, 0) || ittg_window_is_dragging(follower->window) ||
           ittg_panels_busy(follower->shown->view.panels)) {
        if (!step(follower, POLL_S))
            return false;
    }
    return true;
}

static bool wait_for_next_refresh(struct follower *follower)
{
    /* The first step draws, which is a part of the cost. */
    for (double left_s = 0; left_s >= 0;) {
        if (!step(follower, left_s))
            return false;
        double period_s = (read_s(CLOCK_PROCESS_CPUTIME_ID) - follower->begun_cpu_s) / CPU_SHARE;
        left_s = follower->begun_s + CLAMP(period_s, SHORTEST_PERIOD_S, LONGEST_PERIOD_S) -
                 read_s(CLOCK_MONOTONIC);
    }
    return true;
}

bool ittg_follow(struct ittg_window *window, struct ittg_loading *loading,
                 struct ittg_loading_result *shown, GError **error)
{
    struct follower follower = {.window = window, .loading = loading, .shown = shown};

    while (wait_for_load(&follower)) {
        struct ittg_loading_result fresh = ittg_loading_take(loading, error);
        if (*error)
            return false;
        if (fresh.timeline)
            show(&follower, fresh);
        if (follower.started && !shown->timeline->live) {
            shown->view.status = NULL;
            return true;
        }
        if (!wait_for_next_refresh(&follower))
            return false;
        follower.begun_s = read_s(CLOCK_MONOTONIC);
        follower.begun_cpu_s = read_s(CLOCK_PROCESS_CPUTIME_ID);
        ittg_loading_begin(loading, follower.started && !keeps_up(&shown->view));
    }
    return false;
}

bool ittg_follow_await_next_run(struct ittg_window *window, struct ittg_loading *loading,
                                const char *path)
{
    struct ittg_file_watch *watch = ittg_file_watch_new(path);
    bool open = true;

    while (open && !ittg_loading_turn_to_new_file(loading))
        open = ittg_window_step(window, INFINITY);
    g_clear_pointer(&watch, ittg_file_watch_free);
    if (open)
        ittg_loading_begin(loading, false);
    return open;
}

#include "viewer/loading.h"

#include "analysis/load/load.h"
#include "analysis/load/tail.h"
#include "cli/progress_line.h"

#include <stdatomic.h>

#define PROGRESS_AFTER_US 200000
#define POLL_S 0.02
#define BAR_WIDTH 420.0
#define BAR_HEIGHT 6

struct ittg_loading {
    const char *path;
    struct ittg_tail *tail; /* NULL unless it follows. */
    ittg_loading_view_maker *make_view;
    const void *data;

    GThread *thread;
    int64_t begun_us;
    GAsyncQueue *ended; /* The thread puts one token here. */
    bool done;
    bool painting; /* A window shows `shown_percent`. */
    int shown_percent;
    atomic_int percent;
    atomic_bool cancelled;

    /* Only the loading thread touches these while it runs. */
    bool only_whole;
    struct ittg_progress_line line;
    struct ittg_loading_result loaded;
    GError *error;
};

void ittg_loading_result_clear(struct ittg_loading_result *loaded)
{
    if (loaded->timeline)
        ittg_view_finish(&loaded->view);
    g_clear_pointer(&loaded->timeline, ittg_timeline_free);
}

static bool note_progress(void *data, double share)
{
    struct ittg_loading *loading = data;

    atomic_store_explicit(&loading->percent, (int)(100 * share), memory_order_relaxed);
    ittg_progress_line_update(&loading->line, share);
    return !loading->cancelled;
}

static void *load(void *data)
{
    struct ittg_loading *loading = data;
    struct ittg_loading_result *loaded = &loading->loaded;

    loading->line = ittg_progress_line_start(stderr, loading->path);
    loaded->timeline =
        loading->tail
            ? ittg_tail_read(loading->tail, loading->only_whole, &loading->error)
            : ittg_timeline_load_watched(loading->path,
                                         &(struct ittg_reader_watcher){note_progress, loading},
                                         &loading->error);
    if (loaded->timeline &&
        !loading->make_view(&loaded->view, loaded->timeline, loading->data, &loading->error))
        g_clear_pointer(&loaded->timeline, ittg_timeline_free);
    ittg_progress_line_erase(&loading->line);
    g_async_queue_push(loading->ended, loading);
    return NULL;
}

struct ittg_loading *ittg_loading_new(const char *path, bool follows,
                                      ittg_loading_view_maker *make_view, const void *data)
{
    struct ittg_loading *loading = g_new(struct ittg_loading, 1);

    *loading = (struct ittg_loading){
        .path = path,
        .tail = follows ? ittg_tail_new(path, (struct ittg_reader_watcher){note_progress, loading})
                        : NULL,
        .make_view = make_view,
        .data = data,
        .ended = g_async_queue_new(),
    };
    return loading;
}

void ittg_loading_free(struct ittg_loading *loading)
{
    loading->cancelled = true;
    if (loading->thread) {
        struct ittg_loading_result unwanted = ittg_loading_take(loading, NULL);
        ittg_loading_result_clear(&unwanted);
    }
    g_clear_pointer(&loading->tail, ittg_tail_free);
    g_async_queue_unref(loading->ended);
    g_free(loading);
}

bool ittg_loading_turn_to_new_file(struct ittg_loading *loading)
{
    if (!ittg_tail_is_replaced(loading->tail))
        return false;
    ittg_tail_free(loading->tail);
    loading->tail =
        ittg_tail_new(loading->path, (struct ittg_reader_watcher){note_progress, loading});
    return true;
}

void ittg_loading_begin(struct ittg_loading *loading, bool only_whole)
{
    loading->only_whole = only_whole;
    loading->done = false;
    loading->percent = 0;
    loading->begun_us = g_get_monotonic_time();
    loading->thread = g_thread_new("loading", load, loading);
}

bool ittg_loading_wait(struct ittg_loading *loading, double timeout_s)
{
    loading->done = loading->done || g_async_queue_timeout_pop(
                                         loading->ended, (guint64)(timeout_s * G_USEC_PER_SEC));
    return loading->done;
}

struct ittg_loading_result ittg_loading_take(struct ittg_loading *loading, GError **error)
{
    g_thread_join(g_steal_pointer(&loading->thread));
    g_async_queue_try_pop(loading->ended);
    if (loading->error)
        g_propagate_error(error, g_steal_pointer(&loading->error));
    return loading->loaded;
}

int ittg_loading_percent(const struct ittg_loading *loading)
{
    bool long_load =
        loading->thread && g_get_monotonic_time() - loading->begun_us >= PROGRESS_AFTER_US;
    return long_load ? loading->percent : -1;
}

static char *describe(const struct ittg_loading *loading)
{
    g_autofree char *name = ittg_text_line_safe(loading->path);

    if (loading->shown_percent >= 0)
        return g_strdup_printf("Reading %s: %d%%", name, loading->shown_percent);
    return g_strdup_printf(loading->tail ? "Waiting for %s" : "Reading %s", name);
}

static void paint(struct ittg_canvas *canvas, struct ittg_box window, void *data)
{
    const struct ittg_loading *loading = data;
    g_autofree char *text = describe(loading);
    struct ittg_box bar = {(window.width - BAR_WIDTH) / 2, window.height / 2, BAR_WIDTH,
                           BAR_HEIGHT};
    struct ittg_box line = {bar.x, bar.y - 1.5 * ITTG_LINE_HEIGHT, bar.width, ITTG_LINE_HEIGHT};

    ittg_canvas_text(canvas, line, ITTG_STYLE(BOLD, TEXT), text);
    if (loading->tail && loading->shown_percent < 0) {
        line.y += 1.25 * ITTG_LINE_HEIGHT;
        ittg_canvas_text(canvas, line, ITTG_STYLE(NORMAL, DIM_TEXT),
                         "It shows here as soon as a program is recorded to it.");
        return;
    }
    ittg_canvas_fill(canvas, bar, ITTG_COLOUR_RULE);
    bar.width *= MAX(loading->shown_percent, 0) / 100.0;
    ittg_canvas_fill(canvas, bar, ITTG_COLOUR_TEXT);
}

static void show_percent(struct ittg_loading *loading, struct ittg_window *window, int percent)
{
    loading->shown_percent = percent;
    g_autofree char *title = describe(loading);
    ittg_window_paint_with(window, paint, loading, title);
}

bool ittg_loading_show(struct ittg_loading *loading, struct ittg_window *window)
{
    if (!loading->painting)
        show_percent(loading, window, -1);
    loading->painting = true;
    while (!ittg_loading_wait(loading, 0)) {
        if (ittg_loading_percent(loading) != loading->shown_percent)
            show_percent(loading, window, ittg_loading_percent(loading));
        if (!ittg_window_step(window, POLL_S))
            return false;
    }
    return true;
}

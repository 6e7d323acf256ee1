/*
 * itt-gpuview: shows a capture in a window, or writes the same picture to a file.
 */
#include "analysis/selection.h"
#include "analysis/text.h"
#include "cli/out_of_memory.h"
#include "viewer/budget.h"
#include "viewer/export.h"
#include "viewer/first_view.h"
#include "viewer/follow.h"
#include "viewer/navigate.h"
#include "viewer/panels/panels.h"
#include "viewer/picture_size.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define STATUS_BAD_INPUT 2
#define MAX_FITTED_HEIGHT 2000
#define QUICK_LOAD_S 0.05 /* A file that is refused should not flash a window. */

struct viewer_options {
    const char *path;
    char *export_path;
    char *size;
    char *frames;
    char *series;
    char *budget;
    gboolean follow;
    gboolean version;
    int width;
    int height;
    struct ittg_frame_range range;
    int64_t budget_ns;
};

static void complain(const char *prefix, const char *message)
{
    g_autofree char *safe = ittg_text_escape(message);
    fprintf(stderr, "itt-gpuview: %s%s\n", prefix, safe);
}

static bool parse_options(struct viewer_options *options, int argc, char **argv, GError **error)
{
    /* Values are taken as file names, so that their bytes are not converted from the locale. */
    const GOptionEntry entries[] = {
        {"export", 0, 0, G_OPTION_ARG_FILENAME, &options->export_path,
         "Write the picture to a file; needs no display", "OUT.png|OUT.svg"},
        {"size", 0, 0, G_OPTION_ARG_FILENAME, &options->size,
         "Size in pixels (default 1400x800; an export is as tall as its tracks)", "WxH"},
        {"frames", 0, 0, G_OPTION_ARG_FILENAME, &options->frames,
         "Show these frames (default: a few typical ones)", "A-B"},
        {"series", 0, 0, G_OPTION_ARG_FILENAME, &options->series,
         "The series of frames to use (default: the longest)", "NAME"},
        {"budget", 0, 0, G_OPTION_ARG_FILENAME, &options->budget,
         "What a frame may take, such as 8.3ms or 120fps (default 60fps)", "TIME"},
        {"follow", 0, 0, G_OPTION_ARG_NONE, &options->follow,
         "Show a running program live; waits for the file", NULL},
        {"version", 0, 0, G_OPTION_ARG_NONE, &options->version, "Print the version", NULL},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("FILE");
    g_option_context_set_summary(context, "Shows a capture's frames, threads and GPU queues on one "
                                          "time axis. In the window, ? lists the keys.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (!g_option_context_parse(context, &argc, &argv, error))
        return false;
    if (options->version)
        return true;

    int first = argc > 1 && g_str_equal(argv[1], "--") ? 2 : 1;
    if (argc != first + 1) {
        g_set_error(error, ITTG_ERROR, 0,
                    "give one capture file, as in `itt-gpuview capture.bin`; --help has more");
        return false;
    }
    if (options->follow && (options->export_path || options->frames)) {
        g_set_error(error, ITTG_ERROR, 0,
                    "--follow shows the newest frames in a window, so it cannot go with %s",
                    options->frames ? "--frames" : "--export");
        return false;
    }
    options->path = argv[first];
    return (!options->size ||
            ittg_picture_size_parse(options->size, &options->width, &options->height, error)) &&
           (!options->frames || ittg_frame_range_parse(options->frames, &options->range, error)) &&
           (!options->budget || ittg_budget_parse(options->budget, &options->budget_ns, error)) &&
           (!options->export_path || ittg_export_check(options->export_path, options->path, error));
}

static bool make_view(struct ittg_view *view, const struct ittg_timeline *timeline,
                      const void *data, GError **error)
{
    const struct viewer_options *options = data;
    struct ittg_selection selection;
    /* A live program may not have begun the series yet. */
    if (!ittg_selection_init(&selection, timeline, options->series,
                             options->frames ? &options->range : NULL,
                             timeline->live ? NULL : error) &&
        !(timeline->live && ittg_selection_init(&selection, timeline, NULL, NULL, error)))
        return false;

    ittg_view_init(view, options->path, timeline, selection.series);
    if (options->budget)
        ittg_view_set_budget(view, options->budget_ns);
    ittg_view_resize(view, options->width, options->height, 1);
    if (options->frames)
        ittg_view_show_frames(view, selection.frames.first, selection.frames.last);
    else
        ittg_first_view_zoom(view);
    if (options->export_path && !options->size) {
        double height = view->layout.tracks.y + view->rows.height;
        ittg_view_resize(view, options->width,
                         (int)CLAMP(height, ITTG_MIN_HEIGHT, MAX_FITTED_HEIGHT), 1);
    }
    ittg_first_view_scroll(view);
    if (options->frames)
        ittg_navigate_explain_worst(view, selection.frames);
    return true;
}

static bool take_whole(struct ittg_loading *loading, struct ittg_loading_result *shown,
                       GError **error)
{
    *shown = ittg_loading_take(loading, error);
    return shown->timeline != NULL;
}

static void warn(const struct ittg_timeline *timeline)
{
    for (char **warning = timeline->warnings; *warning; warning++)
        complain("warning: ", *warning);
}

/* A picture cannot be scrolled, so it says what it lacks. */
static void export_view(struct ittg_view *view, const char *path, GError **error)
{
    size_t cut = ittg_rows_count_outside(&view->rows, view->scroll, view->layout.tracks.height);
    g_autofree char *status = g_strdup_printf("%s %s not fit", ittg_format_count(cut).text,
                                              cut == 1 ? "track does" : "tracks do");

    view->status = cut ? status : NULL;
    bool written = ittg_export(view, path, error);
    view->status = NULL;
    if (!written || !cut)
        return;

    double height = ceil(view->layout.tracks.y + view->rows.height);
    g_autofree char *warning =
        height <= ITTG_MAX_SIDE
            ? g_strdup_printf("%s in the picture; --size %.0fx%.0f holds them all", status,
                              view->layout.window.width, height)
            : g_strdup_printf("%s in the picture; a window can scroll to them", status);
    complain("warning: ", warning);
}

/* Returns when the user closes the window, or after an error. */
static void run_window(struct ittg_loading *loading, const struct viewer_options *options,
                       struct ittg_loading_result *shown, GError **error)
{
    if (!options->follow && ittg_loading_wait(loading, QUICK_LOAD_S) &&
        !take_whole(loading, shown, error))
        return;
    struct ittg_window *window = ittg_window_open(options->width, options->height, error);
    if (!window)
        return;

    if (options->follow) {
        while (ittg_follow(window, loading, shown, error)) {
            warn(shown->timeline);
            if (!ittg_follow_await_next_run(window, loading, options->path))
                break;
        }
    } else if (shown->timeline ||
               (ittg_loading_show(loading, window) && take_whole(loading, shown, error))) {
        warn(shown->timeline);
        ittg_window_set_view(window, &shown->view);
        while (ittg_window_step(window, INFINITY))
            continue;
    }
    /* The panels' analysis cannot be interrupted, and nobody wants its results any more. */
    if (!*error && shown->timeline && ittg_panels_busy(shown->view.panels))
        _exit(shown->timeline->damaged ? STATUS_BAD_INPUT : EXIT_SUCCESS);
    ittg_window_close(window);
}

static int run(struct viewer_options *options, int argc, char **argv, GError **error)
{
    if (!parse_options(options, argc, argv, error))
        return STATUS_BAD_INPUT;
    if (options->version) {
        g_print("itt-gpuview " ITT_TRACE_VERSION "\n");
        return EXIT_SUCCESS;
    }

    struct ittg_loading *loading =
        ittg_loading_new(options->path, options->follow, make_view, options);
    struct ittg_loading_result shown = {0};
    ittg_loading_begin(loading, false);
    if (!options->export_path) {
        run_window(loading, options, &shown, error);
    } else if (take_whole(loading, &shown, error)) {
        warn(shown.timeline);
        export_view(&shown.view, options->export_path, error);
    }

    bool good = !*error && !(shown.timeline && shown.timeline->damaged);
    ittg_loading_free(loading);
    ittg_loading_result_clear(&shown);
    return good ? EXIT_SUCCESS : STATUS_BAD_INPUT;
}

int main(int argc, char **argv)
{
    ittg_out_of_memory_install("itt-gpuview", STATUS_BAD_INPUT);
    setlocale(LC_CTYPE, "");
    struct viewer_options options = {.width = 1400, .height = 800};
    g_autoptr(GError) error = NULL;
    int status = run(&options, argc, argv, &error);
    if (error)
        complain("", error->message);

    g_free(options.export_path);
    g_free(options.size);
    g_free(options.frames);
    g_free(options.series);
    g_free(options.budget);
    return status;
}

#include "apps/itt-trace/capture_input.h"

#include "analysis/load/load.h"
#include "apps/itt-trace/commands.h"
#include "capture/reader.h"
#include "cli/progress_line.h"

bool ittg_capture_input_parse(struct ittg_capture_input *input, GError **error)
{
    return !input->frames || ittg_frame_range_parse(input->frames, &input->range, error);
}

static bool show_progress(void *line, double share)
{
    ittg_progress_line_update(line, share);
    return true;
}

struct ittg_timeline *ittg_capture_input_load(const char *path, GError **error)
{
    struct ittg_progress_line line = ittg_progress_line_start(stderr, path);
    struct ittg_timeline *timeline = ittg_timeline_load_watched(
        path, &(struct ittg_reader_watcher){show_progress, &line}, error);

    ittg_progress_line_erase(&line);
    for (size_t i = 0; timeline && timeline->warnings[i]; i++)
        ittg_command_say("warning: %s: %s", path, timeline->warnings[i]);
    return timeline;
}

bool ittg_capture_input_select(struct ittg_capture_input *input,
                               const struct ittg_timeline *timeline,
                               struct ittg_selection *selection, GError **error)
{
    if (ittg_capture_input_grain(input) != ITTG_GRAIN_NONE) {
        ittg_thread_filter_free(input->filter);
        input->filter = ittg_thread_filter_new(timeline, input->threads, input->processes, error);
        if (!input->filter)
            return false;
    }
    return ittg_selection_init_filtered(selection, timeline, input->filter, input->series,
                                        input->frames ? &input->range : NULL, error);
}

/* How report, compare and export load a capture and apply --series and --frames to it. */
#ifndef ITTG_APPS_ITT_TRACE_CAPTURE_INPUT_H
#define ITTG_APPS_ITT_TRACE_CAPTURE_INPUT_H

#include "analysis/selection.h"

struct ittg_capture_input {
    char *series; /* These two are as typed, or NULL if they were not given. */
    char *frames;
    struct ittg_frame_range range;
};

/* Parses `frames` into `range`. Call it before loading, which may take seconds. */
bool ittg_capture_input_parse(struct ittg_capture_input *input, GError **error);

/* Shows progress, and prints the capture's warnings. The caller frees the timeline. */
struct ittg_timeline *ittg_capture_input_load(const char *path, GError **error);

bool ittg_capture_input_select(const struct ittg_capture_input *input,
                               const struct ittg_timeline *timeline,
                               struct ittg_selection *selection, GError **error);

#endif

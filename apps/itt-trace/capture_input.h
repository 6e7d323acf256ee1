/* How report, compare and export load a capture and apply the options that narrow it. */
#ifndef ITTG_APPS_ITT_TRACE_CAPTURE_INPUT_H
#define ITTG_APPS_ITT_TRACE_CAPTURE_INPUT_H

#include "analysis/selection.h"

struct ittg_capture_input {
    char *series; /* These two are as typed, or NULL if they were not given. */
    char *frames;
    char **threads; /* So are these two, each of which may be given several times. */
    char **processes;
    struct ittg_frame_range range;
    struct ittg_thread_filter *filter;
};

/* clang-format off */
#define ITTG_THREAD_FILTER_OPTIONS(input)                                                         \
    {"thread", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(input)->threads,                              \
     "Only this thread, or all with this name; * stands for any text; may be repeated",           \
     "NAME|TID"},                                                                                 \
    {"process", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &(input)->processes,                           \
     "Only this process, or all with this name; may be repeated", "NAME|PID"}
/* clang-format on */

/* The finer of those two options that was given. */
static inline enum ittg_filter_grain
ittg_capture_input_grain(const struct ittg_capture_input *input)
{
    return input->threads     ? ITTG_GRAIN_THREAD
           : input->processes ? ITTG_GRAIN_PROCESS
                              : ITTG_GRAIN_NONE;
}

/* Parses `frames` into `range`. Call it before loading, which may take seconds. */
bool ittg_capture_input_parse(struct ittg_capture_input *input, GError **error);

/* Shows progress, and prints the capture's warnings. The caller frees the timeline. */
struct ittg_timeline *ittg_capture_input_load(const char *path, GError **error);

/* The selection borrows the input's filter, which lasts until the next call. */
bool ittg_capture_input_select(struct ittg_capture_input *input,
                               const struct ittg_timeline *timeline,
                               struct ittg_selection *selection, GError **error);

#endif

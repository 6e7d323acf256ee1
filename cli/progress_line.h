/* A line on a terminal that tells how far a long load has come. One thread at a time may use it. */
#ifndef ITTG_CLI_PROGRESS_LINE_H
#define ITTG_CLI_PROGRESS_LINE_H

#include "analysis/timeline.h"

#include <stdio.h>

struct ittg_progress_line {
    FILE *terminal; /* NULL if the stream is not one. */
    const char *path;
    int64_t due_us; /* When it is next written. */
    int width;      /* Of what is on the screen. */
};

/* It borrows the path. Nothing is written for the first moment. */
struct ittg_progress_line ittg_progress_line_start(FILE *stream, const char *path);
void ittg_progress_line_update(struct ittg_progress_line *line, double share);
void ittg_progress_line_erase(struct ittg_progress_line *line);

/* As ittg_timeline_load, with such a line. */
struct ittg_timeline *ittg_timeline_load_with_progress(const char *path, FILE *stream,
                                                       GError **error);

#endif

/* A line on a terminal that tells how far a long load has come. One thread at a time may use it. */
#ifndef ITTG_CLI_PROGRESS_LINE_H
#define ITTG_CLI_PROGRESS_LINE_H

#include <stdint.h>
#include <stdio.h>

struct ittg_progress_line {
    FILE *terminal; /* NULL if the stream is not a terminal: then nothing is written. */
    const char *path;
    int64_t due_us; /* The line is not written again before this time. */
    int width;      /* This many columns must be erased. */
};

/* Borrows the path. The line appears only after a delay, so that a quick load shows none. */
struct ittg_progress_line ittg_progress_line_start(FILE *stream, const char *path);
void ittg_progress_line_update(struct ittg_progress_line *line, double share);
void ittg_progress_line_erase(struct ittg_progress_line *line);

#endif

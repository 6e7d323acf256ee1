/* An output file that appears whole or not at all, and never in place of a capture. Only one may be
 * open at a time, as signal handlers remove it if it is unfinished. */
#ifndef ITTG_APPS_ITT_TRACE_OUTPUT_H
#define ITTG_APPS_ITT_TRACE_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct ittg_output {
    FILE *file;
    const char *path; /* This is borrowed, and is as the user typed it. */
    char *temporary;  /* It is renamed to `target`. Both are NULL for a stream or a device. */
    char *target;
};

/* The path "-" is standard output. */
bool ittg_output_open(struct ittg_output *output, const char *path, GError **error);

/* Puts the file in place, unless `keep` is false. False if anything could not be written. */
bool ittg_output_close(struct ittg_output *output, bool keep, GError **error);

#endif

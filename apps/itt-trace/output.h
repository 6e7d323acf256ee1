/* An output file that appears whole or not at all, and never in place of a capture. One at a time.
 */
#ifndef ITTG_APPS_ITT_TRACE_OUTPUT_H
#define ITTG_APPS_ITT_TRACE_OUTPUT_H

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

struct ittg_output {
    FILE *file;
    const char *path; /* As typed. */
    char *target;     /* Both NULL for standard output, a pipe or a device. */
    char *temporary;
};

/* "-" is standard output. */
bool ittg_output_open(struct ittg_output *output, const char *path, GError **error);

/* Puts the file in place, unless `keep` is false. False if anything could not be written. */
bool ittg_output_close(struct ittg_output *output, bool keep, GError **error);

#endif

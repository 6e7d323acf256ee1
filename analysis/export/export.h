/*
 * Writes a timeline in other tools' formats, which docs/export.md describes. Any thread.
 *
 * Each writer streams: its memory does not grow with the number of spans. It stops soon after a
 * write error, which the caller finds with ferror. False means that the timeline has nothing for
 * the format, and then nothing has been written.
 */
#ifndef ITTG_ANALYSIS_EXPORT_EXPORT_H
#define ITTG_ANALYSIS_EXPORT_EXPORT_H

#include "analysis/tables/call_tree.h"

#include <stdio.h>

struct ittg_export {
    FILE *out;
    const struct ittg_timeline *timeline;
    const struct ittg_selection *selection;
    const enum ittg_stack_source *stacks; /* Which to fold; NULL for the finest there are. */
    /* If not NULL, this is called with what the user needs to know to open the file. */
    void (*advise)(const char *format, ...) G_GNUC_PRINTF(1, 2);
};

bool ittg_export_perfetto(const struct ittg_export *export, GError **error);
bool ittg_export_chrome(const struct ittg_export *export, GError **error);
bool ittg_export_presentmon(const struct ittg_export *export, GError **error);
bool ittg_export_folded(const struct ittg_export *export, GError **error);
bool ittg_export_coz(const struct ittg_export *export, GError **error);

#endif

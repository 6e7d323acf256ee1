/*
 * Writes a timeline in other tools' formats, which docs/export.md describes.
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
    const enum ittg_stack_source *stacks; /* To fold; NULL for the finest that the capture has. */
    /* Is given what the user needs to know to open the file. May be NULL. */
    void (*advise)(const char *format, ...) G_GNUC_PRINTF(1, 2);
};

bool ittg_export_perfetto(const struct ittg_export *export, GError **error);
bool ittg_export_chrome(const struct ittg_export *export, GError **error);
bool ittg_export_presentmon(const struct ittg_export *export, GError **error);
bool ittg_export_folded(const struct ittg_export *export, GError **error);
bool ittg_export_coz(const struct ittg_export *export, GError **error);

/* As in the reports: a span is selected if it began in the selection, or was submitted there. */
static inline bool ittg_export_holds(const struct ittg_export *export, const struct ittg_span *span)
{
    bool submitted = span->submit != ITTG_NO_INDEX;
    return ittg_selection_holds(export->selection,
                                submitted ? export->timeline->submits[span->submit].submit_ns
                                          : span->begin_ns);
}

#endif

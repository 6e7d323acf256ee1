/*
 * What there is to say about a span, a marker, a frame or a counter's sample, as text.
 */
#ifndef ITTG_VIEWER_DETAILS_H
#define ITTG_VIEWER_DETAILS_H

#include "viewer/view.h"

#define ITTG_MAX_FACTS 24

struct ittg_details {
    char *heading;
    struct {
        char *label;
        char *value;
    } facts[ITTG_MAX_FACTS];
    size_t fact_count;
};

/* `target` is not ITTG_TARGET_NONE. */
struct ittg_details ittg_details_of(const struct ittg_view *view, struct ittg_target target);

/* Takes `value`, and copies `label`. */
void ittg_details_add(struct ittg_details *details, const char *label, char *value);
void ittg_details_finish(struct ittg_details *details);

/* The file, the visible range and what is under the pointer, on one line. The caller frees it. */
char *ittg_view_title(const struct ittg_view *view);

#endif

/*
 * What there is to say about a thing in the picture, as text.
 */
#ifndef ITTG_VIEWER_DETAILS_H
#define ITTG_VIEWER_DETAILS_H

#include "viewer/view.h"

#define ITTG_MAX_FACTS 40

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

/* Its length, its counts and its GPU, on one line. The caller frees it. */
#define ITTG_SEPARATOR "  ·  "
char *ittg_describe_capture(const struct ittg_view *view);

const char *ittg_gap_heading(const struct ittg_gap *gap);

/* A time that counts from the timeline's begin: to the microsecond, or to the pixel where that is
 * finer. The caller frees it. */
char *ittg_format_in_view(const struct ittg_view *view, double ns);

/* What the window shows, on one line, for scripts and screen readers. The caller frees it. */
char *ittg_view_title(const struct ittg_view *view);

#endif

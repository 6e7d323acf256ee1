/* Describes an element in words, for its tooltip, the Selection tab and the window's title. */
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
    size_t duration_fact; /* For a span, which of the facts is its duration. */
};

/* `element` must not be ITTG_NO_ELEMENT. The caller finishes the result. */
struct ittg_details ittg_details_of(const struct ittg_view *view, struct ittg_element element);

/* Copies both texts, each made into one safe line. */
void ittg_details_add(struct ittg_details *details, const char *label, const char *value);
void ittg_details_finish(struct ittg_details *details);

/* The capture's length, its counts and its GPU, on one line. The caller frees it. */
#define ITTG_SEPARATOR "  ·  "
char *ittg_details_of_capture(const struct ittg_view *view);

const char *ittg_details_gap_heading(const struct ittg_gap *gap);

/* A time that counts from the timeline's begin: to the microsecond, or to the pixel where that is
 * finer. The caller frees it. */
char *ittg_details_format_time(const struct ittg_view *view, double ns);

/* A few words, to be freed, such as "waits for Loader" or "read of cave.pak". */
char *ittg_details_wait_label(const struct ittg_view *view, struct ittg_element element);

#endif

/* Where the picture shows a cause. */
#ifndef ITTG_VIEWER_CAUSE_MARK_H
#define ITTG_VIEWER_CAUSE_MARK_H

#include "analysis/answers/cause.h"
#include "viewer/element.h"

struct ittg_cause_mark {
    /* Its wait, its span, or the first of its samples; nothing for what has none of these. */
    struct ittg_element element;
    struct ittg_interval time; /* The element's, or that of all those samples. */
};

struct ittg_cause_mark ittg_cause_mark_of(const struct ittg_timeline *timeline,
                                          const struct ittg_cause *cause);

#endif

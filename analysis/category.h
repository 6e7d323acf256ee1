/* What each category of name is, and what people call it. Any thread. */
#ifndef ITTG_ANALYSIS_CATEGORY_H
#define ITTG_ANALYSIS_CATEGORY_H

#include "capture/format.h"

#include <stdbool.h>

/* A set of categories is a uint32_t of these. */
#define ITTG_CATEGORY_BIT(category) (UINT32_C(1) << (category))
_Static_assert(ITTG_CATEGORY_COUNT <= 32, "a set of categories needs a wider type");

enum ittg_category_location {
    ITTG_LOCATION_OTHER,
    ITTG_LOCATION_THREAD_STACK, /* Its spans may be a thread's begins and ends. */
    ITTG_LOCATION_GPU,          /* Its spans are in WORK records. */
};

/* The words are NULL for a category of which no span, instant or counter is made. */
struct ittg_category_traits {
    enum ittg_category_location location;
    const char *table_word; /* The `kind` of a report's row. */
    const char *trace_word; /* The category of an exported event. */
    const char *label;      /* What the viewer calls it. */
};

extern const struct ittg_category_traits ittg_categories[ITTG_CATEGORY_COUNT];

static inline bool ittg_category_is_on_gpu(enum ittg_category category)
{
    return ittg_categories[category].location == ITTG_LOCATION_GPU;
}

/* The set of those whose spans are there. */
uint32_t ittg_categories_at(enum ittg_category_location location);

#endif

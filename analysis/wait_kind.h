/* What each kind of wait is, and what people call it. Any thread. */
#ifndef ITTG_ANALYSIS_WAIT_KIND_H
#define ITTG_ANALYSIS_WAIT_KIND_H

#include "capture/format.h"

#include <stdbool.h>

struct ittg_wait_traits {
    const char *table_word; /* The `kind` of a report's row. */
    const char *noun;       /* It completes "waited for", or "... of FILE" if it is on a file. */
    bool on_file;
};

extern const struct ittg_wait_traits ittg_wait_kinds[ITTG_WAIT_KINDS];

#endif

/* Ties a context's timestamps to CLOCK_MONOTONIC, by writing clock pairs now and then. A context
 * that cannot read its clock writes none, and readers place its work by the submissions. */
#ifndef ITTG_HOOKS_CLOCK_H
#define ITTG_HOOKS_CLOCK_H

#include "hooks/driver.h"

#include <stdint.h>

struct ittg_gl_clock {
    uint32_t id; /* In the capture. */
    uint64_t started_ns, due_ns;
};

void ittg_gl_clock_start(struct ittg_gl_clock *clock, const struct ittg_gl_driver *driver);

/* Writes a pair if one is due. */
void ittg_gl_clock_keep(struct ittg_gl_clock *clock, const struct ittg_gl_driver *driver);

#endif

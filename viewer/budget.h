/* The budget is the time that a frame may take. */
#ifndef ITTG_VIEWER_BUDGET_H
#define ITTG_VIEWER_BUDGET_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define ITTG_USUAL_BUDGET_NS 16666667

/* Reads the value of --budget: a time such as "8.3ms", or a rate such as "120fps" or "120 Hz". */
bool ittg_budget_parse(const char *typed, int64_t *budget_ns, GError **error);

#endif

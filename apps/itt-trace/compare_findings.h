/* The few changes that matter, in the sentences with which `itt-trace compare` begins. */
#ifndef ITTG_APPS_ITT_TRACE_COMPARE_FINDINGS_H
#define ITTG_APPS_ITT_TRACE_COMPARE_FINDINGS_H

#include "analysis/compare/change.h"
#include "analysis/text.h"

/* Takes an array of struct ittg_change, and returns a new one of sentences with safe names. Every
 * failure is in them, and those come first. */
GPtrArray *ittg_compare_findings(const GArray *changes);

/* The median frame time if it stands out, else the mean if that does; or NULL. */
const struct ittg_change *ittg_compare_change_of_frames(const GArray *changes);

/* Gives a change such as "+20.1%", or "x35" where a percentage would be hard to read. */
struct ittg_short_text ittg_compare_format_ratio(double ratio);

#endif

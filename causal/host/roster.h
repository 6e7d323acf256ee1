/* The tasks, functions and lines that could be sped up, and how much each runs. The listener may be
 * called from the sampler's thread while one other thread uses the rest. */
#ifndef ITTG_CAUSAL_HOST_ROSTER_H
#define ITTG_CAUSAL_HOST_ROSTER_H

#include "causal/host/lean.h"
#include "causal/host/names.h"
#include "cpu_perf/host/scribe.h"

/* Tasks if the program has them, and otherwise functions. */
#define ITTG_ANY_TARGET_KIND ITTG_RECORDED_TARGET_KINDS

/* `wanted` is NULL for the busiest targets, or else their names, which must outlive the result. */
struct ittg_roster *ittg_roster_new(struct ittg_board *board, enum ittg_recorded_target kind,
                                    char *const *wanted);
void ittg_roster_free(struct ittg_roster *roster);

struct ittg_stack_listener ittg_roster_listener(struct ittg_roster *roster);

/* How long to take samples between experiments, in stretches. Zero if only tasks matter. */
double ittg_roster_sample_need(struct ittg_roster *roster);

/* At random. NULL if none is known well enough yet. It lasts as long as the roster. */
struct ittg_target *ittg_choose_target(struct ittg_roster *roster);

/* False if it has seen enough of the program, and found none. */
bool ittg_roster_may_find_target(struct ittg_roster *roster);

/* Tells the program what to speed up. */
void ittg_aim_at(struct ittg_roster *roster, const struct ittg_target *shown);

/* Around a stretch with no delays. The result is that of the target aimed at. */
void ittg_begin_plain_stretch(struct ittg_roster *roster);
struct ittg_presence ittg_end_plain_stretch(struct ittg_roster *roster);

/* How many samples have told of Coz's latency points; and the lean by those from `first` on. */
guint ittg_roster_tag_count(struct ittg_roster *roster);
struct ittg_lean ittg_lean_of(struct ittg_roster *roster, const struct ittg_target *shown,
                              uint32_t point, guint first);

/* Writes a record for each target of an experiment. */
void ittg_record_targets(struct ittg_roster *roster);

/* Sentences, for g_strfreev: why no target was found, or some wanted one; and which wanted names
 * fit several. */
char **ittg_explain_missing_targets(struct ittg_roster *roster);
char **ittg_explain_ambiguous_targets(struct ittg_roster *roster);

#endif

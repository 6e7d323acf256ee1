/* Chooses the target of the next experiment. One thread at a time may use a choice. */
#ifndef ITTG_CAUSAL_HOST_TARGET_CHOICE_H
#define ITTG_CAUSAL_HOST_TARGET_CHOICE_H

#include "causal/host/targets.h"

/* Asks for tasks if the program has busy ones, and otherwise for functions. */
#define ITTG_ANY_TARGET_KIND ITTG_RECORDED_TARGET_KINDS

/* No function or line is chosen from fewer samples than this. */
#define ITTG_LEAST_TARGET_SAMPLES 50u

struct ittg_target_choice {
    struct ittg_targets *targets;
    enum ittg_recorded_target kind; /* The first draw fixes it, unless several names are wanted. */
    char *const *wanted;            /* The names that the user gave, or NULL for the busiest. */
};

/* Draws a target at random. Returns NULL if none is known well enough yet. */
struct ittg_causal_target *ittg_target_choice_draw(struct ittg_target_choice *choice);

/* False if it has seen enough of the program, and found no candidate. */
bool ittg_target_choice_may_succeed(const struct ittg_target_choice *choice);

/* How long to take samples between experiments, in stretches. Zero if only tasks matter. */
double ittg_target_choice_sample_need(const struct ittg_target_choice *choice);

/* Appends the targets that a typed name fits best. It needs the lock as ittg_targets_list does. */
void ittg_target_choice_match(const struct ittg_target_choice *choice, const char *typed,
                              GPtrArray *found);

#endif

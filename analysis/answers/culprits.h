/* Which function of a stack to name as a cause: the program's own where there is one, and neither a
 * runtime library's leaf nor `main`. */
#ifndef ITTG_ANALYSIS_ANSWERS_CULPRITS_H
#define ITTG_ANALYSIS_ANSWERS_CULPRITS_H

#include "analysis/profile.h"

/* Adds up stacks, to find the function that they have in common. One thread at a time may use it.
 * Stacks and results are indexes into the profile's frames. */
struct ittg_culprits *ittg_culprits_new(const struct ittg_timeline *timeline);
void ittg_culprits_free(struct ittg_culprits *culprits);
void ittg_culprits_reset(struct ittg_culprits *culprits);

/* Adds the time, which may be negative, once to each function on the stack. */
void ittg_culprits_add(struct ittg_culprits *culprits, uint32_t stack, double ns);

/* The sum for the function of that frame. */
double ittg_culprits_total_ns(const struct ittg_culprits *culprits, uint32_t frame);

/* The stack's frame that is most fit to name, among those whose function has at least `least_ns`;
 * or ITTG_NO_INDEX. With no culprits, all count. Any thread may call it so. */
uint32_t ittg_culprit_of_stack(const struct ittg_timeline *timeline,
                               const struct ittg_culprits *culprits, uint32_t stack,
                               double least_ns);

/* The same for a wait's stack. What is inlined there is mostly a wrapper, such as a lock's guard,
 * which all waits would have in common. */
uint32_t ittg_culprit_of_wait(const struct ittg_timeline *timeline, uint32_t stack);

/* Whether the frame is in no function but a thread's first, such as `main`, or in a runtime's. */
bool ittg_culprit_says_little(const struct ittg_timeline *timeline, uint32_t frame);

/* Whether nothing is known of the frame or its callers, as when its process was gone too soon. */
bool ittg_culprit_is_unknown(const struct ittg_timeline *timeline, uint32_t frame);

/* What people call a frame's function: with no symbol, its module and address. It is not freed. */
const char *ittg_culprit_text(const struct ittg_timeline *timeline, uint32_t frame);

/* Appends the texts of the frame's callers that say something, the outermost first. */
void ittg_culprit_add_callers(const struct ittg_timeline *timeline, uint32_t frame, GArray *texts);

#endif

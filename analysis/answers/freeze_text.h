/* A freeze, in the words that the report and the viewer share. Each `add` appends to `text`, as
 * those of hitch_text.h do. */
#ifndef ITTG_ANALYSIS_ANSWERS_FREEZE_TEXT_H
#define ITTG_ANALYSIS_ANSWERS_FREEZE_TEXT_H

#include "analysis/answers/freeze.h"

/* "a deadlock of Render and Loader", or "Game was running in find_path". */
void ittg_freeze_add_reason(GString *text, const struct ittg_freeze *freeze);

/* "Frozen: frame 120 never ended, and had run for 5.01 s; " and that, with no full stop. */
void ittg_freeze_add_headline(GString *text, const struct ittg_freeze *freeze);

/* A line for each suspect of whom the reason does not say it all, for each queue with work, and for
 * up to so many groups of other threads that were in one place. The caller frees the
 * NULL-terminated list. */
char **ittg_freeze_details(const struct ittg_freeze *freeze, guint most_others);

/* The functions of a thread's stack, from the outermost, for g_free; or NULL. They are not safe. */
char *ittg_frozen_stack_text(const struct ittg_timeline *timeline,
                             const struct ittg_frozen_thread *thread);

#endif

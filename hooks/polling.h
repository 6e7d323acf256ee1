/*
 * Decides when to ask GL for results, and for which.
 *
 * On a threaded driver every question may wait for the driver's thread, above all one about a query
 * that has only just been issued. So we ask where the program has itself just waited, and otherwise
 * seldom, and only about older work. Only the thread on which the context is current may call.
 */
#ifndef ITTG_HOOKS_POLLING_H
#define ITTG_HOOKS_POLLING_H

#include "hooks/commands.h"

struct ittg_gl_polling {
    struct ittg_gl_commands *commands;
    uint32_t swapped; /* The last submission before the latest swap. */
};

/* Call this after a wait for all work, or at the last chance. */
void ittg_gl_polling_collect_all(struct ittg_gl_polling *polling);
void ittg_gl_polling_collect_if_due(struct ittg_gl_polling *polling);
void ittg_gl_polling_after_swap(struct ittg_gl_polling *polling);

/* Call this once a fence behind that submission is found signalled. */
void ittg_gl_polling_collect_through(struct ittg_gl_polling *polling, uint32_t submission);

#endif

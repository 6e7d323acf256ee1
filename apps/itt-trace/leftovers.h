/* The processes that a program leaves running when it exits. They may be the game that a launcher
 * started, which is worth waiting for, or daemons, which are not. Only the main thread may call. */
#ifndef ITTG_APPS_ITT_TRACE_LEFTOVERS_H
#define ITTG_APPS_ITT_TRACE_LEFTOVERS_H

#include "capture/run_file.h"

/* Call after ittg_child_run. Returns when they have ended, when none looks like a game any more, or
 * on a request to stop. The result tells whether any is left. */
bool ittg_leftovers_wait(const struct ittg_run_file *file, bool stop_requested);

#endif

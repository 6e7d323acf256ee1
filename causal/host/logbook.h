/* Writes experiments to the capture. Those of a latency point of Coz's need correcting first, and
 * are held until it is known that they can be. One thread at a time. */
#ifndef ITTG_CAUSAL_HOST_LOGBOOK_H
#define ITTG_CAUSAL_HOST_LOGBOOK_H

#include "causal/host/roster.h"

struct ittg_logbook *ittg_logbook_new(const struct ittg_board *board, struct ittg_roster *roster);
void ittg_logbook_free(struct ittg_logbook *logbook);

/* `point` is an index into the board's. False if the experiment tells nothing of that point. */
bool ittg_log_experiment(struct ittg_logbook *logbook, uint32_t point,
                         const struct ittg_target *target, struct ittg_experiment_record record);

/* After a run: writes or drops all that is held. */
void ittg_flush_logbook(struct ittg_logbook *logbook);

/* Whether all experiments so far were dropped, as later ones on those targets will be. */
bool ittg_withholds_all(const struct ittg_logbook *logbook);

/* Sentences, for g_strfreev: what was dropped, and why. */
char **ittg_explain_dropped_experiments(const struct ittg_logbook *logbook);

#endif

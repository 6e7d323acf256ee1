/* In a program that records by itself, writes how long each of its threads has run, so that a
 * reader can name the one that worked while a frame's thread slept. Under `record` the watcher
 * does that. */
#ifndef ITTG_RUNTIME_OWN_TOTALS_H
#define ITTG_RUNTIME_OWN_TOTALS_H

#include <stdbool.h>
#include <stdint.h>

int ittg_own_totals_start(bool wanted);

/* Any thread may call these two. */
bool ittg_own_totals_are_wanted(void);
void ittg_own_totals_give_up(void);

/* ---- Only the background thread may call the rest. ---- */

/* Reads the totals if that is due, and brings `wake_ns` forward to when it next is. Returns whether
 * it wrote any. */
bool ittg_own_totals_follow(uint64_t *wake_ns);

/* The thread is about to end. */
void ittg_own_totals_leave(void);

#endif

/* Keeps each object's latest wakes, so that only those that fall inside a wait for it reach the
 * capture. For one thread. */
#ifndef ITTG_CPU_PERF_HOST_WAITS_WAKE_HISTORY_H
#define ITTG_CPU_PERF_HOST_WAITS_WAKE_HISTORY_H

#include "cpu_perf/host/source.h"

struct ittg_wake_history *ittg_wake_history_new(void);
void ittg_wake_history_free(struct ittg_wake_history *history);

void ittg_wake_history_add(struct ittg_wake_history *history, uint32_t pid, uint32_t tid,
                           const struct ittg_wake_record *record);

/* Whether another thread woke the object during the wait. */
bool ittg_wake_history_has_waker(struct ittg_wake_history *history,
                                 const struct ittg_cpu_event *wait);

/* Call for every wait for a futex. Returns whether the futex has always been used as a mutex. */
bool ittg_wake_history_judge_futex(struct ittg_wake_history *history,
                                   const struct ittg_cpu_event *wait, bool is_like_lock);

/* Appends the wakes that may have ended the wait, unless an earlier call has. */
void ittg_wake_history_give(struct ittg_wake_history *history, const struct ittg_cpu_event *wait,
                            GPtrArray *events);

/* Forgets the objects that have not been used lately. */
void ittg_wake_history_expire(struct ittg_wake_history *history, uint64_t now_ns);

#endif

/*
 * The fireflies: a flock that worker threads move on by one step a frame. The result does not
 * depend on timing. One thread makes all the calls.
 */
#ifndef ITTG_APPS_DEMO_FLOCK_H
#define ITTG_APPS_DEMO_FLOCK_H

#include "apps/demo/scene.h"

struct ittg_flock;

/* Returns once the workers run and have named themselves. */
struct ittg_flock *ittg_flock_create(void);

/* Until ittg_flock_finish_step returns, the workers own `fireflies`, and fill it. */
void ittg_flock_start_step(struct ittg_flock *flock, float time_s,
                           ittg_vec4 fireflies[ITTG_FIREFLIES]);
void ittg_flock_finish_step(struct ittg_flock *flock);

void ittg_flock_destroy(struct ittg_flock *flock);

#endif

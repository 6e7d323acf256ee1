/*
 * The fireflies: a flock that worker threads move on by one step a frame. The result does not
 * depend on timing. One thread makes all the calls.
 */
#ifndef ITTG_APPS_DEMO_FLOCK_H
#define ITTG_APPS_DEMO_FLOCK_H

#include "apps/demo/scene.h"

struct demo_flock;

/* Returns once the workers run and have named themselves. */
struct demo_flock *demo_flock_create(void);

/* Until demo_flock_finish_step returns, the workers own `fireflies`, and fill it. */
void demo_flock_start_step(struct demo_flock *flock, float time_s,
                           demo_vec4 fireflies[DEMO_FIREFLIES]);
void demo_flock_finish_step(struct demo_flock *flock);

void demo_flock_destroy(struct demo_flock *flock);

#endif

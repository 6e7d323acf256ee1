/* The slowness that the demo's flags ask for, for the tracer to find. */
#ifndef ITTG_APPS_DEMO_SLOWDOWNS_H
#define ITTG_APPS_DEMO_SLOWDOWNS_H

#include "apps/demo/options.h"
#include "apps/demo/renderer.h"

/* Does what the options ask of this frame, on the calling thread. */
void demo_slowdowns_apply(const struct demo_options *options, uint64_t frame,
                          struct demo_renderer *renderer);

/* The part of a frame that is outside every task. */
void demo_slowdowns_run_scripts(const struct demo_options *options, uint64_t frame);

#endif

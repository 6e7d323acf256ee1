/* The slowness that the demo's flags plant on the CPU, for the tracer to find. */
#ifndef ITTG_APPS_DEMO_PLANTS_H
#define ITTG_APPS_DEMO_PLANTS_H

#include "apps/demo/options.h"
#include "apps/demo/renderer.h"

/* Does what the options ask of this frame, on the calling thread. */
void ittg_plant(const struct ittg_options *options, uint64_t frame, struct ittg_renderer *renderer);

#endif

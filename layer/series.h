/* A series of frames, in the capture and for anyone else's ITT collector. Any thread. */
#ifndef ITTG_LAYER_SERIES_H
#define ITTG_LAYER_SERIES_H

#include "itt/mirror/mirror.h"

#include <stdint.h>

struct ittg_series {
    uint32_t name; /* Zero until it is started. */
    __itt_domain *mirror;
};

/* Begins the first frame. It is named `stem` and a number, which is taken from `counter`. */
struct ittg_series ittg_series_start(const char *stem, uint32_t *counter, uint32_t flags);
void ittg_series_next_frame(const struct ittg_series *series);

#endif

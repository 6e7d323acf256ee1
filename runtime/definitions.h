/* The writer's stream of definitions: what events refer to, and what ties ticks to time. Functions
 * named _locked need the recorder's lock. The producers' half is declared in runtime.h. */
#ifndef ITTG_RUNTIME_DEFINITIONS_H
#define ITTG_RUNTIME_DEFINITIONS_H

#include "capture/format.h"

#include <stdbool.h>

/* `first_pair` was read a while ago, so that the clock's rate is known from the start. Zero or an
 * errno value. */
int ittg_definitions_start(const struct ittg_clock_pair_record *first_pair);

/* This process's writer number. In a forked child the first call takes one, and writes the
 * inherited names again. */
uint32_t ittg_definitions_writer_locked(void);

/* A ring may overwrite a name that is not `lasting`. */
void ittg_definitions_name_thread_locked(const struct ittg_thread_name_record *thread,
                                         const char *name, bool lasting);

/* Writes a CPU clock pair if one is due, and returns the ticks at which the next will be. */
uint64_t ittg_definitions_keep_time_locked(void);

void ittg_definitions_finish_locked(void);

#endif

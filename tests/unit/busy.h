/* A capture for tests and fuzzers to change. */
#ifndef ITTG_TESTS_BUSY_H
#define ITTG_TESTS_BUSY_H

#include "tests/unit/script.h"

/* Writes records of every kind from three processes, with a frame for each step and a hitch. */
void write_busy_capture(struct script *script, uint32_t steps);

#endif

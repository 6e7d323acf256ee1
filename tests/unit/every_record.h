/* A capture for tests and fuzzers to change. */
#ifndef ITTG_TESTS_UNIT_EVERY_RECORD_H
#define ITTG_TESTS_UNIT_EVERY_RECORD_H

#include "tests/unit/capture_fixture.h"

/* Writes records of every kind from three processes, with a frame for each step and a hitch. */
void write_every_record(struct capture *capture, uint32_t steps);

#endif

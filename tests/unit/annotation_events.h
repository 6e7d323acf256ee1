/* Shorthands for counters, for spans that are not on a stack, and for metadata and relations. */
#ifndef ITTG_TESTS_UNIT_ANNOTATION_EVENTS_H
#define ITTG_TESTS_UNIT_ANNOTATION_EVENTS_H

#include "tests/unit/capture_fixture.h"

void add_value(struct thread *thread, int64_t ns, const char *counter, double value);

#define EDGE(pairing, kind, ...) \
    ((struct edge){ITTG_PAIRING_##pairing, ITTG_EDGE_##kind, .key = __VA_ARGS__})

void add_edge(struct thread *thread, int64_t ns, struct edge edge);

void describe_id(struct thread *thread, int64_t ns, uint64_t id, const char *text);
void relate_span(struct thread *thread, int64_t ns, uint64_t to_id);

#endif

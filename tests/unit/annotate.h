/* Scripts the records of counters, of spans that are not on a stack, and of what is said of them.
 */
#ifndef ITTG_TESTS_ANNOTATE_H
#define ITTG_TESTS_ANNOTATE_H

#include "tests/unit/script.h"

void add_value(struct thread *thread, int64_t ns, const char *counter, double value);

struct edge {
    enum ittg_pairing pairing;
    enum ittg_edge_kind kind;
    uint64_t key, level;
    const char *name;
    int64_t given_ns; /* Zero for none. */
    uint16_t pauses;
};

#define EDGE(pairing, kind, ...) \
    ((struct edge){ITTG_PAIRING_##pairing, ITTG_EDGE_##kind, .key = __VA_ARGS__})

void add_edge(struct thread *thread, int64_t ns, struct edge edge);

/* With no subject, the id is created or destroyed. */
void give_id(struct thread *thread, int64_t ns, enum ittg_subject_kind subject, uint64_t id);
void describe_id(struct thread *thread, int64_t ns, uint64_t id, const char *text);
void relate_span(struct thread *thread, int64_t ns, uint64_t to_id);

#endif

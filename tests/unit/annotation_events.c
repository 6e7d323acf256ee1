#include "tests/unit/annotation_events.h"

void add_value(struct thread *thread, int64_t ns, const char *counter, double value)
{
    uint32_t name = name_id(thread->process, ITTG_CATEGORY_COUNTER, "", counter);
    uint32_t unit = name_id(thread->process, ITTG_CATEGORY_UNIT, "%", "How busy");
    add_counter_value(thread, ns, false, name, unit, ITTG_VALUE_REAL,
                      &(union ittg_number){.real = value});
}

void add_edge(struct thread *thread, int64_t ns, struct edge edge)
{
    enum ittg_category category = edge.pairing == ITTG_PAIRING_REGION  ? ITTG_CATEGORY_REGION
                                  : edge.pairing == ITTG_PAIRING_WAIT  ? ITTG_CATEGORY_SYNC
                                  : edge.pairing == ITTG_PAIRING_EVENT ? ITTG_CATEGORY_EVENT
                                                                       : ITTG_CATEGORY_TASK;
    add_named_edge(thread, ns, edge,
                   edge.name ? name_id(thread->process, category, "", edge.name) : 0);
}

void describe_id(struct thread *thread, int64_t ns, uint64_t id, const char *text)
{
    uint32_t name = name_id(thread->process, ITTG_CATEGORY_ARGUMENT, "", "note");
    add_argument(thread, ns, ITTG_SUBJECT_ID, id, name, text);
}

void relate_span(struct thread *thread, int64_t ns, uint64_t to_id)
{
    add_relation(thread, ns, name_id(thread->process, ITTG_CATEGORY_RELATION, "", "follows"),
                 to_id);
}

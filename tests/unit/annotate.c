#include "tests/unit/annotate.h"

void add_value(struct thread *thread, int64_t ns, const char *counter, double value)
{
    struct ittg_counter_record record = {
        .time = cpu_ticks(ns),
        .value = (union ittg_number){.real = value}.bits,
        .name = name_id(thread->process, ITTG_CATEGORY_COUNTER, "", counter),
        .unit = name_id(thread->process, ITTG_CATEGORY_UNIT, "%", "How busy"),
        .type = ITTG_VALUE_REAL,
    };
    put_record(thread, (struct ittg_record){ITTG_RECORD_COUNTER, {{&record, sizeof(record)}}});
}

void add_edge(struct thread *thread, int64_t ns, struct edge edge)
{
    enum ittg_category category = edge.pairing == ITTG_PAIRING_REGION  ? ITTG_CATEGORY_REGION
                                  : edge.pairing == ITTG_PAIRING_WAIT  ? ITTG_CATEGORY_SYNC
                                  : edge.pairing == ITTG_PAIRING_EVENT ? ITTG_CATEGORY_EVENT
                                                                       : ITTG_CATEGORY_TASK;
    struct ittg_key key = {{edge.key, edge.level}};
    struct ittg_edge_record record = {
        .ticks = cpu_ticks(ns),
        .ns = edge.given_ns ? ORIGIN_NS + edge.given_ns : 0,
        .name = edge.name ? name_id(thread->process, category, "", edge.name) : 0,
        .kind = edge.kind,
        .pairing = edge.pairing,
        .pauses = edge.pauses,
    };
    put_record(thread, (struct ittg_record){ITTG_RECORD_EDGE,
                                            {{&record, sizeof(record)}, {&key, sizeof(key)}}});
}

static void put_remark(struct thread *thread, enum ittg_record_kind kind,
                       struct ittg_remark_record record, uint64_t id, const char *text)
{
    struct ittg_key key = {{id}};
    put_record(thread, (struct ittg_record){kind,
                                            {{&record, sizeof(record)},
                                             {&key, sizeof(key)},
                                             {text, text ? strlen(text) + 1 : 0}}});
}

void give_id(struct thread *thread, int64_t ns, enum ittg_subject_kind subject, uint64_t id)
{
    put_remark(thread, ITTG_RECORD_IDENTITY,
               (struct ittg_remark_record){cpu_ticks(ns), 0, subject, 0}, id, NULL);
}

void describe_id(struct thread *thread, int64_t ns, uint64_t id, const char *text)
{
    uint32_t name = name_id(thread->process, ITTG_CATEGORY_ARGUMENT, "", "note");
    put_remark(thread, ITTG_RECORD_ARGUMENT,
               (struct ittg_remark_record){cpu_ticks(ns), name, ITTG_SUBJECT_ID, ITTG_VALUE_TEXT},
               id, text);
}

void relate_span(struct thread *thread, int64_t ns, uint64_t to_id)
{
    uint32_t name = name_id(thread->process, ITTG_CATEGORY_RELATION, "", "follows");
    put_remark(thread, ITTG_RECORD_LINK,
               (struct ittg_remark_record){cpu_ticks(ns), name, ITTG_SUBJECT_SPAN, 0}, to_id, NULL);
}

#include "itt/collector/records.h"

#include "runtime/thread_events.h"

#include <string.h>

void ittg_itt_put_edge(struct ittg_edge_record edge, struct ittg_key key)
{
    size_t parts = key.parts[2] ? 3 : key.parts[1] ? 2 : 1;

    edge.pauses = (uint16_t)ittg_run_pause_count();
    edge.ticks = ittg_clock_ticks();
    ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_EDGE, edge, {&key, parts * sizeof(key.parts[0])}), 1,
                    edge.ticks);
}

static void put_about(enum ittg_record_kind kind, struct ittg_itt_subject subject, uint32_t name,
                      enum ittg_value_type type, const void *rest, size_t size)
{
    struct {
        struct ittg_metadata_record record;
        struct ittg_key key;
    } head = {{ittg_clock_ticks(), name, subject.kind, type}, subject.key};

    ittg_thread_put(
        &(struct ittg_record){
            kind,
            {{&head, ittg_subject_has_key(subject.kind) ? sizeof(head) : sizeof(head.record)},
             {rest, size},
             {"", type == ITTG_VALUE_TEXT}}},
        0, head.record.ticks);
}

void ittg_itt_put_argument(struct ittg_itt_subject subject, uint32_t name,
                           enum ittg_value_type type, const void *values, size_t size)
{
    put_about(ITTG_RECORD_ARGUMENT, subject, name, type, values, size);
}

static void put_with_id(enum ittg_record_kind kind, struct ittg_itt_subject subject, uint32_t name,
                        __itt_id id)
{
    struct ittg_key key = ittg_itt_key(id);
    put_about(kind, subject, name, ITTG_VALUE_NONE, &key, sizeof(key));
}

void ittg_itt_put_identity(struct ittg_itt_subject subject, uint32_t name, __itt_id id)
{
    if (!ittg_itt_id_is_null(id))
        put_with_id(ITTG_RECORD_IDENTITY, subject, name, id);
}

void ittg_itt_put_relation(struct ittg_itt_subject head, __itt_relation relation, __itt_id tail)
{
    static const char *const texts[] = {
        [__itt_relation_is_unknown] = "is related to",
        [__itt_relation_is_dependent_on] = "is dependent on",
        [__itt_relation_is_sibling_of] = "is sibling of",
        [__itt_relation_is_parent_of] = "is parent of",
        [__itt_relation_is_continuation_of] = "is continuation of",
        [__itt_relation_is_child_of] = "is child of",
        [__itt_relation_is_continued_by] = "is continued by",
        [__itt_relation_is_predecessor_to] = "is predecessor to",
    };

    if (ittg_itt_id_is_null(tail))
        return;
    const char *text = texts[(size_t)relation < sizeof(texts) / sizeof(texts[0]) ? relation : 0];
    put_with_id(ITTG_RECORD_LINK, head, ittg_define_name(ITTG_CATEGORY_RELATION, NULL, text), tail);
}

#define READ(c_type, member)                 \
    {                                        \
        c_type value;                        \
        memcpy(&value, from, sizeof(value)); \
        number->member = value;              \
        return sizeof(value);                \
    }

size_t ittg_itt_read_number(__itt_metadata_type type, const void *from, union ittg_number *number)
{
    // clang-format off
    switch (type) {
    case __itt_metadata_u16: READ(uint16_t, bits)
    case __itt_metadata_u32: READ(uint32_t, bits)
    case __itt_metadata_s16: READ(int16_t, integer)
    case __itt_metadata_s32: READ(int32_t, integer)
    case __itt_metadata_float: READ(float, real)
    default: READ(uint64_t, bits)
    }
    // clang-format on
}

enum ittg_value_type ittg_itt_value_type(__itt_metadata_type type)
{
    if (type == __itt_metadata_float || type == __itt_metadata_double)
        return ITTG_VALUE_REAL;
    bool is_signed =
        type == __itt_metadata_s16 || type == __itt_metadata_s32 || type == __itt_metadata_s64;
    return is_signed ? ITTG_VALUE_SIGNED : ITTG_VALUE_UNSIGNED;
}

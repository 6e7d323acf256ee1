/* Writes the records that the parts of the collector share, to the calling thread's stream. */
#ifndef ITTG_ITT_COLLECTOR_RECORDS_H
#define ITTG_ITT_COLLECTOR_RECORDS_H

#include "itt/api/abi.h"
#include "runtime/runtime.h"

/* An argument, an id or a link is about such a subject. */
struct ittg_itt_subject {
    enum ittg_subject_kind kind;
    struct ittg_key key;
};

/* Ignores d3, which ITT reserves, to keep the hot path short. */
static inline bool ittg_itt_id_is_null(__itt_id id)
{
    return !(id.d1 | id.d2);
}

static inline struct ittg_key ittg_itt_key(__itt_id id)
{
    return (struct ittg_key){{id.d1, id.d2, id.d3}};
}

static inline struct ittg_itt_subject ittg_itt_by_id(__itt_id id)
{
    return (struct ittg_itt_subject){ITTG_SUBJECT_ID, ittg_itt_key(id)};
}

/* Fills in `ticks` and `pauses`. */
void ittg_itt_put_edge(struct ittg_edge_record edge, struct ittg_key key);

/* `values` are as struct ittg_metadata_record describes; a text has no zero at its end yet. */
void ittg_itt_put_argument(struct ittg_itt_subject subject, uint32_t name,
                           enum ittg_value_type type, const void *values, size_t size);

/* These do nothing for a null id. */
void ittg_itt_put_identity(struct ittg_itt_subject subject, uint32_t name, __itt_id id);
void ittg_itt_put_relation(struct ittg_itt_subject head, __itt_relation relation, __itt_id tail);

/* Reads one value of a type from the program's memory, which may not be aligned. Returns how many
 * bytes that was; an unknown type is u64. */
size_t ittg_itt_read_number(__itt_metadata_type type, const void *from, union ittg_number *number);
enum ittg_value_type ittg_itt_value_type(__itt_metadata_type type);

#endif

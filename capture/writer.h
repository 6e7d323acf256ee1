/*
 * Lays out headers, chunks and records in memory that the caller provides, zeroed. Stores are
 * ordered so that a writer killed at any instruction leaves something that reads cleanly.
 * A chunk is used by one thread at a time. Nothing here allocates or makes a system call.
 */
#ifndef ITTG_CAPTURE_WRITER_H
#define ITTG_CAPTURE_WRITER_H

#include "capture/format.h"

#include <stdbool.h>

/* The caller has set flags, run_id and the other fields before the checksum. */
void ittg_file_header_finish(struct ittg_file_header *header);

struct ittg_chunk_writer {
    uint32_t *next; /* The next word goes here. */
    uint32_t *end;
    struct ittg_chunk_header *chunk; /* This is NULL while no chunk is open. */
};

/* Writers cut longer texts, and write no record of more bytes. */
#define ITTG_MAX_TEXT 4095
#define ITTG_MAX_RECORD 9216

#define ITTG_RECORD_PARTS 3

/* A record's payload is a struct from format.h, and then up to two texts or arrays. */
struct ittg_record {
    enum ittg_record_kind kind;
    struct {
        const void *data;
        size_t size;
    } parts[ITTG_RECORD_PARTS];
};

/* Points to a record whose first part is the variable `fields`. Further parts may follow. */
#define ITTG_RECORD_OF(kind, fields, ...) \
    (&(struct ittg_record){kind, {{&(fields), sizeof(fields)}, __VA_ARGS__}})

static inline uint32_t ittg_chunk_listed_spans(uint32_t depth)
{
    return depth < ITTG_MAX_LISTED_SPANS ? depth : ITTG_MAX_LISTED_SPANS;
}

/* Returns the bytes that a chunk needs ahead of its words, when `depth` spans are open. */
size_t ittg_chunk_overhead(uint32_t depth);

/* Publishes a chunk at `memory` and counts it in `file`. `fields` gives `size` to `depth`. */
void ittg_chunk_open(struct ittg_chunk_writer *writer, struct ittg_file_header *file, void *memory,
                     const struct ittg_chunk_header *fields, const struct ittg_open_span *spans);

/* Leaves the writer with no chunk. */
void ittg_chunk_seal(struct ittg_chunk_writer *writer);

size_t ittg_record_words(const struct ittg_record *record);

static inline bool ittg_chunk_has_room(const struct ittg_chunk_writer *writer, size_t words)
{
    return (uintptr_t)writer->end - (uintptr_t)writer->next >= words * sizeof(uint32_t);
}

/* Stores an event's first word, after the rest of its `words`. The caller has checked for room.
 * `at` is `writer->next`, which the hot path has at hand. */
static inline void ittg_chunk_commit_at(struct ittg_chunk_writer *writer, uint32_t *at,
                                        uint32_t first, size_t words)
{
    __atomic_store_n(at, first, __ATOMIC_RELEASE);
    __atomic_signal_fence(__ATOMIC_RELEASE); /* A handler that calls exit seals up to `next`. */
    writer->next = at + words;
}

static inline void ittg_chunk_commit(struct ittg_chunk_writer *writer, uint32_t first, size_t words)
{
    ittg_chunk_commit_at(writer, writer->next, first, words);
}

/* The caller has checked for room. */
void ittg_chunk_put_record(struct ittg_chunk_writer *writer, const struct ittg_record *record);

#endif

/*
 * The checking reader. It copies with pread and maps nothing, so a file that is being written, or
 * is truncated meanwhile, is safe to read. What fails a check is left out and noted. One thread at
 * a time may use a reader.
 */
#ifndef ITTG_CAPTURE_READER_H
#define ITTG_CAPTURE_READER_H

#include "capture/format.h"

#include <stdbool.h>

#define ITTG_READER_ERROR_SIZE 160

struct ittg_chunk_entry {
    uint64_t offset;
    struct ittg_chunk_header header; /* It has been checked, up to and including `state`. */
};

/* The reader keeps telling `proceed` which share of the file, from 0 to 1, it has read. Once that
 * returns false, the reader finds and reads no more chunks. */
struct ittg_reader_watcher {
    bool (*proceed)(void *data, double share);
    void *data;
};

struct ittg_file_part {
    uint64_t begin, end;
};

struct ittg_reader {
    struct ittg_file_header header; /* Its counters have no checksum: size nothing by them. */
    uint64_t file_size;
    /* They are sorted by writer, thread and sequence, with no duplicate. */
    struct ittg_chunk_entry *chunks;
    size_t chunk_count;

    bool cut;               /* The file has lost its end. */
    bool growing;           /* Chunks were added while it was being scanned. */
    bool held;              /* Some process still has it open for writing. */
    const char *damage;     /* This phrase names the first damage found, or is NULL. */
    uint64_t damage_offset; /* This is zero if the damage has no one place. */

    struct ittg_reader_watcher watcher; /* The caller may set this after opening. */
    bool cancelled;                     /* The watcher has said to stop. */
    uint64_t bytes_read;                /* This counts the chunks' bytes since the last scan. */

    int fd;
    void *buffer;
};

/* This is a copy of one chunk, and is valid until the reader's next call. */
struct ittg_chunk {
    const struct ittg_open_span *open_spans; /* The chunk's header has their count. */
    const uint32_t *next;
    const uint32_t *end;
    bool whole; /* This is false if events after `end` were lost. */
};

struct ittg_event {
    enum ittg_tag tag;
    uint32_t delta; /* A begin or an end has this. */
    uint32_t name;  /* A begin has this. */
    uint32_t kind;  /* A record has this, and the payload. */
    const char *payload;
    size_t payload_size;
};

/* Checks the header and finds the chunks. On failure `error` gives the cause, as a phrase to put
 * after the file's name, and there is nothing to close. */
bool ittg_reader_open(struct ittg_reader *reader, const char *path,
                      char error[ITTG_READER_ERROR_SIZE]);

/* Does the same, but looks for no chunks. */
bool ittg_reader_open_header(struct ittg_reader *reader, const char *path,
                             char error[ITTG_READER_ERROR_SIZE]);

/* Forgets what it knew of the file, and checks the header and finds the chunks as they are now.
 * With `parts`, which are in order and start where a chunk may, it finds only those that start in
 * one of them. The reader stays open after a failure. */
bool ittg_reader_scan(struct ittg_reader *reader, const struct ittg_file_part *parts,
                      size_t part_count, char error[ITTG_READER_ERROR_SIZE]);

void ittg_reader_close(struct ittg_reader *reader);

/* Returns false if the chunk is damaged, is cut off before its words, or was reused by a ring. */
bool ittg_reader_read_chunk(struct ittg_reader *reader, const struct ittg_chunk_entry *entry,
                            struct ittg_chunk *chunk);

/* Call this on finding a fault in what a chunk says. `what` is a static string. */
void ittg_reader_note_damage(struct ittg_reader *reader, uint64_t offset, const char *what);

/* Returns false after the last event. If `next` is then short of `end`, the words are bad. */
static inline bool ittg_chunk_next_event(struct ittg_chunk *chunk, struct ittg_event *event)
{
    if (chunk->next == chunk->end || !*chunk->next)
        return false;

    const uint32_t *words = chunk->next;
    size_t words_after = (size_t)(chunk->end - words) - 1;
    uint32_t rest = words[0] >> ITTG_TAG_BITS;
    uint32_t extra = 0;

    *event = (struct ittg_event){.tag = words[0] & ((1u << ITTG_TAG_BITS) - 1), .delta = rest};
    if (event->tag == ITTG_TAG_SHORT_BEGIN) {
        event->name = rest & ((1u << ITTG_SHORT_NAME_BITS) - 1);
        event->delta = rest >> ITTG_SHORT_NAME_BITS;
    } else if (event->tag == ITTG_TAG_BEGIN) {
        extra = 1;
        if (extra > words_after)
            return false;
        event->name = words[1];
    } else if (event->tag == ITTG_TAG_RECORD) {
        extra = rest >> ITTG_KIND_BITS;
        if (extra > words_after)
            return false;
        event->kind = rest & ((1u << ITTG_KIND_BITS) - 1);
        event->payload = (const char *)(words + 1);
        event->payload_size = extra * sizeof(uint32_t);
    }
    chunk->next = words + 1 + extra;
    return true;
}

/* These consume the start of a record's payload. They return false or NULL if it is too short. */
bool ittg_event_take(struct ittg_event *event, void *value, size_t size);
const char *ittg_event_take_text(struct ittg_event *event);

static inline const char *ittg_event_take_with_text(struct ittg_event *event, void *value,
                                                    size_t size)
{
    return ittg_event_take(event, value, size) ? ittg_event_take_text(event) : NULL;
}

#endif

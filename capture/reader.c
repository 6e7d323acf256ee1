#include "capture/reader.h"

#include "capture/checksum.h"
#include "capture/writer.h"
#include "util/order.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

/* This part of a chunk's header never changes once it is published. */
#define FIXED_HEADER_SIZE offsetof(struct ittg_chunk_header, state)

/* Finding the chunks is roughly this share of the whole work of reading. */
#define SCAN_SHARE 0.05

/* This is far more than writers claim ahead. */
#define LONGEST_USUAL_GAP (64u << 20)

enum block_kind {
    BLOCK_UNUSED,
    BLOCK_CHUNK,
    BLOCK_CUT,
    BLOCK_UNKNOWN,
};

void ittg_reader_note_damage(struct ittg_reader *reader, uint64_t offset, const char *what)
{
    if (!reader->damage) {
        reader->damage = what;
        reader->damage_offset = offset;
    }
}

/* Returns the number of bytes read, which is short at the end of the file and after an error. */
static size_t read_at(struct ittg_reader *reader, void *into, size_t size, uint64_t offset)
{
    size_t done = 0;
    while (done < size) {
        ssize_t got = pread(reader->fd, (char *)into + done, size - done, (off_t)(offset + done));
        if (got > 0) {
            done += (size_t)got;
        } else if (got == 0) {
            break;
        } else if (errno != EINTR) {
            ittg_reader_note_damage(reader, offset + done, "the system could not read it");
            break;
        }
    }
    return done;
}

__attribute__((format(printf, 2, 3))) static bool refuse(char *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error, ITTG_READER_ERROR_SIZE, format, arguments);
    va_end(arguments);
    return false;
}

static bool read_header(struct ittg_reader *reader, char *error)
{
    struct ittg_file_header *header = &reader->header;
    struct stat status;

    if (fstat(reader->fd, &status) != 0)
        return refuse(error, "%s", strerror(errno));
    if (!S_ISREG(status.st_mode))
        return refuse(error, "%snot a regular file", S_ISDIR(status.st_mode) ? "a folder, " : "");

    size_t got = read_at(reader, header, sizeof(*header), 0);

    if (reader->damage)
        return refuse(error, "%s", strerror(errno));
    if (got == 0)
        return refuse(error, "the file is empty");
    if (memcmp(header->magic, ITTG_FILE_MAGIC, MIN(got, sizeof(header->magic))) != 0)
        return refuse(error, "not an itt-trace capture");
    /* A newer version may lay out the rest, its checksum included, in another way. */
    if (header->version > ITTG_FORMAT_VERSION)
        return refuse(error, "written by a newer itt-trace (format version %u; this one reads %u)",
                      header->version, ITTG_FORMAT_VERSION);
    if (got < sizeof(*header))
        return refuse(error, "cut off inside its header, after %zu bytes", got);
    if (header->version == 0 || header->checksum != ittg_file_header_checksum(header) ||
        header->ring_slot_size % ITTG_BLOCK_SIZE != 0)
        return refuse(error, "the header is damaged");

    /* The size is read after the header, so a growing file is never shorter than that says. */
    if (fstat(reader->fd, &status) != 0)
        return refuse(error, "%s", strerror(errno));
    reader->file_size = (uint64_t)status.st_size;
    reader->cut = reader->file_size < header->allocated;

    struct flock probe = {.l_type = F_WRLCK, .l_start = ITTG_LIVE_BYTE, .l_len = 1};
    reader->held = fcntl(reader->fd, F_OFD_GETLK, &probe) == 0 && probe.l_type != F_UNLCK;
    return true;
}

/* Leaves the start of the block in the buffer. */
static enum block_kind examine_block(struct ittg_reader *reader, uint64_t offset)
{
    const struct ittg_chunk_header *chunk = reader->buffer;
    size_t got = read_at(reader, reader->buffer, ittg_chunk_overhead(UINT32_MAX), offset);

    if (got < sizeof(chunk->magic))
        return BLOCK_CUT;
    if (chunk->magic == 0)
        return BLOCK_UNUSED;
    if (chunk->magic != ITTG_CHUNK_MAGIC)
        return BLOCK_UNKNOWN;
    if (got < sizeof(*chunk) || got < ittg_chunk_overhead(chunk->depth))
        return BLOCK_CUT;

    size_t listed_size = (size_t)chunk->listed * sizeof(struct ittg_open_span);
    bool valid = sizeof(*chunk) + listed_size == ittg_chunk_overhead(chunk->depth) &&
                 chunk->listed <= ITTG_MAX_LISTED_SPANS && chunk->size != 0 &&
                 chunk->size <= ITTG_MAX_CHUNK_SIZE && chunk->size % ITTG_BLOCK_SIZE == 0 &&
                 chunk->state <= ITTG_CHUNK_SEALED &&
                 chunk->header_checksum == ittg_chunk_header_checksum(chunk, reader->header.run_id);
    return valid ? BLOCK_CHUNK : BLOCK_UNKNOWN;
}

/* A sparse file can claim terabytes, which would take hours to look through. */
static uint64_t hole_size(const struct ittg_reader *reader, uint64_t offset)
{
    off_t data = lseek(reader->fd, (off_t)offset, SEEK_DATA);

    if (data >= 0)
        return (uint64_t)data - offset;
    return errno == ENXIO && offset < reader->file_size ? reader->file_size - offset : 0;
}

static bool add_chunk(struct ittg_reader *reader, size_t *capacity, uint64_t offset)
{
    if (reader->chunk_count == *capacity) {
        *capacity = *capacity ? *capacity * 2 : 64;
        void *grown = reallocarray(reader->chunks, *capacity, sizeof(*reader->chunks));
        if (!grown)
            return false;
        reader->chunks = grown;
    }
    const struct ittg_chunk_header *header = reader->buffer;
    reader->chunks[reader->chunk_count++] = (struct ittg_chunk_entry){offset, *header};
    return true;
}

/* Reports progress in a step that goes from share `first` to `last`, and has done `bytes`. */
static bool may_proceed(struct ittg_reader *reader, double first, double last, uint64_t bytes)
{
    double done = bytes < reader->file_size ? (double)bytes / (double)reader->file_size : 1;

    if (reader->watcher.proceed && !reader->cancelled)
        reader->cancelled =
            !reader->watcher.proceed(reader->watcher.data, first + (last - first) * done);
    return !reader->cancelled;
}

/* Returns false if memory ran out. */
static bool find_chunks(struct ittg_reader *reader, size_t *capacity, struct ittg_file_part part)
{
    /* A ring's slot may hold the remains of a chunk behind a first word of zero. */
    uint64_t step = reader->header.ring_slot_size ?: ITTG_BLOCK_SIZE;
    uint64_t offset = part.begin;
    uint64_t unused_from = offset; /* The unused blocks before `offset` start here. */
    uint64_t suspect = 0;

    while (offset < part.end && offset < reader->file_size &&
           may_proceed(reader, 0, SCAN_SHARE, offset)) {
        switch (examine_block(reader, offset)) {
        case BLOCK_UNUSED:
            offset += step;
            if (offset - unused_from > LONGEST_USUAL_GAP)
                offset += hole_size(reader, offset) / step * step;
            break;
        case BLOCK_CHUNK:
            if (!add_chunk(reader, capacity, offset))
                return false;
            offset += reader->chunks[reader->chunk_count - 1].header.size;
            unused_from = offset;
            break;
        case BLOCK_CUT:
            reader->cut = true;
            return true;
        case BLOCK_UNKNOWN:
            if (offset > suspect) {
                /* A live writer may have opened a chunk just behind us: look once more. */
                suspect = offset;
                offset = unused_from;
            } else {
                ittg_reader_note_damage(reader, offset, "a chunk's header fails its check");
                offset += step;
                unused_from = offset;
            }
            break;
        }
    }
    return true;
}

static int compare_entries(const void *left, const void *right)
{
    const struct ittg_chunk_entry *a = left, *b = right;
    /* Adding one to the thread puts both streams of definitions first. */
    int by_stream = ITTG_COMPARE(a->header.writer, b->header.writer)
                        ?: ITTG_COMPARE(a->header.thread + 1, b->header.thread + 1);
    int by_sequence = ITTG_COMPARE(a->header.sequence, b->header.sequence);
    return by_stream ?: by_sequence ?: ITTG_COMPARE(a->offset, b->offset);
}

static void order_chunks(struct ittg_reader *reader, bool partial)
{
    bool expects_all = !partial && !reader->cut && !reader->header.ring_slot_size;
    size_t kept = 0;

    if (expects_all && reader->chunk_count < reader->header.chunks)
        ittg_reader_note_damage(reader, 0, "chunks are missing");
    if (reader->chunk_count)
        qsort(reader->chunks, reader->chunk_count, sizeof(*reader->chunks), compare_entries);

    for (size_t i = 0; i < reader->chunk_count; i++) {
        const struct ittg_chunk_header *chunk = &reader->chunks[i].header;
        const struct ittg_chunk_header *last = kept ? &reader->chunks[kept - 1].header : NULL;
        bool same_thread = last && last->writer == chunk->writer && last->thread == chunk->thread;

        if (same_thread && last->sequence == chunk->sequence) {
            ittg_reader_note_damage(reader, reader->chunks[i].offset, "a chunk appears twice");
            continue;
        }
        if (chunk->sequence != (same_thread ? last->sequence + 1 : 0) && expects_all &&
            !reader->growing)
            ittg_reader_note_damage(reader, 0, "chunks are missing");
        reader->chunks[kept++] = reader->chunks[i];
    }
    reader->chunk_count = kept;
}

bool ittg_reader_scan(struct ittg_reader *reader, const struct ittg_file_part *parts,
                      size_t part_count, char error[ITTG_READER_ERROR_SIZE])
{
    void *buffer = reader->buffer ?: malloc(ITTG_MAX_CHUNK_SIZE);

    free(reader->chunks);
    *reader = (struct ittg_reader){.watcher = reader->watcher, .fd = reader->fd, .buffer = buffer};
    if (!read_header(reader, error))
        return false;

    struct ittg_file_part whole = {ittg_first_chunk_offset(&reader->header), UINT64_MAX};
    size_t capacity = 0;
    for (size_t i = 0; i < (parts ? part_count : 1); i++) {
        if (!reader->buffer || !find_chunks(reader, &capacity, parts ? parts[i] : whole))
            return refuse(error, "%s", strerror(ENOMEM));
    }

    uint64_t chunks_now = reader->header.chunks;
    read_at(reader, &chunks_now, sizeof(chunks_now), offsetof(struct ittg_file_header, chunks));
    reader->growing = chunks_now != reader->header.chunks;
    order_chunks(reader, parts != NULL);
    return true;
}

bool ittg_reader_open_header(struct ittg_reader *reader, const char *path,
                             char error[ITTG_READER_ERROR_SIZE])
{
    /* O_NONBLOCK, or opening a FIFO would wait for its writer. */
    *reader = (struct ittg_reader){.fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)};
    if (reader->fd < 0)
        return refuse(error, "%s", strerror(errno));
    if (read_header(reader, error))
        return true;
    ittg_reader_close(reader);
    return false;
}

bool ittg_reader_open(struct ittg_reader *reader, const char *path,
                      char error[ITTG_READER_ERROR_SIZE])
{
    if (!ittg_reader_open_header(reader, path, error))
        return false;
    if (ittg_reader_scan(reader, NULL, 0, error))
        return true;
    ittg_reader_close(reader);
    return false;
}

void ittg_reader_close(struct ittg_reader *reader)
{
    close(reader->fd);
    // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): it misses that a scan clears what it frees.
    free(reader->chunks);
    free(reader->buffer);
}

/* Ends a chunk that has no usable checksum after its last whole event. Returns false if that is
 * followed by a record that runs past the end. */
static bool find_end(struct ittg_reader *reader, uint64_t offset, struct ittg_chunk *chunk)
{
    struct ittg_chunk probe = *chunk;
    struct ittg_event event;

    while (ittg_chunk_next_event(&probe, &event)) {
    }
    bool overruns = chunk->whole && probe.next != probe.end && *probe.next;
    chunk->whole &= !overruns;
    chunk->end = probe.next;

    /* An event's first word is stored last, so a copy made after we saw it has all of the event.
     * The first copy, racing with a live writer, may not. */
    size_t size = (size_t)((const char *)chunk->end - (const char *)reader->buffer);
    read_at(reader, reader->buffer, size, offset);
    return !overruns;
}

static bool still_there(struct ittg_reader *reader, const struct ittg_chunk_entry *entry)
{
    struct ittg_chunk_header now;
    return read_at(reader, &now, FIXED_HEADER_SIZE, entry->offset) == FIXED_HEADER_SIZE &&
           memcmp(&now, &entry->header, FIXED_HEADER_SIZE) == 0;
}

bool ittg_reader_read_chunk(struct ittg_reader *reader, const struct ittg_chunk_entry *entry,
                            struct ittg_chunk *chunk)
{
    if (!may_proceed(reader, SCAN_SHARE, 1, reader->bytes_read))
        return false;
    reader->bytes_read += entry->header.size;

    const struct ittg_chunk_header *copy = reader->buffer;
    size_t overhead = ittg_chunk_overhead(entry->header.depth);
    size_t got = read_at(reader, reader->buffer, entry->header.size, entry->offset);
    bool cut = got < entry->header.size;

    reader->cut |= cut;
    if (got < overhead)
        return false;

    size_t room = got - overhead;
    const uint32_t *words = (const uint32_t *)((const char *)copy + overhead);
    *chunk = (struct ittg_chunk){
        .open_spans = (const struct ittg_open_span *)(copy + 1),
        .next = words,
        .end = words + room / sizeof(*words),
        .whole = !cut,
    };

    /* The state is the scan's, which was read before `used` and the checksum were. */
    bool intact = true, fits = true;
    if (entry->header.state == ITTG_CHUNK_OWNED || (cut && copy->used > room)) {
        fits = find_end(reader, entry->offset, chunk);
    } else if (copy->used <= room && copy->used % sizeof(*words) == 0) {
        chunk->end = words + copy->used / sizeof(*words);
        chunk->whole = true;
        intact = copy->words_checksum == ittg_checksum(copy->header_checksum, words, copy->used);
    } else {
        intact = false;
    }

    if (reader->header.ring_slot_size && !still_there(reader, entry))
        return false;
    if (!fits)
        ittg_reader_note_damage(reader, entry->offset, "a record runs past the end of its chunk");
    if (!intact || memcmp(copy, &entry->header, FIXED_HEADER_SIZE) != 0) {
        ittg_reader_note_damage(reader, entry->offset, "a chunk fails its checksum");
        return false;
    }
    return true;
}

bool ittg_event_take(struct ittg_event *event, void *value, size_t size)
{
    if (event->payload_size < size)
        return false;
    memcpy(value, event->payload, size);
    event->payload += size;
    event->payload_size -= size;
    return true;
}

const char *ittg_event_take_text(struct ittg_event *event)
{
    const char *text = event->payload;
    size_t size = strnlen(text, event->payload_size) + 1;

    if (size > event->payload_size)
        return NULL;
    event->payload += size;
    event->payload_size -= size;
    return text;
}

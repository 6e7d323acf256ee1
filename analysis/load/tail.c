/*
 * Chunks can be read alone. So the tail moves a horizon up behind the writers, and removes the
 * chunks that ended before it from the parts of the file that it scans. What remains is the newest
 * chunks, the definitions that they need, and the space in which more may appear. A ring reuses its
 * space, so all its slots are scanned each time.
 */
#include "analysis/load/tail.h"

#include "analysis/load/load.h"
#include "util/order.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#define KEPT_NS (INT64_C(30) * 1000000000)
#define KEPT_BYTES (4u << 20)

struct ittg_tail {
    char *path;
    struct ittg_reader_watcher watcher;
    bool open;
    bool seen_unheld; /* At the last read. */
    struct ittg_reader reader;
    GArray *parts;      /* Of struct ittg_file_part. */
    GArray *lasts;      /* Of struct lifetime, by offset: each thread's last chunk. */
    int64_t horizon_ns; /* The latest end of a thread's chunk that was removed. */
};

struct lifetime {
    uint64_t offset;
    int64_t end_ns; /* INT64_MAX while it may be written to. */
    uint32_t size;
};

struct ittg_tail *ittg_tail_new(const char *path, struct ittg_reader_watcher watcher)
{
    struct ittg_tail *tail = g_new(struct ittg_tail, 1);

    *tail = (struct ittg_tail){
        .path = g_strdup(path),
        .watcher = watcher,
        .parts = g_array_new(false, false, sizeof(struct ittg_file_part)),
        .lasts = g_array_new(false, false, sizeof(struct lifetime)),
        .horizon_ns = INT64_MIN,
    };
    return tail;
}

void ittg_tail_free(struct ittg_tail *tail)
{
    if (tail->open)
        ittg_reader_close(&tail->reader);
    g_array_unref(tail->parts);
    g_array_unref(tail->lasts);
    g_free(tail->path);
    g_free(tail);
}

bool ittg_tail_is_replaced(const struct ittg_tail *tail)
{
    struct stat ours, named;

    return tail->open && fstat(tail->reader.fd, &ours) == 0 && stat(tail->path, &named) == 0 &&
           (ours.st_dev != named.st_dev || ours.st_ino != named.st_ino);
}

/* A recorder makes the file first, and may fill it with zeros before it writes the header. */
static bool is_yet_to_come(const char *path)
{
    uint64_t magic = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return errno == ENOENT;

    bool blank = pread(fd, &magic, sizeof(magic), 0) >= 0 && magic == 0;
    close(fd);
    return blank;
}

ITTG_DEFINE_ORDER(compare_offsets, struct lifetime, ITTG_BY(offset))
ITTG_DEFINE_ORDER(compare_latest_first, struct lifetime, -ITTG_BY(end_ns))

static int64_t newest_begin_ns(const struct ittg_reader *reader)
{
    int64_t ns = 0;

    for (size_t i = 0; i < reader->chunk_count; i++)
        ns = MAX(ns, ittg_stored_ns(reader->chunks[i].header.base_ns));
    return ns;
}

/* One for each chunk. A chunk ends when its thread's next begins. A thread's last has no
 * successor, and is taken to end when it was last seen owned. */
static struct lifetime *find_lifetimes(struct ittg_tail *tail, int64_t now_ns)
{
    const struct ittg_reader *reader = &tail->reader;
    struct lifetime *all = g_new(struct lifetime, reader->chunk_count + 1);
    g_autoptr(GArray) before = tail->lasts;

    tail->lasts = g_array_new(false, false, sizeof(struct lifetime));
    for (size_t i = 0; i < reader->chunk_count; i++) {
        const struct ittg_chunk_header *chunk = &reader->chunks[i].header;
        const struct ittg_chunk_header *next =
            i + 1 < reader->chunk_count ? &reader->chunks[i + 1].header : NULL;
        all[i] = (struct lifetime){reader->chunks[i].offset, ittg_stored_ns(chunk->base_ns),
                                   chunk->size};
        if (next && next->writer == chunk->writer && next->thread == chunk->thread &&
            next->sequence == chunk->sequence + 1) {
            all[i].end_ns = ittg_stored_ns(next->base_ns);
            continue;
        }

        guint seen;
        bool owned = chunk->state == ITTG_CHUNK_OWNED;
        if (owned)
            all[i].end_ns = now_ns;
        else if (g_array_binary_search(before, &all[i], compare_offsets, &seen))
            all[i].end_ns = MAX(all[i].end_ns, g_array_index(before, struct lifetime, seen).end_ns);
        g_array_append_val(tail->lasts, all[i]);
        if (owned)
            all[i].end_ns = INT64_MAX;
    }
    g_array_sort(tail->lasts, compare_offsets);
    return all;
}

/* Chunks that ended by this time are too old, or too many. */
static int64_t expiry_ns(const struct ittg_reader *reader, const struct lifetime *lifetimes,
                         int64_t now_ns)
{
    g_autoptr(GArray) ended = g_array_new(false, false, sizeof(struct lifetime));
    uint64_t bytes = 0;

    for (size_t i = 0; i < reader->chunk_count; i++) {
        if (lifetimes[i].end_ns != INT64_MAX &&
            !ittg_thread_holds_definitions(reader->chunks[i].header.thread))
            g_array_append_val(ended, lifetimes[i]);
    }
    g_array_sort(ended, compare_latest_first);
    for (guint i = 0; i < ended->len; i++) {
        const struct lifetime *chunk = &g_array_index(ended, struct lifetime, i);
        bytes += chunk->size;
        if (bytes > KEPT_BYTES)
            return MAX(chunk->end_ns, now_ns - KEPT_NS);
    }
    return now_ns - KEPT_NS;
}

/* Of all definitions, clock pairs and signs of life alone keep coming for as long as a program
 * runs. */
static bool holds_only_times(struct ittg_reader *reader, const struct ittg_chunk_entry *entry)
{
    struct ittg_chunk chunk;
    struct ittg_event event;
    bool only = ittg_reader_read_chunk(reader, entry, &chunk);

    while (only && ittg_chunk_next_event(&chunk, &event))
        only = event.kind == ITTG_RECORD_CLOCK_PAIR || event.kind == ITTG_RECORD_ALIVE;
    return only;
}

/* Takes the expired chunks out of the reader's list. Returns them, as struct lifetime. */
static GArray *take_expired(struct ittg_tail *tail)
{
    struct ittg_reader *reader = &tail->reader;
    struct ittg_chunk_entry *chunks = reader->chunks;
    int64_t now_ns = newest_begin_ns(reader);
    struct lifetime *lifetimes = find_lifetimes(tail, now_ns);
    int64_t until_ns = expiry_ns(reader, lifetimes, now_ns);
    GArray *expired = g_array_new(false, false, sizeof(struct lifetime));
    size_t kept = 0;

    for (size_t first = 0, end; first < reader->chunk_count; first = end) {
        bool writer_expired = true;
        for (end = first;
             end < reader->chunk_count && chunks[end].header.writer == chunks[first].header.writer;
             end++)
            writer_expired &= lifetimes[end].end_ns <= until_ns;

        for (size_t i = first; i < end; i++) {
            bool defines = ittg_thread_holds_definitions(chunks[i].header.thread);
            if (lifetimes[i].end_ns > until_ns ||
                (defines && !writer_expired && !holds_only_times(reader, &chunks[i]))) {
                chunks[kept++] = chunks[i];
                continue;
            }
            g_array_append_val(expired, lifetimes[i]);
            if (!defines)
                tail->horizon_ns = MAX(tail->horizon_ns, lifetimes[i].end_ns);
        }
    }
    reader->chunk_count = kept;
    g_free(lifetimes);
    return expired;
}

static void remove_from_parts(struct ittg_tail *tail, GArray *chunks)
{
    g_autoptr(GArray) before = tail->parts;
    guint next = 0;

    tail->parts = g_array_new(false, false, sizeof(struct ittg_file_part));
    g_array_sort(chunks, compare_offsets);
    for (guint i = 0; i < before->len; i++) {
        struct ittg_file_part rest = g_array_index(before, struct ittg_file_part, i);
        for (; next < chunks->len; next++) {
            const struct lifetime *chunk = &g_array_index(chunks, struct lifetime, next);
            if (chunk->offset >= rest.end)
                break;
            if (rest.begin < chunk->offset)
                g_array_append_val(tail->parts,
                                   ((struct ittg_file_part){rest.begin, chunk->offset}));
            rest.begin = chunk->offset + chunk->size;
        }
        if (rest.begin < rest.end)
            g_array_append_val(tail->parts, rest);
    }
}

static bool open_file(struct ittg_tail *tail, char *cause)
{
    tail->open = ittg_reader_open_header(&tail->reader, tail->path, cause);
    if (!tail->open)
        return false;

    struct ittg_file_part all = {ittg_first_chunk_offset(&tail->reader.header), UINT64_MAX};
    g_array_append_val(tail->parts, all);
    tail->reader.watcher = tail->watcher;
    return true;
}

/* A writer lets go of the file for a moment when it calls exec, and takes hold of it only after it
 * has written the header. So one look is enough only if the header tells of the exit. */
static bool has_ended(struct ittg_tail *tail)
{
    bool seen_before = tail->seen_unheld;

    tail->seen_unheld = !tail->reader.held;
    return tail->seen_unheld && (seen_before || tail->reader.header.exit_kind != ITTG_EXIT_UNKNOWN);
}

/* False if the file cannot be read. */
static bool read_file(struct ittg_tail *tail, bool only_whole, struct ittg_timeline **timeline,
                      char *cause)
{
    struct ittg_reader *reader = &tail->reader;
    const struct ittg_file_part *parts = (const struct ittg_file_part *)tail->parts->data;

    if (!ittg_reader_scan(reader, parts, tail->parts->len, cause))
        return false;
    if (has_ended(tail)) {
        if (!ittg_reader_scan(reader, NULL, 0, cause))
            return false;
        *timeline = ittg_load_chunks(reader, false, INT64_MIN);
    } else if (reader->held && !reader->cancelled) {
        g_autoptr(GArray) expired = take_expired(tail);
        if (!reader->header.ring_slot_size)
            remove_from_parts(tail, expired);
        if (!only_whole)
            *timeline = ittg_load_chunks(reader, true, tail->horizon_ns);
    }
    return true;
}

struct ittg_timeline *ittg_tail_read(struct ittg_tail *tail, bool only_whole, GError **error)
{
    struct ittg_timeline *timeline = NULL;
    char cause[ITTG_READER_ERROR_SIZE];

    if (!tail->open && is_yet_to_come(tail->path))
        return NULL;
    if (!(tail->open || open_file(tail, cause)) || !read_file(tail, only_whole, &timeline, cause))
        ittg_load_set_error(error, tail->path, cause);
    return timeline;
}

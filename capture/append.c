#include "capture/append.h"

#include "capture/checksum.h"
#include "capture/writer.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

static int write_all(int output, const void *bytes, size_t size)
{
    for (ssize_t done; size; size -= (size_t)done, bytes = (const char *)bytes + done) {
        if ((done = write(output, bytes, size)) < 0)
            return errno;
    }
    return 0;
}

/* What a file lacks at its end is written as zeros. */
static int copy_part(int output, int input, struct ittg_file_part part, char *buffer)
{
    for (size_t size; part.begin < part.end; part.begin += size) {
        size = (size_t)MIN(part.end - part.begin, ITTG_MAX_CHUNK_SIZE);
        ssize_t got = pread(input, buffer, size, (off_t)part.begin);
        if (got < 0)
            return errno;
        memset(buffer + got, 0, size - (size_t)got);
        if (write_all(output, buffer, size) != 0)
            return errno;
    }
    return 0;
}

static int copy_chunk(int output, const struct ittg_reader *added,
                      const struct ittg_chunk_entry *entry, const struct ittg_file_header *header,
                      char *buffer)
{
    struct ittg_chunk_header *chunk = (struct ittg_chunk_header *)buffer;

    if (pread(added->fd, buffer, entry->header.size, (off_t)entry->offset) !=
        (ssize_t)entry->header.size)
        return EIO;
    chunk->writer += header->writers - added->header.writers;
    chunk->header_checksum = ittg_chunk_header_checksum(chunk, header->run_id);
    if (chunk->state == ITTG_CHUNK_SEALED)
        chunk->words_checksum = ittg_checksum(
            chunk->header_checksum, buffer + ittg_chunk_overhead(chunk->depth), chunk->used);
    return write_all(output, buffer, chunk->size);
}

int ittg_capture_append(int output, const struct ittg_reader *base, const struct ittg_reader *added)
{
    struct ittg_file_header header = base->header;
    struct ittg_file_part old = {sizeof(header), ittg_first_chunk_offset(&header)};

    for (size_t i = 0; i < base->chunk_count; i++) {
        old.end = MAX(old.end, base->chunks[i].offset + base->chunks[i].header.size);
        header.writers = MAX(header.writers, base->chunks[i].header.writer);
    }
    header.writers += added->header.writers;
    header.chunks += added->chunk_count;
    header.allocated = old.end;
    for (size_t i = 0; i < added->chunk_count; i++)
        header.allocated += added->chunks[i].header.size;
    header.claimed = header.allocated;
    /* An older release must not take the new records for damage. */
    header.version = ITTG_FORMAT_VERSION;
    header.checksum = ittg_file_header_checksum(&header);

    char *buffer = malloc(ITTG_MAX_CHUNK_SIZE);
    int error = !buffer ? ENOMEM : write_all(output, &header, sizeof(header)) ?: copy_part(output, base->fd, old, buffer);
    for (size_t i = 0; !error && i < added->chunk_count; i++)
        error = copy_chunk(output, added, &added->chunks[i], &header, buffer);
    free(buffer);
    return error;
}

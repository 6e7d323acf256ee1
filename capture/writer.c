#include "capture/writer.h"

#include "capture/checksum.h"

#include <string.h>

void ittg_file_header_finish(struct ittg_file_header *header)
{
    memcpy(header->magic, ITTG_FILE_MAGIC, sizeof(header->magic));
    header->version = ITTG_FORMAT_VERSION;
    header->claimed = header->allocated = sizeof(*header);
    header->checksum = ittg_file_header_checksum(header);
}

size_t ittg_chunk_overhead(uint32_t depth)
{
    return sizeof(struct ittg_chunk_header) +
           ittg_chunk_listed_spans(depth) * sizeof(struct ittg_open_span);
}

static uint32_t *first_word(struct ittg_chunk_header *chunk)
{
    return (uint32_t *)((char *)chunk + ittg_chunk_overhead(chunk->depth));
}

void ittg_chunk_open(struct ittg_chunk_writer *writer, struct ittg_file_header *file, void *memory,
                     const struct ittg_chunk_header *fields, const struct ittg_open_span *spans)
{
    struct ittg_chunk_header *chunk = memory;

    *chunk = *fields;
    chunk->listed = ittg_chunk_listed_spans(chunk->depth);
    if (chunk->listed)
        memcpy(chunk + 1, spans, chunk->listed * sizeof(*spans));
    chunk->header_checksum = ittg_chunk_header_checksum(chunk, file->run_id);
    __atomic_store_n(&chunk->magic, ITTG_CHUNK_MAGIC, __ATOMIC_RELEASE);
    __atomic_fetch_add(&file->chunks, 1, __ATOMIC_RELEASE);

    writer->chunk = chunk;
    writer->next = first_word(chunk);
    writer->end = (uint32_t *)((char *)chunk + chunk->size);
}

void ittg_chunk_seal(struct ittg_chunk_writer *writer)
{
    struct ittg_chunk_header *chunk = writer->chunk;
    const uint32_t *words = first_word(chunk);

    chunk->used = (uint32_t)((size_t)(writer->next - words) * sizeof(*words));
    chunk->words_checksum = ittg_checksum(chunk->header_checksum, words, chunk->used);
    __atomic_store_n(&chunk->state, ITTG_CHUNK_SEALED, __ATOMIC_RELEASE);
    *writer = (struct ittg_chunk_writer){0};
}

size_t ittg_record_words(const struct ittg_record *record)
{
    size_t bytes = 0;
    for (size_t i = 0; i < ITTG_RECORD_PARTS; i++)
        bytes += record->parts[i].size;
    return 1 + (bytes + sizeof(uint32_t) - 1) / sizeof(uint32_t);
}

void ittg_chunk_put_record(struct ittg_chunk_writer *writer, const struct ittg_record *record)
{
    size_t words = ittg_record_words(record);
    char *payload = (char *)(writer->next + 1);

    for (size_t i = 0; i < ITTG_RECORD_PARTS; i++) {
        if (record->parts[i].size)
            payload = mempcpy(payload, record->parts[i].data, record->parts[i].size);
    }
    ittg_chunk_commit(writer, ittg_record_word(record->kind, (uint32_t)words - 1), words);
}

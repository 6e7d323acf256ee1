/* Changes a capture an event at a time and mends its checksums, so that the changes get past the
 * reader. Most of a file's bytes are unused, and a blind change would be wasted on them. */
#include "capture/checksum.h"
#include "capture/reader.h"
#include "capture/writer.h"
#include "tests/fuzz/captures.h"
#include "tests/fuzz/fuzzer.h"

#define MAX_CHUNKS 256
#define MAX_EVENT_WORDS 256
#define WORD sizeof(uint32_t)

struct capture {
    struct ittg_file_header *header;
    struct ittg_chunk_header *chunks[MAX_CHUNKS]; /* Those whose sizes make sense. */
    size_t chunk_count;
    GRand *random;
};

/* Some words of a chunk. */
struct piece {
    uint32_t *words;
    size_t count;
};

static size_t below(const struct capture *capture, size_t limit)
{
    return g_rand_int(capture->random) % limit;
}

static uint32_t *words_of(struct ittg_chunk_header *chunk)
{
    return (uint32_t *)((char *)chunk + ittg_chunk_overhead(chunk->depth));
}

static size_t room_of(const struct ittg_chunk_header *chunk)
{
    return chunk->size - ittg_chunk_overhead(chunk->depth);
}

static void find_chunks(struct capture *capture, size_t size)
{
    for (size_t offset = ITTG_BLOCK_SIZE; offset + ITTG_BLOCK_SIZE <= size;) {
        struct ittg_chunk_header *chunk = (void *)((char *)capture->header + offset);
        bool usable = chunk->magic == ITTG_CHUNK_MAGIC && chunk->size &&
                      chunk->size % ITTG_BLOCK_SIZE == 0 && chunk->size <= size - offset &&
                      chunk->used <= room_of(chunk) && chunk->used % WORD == 0;
        if (usable && capture->chunk_count < MAX_CHUNKS)
            capture->chunks[capture->chunk_count++] = chunk;
        offset += usable ? chunk->size : ITTG_BLOCK_SIZE;
    }
}

static struct ittg_chunk_header *any_chunk(const struct capture *capture)
{
    return capture->chunks[below(capture, capture->chunk_count)];
}

/* Empty if the chunk has none. */
static struct piece any_event(const struct capture *capture, struct ittg_chunk_header *chunk)
{
    uint32_t *words = words_of(chunk);
    struct ittg_chunk rest = {.next = words, .end = words + chunk->used / WORD};
    struct piece chosen = {words, 0};
    struct ittg_event event;

    for (size_t seen = 1; ittg_chunk_next_event(&rest, &event); seen++) {
        size_t count = (size_t)(rest.next - words);
        if (below(capture, seen) == 0)
            chosen = (struct piece){words, count};
        words += count;
    }
    return chosen;
}

static void replace(struct ittg_chunk_header *chunk, struct piece old, struct piece fresh)
{
    size_t used = chunk->used + (fresh.count - old.count) * WORD;
    size_t after = chunk->used - (size_t)(old.words + old.count - words_of(chunk)) * WORD;

    if (used > room_of(chunk))
        return;
    memmove(old.words + fresh.count, old.words + old.count, after);
    memcpy(old.words, fresh.words, fresh.count * WORD);
    if (used < chunk->used)
        memset((char *)words_of(chunk) + used, 0, chunk->used - used);
    chunk->used = (uint32_t)used;
}

/* Ids, kinds and times mean most near the values that they had, and at their extremes. */
static void change_word(const struct capture *capture, uint32_t *words, size_t count)
{
    static const uint32_t extremes[] = {ITTG_MAX_ID, INT32_MAX, 1u << 31, UINT32_MAX, 0x7ff00000};
    uint32_t *word = &words[below(capture, count)];

    switch (below(capture, 5)) {
    case 0:
        *word = below(capture, 32);
        break;
    case 1:
        *word += (uint32_t)(below(capture, 9) - 4) << below(capture, 32);
        break;
    case 2:
        *word = extremes[below(capture, G_N_ELEMENTS(extremes))];
        break;
    default:
        LLVMFuzzerMutate((uint8_t *)words, count * WORD, count * WORD);
    }
}

/* Of any kind, so that those which no seed has are reached too. */
static void change_record(const struct capture *capture, struct piece *record)
{
    uint32_t kind = record->words[0] >> ITTG_TAG_BITS & ((1u << ITTG_KIND_BITS) - 1);
    size_t size = (record->count - 1) * WORD;

    if (below(capture, 16) == 0)
        kind = below(capture, 128);
    else if (size && below(capture, 4))
        change_word(capture, record->words + 1, record->count - 1);
    else
        size = LLVMFuzzerMutate((uint8_t *)(record->words + 1), size, (MAX_EVENT_WORDS - 1) * WORD);
    record->count = 1 + (size + WORD - 1) / WORD;
    record->words[0] = ittg_record_word(kind, (uint32_t)record->count - 1);
}

static void change_event(const struct capture *capture, struct ittg_chunk_header *chunk)
{
    size_t action = below(capture, 8);
    struct piece old = any_event(capture, chunk);
    struct piece model = action < 2 ? any_event(capture, action ? chunk : any_chunk(capture)) : old;
    uint32_t words[MAX_EVENT_WORDS] = {0};
    struct piece fresh = {words, MIN(model.count, MAX_EVENT_WORDS)};

    memcpy(words, model.words, fresh.count * WORD);
    if (action < 3)
        old.count = 0; /* The model stays, and gets a copy. */
    if (action == 3 || !fresh.count)
        fresh.count = 0;
    else if (words[0] % (1u << ITTG_TAG_BITS) == ITTG_TAG_RECORD && action > 1)
        change_record(capture, &fresh);
    else if (action > 1)
        change_word(capture, words, fresh.count);
    replace(chunk, old, fresh);
}

static void change_chunk_header(const struct capture *capture, struct ittg_chunk_header *chunk)
{
    size_t fields =
        offsetof(struct ittg_chunk_header, listed) - offsetof(struct ittg_chunk_header, writer);
    size_t action = below(capture, 8);

    if (action == 0)
        chunk->state = !chunk->state;
    else if (action == 1 && chunk->depth)
        change_word(capture, (uint32_t *)(chunk + 1),
                    (size_t)(words_of(chunk) - (uint32_t *)(chunk + 1)));
    else
        change_word(capture, &chunk->writer, fields / WORD);
    chunk->used = MIN(chunk->used, room_of(chunk));
}

static void change_file_header(const struct capture *capture)
{
    size_t fields =
        offsetof(struct ittg_file_header, reserved1) - offsetof(struct ittg_file_header, flags);

    if (below(capture, 8) == 0)
        capture->header->lost[0].events = g_rand_int(capture->random);
    else
        change_word(capture, &capture->header->flags, fields / WORD);
}

static void mend_checksums(const struct capture *capture)
{
    capture->header->checksum = ittg_file_header_checksum(capture->header);
    for (size_t i = 0; i < capture->chunk_count; i++) {
        struct ittg_chunk_header *chunk = capture->chunks[i];
        chunk->listed = MIN(chunk->depth, ITTG_MAX_LISTED_SPANS);
        chunk->header_checksum = ittg_chunk_header_checksum(chunk, capture->header->run_id);
        chunk->words_checksum = ittg_checksum(chunk->header_checksum, words_of(chunk), chunk->used);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(seed);
    struct capture capture = {.header = (struct ittg_file_header *)data, .random = random};

    find_chunks(&capture, size);
    if (!capture.chunk_count || below(&capture, 64) == 0)
        return LLVMFuzzerMutate(data, size, max_size);

    /* A run costs far more than a change, so it is given several. */
    for (size_t changes = 1 + below(&capture, 8); changes > 0; changes--) {
        size_t target = below(&capture, 32);
        if (target == 0)
            change_file_header(&capture);
        else if (target == 1)
            change_chunk_header(&capture, any_chunk(&capture));
        else
            change_event(&capture, any_chunk(&capture));
    }
    data[CHOICES_OFFSET + below(&capture, sizeof(struct choices))] = (uint8_t)below(&capture, 256);
    mend_checksums(&capture);
    return size;
}

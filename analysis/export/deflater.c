#include "analysis/export/deflater.h"

#include <glib.h>
#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdbool.h>

/* One thread makes the blocks, and keeps no more than this many others busy. */
#define MAX_THREADS 3u
#define BLOCKS (2 * MAX_THREADS + 2)

/* What does not compress is stored, which adds a few bytes for each 64 KiB. */
#define LARGEST_OUTPUT (ITTG_DEFLATER_BLOCK_SIZE + 1024)

struct deflater_block {
    sem_t compressed;
    size_t size;
    uint8_t input[ITTG_DEFLATER_BLOCK_SIZE];
    uint8_t output[LARGEST_OUTPUT];
    struct isal_zstream stream;
    uint8_t scratch[ISAL_DEF_LVL1_MEDIUM];
};

struct ittg_deflater {
    void (*on_block)(void *data, uint8_t *bytes, size_t size);
    void *data;
    pthread_t threads[MAX_THREADS];
    unsigned thread_count;
    sem_t waiting; /* Counts the blocks that no thread has begun. */
    size_t submitted, begun, handed_back;
    struct deflater_block blocks[BLOCKS];
};

static void compress_next(struct ittg_deflater *deflater)
{
    struct deflater_block *block =
        &deflater->blocks[__atomic_fetch_add(&deflater->begun, 1, __ATOMIC_ACQ_REL) % BLOCKS];
    struct isal_zstream *stream = &block->stream;

    isal_deflate_stateless_init(stream);
    stream->level = 1;
    stream->level_buf = block->scratch;
    stream->level_buf_size = sizeof(block->scratch);
    stream->gzip_flag = IGZIP_ZLIB;
    stream->end_of_stream = true;
    stream->next_in = block->input;
    stream->avail_in = (uint32_t)block->size;
    stream->next_out = block->output;
    stream->avail_out = sizeof(block->output);
    int result = isal_deflate_stateless(stream);
    g_assert(result == COMP_OK);
    sem_post(&block->compressed);
}

static void wait_for(sem_t *semaphore)
{
    while (sem_wait(semaphore) != 0)
        continue;
}

static void *run_thread(void *data)
{
    struct ittg_deflater *deflater = data;

    for (wait_for(&deflater->waiting); deflater->on_block; wait_for(&deflater->waiting))
        compress_next(deflater);
    return NULL;
}

struct ittg_deflater *ittg_deflater_new(void (*on_block)(void *data, uint8_t *bytes, size_t size),
                                        void *data)
{
    struct ittg_deflater *deflater = g_new0(struct ittg_deflater, 1);

    deflater->on_block = on_block;
    deflater->data = data;
    sem_init(&deflater->waiting, false, 0);
    for (size_t i = 0; i < BLOCKS; i++)
        sem_init(&deflater->blocks[i].compressed, false, 0);
    return deflater;
}

uint8_t *ittg_deflater_block(struct ittg_deflater *deflater)
{
    return deflater->blocks[deflater->submitted % BLOCKS].input;
}

/* The caller helps rather than waits, so this also works where no thread can be had. */
static void hand_back_oldest(struct ittg_deflater *deflater)
{
    struct deflater_block *block = &deflater->blocks[deflater->handed_back++ % BLOCKS];

    while (sem_trywait(&block->compressed) != 0) {
        if (sem_trywait(&deflater->waiting) != 0) {
            wait_for(&block->compressed);
            break;
        }
        compress_next(deflater);
    }
    deflater->on_block(deflater->data, block->output, block->stream.total_out);
}

/* A small export is done before a thread would have started. */
static void start_threads(struct ittg_deflater *deflater)
{
    unsigned wanted = MIN(g_get_num_processors() - 1, MAX_THREADS);

    while (deflater->thread_count < wanted &&
           pthread_create(&deflater->threads[deflater->thread_count], NULL, run_thread, deflater) ==
               0)
        deflater->thread_count++;
}

void ittg_deflater_submit(struct ittg_deflater *deflater, size_t size)
{
    deflater->blocks[deflater->submitted++ % BLOCKS].size = size;
    sem_post(&deflater->waiting);
    if (deflater->submitted == 2)
        start_threads(deflater);
    if (deflater->submitted - deflater->handed_back == BLOCKS)
        hand_back_oldest(deflater);
}

void ittg_deflater_drain(struct ittg_deflater *deflater)
{
    while (deflater->handed_back < deflater->submitted)
        hand_back_oldest(deflater);
}

void ittg_deflater_free(struct ittg_deflater *deflater)
{
    ittg_deflater_drain(deflater);
    deflater->on_block = NULL;
    for (unsigned i = 0; i < deflater->thread_count; i++)
        sem_post(&deflater->waiting);
    for (unsigned i = 0; i < deflater->thread_count; i++)
        pthread_join(deflater->threads[i], NULL);
    g_free(deflater);
}

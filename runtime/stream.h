/* A stream is the chunks of one thread, or of the definitions. One thread at a time uses it. */
#ifndef ITTG_RUNTIME_STREAM_H
#define ITTG_RUNTIME_STREAM_H

#include "capture/writer.h"
#include "runtime/space.h"

/* Set the three ids and leave the rest zero. */
struct ittg_stream {
    struct ittg_chunk_writer writer;
    struct ittg_space space;
    uint32_t writer_number, thread_number, tid;
    uint32_t sequence;
};

/* Seals any open chunk, and opens one with room for `words`, which with the open spans must fit in
 * ITTG_SMALLEST_SLOT_SIZE. Returns false, with no chunk open, if recording has stopped. */
bool ittg_stream_next_chunk(struct ittg_stream *stream, size_t words, uint32_t depth,
                            const struct ittg_open_span *open_spans);

void ittg_stream_seal(struct ittg_stream *stream);

#endif

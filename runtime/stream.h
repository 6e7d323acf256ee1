/* The chunks of one thread, or of the definitions, in order. Used by one thread at a time. */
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

/* Seals the open chunk, if any, and opens one with room for `words`, which with the open spans must
 * fit in ITTG_SMALLEST_SLOT_SIZE. False if recording has stopped, and then no chunk is open. */
bool ittg_stream_next_chunk(struct ittg_stream *stream, size_t words, uint32_t depth,
                            const struct ittg_open_span *open_spans);

void ittg_stream_seal(struct ittg_stream *stream);

#endif

#include "runtime/stream.h"

#include "runtime/clock.h"
#include "runtime/process.h"
#include "runtime/ring_space.h"
#include "util/guest.h"

#include <sys/param.h>
#include <unistd.h>

/* Chunks double from one block up to 64 KiB, so that quiet threads stay cheap. */
#define MAX_DOUBLINGS 4u

void ittg_stream_seal(struct ittg_stream *stream)
{
    if (!stream->writer.chunk)
        return;
    ittg_chunk_seal(&stream->writer);
    if (ittg_process_is_ring())
        ittg_ring_space_release(&stream->space);
    else
        ittg_space_release(&stream->space);
}

static int take_space(struct ittg_stream *stream, size_t words, uint32_t depth)
{
    if (ittg_process_is_ring())
        return ittg_ring_space_take(&stream->space, stream->writer_number, stream->thread_number);

    size_t least = roundup(ittg_chunk_overhead(depth) + words * sizeof(uint32_t), ITTG_BLOCK_SIZE);
    size_t wanted = ITTG_BLOCK_SIZE << MIN(stream->sequence, MAX_DOUBLINGS);
    return ittg_space_take(&stream->space, least, MAX(wanted, least));
}

bool ittg_stream_next_chunk(struct ittg_stream *stream, size_t words, uint32_t depth,
                            const struct ittg_open_span *open_spans)
{
    ITTG_AS_GUEST;
    ittg_stream_seal(stream);
    if (ittg_process_has_stopped())
        return false;

    int error = take_space(stream, words, depth);
    if (error) {
        ittg_process_stop(error);
        return false;
    }

    struct ittg_clock_pair_record now = ittg_clock_read_pair();
    struct ittg_chunk_header fields = {
        .size = (uint32_t)stream->space.size,
        .writer = stream->writer_number,
        .thread = stream->thread_number,
        .pid = (uint32_t)getpid(),
        .tid = stream->tid,
        .sequence = stream->sequence++,
        .generation = stream->space.generation,
        .base_ticks = now.ticks,
        .base_ns = now.ns,
        .depth = depth,
    };
    ittg_chunk_open(&stream->writer, ittg_process_file.header, stream->space.memory, &fields,
                    open_spans);
    return true;
}

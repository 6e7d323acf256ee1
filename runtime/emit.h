/* The events that producers write to the calling thread's stream. They lock only to start a
 * chunk or define a name. A pause drops them, except where a comment says otherwise. */
#ifndef ITTG_RUNTIME_EMIT_H
#define ITTG_RUNTIME_EMIT_H

#include "capture/writer.h"
#include "util/export.h"

ITTG_EXPORT void ittg_emit_begin(uint32_t name);
ITTG_EXPORT void ittg_emit_end(void);

/* Gives up the newest span of ittg_emit_begin, whose end was missed, and all within it. They stay
 * open in the capture. */
ITTG_EXPORT void ittg_emit_abandon(void);

ITTG_EXPORT void ittg_emit_instant(uint32_t name, enum ittg_scope scope);

/* Writes a marker of the user's own, even during a pause. */
ITTG_EXPORT void ittg_emit_mark(const char *text);

/* `key` may be NULL. */
ITTG_EXPORT void ittg_emit_frame_edge(uint32_t series, enum ittg_frame_edge edge,
                                      const struct ittg_frame_key *key);
/* The edge ITTG_FRAME_NEXT, with what is known of how the frame is shown. */
ITTG_EXPORT void ittg_emit_present(uint32_t series, struct ittg_presentation_record presentation);
ITTG_EXPORT void ittg_emit_whole_frame(uint32_t series, uint64_t begin_ns, uint64_t end_ns);

/* The series has lost what it presents to, or has it again. This writes even during a pause. */
ITTG_EXPORT void ittg_emit_window_change(uint32_t series, bool is_open);

ITTG_EXPORT void ittg_emit_submit(uint32_t track, uint32_t number);
ITTG_EXPORT void ittg_emit_submit_target(uint32_t series);
ITTG_EXPORT void ittg_emit_command_counts(uint32_t draws, uint32_t dispatches,
                                          uint64_t stamp_ticks);
ITTG_EXPORT void ittg_emit_gpu_wait(const struct ittg_gpu_wait_record *wait);
ITTG_EXPORT void ittg_emit_queue_wait(const struct ittg_queue_wait_record *wait);

/* For a record whose writer is not part of the recorder. */
ITTG_EXPORT void ittg_emit_record(const struct ittg_record *record);

/* These three write even during a pause, so the caller must know that the time lay outside one.
 * Draws follow the work that has their spans, of which there must then be at most 128. */
ITTG_EXPORT void ittg_emit_work(const struct ittg_work_record *work,
                                const struct ittg_work_span *spans, size_t span_count);
ITTG_EXPORT void ittg_emit_draws(const struct ittg_work_record *work,
                                 const struct ittg_draw_facts *draws, size_t count);
ITTG_EXPORT void ittg_emit_even_if_paused(const struct ittg_record *record);

/* Counts events that a producer had to drop. */
ITTG_EXPORT void ittg_emit_lost(uint64_t events);

#endif

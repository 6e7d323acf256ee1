/*
 * The recorder, as producers see it. One per process, in libitt_trace_recorder.so, which is never
 * unloaded. This interface is private to the project's own libraries.
 *
 * Any thread may call anything, but not from a signal handler. Every call keeps errno, copies its
 * texts and cannot fail: once recording has stopped, events are counted as lost.
 */
#ifndef ITTG_RUNTIME_RUNTIME_H
#define ITTG_RUNTIME_RUNTIME_H

#include "capture/writer.h"
#include "runtime/settings.h"

#define ITTG_EXPORT __attribute__((visibility("default")))

/* Longer texts are cut. */
#define ITTG_MAX_TEXT 4095
#define ITTG_MAX_RECORD 9216

/* Opens the capture on the first call. NULL if it cannot be written, which the user has been told;
 * then make no other call. Loading the library alone does nothing. */
ITTG_EXPORT const struct ittg_settings *ittg_start(void);

/* False if --domains drops "vulkan" or "gl". Then its producer passes every call through. */
ITTG_EXPORT bool ittg_records_api(const char *api);

/* Instead of ittg_start, for a command of ours that adds to a run from outside the traced program.
 * It reads no variable, and the result is false where ittg_start's would be NULL. */
ITTG_EXPORT bool ittg_start_beside(const char *path, uint64_t run);

/* The same, for a process that readers are not to count as one of the program's. */
ITTG_EXPORT bool ittg_start_observing(const char *path, uint64_t run);

/* For that command, once its other threads have ended: lets it write on at the size limit, in the
 * room that a program leaves when it records functions. */
ITTG_EXPORT void ittg_use_reserve(void);

/* Now, on the clock of all CPU events. */
ITTG_EXPORT uint64_t ittg_ticks(void);

/* ---- Control, of every process of the run. ---- */

ITTG_EXPORT void ittg_pause(void);
ITTG_EXPORT void ittg_resume(void);
ITTG_EXPORT void ittg_finish(void); /* Pauses for good. */

/* Whether nothing more will ever be recorded: on request, at a limit or after an error. */
ITTG_EXPORT bool ittg_has_finished(void);

/* How many pauses have begun. If it is the same at two moments, none began between them. */
ITTG_EXPORT uint32_t ittg_pause_count(void);

/* While true, the events below are dropped, except for ittg_work: a submission that was made before
 * the pause still gets its times. So time no GPU work that is submitted during one. */
ITTG_EXPORT bool ittg_is_paused(void);

/* ---- Definitions. These take a lock, unless the name is already known. ---- */

/* Equal arguments give the same id, never zero. NULL texts are allowed. */
ITTG_EXPORT uint32_t ittg_name_with_facts(struct ittg_name_facts facts, const char *domain,
                                          const char *text);

static inline uint32_t ittg_name(enum ittg_category category, const char *domain, const char *text)
{
    return ittg_name_with_facts((struct ittg_name_facts){.category = category}, domain, text);
}

/* These two fill in `id` if it is zero, and leave it zero past ITTG_MAX_ID. */
ITTG_EXPORT void ittg_define_track(struct ittg_track_record *track, const char *name);
ITTG_EXPORT void ittg_define_clock(struct ittg_clock_record *clock, const char *name);
ITTG_EXPORT void ittg_define_clock_pair(const struct ittg_clock_pair_record *pair);

/* Any other definition. A record, here or in a thread's stream, is at most ITTG_MAX_RECORD bytes.
 */
ITTG_EXPORT void ittg_define(const struct ittg_record *record);

/* Changes in a forked child, which has the names of its parent but none of its other definitions.
 */
ITTG_EXPORT uint32_t ittg_writer_number(void);

/* Tells the reader of the capture what was left out. A repeated text is written once. */
ITTG_EXPORT void ittg_note(const char *text);

/* The same for one item of a list, which readers show after the heading. */
ITTG_EXPORT void ittg_note_item(const char *heading, const char *item);

/* ---- Events of the calling thread. These take no lock. ---- */

ITTG_EXPORT void ittg_begin(uint32_t name);
ITTG_EXPORT void ittg_end(void);
/* Gives up the newest span of ittg_begin, whose end was missed, and all within it. They stay open.
 */
ITTG_EXPORT void ittg_abandon(void);
ITTG_EXPORT void ittg_instant(uint32_t name, enum ittg_scope scope);

/* A marker of the user's own, which a pause does not drop. */
ITTG_EXPORT void ittg_mark(const char *text);

/* `key` may be NULL. */
ITTG_EXPORT void ittg_frame_edge(uint32_t series, enum ittg_frame_edge edge,
                                 const struct ittg_frame_key *key);
ITTG_EXPORT void ittg_whole_frame(uint32_t series, uint64_t begin_ns, uint64_t end_ns);

ITTG_EXPORT void ittg_submit(uint32_t track, uint32_t number);
ITTG_EXPORT void ittg_command_counts(uint32_t draws, uint32_t dispatches);
ITTG_EXPORT void ittg_work(const struct ittg_work_record *work, const struct ittg_work_span *spans,
                           size_t span_count);

/* Any record of an earlier moment, which the caller has found to lie outside every pause. */
ITTG_EXPORT void ittg_put_earlier(const struct ittg_record *record);

/* For events that a producer had to drop. */
ITTG_EXPORT void ittg_count_lost(uint64_t events);

#endif

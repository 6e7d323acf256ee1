/* A process's stream of definitions: what events refer to, and what ties ticks to time. Any thread
 * may call. The exported functions take the recorder's lock, except for a text that is already
 * known. */
#ifndef ITTG_RUNTIME_DEFINITIONS_H
#define ITTG_RUNTIME_DEFINITIONS_H

#include "capture/writer.h"
#include "util/export.h"

/* Returns the name's id, which is never zero and is the same for equal arguments. Texts may be
 * NULL. */
ITTG_EXPORT uint32_t ittg_define_name_with(struct ittg_name_facts facts, const char *domain,
                                           const char *text);

static inline uint32_t ittg_define_name(enum ittg_category category, const char *domain,
                                        const char *text)
{
    return ittg_define_name_with((struct ittg_name_facts){.category = category}, domain, text);
}

/* The first two fill in `id` if it is zero, and leave it zero past ITTG_MAX_ID. */
ITTG_EXPORT void ittg_define_queue(struct ittg_track_record *track, const char *name);
ITTG_EXPORT void ittg_define_gpu_clock(struct ittg_clock_record *clock, const char *name);
ITTG_EXPORT void ittg_define_gpu_clock_pair(const struct ittg_clock_pair_record *pair);
ITTG_EXPORT void ittg_define_record(const struct ittg_record *record);

/* Returns a new number for a shader or a pipeline. All the graphics APIs of a process share them.
 */
ITTG_EXPORT uint32_t ittg_define_compiled_object(void);

/* A note tells the reader what was left out, and is written once however often it is given. Readers
 * list the items that share a heading after it. */
ITTG_EXPORT void ittg_define_note(const char *text);
ITTG_EXPORT void ittg_define_note_item(const char *heading, const char *item);

/* Returns this process's writer number. In a forked child the first call takes a new one, and
 * writes the parent's names again. The child has none of the parent's other definitions. */
ITTG_EXPORT uint32_t ittg_define_writer(void);

/* ---- The rest is for the recorder itself. ---- */

uint32_t ittg_definitions_writer_locked(void);

/* `first_pair` was read a while ago, so that the clock's rate is known from the start. */
int ittg_definitions_start(const struct ittg_clock_pair_record *first_pair);
void ittg_definitions_finish_locked(void);

/* A ring may overwrite a name that is not `lasting`. */
void ittg_definitions_name_thread_locked(const struct ittg_thread_name_record *thread,
                                         const char *name, bool lasting);

/* Writes a CPU clock pair if one is due, and returns the ticks at which the next will be. */
uint64_t ittg_definitions_put_due_pair_locked(void);

#endif

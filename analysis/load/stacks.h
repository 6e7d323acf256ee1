/* Turns the places and stacks of `itt-trace record` into the profile's frames. Private to
 * analysis/load/, and used by one thread. A function that reads a record is false if it is
 * malformed. */
#ifndef ITTG_ANALYSIS_LOAD_STACKS_H
#define ITTG_ANALYSIS_LOAD_STACKS_H

#include "analysis/load/symbols.h"

/* The symbols must have been read, and must outlive it. */
struct ittg_stack_reading *ittg_stack_reading_new(struct ittg_loader *loader,
                                                  const struct ittg_loaded_symbols *symbols);

/* Gives the profile its frames, and frees it. */
void ittg_stack_reading_finish(struct ittg_stack_reading *reading, struct ittg_profile *profile);

/* The rest is about this writer, whose names must be bound. */
void ittg_stack_reading_enter(struct ittg_stack_reading *reading, const struct ittg_writer *writer);

/* Reads a PLACE, a GENERATED_PLACE or a STACK, and passes over any other. */
bool ittg_stack_reading_define(struct ittg_stack_reading *reading, struct ittg_event *event);

/* The thread that a stack is of. All but its first three fields start as zero. */
struct ittg_stack_owner {
    uint32_t process; /* Into processes. */
    uint32_t pid;
    uint32_t pid_namespace; /* Zero if it is the writer's. */

    /* Its last stack, outermost first, since the next one shares most of its callers. For g_free.
     */
    struct ittg_known_caller *last_stack;
    size_t last_depth;
};

/* Each returns the innermost frame, or ITTG_NO_INDEX. The first takes the places that end a sample.
 */
uint32_t ittg_stack_reading_take(struct ittg_stack_reading *reading, struct ittg_stack_owner *owner,
                                 struct ittg_event *event, int64_t ns);
uint32_t ittg_stack_reading_find(struct ittg_stack_reading *reading, struct ittg_stack_owner *owner,
                                 uint32_t stack_id, int64_t ns);

#endif

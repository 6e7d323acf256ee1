/* Writes threads' waits: those that a source saw, and the spinning that samples show. One thread at
 * a time. Events must come in about the order of their times. */
#ifndef ITTG_CPU_PERF_HOST_WAIT_WRITER_H
#define ITTG_CPU_PERF_HOST_WAIT_WRITER_H

#include "cpu_perf/host/thread_table.h"
#include "symbols/places.h"

/* All three must outlive it. */
struct ittg_wait_writer *ittg_wait_writer_new(struct ittg_thread_table *threads,
                                              struct ittg_places *places,
                                              struct ittg_definition_room *room);
void ittg_wait_writer_free(struct ittg_wait_writer *writer);

/* Takes in a WAIT, EXEC, EXIT, PAUSE or RESUME, and passes over other events. The last event must
 * be a pause, which ends all spinning. */
void ittg_wait_writer_follow(struct ittg_wait_writer *writer, const struct ittg_cpu_event *event);

/* Takes each sample that is written, with its thread's id and its stack's places. */
void ittg_wait_writer_follow_sample(struct ittg_wait_writer *writer,
                                    const struct ittg_cpu_event *sample, uint32_t thread_id,
                                    const struct ittg_unwound_stack *stack, const uint32_t *places);

#endif

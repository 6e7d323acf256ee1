/* The steps that make a wait graph, by file. make.c has their order. Private to
 * analysis/graph/, and used by one thread. */
#ifndef ITTG_ANALYSIS_GRAPH_STEPS_H
#define ITTG_ANALYSIS_GRAPH_STEPS_H

#include "analysis/graph/wait_graph.h"

/* A wait that nothing is known to have ended. */
static inline struct ittg_graph_wait ittg_graph_wait_new(int64_t begin_ns, int64_t end_ns,
                                                         enum ittg_wait_kind kind,
                                                         enum ittg_wait_source source)
{
    return (struct ittg_graph_wait){.begin_ns = begin_ns,
                                    .end_ns = end_ns,
                                    .woken_ns = begin_ns,
                                    .waker = ITTG_NO_INDEX,
                                    .submit = ITTG_NO_INDEX,
                                    .name = ITTG_NO_INDEX,
                                    .kind = kind,
                                    .source = source};
}

static inline void ittg_graph_wait_set_waker(struct ittg_graph_wait *wait, uint32_t waker,
                                             int64_t ns)
{
    wait->waker = waker;
    wait->woken_ns = CLAMP(ns, wait->begin_ns, wait->end_ns);
}

static inline GArray *ittg_graph_waits_new(void)
{
    return g_array_new(false, false, sizeof(struct ittg_graph_wait));
}

/* overlay.c: gives an actor the parts of `waits` that it has no wait in yet, and frees them. */
void ittg_actor_add_waits(struct ittg_actor *actor, GArray *waits);

/* gpu.c: adds the queues' waits. By thread's track, it lists those for the GPU or the display. */
void ittg_graph_add_gpu_waits(struct ittg_wait_graph *graph, GArray **span_waits);

/* wakes.c: adds and frees those lists, with the waits for ITT objects, and then recorded waits. */
void ittg_graph_add_thread_waits(struct ittg_wait_graph *graph, GArray **span_waits);

/* driver_waits.c: finds the work that the recorded waits for the GPU were for. */
void ittg_graph_find_work_of_driver_waits(const struct ittg_wait_graph *graph);

/* driver_threads.c: gives wakers to those of a thread's `calls` that waited for such a thread. */
void ittg_graph_find_driver_threads(const struct ittg_wait_graph *graph, uint32_t thread,
                                    const GArray *recorded, GArray *calls);

/* timing.c: infers waits and wakers that no record shows. */
void ittg_graph_infer_from_timing(struct ittg_wait_graph *graph);

/* preemption.c: sets an actor's `queued`, once it has all its waits. */
void ittg_graph_add_queued_totals(const struct ittg_wait_graph *graph, uint32_t index);

/* Whether the thread's polling of the clock stands in for work, and so is no wait. It needs the
 * thread's exact waits. */
bool ittg_graph_clock_spins_are_work(const struct ittg_wait_graph *graph, uint32_t actor);

#endif

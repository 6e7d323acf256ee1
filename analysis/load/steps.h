/* The steps that make a timeline, by file. load.c has their order. A function that reads a record
 * is false if the record is malformed. Private to analysis/load/. */
#ifndef ITTG_ANALYSIS_LOAD_STEPS_H
#define ITTG_ANALYSIS_LOAD_STEPS_H

#include "analysis/load/loader.h"

/* What a function is called if no symbol covers its code. */
#define ITTG_NO_SYMBOL_TEXT "(no symbol)"

/* definitions.c: reads a writer's names, tracks and notes, and fits its clocks. */
void ittg_load_definitions(struct ittg_loader *loader, struct ittg_writer *writer);

/* NULL if the thread has no name. Ask for a writer's threads in order. */
const char *ittg_load_thread_name(struct ittg_writer *writer, uint32_t thread, uint32_t tid);

/* threads.c: adds a track for each thread, and gathers its records for the steps below. */
void ittg_load_threads(struct ittg_loader *loader, struct ittg_writer *writer);

/* gpu_waits.c: ties waits to their submits. It leaves each queue's links in order, for the next. */
void ittg_load_gpu_waits(struct ittg_loader *loader, struct ittg_writer *writer);

/* gpu_work.c: adds a track for each queue that was used. */
void ittg_load_gpu_work(struct ittg_loader *loader, struct ittg_writer *writer);

/* compiles.c: gathers what records say of shaders and pipelines, and then adds their compiles. The
 * object is made on first use, and keeps the latest name that it is given. */
void ittg_load_object_name(struct ittg_writer *writer, uint32_t object, uint32_t name, int64_t ns);
void ittg_load_object_part(struct ittg_writer *writer, uint32_t object, uint32_t part);
void ittg_load_compiles(struct ittg_loader *loader, struct ittg_writer *writer);

/* async_spans.c: pairs the edges and adds their tracks. A new array of struct ittg_async_span. */
GArray *ittg_load_async_spans(struct ittg_loader *loader, struct ittg_writer *writer);

/* waits.c: adds the objects that were waited for, and links their releases to the waits. */
void ittg_load_waits(struct ittg_loader *loader, const struct ittg_writer *writer,
                     const GArray *async_spans);

/* metadata.c: finds what each such record is about, and adds arguments and links. */
void ittg_load_metadata(struct ittg_loader *loader, const struct ittg_writer *writer,
                        const GArray *async_spans);

/* counters.c: gathers each counter's samples, and then adds a track for it. */
void ittg_load_counter_sample(struct ittg_writer *writer, uint32_t name, uint32_t unit,
                              struct ittg_sample sample);
void ittg_load_counter_tracks(struct ittg_loader *loader, struct ittg_writer *writer);

/* code.c: gathers the CODE records, and then adds them to the timeline's map. */
bool ittg_load_code_record(struct ittg_loader *loader, struct ittg_writer *writer,
                           struct ittg_event *event);
void ittg_load_code_map(struct ittg_loader *loader, struct ittg_writer *writer);

/* experiments.c: reads a record of `itt-trace causal`, and passes over any other. */
bool ittg_load_experiment_record(struct ittg_loader *loader, struct ittg_event *event);

/* functions.c: makes functions' names fit to show, and puts each stream of calls beside its thread.
 */
void ittg_load_functions(struct ittg_loader *loader);

/* samples.c: reads all that goes into the profile. It may add names and processes. */
void ittg_load_profile(struct ittg_loader *loader);

/* samples.c: gives each record of the writer's definitions, or else of its observations, to `read`.
 */
void ittg_load_observations(struct ittg_loader *loader, const struct ittg_writer *writer,
                            bool definitions, bool (*read)(void *data, struct ittg_event *event),
                            void *data);

/* frames.c: pairs a writer's frame edges. The series need the timeline's tracks and submits. */
void ittg_load_frames(struct ittg_loader *loader, struct ittg_writer *writer);
void ittg_load_series(struct ittg_loader *loader);

/* frames.c: keeps an edge for ittg_load_freezes. */
void ittg_load_loose_edge(struct ittg_loader *loader, const struct ittg_writer *writer,
                          const struct ittg_loaded_frame_edge *edge);

/* frames.c: these two lack all that the steps after them measure. */
struct ittg_frame ittg_load_unmeasured_frame(int64_t begin_ns, int64_t end_ns, uint32_t thread);
struct ittg_series ittg_load_empty_series(const struct ittg_timeline *timeline, uint32_t process,
                                          uint32_t name_index);

/* freezes.c: gathers the ALIVE records, and then extends each writer's life by them. The last adds
 * the unfinished frames, once the series are in order. */
bool ittg_load_sign_of_life(struct ittg_loader *loader, struct ittg_writer *writer,
                            struct ittg_event *event);
void ittg_load_lifetimes(struct ittg_loader *loader);
void ittg_load_freezes(struct ittg_loader *loader);

/* freezes.c: call it while the writer's names are bound. Its threads are the newest tracks. */
void ittg_load_awaited_frames(struct ittg_loader *loader, const struct ittg_writer *writer,
                              guint first_track);

/* series.c: the first takes an array of struct ittg_series. The second needs their GPU times. */
void ittg_load_replaced_windows(GArray *all);
void ittg_load_series_order(struct ittg_timeline *timeline);

/* submit_windows.c: sets the windows of series and submits. It follows the replaced windows. */
void ittg_load_submit_windows(struct ittg_timeline *timeline);

/* frame_gpu.c: sets each frame's GPU times. */
void ittg_load_frame_gpu_times(struct ittg_loader *loader);

/* frame_commands.c: sets each frame's draws and dispatches. */
void ittg_load_frame_commands(struct ittg_timeline *timeline);

/* pass_order.c: numbers the passes of each frame that have the same name. It adds names. */
void ittg_load_pass_order(struct ittg_timeline *timeline);

/* gaps.c: cuts the noted gaps to the timeline's extent, and joins those that overlap. */
void ittg_load_gaps(struct ittg_loader *loader);

/* usage_warnings.c: notes that share a text and have items become one warning. */
void ittg_load_note(struct ittg_loader *loader, const char *text, const char *item);
void ittg_load_usage_warnings(struct ittg_loader *loader);

/* completeness.c: sets `complete`, `damaged`, `lost_events` and `warnings`. */
void ittg_load_completeness(struct ittg_loader *loader);

#endif

/*
 * What the steps of ittg_timeline_load share. Private to analysis/.
 *
 * The first pass reads every writer's definitions and fits its clocks. The second, a process at a
 * time, decodes threads and then places the GPU work that they reported. Frames come last.
 */
#ifndef ITTG_ANALYSIS_LOADER_H
#define ITTG_ANALYSIS_LOADER_H

#include "analysis/clock.h"
#include "analysis/timeline.h"
#include "capture/reader.h"

#define ITTG_UNKNOWN_TEXT "(unknown)"

struct ittg_gpu_clock {
    struct ittg_clock clock;
    const char *device; /* NULL until its record is read. */
    double ns_per_tick;
    uint32_t valid_bits;
};

struct ittg_submit_link {
    uint32_t number;
    uint32_t submit; /* Into the loader's submits. */
};

/* One WORK record. */
struct ittg_work {
    int64_t submitted_ns;
    int64_t seen_ns;
    uint32_t number;
    uint32_t first_span; /* Into its queue's spans. */
    uint32_t span_count;
};

struct ittg_queue {
    const char *name;  /* NULL until its record is read. */
    bool starts_early; /* Its work may start before the call that submits it. */
    uint32_t clock;
    uint32_t valid_bits;
    GArray *links; /* Of struct ittg_submit_link. */
    GArray *work;  /* Of struct ittg_work. */
    GArray *spans; /* Of struct ittg_work_span, whose names index the timeline's. */
};

/* A time in which none of a thread's events is missing. */
struct ittg_stretch {
    int64_t begin_ns;
    int64_t end_ns;
};

struct ittg_edge {
    struct ittg_frame_key key;
    int64_t ns;
    uint32_t series; /* Into names. */
    enum ittg_frame_edge edge;
    uint32_t pauses;
    uint32_t stretch; /* Into its writer's stretches. */
};

struct ittg_loose_frame {
    int64_t begin_ns;
    int64_t end_ns;
    uint32_t process;
    uint32_t series; /* Into names. */
};

struct ittg_name_binding {
    uint32_t id;
    uint32_t name; /* Into names. */
};

struct ittg_writer {
    const struct ittg_chunk_entry *chunks; /* Its definitions, then its threads'. */
    size_t chunk_count;
    size_t definition_chunk_count;

    const char *program; /* NULL if it has no PROCESS record. */
    uint64_t identity;
    uint32_t pid;
    uint32_t process;
    bool ended; /* It left its end mark, or an exec replaced it. */
    uint64_t end_ticks;
    int64_t last_ns; /* The last time at which it is known to have been alive. */

    struct ittg_clock cpu_clock;
    GArray *bindings;    /* Of struct ittg_name_binding. */
    GTree *thread_names; /* See ittg_take_thread_name. */
    GTree *gpu_clocks;   /* Id to struct ittg_gpu_clock. */
    GTree *queues;       /* Id to struct ittg_queue. */
    GArray *edges;       /* Of struct ittg_edge. */
    GArray *stretches;   /* Of struct ittg_stretch. */
};

/* Look-ups use trees and not hash tables, which a crafted file could flood. */
struct ittg_loader {
    struct ittg_reader reader;
    struct ittg_timeline *timeline;
    GArray *writers; /* Of struct ittg_writer. */

    GArray *names; /* These four become the timeline's arrays. */
    GArray *processes;
    GArray *tracks;
    GArray *submits;
    GArray *frames; /* Of struct ittg_loose_frame. */

    GTree *name_index;    /* A struct ittg_name to its index plus one. */
    uint32_t *name_by_id; /* For the writer being decoded: an index plus one, or zero. */

    GPtrArray *warnings;
    GTree *warned;
    uint64_t unmatched_ends;
    uint64_t cut_spans;
    bool definitions_missing;
};

/* definitions.c */

/* The timeline's copy of `text`, made valid UTF-8. */
const char *ittg_keep_text(struct ittg_loader *loader, const char *text);
uint32_t ittg_intern_name(struct ittg_loader *loader, struct ittg_name name);
int ittg_compare_names(const void *left, const void *right, void *unused);

/* Fills in a writer that has only its chunks, and fits its clocks. */
void ittg_read_definitions(struct ittg_loader *loader, struct ittg_writer *writer);
void ittg_writer_clear(struct ittg_writer *writer);

/* Made on first use. */
struct ittg_queue *ittg_writer_queue(struct ittg_writer *writer, uint32_t id);

/* NULL if it has none. Ask for a writer's threads in order. */
const char *ittg_take_thread_name(struct ittg_writer *writer, uint32_t thread, uint32_t tid);

/* threads.c: adds a track for each thread, and gathers submits, GPU work and frame edges. */
void ittg_decode_threads(struct ittg_loader *loader, struct ittg_writer *writer);

/* gpu_work.c: adds a track for each queue that was used. */
void ittg_place_gpu_work(struct ittg_loader *loader, struct ittg_writer *writer);

/* frames.c */
void ittg_pair_frames(struct ittg_loader *loader, struct ittg_writer *writer);

/* Once the timeline has its names, tracks and submits. */
void ittg_build_series(struct ittg_loader *loader);

/* frame_commands.c: sets each frame's draws and dispatches. */
void ittg_count_frame_commands(struct ittg_timeline *timeline);

/* health.c */
void ittg_warn(struct ittg_loader *loader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The writer uses a name, track or clock that the file does not define. */
void ittg_note_undefined(struct ittg_loader *loader, const struct ittg_writer *writer);

/* Sets `complete`, `damaged`, `lost_events` and `warnings`. */
void ittg_judge_health(struct ittg_loader *loader);

#endif

/*
 * What the steps of ittg_timeline_load share. Private to analysis/.
 *
 * The first pass reads every writer's definitions and fits its clocks. The second, a process at a
 * time, decodes threads and then places what they reported: spans that are not on a stack,
 * counters, code and GPU work. Frames come last.
 */
#ifndef ITTG_ANALYSIS_LOAD_LOADER_H
#define ITTG_ANALYSIS_LOAD_LOADER_H

#include "analysis/gaps.h"
#include "analysis/load/clock.h"
#include "analysis/timeline.h"
#include "capture/reader.h"

#define ITTG_UNKNOWN_TEXT "(unknown)"

struct ittg_gpu_clock {
    struct ittg_clock clock;
    const char *device; /* NULL until its record is read. */
    bool in_software;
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
    bool skipped;      /* Its kind is one that a later release adds. */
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
    uint32_t thread;  /* Into tracks. */
    uint32_t stretch; /* Into its writer's stretches. */
};

struct ittg_loose_frame {
    int64_t begin_ns;
    int64_t end_ns;
    uint32_t process;
    uint32_t series; /* Into names. */
    uint32_t thread; /* Into tracks. */
    uint16_t pauses;
    bool opens_series;      /* If it is a presented series' first, it is the program starting. */
    int64_t whole_since_ns; /* From here on, the file has all events of the thread that began it. */
};

/* When a record was written. Records of one thread that share a time keep their order. */
struct ittg_moment {
    int64_t ns;
    uint32_t order;
    uint32_t thread; /* Into tracks. */
};

/* One EDGE record. */
struct ittg_loose_edge {
    struct ittg_key key;
    struct ittg_moment written;
    int64_t ns;
    uint32_t name; /* Both into names, or ITTG_NO_INDEX. */
    uint32_t track;
    uint32_t stretch; /* Into its writer's stretches. */
    uint16_t pauses;
    uint8_t kind, pairing, scope;
};

/* A span or an instant that edges make. */
struct ittg_loose_span {
    const struct ittg_loose_edge *begin;
    const struct ittg_loose_edge *end; /* NULL if it is open or an instant. */
    struct ittg_span span;
    struct ittg_share share;
    uint32_t parent; /* While edges are paired: the span that holds it, or ITTG_NO_INDEX. */
    bool instant;
    struct ittg_place place;
};

/* One ARGUMENT, IDENTITY or LINK record. */
struct ittg_remark {
    enum ittg_record_kind kind;
    enum ittg_subject_kind subject_kind;
    struct ittg_subject subject; /* Unless that kind has a key. */
    struct ittg_key key;
    struct ittg_key id;
    struct ittg_moment written;
    uint32_t name;
    const char *value;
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
    bool observes; /* It is no part of the program. */
    bool ended;    /* It left its end mark, or an exec replaced it. */
    uint64_t end_ticks;
    int64_t last_ns; /* The last time at which it is known to have been alive. */

    struct ittg_clock cpu_clock;
    GArray *bindings;    /* Of struct ittg_name_binding. */
    GTree *thread_names; /* See ittg_take_thread_name. */
    GTree *gpu_clocks;   /* Id to struct ittg_gpu_clock. */
    GTree *queues;       /* Id to struct ittg_queue. */
    GArray *edges;       /* Of struct ittg_edge. */
    GArray *stretches;   /* Of struct ittg_stretch. */
    GArray *loose_edges; /* Of struct ittg_loose_edge. */
    GArray *remarks;     /* Of struct ittg_remark. */
    GArray *pause_times; /* Of int64_t: when pauses began, as far as the file tells. */
    GTree *counters;     /* counters.c's. */
    GArray *code_events; /* code.c's, or NULL. */
    uint32_t record_count;
};

/* What a program did that the user is told of, beside unmatched ends. */
enum ittg_untidy {
    ITTG_UNTIDY_NULL_ID,
    ITTG_UNTIDY_REUSED_ID,
    ITTG_UNTIDY_UNKNOWN_ID,
    ITTG_UNTIDY_BAD_TIME,
    ITTG_UNTIDY_BAD_TEXT,
    ITTG_UNTIDY_KINDS,
};

/* Look-ups use trees and not hash tables, which a crafted file could flood. */
struct ittg_loader {
    struct ittg_reader reader;
    struct ittg_timeline *timeline;
    GArray *writers;    /* Of struct ittg_writer. */
    int64_t horizon_ns; /* What came before is only partly among the chunks; or INT64_MIN. */

    GArray *names; /* These become the timeline's arrays. */
    GArray *processes;
    GArray *tracks;
    GArray *submits;
    GArray *arguments;
    GArray *links;
    GArray *sync_objects;
    GArray *waits;
    GArray *gaps;
    GArray *frames; /* Of struct ittg_loose_frame. */

    GTree *name_index;              /* A struct ittg_name to its index plus one. */
    uint32_t *name_by_id;           /* For the writer being decoded: an index plus one, or zero. */
    uint32_t *stack_category_by_id; /* Its category's bit, if it may be on a stack; else zero. */

    GPtrArray *warnings;
    GTree *warned;
    uint64_t unmatched_ends;
    uint64_t cut_spans;
    uint64_t untidy[ITTG_UNTIDY_KINDS];
    GPtrArray *listed_notes; /* untidy.c's. */
    bool definitions_missing;
};

/* loader.c */

/* Of the chunks that the reader has found. NULL if its watcher ends the load. */
struct ittg_timeline *ittg_load_chunks(const struct ittg_reader *reader, bool live,
                                       int64_t horizon_ns);

/* Names the file before the reader's phrase. */
void ittg_set_reader_error(GError **error, const char *path, const char *cause);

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

/* Fills in `name_by_id` for a writer, or clears it again. */
void ittg_bind_names(struct ittg_loader *loader, const struct ittg_writer *writer, bool bound);

/* The first time from `ns` on at which a pause is known to have begun; else INT64_MAX. */
int64_t ittg_next_pause_ns(const struct ittg_writer *writer, int64_t ns);

/* loose_spans.c: pairs the edges and adds their tracks. A new array of struct ittg_loose_span. */
GArray *ittg_place_loose_spans(struct ittg_loader *loader, struct ittg_writer *writer);
int ittg_compare_keys(const struct ittg_key *a, const struct ittg_key *b);
int ittg_compare_moments(const struct ittg_moment *a, const struct ittg_moment *b);

/* waits.c: adds the objects that were waited for, and links their releases to the waits. */
void ittg_gather_waits(struct ittg_loader *loader, const struct ittg_writer *writer,
                       const GArray *loose_spans);

/* remarks.c: finds what each is about, and adds arguments and links. */
void ittg_resolve_remarks(struct ittg_loader *loader, const struct ittg_writer *writer,
                          const GArray *loose_spans);

/* counters.c */
void ittg_add_sample(struct ittg_writer *writer, uint32_t name, uint32_t unit,
                     struct ittg_sample sample);
void ittg_add_counter_tracks(struct ittg_loader *loader, struct ittg_writer *writer);

/* code.c. The first is false for a malformed record. */
bool ittg_read_code(struct ittg_loader *loader, struct ittg_writer *writer,
                    struct ittg_event *event);
void ittg_map_code(struct ittg_loader *loader, struct ittg_writer *writer);

/* experiments.c: takes any definition. False if it is one of the experiments' and malformed. */
bool ittg_read_experiment(struct ittg_loader *loader, struct ittg_event *event);

/* gaps.c. A noted gap may overlap others, and reach beyond the timeline. They are settled once the
 * timeline has its series and its extent. */
void ittg_note_gap(struct ittg_loader *loader, struct ittg_gap gap);
void ittg_settle_gaps(struct ittg_loader *loader);

/* untidy.c */

/* Notes that share a text and have items become one warning. */
void ittg_take_note(struct ittg_loader *loader, const char *text, const char *item);
void ittg_warn_of_untidiness(struct ittg_loader *loader);

/* gpu_work.c: adds a track for each queue that was used. */
void ittg_place_gpu_work(struct ittg_loader *loader, struct ittg_writer *writer);

/* early_work.c: by submit, how much of its GPU time may be a wait for commands. To be freed. */
int64_t *ittg_find_doubtful_work(const struct ittg_timeline *timeline);

/* frames.c */

/* Across a gap, two edges may be far apart, and must not be taken for one long frame or span. */
bool ittg_nothing_lost(const struct ittg_writer *writer, uint32_t begin_stretch, int64_t begin_ns,
                       uint32_t end_stretch, int64_t end_ns);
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

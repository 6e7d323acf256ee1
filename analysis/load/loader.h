/* The state that the steps of a load share. Private to analysis/load/, and used by one thread. */
#ifndef ITTG_ANALYSIS_LOAD_LOADER_H
#define ITTG_ANALYSIS_LOAD_LOADER_H

#include "analysis/gaps.h"
#include "analysis/load/clock.h"
#include "analysis/timeline.h"
#include "capture/reader.h"

struct ittg_gpu_clock {
    struct ittg_clock clock;
    const char *device; /* NULL until its record is read. */
    bool in_software;
    double ns_per_tick;
    uint32_t valid_bits;
};

/* One SUBMIT record. */
struct ittg_submit_link {
    uint32_t number;
    uint32_t submit; /* Into the loader's submits. */
};

/* One GPU_WAIT record. Its submit is found later. */
struct ittg_loaded_gpu_wait {
    struct ittg_gpu_wait wait;
    uint32_t track;
    uint32_t number;
};

/* One WORK record. */
struct ittg_loaded_work {
    int64_t submitted_ns;
    int64_t seen_ns;
    uint32_t number;
    uint32_t first_span; /* Into its queue's spans. */
    uint32_t span_count;
    uint32_t first_stamp; /* Into its queue's stamps. */
    uint32_t stamp_count;
};

/* A stamp that has an issue. */
struct ittg_loaded_stamp {
    uint64_t ticks;
    int64_t issued_ns;
    enum ittg_stamp_kind kind;
};

struct ittg_loaded_queue {
    const char *name;  /* NULL until its record is read. */
    bool skipped;      /* Its kind is one that a later release adds. */
    bool starts_early; /* Its work may start before the call that submits it. */
    uint32_t clock;
    uint32_t valid_bits;
    GArray *links;  /* Of struct ittg_submit_link. */
    GArray *work;   /* Of struct ittg_loaded_work. */
    GArray *spans;  /* Of struct ittg_work_span, whose names index the timeline's. */
    GArray *stamps; /* Of struct ittg_loaded_stamp. */
    GArray *draws;  /* Of struct ittg_draw, beside `spans`. It may be shorter. */
};

/* What COMPILE and RENAME records say of one shader or pipeline. */
struct ittg_compiled_object {
    int64_t named_ns;
    uint32_t name;     /* Into names, or ITTG_NO_INDEX. */
    uint32_t owner;    /* The first object that it went into; or zero. */
    uint32_t pipeline; /* Into names, once the writer has been read. */
    bool is_listed;
};

/* One COMPILE record. */
struct ittg_loaded_compile {
    struct ittg_compile compile;
    int64_t ns;
    uint32_t object;
};

/* A time in which none of a thread's events is missing. */
struct ittg_intact_period {
    int64_t begin_ns;
    int64_t end_ns;
};

/* One FRAME_EDGE record. */
struct ittg_loaded_frame_edge {
    struct ittg_frame_key key;
    int64_t ns;
    uint32_t series; /* Into names. */
    enum ittg_frame_edge edge;
    struct ittg_presentation_record presentation;
    uint32_t pauses;
    uint32_t thread; /* Into tracks. */
    uint32_t period; /* Into its writer's periods. */
};

/* The last edge of its key, or a change to a window. It may be where a freeze began. */
struct ittg_loose_edge {
    int64_t ns;
    uint32_t process;
    uint32_t series; /* Into names. */
    uint32_t thread; /* Into tracks. */
    enum ittg_frame_edge edge;
    const struct ittg_writer *writer;
    bool is_repeated;     /* It is from a sign of life, and the edge itself may be gone. */
    bool ends_its_stream; /* No chunk is missing between it and its thread's last in the file. */
};

/* A frame that is not yet in its series. */
struct ittg_paired_frame {
    int64_t begin_ns;
    int64_t end_ns;
    uint32_t process;
    uint32_t series; /* Into names. */
    uint32_t thread; /* Into tracks. */
    struct ittg_presentation_record presentation;
    uint16_t pauses;
    bool opens_series;      /* It may be the program's start-up, if it is a series' first. */
    int64_t whole_since_ns; /* From here on, the file has all events of the thread that began it. */
};

/* When a record was written. Records of one thread that share a time keep their order. */
struct ittg_record_time {
    int64_t ns;
    uint32_t order;
    uint32_t thread; /* Into tracks. */
};

/* One EDGE record. */
struct ittg_async_edge {
    struct ittg_key key;
    struct ittg_record_time written;
    int64_t ns;
    uint32_t name; /* Both into names, or ITTG_NO_INDEX. */
    uint32_t track;
    uint32_t period; /* Into its writer's periods. */
    uint16_t pauses;
    uint8_t kind, pairing, scope;
};

/* A span or an instant that edges make. */
struct ittg_async_span {
    const struct ittg_async_edge *begin;
    const struct ittg_async_edge *end; /* NULL if it is open or an instant. */
    struct ittg_span span;
    struct ittg_span_times share;
    uint32_t parent; /* While edges are paired: the span that holds it, or ITTG_NO_INDEX. */
    bool instant;
    struct ittg_place place;
};

/* One ARGUMENT, IDENTITY or LINK record. */
struct ittg_metadata {
    enum ittg_record_kind kind;
    enum ittg_subject_kind subject_kind;
    struct ittg_subject subject; /* For a kind with a key, it is found later. */
    struct ittg_key key;
    struct ittg_key id;
    struct ittg_record_time written;
    uint32_t name;
    const char *value;
};

/* What one of a writer's ids stands for. */
struct ittg_name_binding {
    uint32_t id;
    uint32_t name; /* Into names. */
};

/* One process image, from a fork or an exec to the next. */
struct ittg_writer {
    const struct ittg_chunk_entry *chunks; /* Its definitions, then its threads'. */
    size_t chunk_count;
    size_t definition_chunk_count;

    const char *program; /* NULL if it has no PROCESS record. */
    uint64_t identity;
    uint32_t pid;
    uint32_t pid_namespace; /* Zero if it is not known. */
    uint32_t process;
    bool observes;          /* It is no part of the program. */
    bool ended;             /* It left its end mark, or an exec replaced it. */
    bool was_interrupted;   /* It exited from a signal's handler, while a frame was overdue. */
    bool has_skipped_names; /* So an id that nothing bears may be that of something skipped. */
    uint64_t end_ticks;
    int64_t last_ns; /* The last time at which it is known to have been alive. */

    struct ittg_clock cpu_clock;
    GArray *bindings;       /* Of struct ittg_name_binding. */
    GTree *thread_names;    /* See ittg_load_thread_name. */
    GTree *gpu_clocks;      /* Id to struct ittg_gpu_clock. */
    GTree *queues;          /* Id to struct ittg_loaded_queue. */
    GArray *edges;          /* Of struct ittg_loaded_frame_edge. */
    GArray *awaited;        /* Of struct ittg_awaited_frame, from its last sign of life; or NULL. */
    GArray *periods;        /* Of struct ittg_intact_period. */
    GArray *async_edges;    /* Of struct ittg_async_edge. */
    GArray *metadata;       /* Of struct ittg_metadata. */
    GArray *pause_times;    /* Of int64_t: when pauses began, as far as the file tells. */
    GTree *counters;        /* A name to its samples so far. Only counters.c looks inside. */
    GArray *code_events;    /* Of struct ittg_code_event, or NULL. */
    uint32_t record_count;  /* So far. It orders the records that share a time. */
    GArray *gpu_waits;      /* Of struct ittg_loaded_gpu_wait. */
    GArray *queue_waits;    /* Of struct ittg_queue_wait_record. */
    GArray *compiles;       /* Of struct ittg_loaded_compile. */
    GTree *compiled;        /* An object's number to its struct ittg_compiled_object. */
    uint32_t totals_thread; /* The stream that holds its threads' totals; or zero. */
};

/* What a program did that the user is told of, beside unmatched ends. */
enum ittg_misuse {
    ITTG_MISUSE_NULL_ID,
    ITTG_MISUSE_REUSED_ID,
    ITTG_MISUSE_UNKNOWN_ID,
    ITTG_MISUSE_BAD_TIME,
    ITTG_MISUSE_BAD_TEXT,
    ITTG_MISUSE_KINDS,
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
    GArray *compiles;
    GArray *gpu_waits;
    GArray *queue_waits;
    GArray *arguments;
    GArray *links;
    GArray *sync_objects;
    GArray *waits;
    GArray *gaps;
    GArray *frames;        /* Of struct ittg_paired_frame. */
    GArray *loose_edges;   /* Of struct ittg_loose_edge. */
    GArray *signs_of_life; /* Of struct ittg_alive_record: those that name a process. */

    GTree *name_index;              /* A struct ittg_name to its index plus one. */
    uint32_t *name_by_id;           /* For the writer being decoded: an index plus one, or zero. */
    uint32_t *stack_category_by_id; /* Its category's bit, if it may be on a stack; else zero. */

    GPtrArray *warnings;
    GTree *warned;
    uint64_t unmatched_ends;
    uint64_t cut_spans;
    uint64_t misuses[ITTG_MISUSE_KINDS];
    GPtrArray *listed_notes; /* Only usage_warnings.c looks inside. */
    bool definitions_missing;
};

static inline struct ittg_name *ittg_loader_name(const struct ittg_loader *loader, uint32_t index)
{
    return &g_array_index(loader->names, struct ittg_name, index);
}

/* Returns the index of the name. The texts are copied. */
uint32_t ittg_loader_add_name(struct ittg_loader *loader, struct ittg_name name);
int ittg_loader_compare_names(const void *left, const void *right, void *unused);

/* Orders the keys of a tree that are numbers, and not pointers. */
int ittg_loader_compare_ids(const void *left, const void *right, void *unused);

/* Fills in `name_by_id` for a writer, or clears it again. */
void ittg_loader_bind_names(struct ittg_loader *loader, const struct ittg_writer *writer,
                            bool bound);

/* ITTG_NO_INDEX unless a bound id is of a name in that category. */
uint32_t ittg_loader_find_name(const struct ittg_loader *loader, uint32_t id,
                               enum ittg_category category);

/* The timeline's copy of `text`, made valid UTF-8. */
const char *ittg_loader_keep_text(struct ittg_loader *loader, const char *text);

/* Adds a sentence for the user, unless it is there already. */
void ittg_loader_warn(struct ittg_loader *loader, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* The writer uses a name, track or clock that the file does not define. */
void ittg_loader_note_undefined(struct ittg_loader *loader, const struct ittg_writer *writer);

/* The gap may overlap others, and reach beyond the timeline. */
void ittg_loader_note_gap(struct ittg_loader *loader, struct ittg_gap gap);

/* Call it on a writer that is all zero but for its chunks. */
void ittg_writer_init(struct ittg_writer *writer);
void ittg_writer_clear(struct ittg_writer *writer);

/* The queue is made on first use. */
struct ittg_loaded_queue *ittg_writer_queue(struct ittg_writer *writer, uint32_t id);

/* The first time from `ns` on at which a pause is known to have begun; else INT64_MAX. */
int64_t ittg_writer_next_pause_ns(const struct ittg_writer *writer, int64_t ns);

/* Whether the file has all that both threads wrote between two edges. If not, the two may be far
 * apart, and must not be taken for one long frame or span. */
bool ittg_writer_lost_nothing(const struct ittg_writer *writer, uint32_t begin_period,
                              int64_t begin_ns, uint32_t end_period, int64_t end_ns);

int ittg_key_compare(const struct ittg_key *a, const struct ittg_key *b);
int ittg_record_time_compare(const struct ittg_record_time *a, const struct ittg_record_time *b);

#endif

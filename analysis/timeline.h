/*
 * A capture, understood: begins paired with ends, every clock mapped to CLOCK_MONOTONIC, frames
 * numbered, submits tied to their GPU work.
 *
 * The timeline owns all that it points to. It never changes after loading, so any thread may read
 * it. Texts are valid UTF-8 but otherwise the traced program's: escape them for where they go.
 */
#ifndef ITTG_ANALYSIS_TIMELINE_H
#define ITTG_ANALYSIS_TIMELINE_H

#include "analysis/category.h"
#include "analysis/packed_samples.h"
#include "capture/format.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

#define ITTG_NO_TIME INT64_MIN /* Not measured. */
#define ITTG_NO_INDEX UINT32_MAX
#define ITTG_NO_COUNT UINT32_MAX
#define ITTG_UNKNOWN_TEXT "(unknown)" /* Stands for a text that the file lacks. */

/* About 36 years. Times are kept within this of zero, so a few may be added with no overflow. */
#define ITTG_MAX_NS (INT64_C(1) << 60)

static inline int64_t ittg_clamp_ns(int64_t ns)
{
    return CLAMP(ns, -ITTG_MAX_NS, ITTG_MAX_NS);
}

/* For a time as the file gives it. */
static inline int64_t ittg_stored_ns(uint64_t ns)
{
    return (int64_t)MIN(ns, (uint64_t)ITTG_MAX_NS);
}

/* The domain of every GError from analysis/. The message tells the cause; the code is zero. */
#define ITTG_ERROR g_quark_from_static_string("itt-trace")

/* Equal names from different processes are one name. Conclude nothing from its texts. */
struct ittg_name {
    enum ittg_category category;
    enum ittg_role role;
    uint32_t flags;     /* Of enum ittg_name_flags. */
    bool lacks_symbol;  /* A function whose text is only its address, or says that it has none. */
    bool is_generated;  /* Such a function is in no file, but in a JIT compiler's code. */
    uint8_t origin;     /* Of a function that was on a stack: an enum ittg_function_origin. */
    uint64_t number;    /* See enum ittg_category. */
    const char *domain; /* Empty if it has none. */
    const char *text;
};

struct ittg_span {
    int64_t begin_ns;
    int64_t end_ns;      /* For an open span, the last time at which its process was known alive. */
    uint32_t name : 29;  /* Into names. */
    uint32_t open : 1;   /* It never ended, or its end is not in the file. */
    uint32_t cut : 1;    /* It is open because a pause hid a part of it. */
    uint32_t gapped : 1; /* Some of what happened within it is not in the file. */
    uint32_t submit;     /* Into submits, for a submit call and for GPU work; else ITTG_NO_INDEX. */
};

/* What a finished span adds to its name's statistics, on tracks whose lanes do not show nesting. */
struct ittg_span_times {
    int64_t total_ns;
    int64_t self_ns;
};

/* What is known of a draw or a dispatch, beside its span. It is all zero for any other span. */
struct ittg_draw {
    uint32_t pipeline; /* Into names, or ITTG_NO_INDEX. */
    uint32_t call;     /* Into names. */
    uint32_t count;    /* Of the unit, in each instance. */
    uint32_t instances;
    uint16_t unit; /* An enum ittg_draw_unit. */
    bool is_known;
};

/* Spans in time order that do not overlap. */
struct ittg_lane {
    struct ittg_span *spans;
    size_t span_count;
    struct ittg_span_times *shares; /* One for each span; NULL on a thread or a queue. */
    struct ittg_draw *draws;        /* One for each span; NULL if all would be zero. */
    uint32_t categories; /* On a thread or its calls: a bit for each that its spans have. */
};

/* Packed, since there may be a hundred million. */
struct __attribute__((packed, aligned(4))) ittg_instant {
    int64_t time_ns;
    uint32_t name : 29;
    enum ittg_scope scope : 3;
};

struct ittg_extremes {
    double min, max; /* The wrong way round if there is no value. */
};

struct ittg_counter_track {
    uint32_t name;          /* Into names. */
    const char *unit;       /* Of one sample. These three may be empty. */
    const char *total_unit; /* Of the figure for a longer time. */
    const char *description;
    bool is_amount; /* The figure for a longer time is the samples' sum, and not their mean. */
    struct ittg_packed_samples samples; /* In time order. There is at least one. */
    int64_t end_ns;                     /* Until when the last one holds. */
    struct ittg_extremes *peaks;        /* For ittg_counter_extremes. */
};

/* The kernel's totals for a thread. */
struct ittg_thread_times {
    int64_t time_ns;
    int64_t running_ns;
    int64_t queued_ns; /* Able to run, but waiting for a core; or ITTG_NO_TIME. */
};

/* A time between two stamps of a GL context in which the GPU may have been waiting for commands. */
struct ittg_gpu_lull {
    int64_t begin_ns;
    int64_t end_ns;
    int64_t idle_before_ns; /* The length of the queue's earlier lulls that are idle. */
    bool is_idle;           /* It is known to have waited, and so this is no part of any work. */
};

struct ittg_process {
    uint32_t pid;
    const char *name;       /* After an exec, the last program's. */
    uint32_t pid_namespace; /* Zero if it is not known. */
};

enum ittg_track_kind {
    ITTG_TRACK_THREAD,
    ITTG_TRACK_GPU_QUEUE,   /* A Vulkan queue or a GL context. */
    ITTG_TRACK_NESTED,      /* Tasks that the program put on a track of its own, or gave times. */
    ITTG_TRACK_OVERLAPPING, /* Overlapped tasks, regions and events. */
    ITTG_TRACK_WAITS,       /* A thread's waits for synchronisation objects. */
    ITTG_TRACK_COUNTER,
    ITTG_TRACK_FUNCTIONS, /* A thread's calls. One that has nothing else keeps them on its own
                             track. */
};

/* On a thread, lane N holds the spans at depth N. On a GPU queue the submissions come first, then
 * the command buffers, then labels and passes, each below the spans that contain it. The same goes
 * for the other spans, which are beside a thread or on a track that the program named. */
struct ittg_track {
    enum ittg_track_kind kind;
    uint32_t process; /* Into processes. */
    uint32_t tid;     /* Zero unless it is a thread or beside one. */
    uint32_t thread;  /* Into tracks, if it has a tid: itself, or the thread that it is beside. */
    const char *name;
    const char *device; /* A queue's GPU, if it has timestamps; else NULL. */
    bool in_software;   /* That device is a driver that draws on the CPU. */
    bool approximate;   /* Its clock was placed by its submissions, not by calibration. */
    bool starts_early;  /* A GL context: its work may start before the call that submits it. */
    struct ittg_lane *lanes;
    uint32_t lane_count;
    struct ittg_instant *instants; /* In time order. */
    size_t instant_count;
    struct ittg_thread_times *times; /* A thread's at the edges of frames, in time order. */
    size_t times_count;
    struct ittg_gpu_lull *lulls; /* A queue's, in time order and apart. */
    size_t lull_count;
    struct ittg_counter_track *counter; /* NULL for any other kind. */
};

#define ITTG_INSTANTS_LANE (ITTG_NO_INDEX - 1)

/* Where a span or an instant is. With no lane it is a whole track, and with no track nowhere. */
struct ittg_place {
    uint32_t track;
    uint32_t lane;
    size_t index;
};

#define ITTG_NOWHERE ((struct ittg_place){ITTG_NO_INDEX, ITTG_NO_INDEX, 0})

/* A span, an instant or a group, which have names; else a thread, a process, or nothing known. */
struct ittg_subject {
    struct ittg_place place;
    uint32_t name; /* Into names, or ITTG_NO_INDEX. */
    bool process;
};

/* Metadata; or, if its name is a relation, that relation to the thing that `value` names. */
struct ittg_argument {
    struct ittg_subject subject;
    int64_t time_ns;
    uint32_t thread; /* Into tracks: the one that gave it. */
    uint32_t name;
    const char *value;
};

/* From a release to the wait that it ended, or between two related spans. It never goes back. */
struct ittg_link {
    struct ittg_place from, to;
    int64_t from_ns, to_ns;
};

/* A lock or the like. It is known by its address and its name together. */
struct ittg_sync_object {
    uint64_t address;
    uint32_t process;
    uint32_t name;
};

struct ittg_wait {
    struct ittg_place place;
    uint32_t object; /* Into sync_objects. */
    bool cancelled;
};

/* frame_figures.h has the CPU's side. */
struct ittg_frame {
    int64_t begin_ns;
    int64_t end_ns;
    int64_t gpu_busy_ns; /* The union of its submissions; ITTG_NO_TIME if mostly in doubt. */
    int64_t gpu_sure_ns; /* That, less all lulls. Both are ITTG_NO_TIME with no timed work. */
    uint32_t draws;      /* In those submissions. Both ITTG_NO_COUNT if they were not counted. */
    uint32_t dispatches;
    int64_t gpu_begin_ns; /* The bounds of that union. These three are valid if gpu_sure_ns is. */
    int64_t gpu_end_ns;
    int64_t gpu_latency_ns; /* From the first of the calls to the start of its work. */
    struct ittg_presentation_record presentation; /* All zero if it is not known. */
    uint32_t thread;                              /* Into tracks: the one that ended it. */
    bool follows_gap; /* A pause or a ring may have taken frames from just before it. */
    bool unfinished;  /* The program froze in it. It ends when that was last known to be so. */
};

/* Frames by their begin; a frame's index is its place. A series has at least one, and only its last
 * can be unfinished. */
struct ittg_series {
    const char *source; /* The domain of the API that reported it, or "itt". */
    const char *name;
    uint64_t api_level;    /* See enum ittg_api_level. */
    bool presented;        /* Each frame ends as a present returns. */
    bool both_ends_marked; /* The program marked each begin and end, so time may lie between. */
    uint32_t process;
    struct ittg_frame *frames;
    size_t frame_count;
    bool starts_up; /* Frame 0 ends at a first present, and no pause or ring hid earlier ones. */
    /* Where a program replaced its window, all its series in turn have the same number here. Frame
     * 0 of a later one runs from the last present of the one before. */
    uint32_t lineage;
    /* If the process has several windows in its API: a bit for this one, and those of the rest. */
    uint64_t window, other_windows;
    uint32_t name_index;       /* Into names. */
    bool after_pause;          /* Recording had been paused before its first frame. */
    bool froze_between_frames; /* Its unfinished frame is the time since the last one's end. */
};

/* One submit call; or a part of one, if it has batches that wait for semaphores after its first
 * work. Those follow one another, and the call's span has the last. */
struct ittg_submit {
    int64_t submit_ns;    /* When the call began. */
    int64_t gpu_begin_ns; /* Both ITTG_NO_TIME if the GPU's side was not measured. */
    int64_t gpu_end_ns;
    uint64_t windows; /* The bits of the series that its work reaches; zero if not known. */
    uint32_t target;  /* Into names: the series that its record gives; or ITTG_NO_INDEX. */
    bool has_several_targets, of_overlay;
    uint32_t thread;      /* Into tracks. */
    uint32_t thread_lane; /* Where the call's span is. */
    uint32_t queue;       /* Into tracks. */
    uint32_t gpu_lane;    /* Of the queue: it holds the whole work. Or ITTG_NO_INDEX. */
    uint32_t call;        /* Into names. Its domain is the API. */
    uint32_t draws;       /* Both ITTG_NO_COUNT if they were not counted. */
    uint32_t dispatches;
    int64_t stamping_ns; /* The CPU time of our own stamps, if they were counted; else zero. */
};

/* A call's work on one shader or pipeline. A call may have several, which share its time evenly. */
struct ittg_compile {
    struct ittg_place place;
    uint32_t name;     /* Into names: what it worked on. */
    uint32_t pipeline; /* Into names: the first pipeline that this went into, or else `name`. */
    bool is_creation;  /* It is the first in the file for an object that went into no other. */
    bool at_first_use;
};

/* A thread's call, or run of polls, that did not end until a submission was finished. */
struct ittg_gpu_wait {
    int64_t begin_ns;
    int64_t end_ns;  /* ITTG_NO_TIME for a call, whose span has its end. */
    uint32_t thread; /* Into tracks. */
    uint32_t call;   /* Into names. */
    uint32_t submit; /* ITTG_NO_INDEX if there was none, or it is not in the file. */
    bool for_display;
};

/* Both are into submits. The first does not start until the second is finished. */
struct ittg_queue_wait {
    uint32_t submit;
    uint32_t awaited;
};

/* Holds a result that is computed from the timeline on first use, and freed with it. */
struct ittg_timeline_cache {
    void *result; /* For g_once_init_enter. */
    GDestroyNotify free;
};

struct ittg_timeline {
    int64_t begin_ns; /* Of everything in it; equal if it holds no event. */
    int64_t end_ns;

    struct ittg_name *names;
    uint32_t name_count;
    struct ittg_process *processes;
    uint32_t process_count;
    uint32_t traced_process_count;  /* The first ones. The rest are ours, and only watched. */
    uint32_t counted_process_count; /* The first of those. Only `cause_events` show the rest. */
    struct ittg_track *tracks; /* By process; within one, threads and their calls come first. */
    uint32_t track_count;
    uint32_t thread_count;      /* Those with a track, and those that were only sampled. */
    struct ittg_series *series; /* The primary series first. */
    uint32_t series_count;
    struct ittg_submit *submits; /* By submit_ns. */
    uint32_t submit_count;

    uint32_t compile_count;
    struct ittg_compile *compiles; /* By place. */

    uint32_t gpu_wait_count, queue_wait_count;
    struct ittg_gpu_wait *gpu_waits;        /* By thread, and then by begin. */
    struct ittg_queue_wait *queue_waits;    /* By submit. */
    struct ittg_timeline_cache *wait_graph; /* See graph/wait_graph.h. */

    uint32_t argument_count, link_count, sync_object_count, wait_count;
    struct ittg_argument *arguments; /* By the place of their subject. */
    struct ittg_link *links;         /* By to_ns. */
    struct ittg_sync_object *sync_objects;
    struct ittg_wait *waits; /* By object. */
    struct ittg_gap *gaps;   /* See gaps.h. */
    size_t gap_count;
    struct ittg_code_map *code;           /* See code.h. */
    struct ittg_profile *profile;         /* See profile.h. */
    struct ittg_experiments *experiments; /* See experiments.h. */

    uint64_t events;          /* A span's begin and end count as two. */
    uint64_t observer_events; /* Those of them that are counters from a process that watched. */
    /* Waits, wakes and light samples. They differ from run to run, so they are not among `events`.
     * Nor are the threads that only they show in `thread_count`. */
    uint64_t cause_events;
    uint64_t lost_events;
    bool complete;
    bool live;    /* It is the newest part of a run that goes on: see tail.h. */
    bool trimmed; /* It is live, and leaves out the start of the run. */
    bool damaged; /* Parts of the file failed their checks and were left out. */

    /* Sentences for the user, NULL-terminated: why the capture is not complete, what the recorder
     * left out, which times are approximate. */
    char **warnings;

    GStringChunk *texts; /* Holds the texts above. */
};

static inline uint64_t ittg_timeline_all_events(const struct ittg_timeline *timeline)
{
    return timeline->events + timeline->cause_events;
}

#endif

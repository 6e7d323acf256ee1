/* Where events about threads come from: perf events, timers and hooks in the program, and the
 * watcher. One thread at a time may use a source. */
#ifndef ITTG_CPU_PERF_HOST_SOURCE_H
#define ITTG_CPU_PERF_HOST_SOURCE_H

#include "capture/format.h"
#include "cpu_perf/host/pid_map.h"
#include "cpu_perf/sample_shm.h"
#include "symbols/mapped_range.h"

#include <glib.h>
#include <stdbool.h>
#include <sys/types.h>

enum ittg_cpu_event_kind {
    ITTG_CPU_SAMPLE, /* `data` is the copy of the stack. */
    ITTG_CPU_MAP,    /* Code was mapped. `data` is its path. */
    ITTG_CPU_NAME,   /* `data` is the thread's new name. */
    ITTG_CPU_EXEC,   /* `data` is the new program's name. */
    ITTG_CPU_FORK,   /* A thread or a process was created. */
    ITTG_CPU_EXIT,
    ITTG_CPU_SWITCH,
    ITTG_CPU_WAIT, /* Its time is its end. If it has `registers`, `data` is a copy of the stack. */
    ITTG_CPU_WAKE,
    ITTG_CPU_TOTALS,
    ITTG_CPU_GAP, /* The kernel dropped events, so no thread's state is known. */
    ITTG_CPU_PAUSE,
    ITTG_CPU_RESUME,
};

/* The sample writer fills in the record's thread, stack and name. */
struct ittg_observed_wait {
    struct ittg_wait_record record;
    uint64_t relocked; /* The key of a condition's lock; or zero. */
    /* Where it returns to, and the stack pointer there. A wait with no copy of the stack has the
     * stack of the thread's last one with the same two. */
    uint64_t site, site_stack;
    bool is_glimpse; /* It is written as a struct ittg_glimpse_record, with this holder. */
    uint32_t holder;
    char program[ITTG_COMM_SIZE]; /* What its process calls itself; or empty. */
};

struct ittg_cpu_event {
    enum ittg_cpu_event_kind kind;
    uint32_t pid; /* Both are of our own namespace. */
    uint32_t tid;
    uint32_t size; /* Of `data`. */
    uint64_t ns;   /* CLOCK_MONOTONIC */
    union {
        struct {
            struct ittg_mapped_range range;
            uint64_t seen_ns;           /* When it is known to have been mapped. */
            struct ittg_module *module; /* The sampler fills this in. */
        };
        struct {
            uint32_t pid, tid;
        } parent;
        uint32_t state; /* The one that a switch leads to. */
        struct {
            uint64_t weight_ns;
            uint64_t unloaded_ns; /* As in a timer's slot. */
            uint32_t tag;         /* From the sampling timer's client, or zero. */
        };
        struct ittg_observed_wait wait;
        struct ittg_wake_record wake;
        struct ittg_thread_totals_record totals;
    };
    struct ittg_thread_ids own_ids;   /* The sampler fills this in. */
    struct ittg_registers *registers; /* These two are in the same allocation, or NULL. */
    const char *object_name;
    char data[]; /* Followed by a zero. */
};

/* Appends an event, for g_free, with a copy of `data` and of what `fields` points to. */
void ittg_cpu_event_add(GPtrArray *events, struct ittg_cpu_event fields, const void *data,
                        size_t size);

struct ittg_sample_source {
    /* Appends what has arrived, in any order. Returns how many events were lost. */
    uint64_t (*take)(struct ittg_sample_source *source, GPtrArray *events);
    void (*close)(struct ittg_sample_source *source);
    struct ittg_pid_map *pids; /* The sampler sets this before it first takes. */
    bool describes_processes;  /* It tells of mappings, names and exits. */
    bool sees_switches;
    /* The sampling period, if the samples that fall in the kernel are withheld. Otherwise zero. */
    uint64_t withheld_period_ns;
};

struct ittg_perf_request {
    uint32_t hz;
    bool switches; /* They cost the program about 2 µs each. */
};

/* Zero if this user may sample with perf events; else an errno value. */
int ittg_perf_source_probe(struct ittg_perf_request request);

/* These two return NULL and set errno if they fail. Perf events follow a process from its next
 * exec, with all its threads and descendants. */
struct ittg_sample_source *ittg_perf_source_open(pid_t process, struct ittg_perf_request request);

/* Timers run in the preload, which finds the source through a variable that this sets. */
struct ittg_sample_source *ittg_timer_source_open(uint64_t run_id, uint32_t hz,
                                                  char ***environment);

/* Perf events copy one stack, which on Wine's Unix side does not lead to the program. After this,
 * the timers sample only there, and are not even started in other programs. */
void ittg_timer_source_limit_to_wine(struct ittg_sample_source *source);

/* Whether this kernel holds a timer's signal back until the thread returns to its own code. Others
 * may interrupt a call that is about to sleep. */
bool ittg_timer_source_is_harmless(void);

#endif

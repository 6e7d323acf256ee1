/*
 * How a module's static part and a collector meet. The layouts are those of Intel's ITT API 3.0,
 * so that either half works with the other's counterpart from Intel.
 *
 * A collector exports __itt_api_init. A static part calls it once, holding its global's mutex, and
 * the collector writes the slot of every row.
 */
#ifndef ITTG_ITT_API_ABI_H
#define ITTG_ITT_API_ABI_H

#include <ittnotify.h>
#include <pthread.h>

#if UINTPTR_MAX > UINT32_MAX
#define ITTG_COLLECTOR_VARIABLE "INTEL_LIBITTNOTIFY64"
#define ITTG_JIT_VARIABLE "INTEL_JIT_PROFILER64"
#else
#define ITTG_COLLECTOR_VARIABLE "INTEL_LIBITTNOTIFY32"
#define ITTG_JIT_VARIABLE "INTEL_JIT_PROFILER32"
#endif

#define ITTG_COLLECTOR_SONAME "libitt_trace.so"

/* This names an int in the runtime, which is set once it binds the modules loaded before it. */
#define ITTG_BINDING_SYMBOL "ittg_collector_is_binding"

enum ittg_itt_group {
    ITTG_ITT_GROUP_LEGACY = 1 << 0,
    ITTG_ITT_GROUP_CONTROL = 1 << 1,
    ITTG_ITT_GROUP_THREAD = 1 << 2,
    ITTG_ITT_GROUP_MARK = 1 << 3,
    ITTG_ITT_GROUP_SYNC = 1 << 4,
    ITTG_ITT_GROUP_FSYNC = 1 << 5,
    ITTG_ITT_GROUP_JIT = 1 << 6,
    ITTG_ITT_GROUP_MODEL = 1 << 7,
    ITTG_ITT_GROUP_COUNTER = 1 << 8,
    ITTG_ITT_GROUP_FRAME = 1 << 9,
    ITTG_ITT_GROUP_STITCH = 1 << 10,
    ITTG_ITT_GROUP_HEAP = 1 << 11,
    ITTG_ITT_GROUP_STRUCTURE = 1 << 12,
    ITTG_ITT_GROUP_SUPPRESS = 1 << 13,
    ITTG_ITT_GROUP_ARRAYS = 1 << 14,
    ITTG_ITT_GROUP_MODULE = 1 << 15,
    ITTG_ITT_GROUP_ALL = -1,

    ITTG_ITT_GROUP_ANY = ~ITTG_ITT_GROUP_LEGACY,
    ITTG_ITT_GROUP_ANY_SYNC = ITTG_ITT_GROUP_SYNC | ITTG_ITT_GROUP_FSYNC,
    ITTG_ITT_GROUP_LEGACY_CONTROL = ITTG_ITT_GROUP_LEGACY | ITTG_ITT_GROUP_CONTROL,
    ITTG_ITT_GROUP_LEGACY_THREAD = ITTG_ITT_GROUP_LEGACY | ITTG_ITT_GROUP_THREAD,
    ITTG_ITT_GROUP_LEGACY_MARK = ITTG_ITT_GROUP_LEGACY | ITTG_ITT_GROUP_MARK,
    ITTG_ITT_GROUP_LEGACY_SYNC = ITTG_ITT_GROUP_LEGACY | ITTG_ITT_GROUP_ANY_SYNC,
};

struct ittg_itt_row {
    const char *name; /* NULL ends the table. */
    void **slot;
    void *init_function;
    void *null_function; /* The slot gets this if the collector lacks the call. */
    int group;
};

struct ittg_itt_thread {
    const char *name;
    void *wide_name;
    pthread_t thread;
    int state;
    int tid; /* This is Intel's extra1. Their static part leaves this list empty. */
    void *extra2;
    struct ittg_itt_thread *next;
};

/* An __itt_counter points to this. */
struct ittg_itt_counter {
    const char *name;
    void *wide_name;
    const char *domain; /* It may be NULL. */
    void *wide_domain;
    __itt_metadata_type type;
    long index;
    int extra1; /* Intel's static part leaves both extras uninitialised. */
    void *extra2;
    struct ittg_itt_counter *next;
};

/* Older static parts end after `ipt_collect_events`. */
struct ittg_itt_global {
    unsigned char magic[8];
    unsigned long version_major, version_minor, version_build;
    volatile long api_initialized, mutex_initialized, atomic_counter;
    pthread_mutex_t mutex; /* It is recursive, since collectors lock it again. */
    void *library;
    __itt_error_handler_t *error_handler;
    const char **library_path;
    struct ittg_itt_row *rows;
    struct ittg_itt_global *next;
    /* These list the objects that were made before a collector was bound. */
    struct ittg_itt_thread *threads;
    __itt_domain *domains;
    __itt_string_handle *strings;
    __itt_collection_state state;
    struct ittg_itt_counter *counters;
    unsigned ipt_collect_events;
    void *histograms;
    __itt_counter_metadata *counter_metadata;
};

#ifdef __x86_64__
_Static_assert(sizeof(struct ittg_itt_global) == 200 && sizeof(struct ittg_itt_row) == 40 &&
                   sizeof(struct ittg_itt_thread) == 48 && sizeof(__itt_domain) == 48 &&
                   sizeof(__itt_string_handle) == 40 && sizeof(struct ittg_itt_counter) == 72,
               "these layouts are Intel's");
#endif

typedef void ittg_itt_init_function(struct ittg_itt_global *global, int groups);

/* A JIT agent exports these two, as Initialize and NotifyEvent. */
typedef unsigned ittg_jit_initialize_function(void);
typedef unsigned ittg_jit_notify_function(unsigned event_type, void *data);

/*
 * Our static part also leaves an ELF note, so that a runtime which loads after the module's first
 * ITT call can bind it. The note holds the 32-bit distance from itself to a function of this type,
 * which calls `init` with the module's global unless a collector is bound or about to be.
 */
#define ITTG_NOTE_OWNER "itt-trace"
#define ITTG_NOTE_TYPE 1
typedef void ittg_itt_late_bind_function(ittg_itt_init_function *init);

#endif

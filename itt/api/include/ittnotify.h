/*
 * The ITT API: name the tasks, frames, markers and threads of a program for a profiler.
 *
 * Link each module that uses it with the static library (`pkg-config itt-trace`). With no
 * collector a call costs one load and one branch, and its arguments are not evaluated. Define
 * INTEL_NO_ITTNOTIFY_API to compile the calls out.
 *
 * Any thread may make any call, but not from a signal handler. Texts are copied. Domains and
 * string handles are never destroyed, and equal texts give the same object.
 */
#ifndef ITT_TRACE_ITTNOTIFY_H
#define ITT_TRACE_ITTNOTIFY_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define ITTAPI
#define ITT_MAJOR 3
#define ITT_MINOR 0

typedef char __itt_char;

/* A group of tasks and markers, and a series of frames. Set `flags` to 0 to mute it. */
typedef struct ___itt_domain {
    volatile int flags;
    const char *nameA;
    void *nameW;
    int extra1; /* The two extras are the collector's. */
    void *extra2;
    struct ___itt_domain *next;
} __itt_domain;

typedef struct ___itt_string_handle {
    const char *strA;
    void *strW;
    int extra1;
    void *extra2;
    struct ___itt_string_handle *next;
} __itt_string_handle;

typedef struct ___itt_id {
    unsigned long long d1, d2, d3;
} __itt_id;

static const __itt_id __itt_null __attribute__((unused)) = {0, 0, 0};

static __inline__ __itt_id __itt_id_make(void *address, unsigned long long extra)
{
    __itt_id id = {0, 0, 0};
    id.d1 = (uintptr_t)address;
    id.d2 = extra;
    return id;
}

typedef enum {
    __itt_scope_unknown = 0,
    __itt_scope_global,
    __itt_scope_track_group,
    __itt_scope_track,
    __itt_scope_task,
    __itt_scope_marker
} __itt_scope;

#define __itt_marker_scope_unknown __itt_scope_unknown
#define __itt_marker_scope_global __itt_scope_global
#define __itt_marker_scope_process __itt_scope_track_group
#define __itt_marker_scope_thread __itt_scope_track
#define __itt_marker_scope_task __itt_scope_task

/* In the collector's units; ours are nanoseconds of CLOCK_MONOTONIC. */
typedef unsigned long long __itt_timestamp;
#define __itt_timestamp_none ((__itt_timestamp)-1LL)

#ifndef INTEL_NO_ITTNOTIFY_API

/* Each call goes through a slot that the collector fills, and that is null without one. Slots are
 * hidden, so that every module keeps its own. */
#define ITT_TRACE_SLOT(result, call, parameters)       \
    typedef result __itt_##call##_function parameters; \
    extern __attribute__((visibility("hidden"))) __itt_##call##_function *__itt_##call##_ptr__3_0

ITT_TRACE_SLOT(__itt_domain *, domain_create, (const char *));
ITT_TRACE_SLOT(__itt_string_handle *, string_handle_create, (const char *));
ITT_TRACE_SLOT(void, thread_set_name, (const char *));
ITT_TRACE_SLOT(const char *, api_version, (void));
ITT_TRACE_SLOT(__itt_timestamp, get_timestamp, (void));
ITT_TRACE_SLOT(void, task_begin, (const __itt_domain *, __itt_id, __itt_id, __itt_string_handle *));
ITT_TRACE_SLOT(void, task_end, (const __itt_domain *));
ITT_TRACE_SLOT(void, frame_begin_v3, (const __itt_domain *, __itt_id *));
ITT_TRACE_SLOT(void, frame_end_v3, (const __itt_domain *, __itt_id *));
ITT_TRACE_SLOT(void, frame_submit_v3,
               (const __itt_domain *, __itt_id *, __itt_timestamp, __itt_timestamp));
ITT_TRACE_SLOT(void, marker, (const __itt_domain *, __itt_id, __itt_string_handle *, __itt_scope));

#define ITT_TRACE_LOAD(call) __atomic_load_n(&__itt_##call##_ptr__3_0, __ATOMIC_ACQUIRE)

#define ITT_TRACE_IN_DOMAIN(call, domain, arguments)                    \
    __extension__({                                                     \
        __itt_##call##_function *itt_trace_call = ITT_TRACE_LOAD(call); \
        if (itt_trace_call) {                                           \
            const __itt_domain *itt_trace_domain = (domain);            \
            if (itt_trace_domain && itt_trace_domain->flags)            \
                itt_trace_call arguments;                               \
        }                                                               \
    })

/* These three work with no collector too, so that one loaded later knows the names. */
__attribute__((visibility("hidden"))) __itt_domain *__itt_domain_create(const char *name);
__attribute__((visibility("hidden"))) __itt_string_handle *
__itt_string_handle_create(const char *name);
__attribute__((visibility("hidden"))) void __itt_thread_set_name(const char *name);

/* NULL with no collector. */
__attribute__((visibility("hidden"))) const char *__itt_api_version(void);

/* Zero with no collector. */
__attribute__((visibility("hidden"))) __itt_timestamp __itt_get_timestamp(void);

#else

#define ITT_TRACE_IN_DOMAIN(call, domain, arguments) ((void)0)
#define __itt_domain_create(name) ((__itt_domain *)0)
#define __itt_string_handle_create(name) ((__itt_string_handle *)0)
#define __itt_thread_set_name(name) ((void)0)
#define __itt_api_version() ((const char *)0)
#define __itt_get_timestamp() ((__itt_timestamp)0)

#endif

/* Tasks nest strictly on a thread: an end closes the newest. Both ids may be __itt_null. */
#define __itt_task_begin(domain, id, parent, name) \
    ITT_TRACE_IN_DOMAIN(task_begin, domain, (itt_trace_domain, id, parent, name))
#define __itt_task_end(domain) ITT_TRACE_IN_DOMAIN(task_end, domain, (itt_trace_domain))

/* A frame may end on another thread. `id` points to an id or is NULL, and pairs the two calls. */
#define __itt_frame_begin_v3(domain, id) \
    ITT_TRACE_IN_DOMAIN(frame_begin_v3, domain, (itt_trace_domain, id))
#define __itt_frame_end_v3(domain, id) \
    ITT_TRACE_IN_DOMAIN(frame_end_v3, domain, (itt_trace_domain, id))

/* A whole frame, in times from __itt_get_timestamp. An end of __itt_timestamp_none means now. */
#define __itt_frame_submit_v3(domain, id, begin, end) \
    ITT_TRACE_IN_DOMAIN(frame_submit_v3, domain, (itt_trace_domain, id, begin, end))

#define __itt_marker(domain, id, name, scope) \
    ITT_TRACE_IN_DOMAIN(marker, domain, (itt_trace_domain, id, name, scope))

#ifdef __cplusplus
}
#endif

#endif

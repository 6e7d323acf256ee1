/* The demo's shorthands for the ITT API. Any thread may use them. */
#ifndef ITTG_APPS_DEMO_TRACE_H
#define ITTG_APPS_DEMO_TRACE_H

#include <glib.h>
#include <ittnotify.h>
#include <stdatomic.h>

extern __itt_domain *demo_domain; /* Set before any other thread starts. */

/* The handle of a constant text, looked up once per place of use. */
#define DEMO_NAME(text)                                \
    ({                                                 \
        static __itt_string_handle *_Atomic handle;    \
        if (!handle)                                   \
            handle = __itt_string_handle_create(text); \
        atomic_load(&handle);                          \
    })

/* A task that lasts until the end of the block. */
#define DEMO_TASK(domain, text)                                        \
    __itt_task_begin(domain, __itt_null, __itt_null, DEMO_NAME(text)); \
    __attribute__((cleanup(demo_task_end), unused)) __itt_domain *G_PASTE(task_, __LINE__) = domain

#define DEMO_MARK(text) __itt_marker(demo_domain, __itt_null, DEMO_NAME(text), __itt_scope_track)

static inline void demo_task_end(__attribute__((unused)) __itt_domain **domain)
{
    __itt_task_end(*domain);
}

#endif

/* Shorthand for the test programs, over the public API alone. */
#ifndef TESTS_SUPPORT_ITT_ANNOTATE_H
#define TESTS_SUPPORT_ITT_ANNOTATE_H

#include <ittnotify.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition)                                                  \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #condition); \
            abort();                                                        \
        }                                                                   \
    } while (0)

static inline void begin(const __itt_domain *domain, const char *name)
{
    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create(name));
}

static inline void run_tasks(const __itt_domain *domain, const char *name, long count)
{
    __itt_string_handle *handle = __itt_string_handle_create(name);
    for (long i = 0; i < count; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, handle);
        __itt_task_end(domain);
    }
}

#endif

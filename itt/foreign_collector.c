#include "itt/foreign_collector.h"

#include "itt/collector/collector.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

static __itt_domain *tasks; /* This is NULL unless someone else's collector is listening. */

static bool collector_is_foreign(void)
{
    const char *path = secure_getenv(ITTG_COLLECTOR_VARIABLE);
    if (!path || !*path)
        return false;
    /* It is kept open, since the static part is about to use it. */
    void *library = dlopen(path, RTLD_LAZY);
    bool foreign = library && !dlsym(library, ITTG_COLLECTOR_SYMBOL);
    dlerror();
    return foreign;
}

bool ittg_foreign_start(const char *api)
{
    if (collector_is_foreign())
        tasks = __itt_domain_create(api);
    return tasks;
}

/* Each series has a domain of its own, because frames within one may not overlap. */
__itt_domain *ittg_foreign_open_series(const char *name)
{
    if (!tasks)
        return NULL;
    char full_name[128];
    snprintf(full_name, sizeof(full_name), "%s %s", tasks->nameA ? tasks->nameA : "", name);
    __itt_domain *series = __itt_domain_create(full_name);
    __itt_frame_begin_v3(series, NULL);
    return series;
}

void ittg_foreign_next_frame(const __itt_domain *series)
{
    __itt_frame_end_v3(series, NULL);
    __itt_frame_begin_v3(series, NULL);
}

void ittg_foreign_begin(const char *name, __itt_string_handle **handle)
{
    if (!tasks)
        return;
    __itt_string_handle *known = __atomic_load_n(handle, __ATOMIC_ACQUIRE);
    if (!known) {
        known = __itt_string_handle_create(name);
        __atomic_store_n(handle, known, __ATOMIC_RELEASE);
    }
    __itt_task_begin(tasks, __itt_null, __itt_null, known);
}

void ittg_foreign_end(void)
{
    __itt_task_end(tasks);
}

/* The half of the JIT profiling API that is linked into each module. */
#include "abi.h"
#include "library.h"

#include <dlfcn.h>
#include <errno.h>
#include <jitprofiling.h>
#include <stdbool.h>

static ittg_jit_notify_function *notify;
static unsigned mode;
static bool sought;

/* This takes no lock, since a constructor under the dynamic linker's could deadlock on it. Threads
 * that race find the same agent, and agents expect to be initialised more than once. */
static void seek_agent(void)
{
    int saved_errno = errno;
    void *library = ittg_library_open_collector(ITTG_JIT_VARIABLE);
    ittg_jit_initialize_function *initialize = library ? dlsym(library, "Initialize") : NULL;
    ittg_jit_notify_function *found = initialize ? dlsym(library, "NotifyEvent") : NULL;
    dlerror();

    if (found) {
        __atomic_store_n(&mode, initialize(), __ATOMIC_RELAXED);
        __atomic_store_n(&notify, found, __ATOMIC_RELEASE);
    }
    __atomic_store_n(&sought, true, __ATOMIC_RELEASE);
    errno = saved_errno;
}

static ittg_jit_notify_function *agent(void)
{
    if (!__atomic_load_n(&sought, __ATOMIC_ACQUIRE))
        seek_agent();
    return __atomic_load_n(&notify, __ATOMIC_ACQUIRE);
}

unsigned iJIT_GetNewMethodID(void)
{
    static unsigned last;
    unsigned id;
    do
        id = __atomic_add_fetch(&last, 1, __ATOMIC_RELAXED);
    while (!id);
    return id;
}

iJIT_IsProfilingActiveFlags iJIT_IsProfilingActive(void)
{
    return agent() ? __atomic_load_n(&mode, __ATOMIC_RELAXED) : iJIT_NOTHING_RUNNING;
}

/* Agents count on this check. */
static bool has_ids(iJIT_JVM_EVENT event_type, const void *data)
{
    const iJIT_Method_Inline_Load *inlined = data;

    switch (event_type) {
    case iJVM_EVENT_TYPE_METHOD_INLINE_LOAD_FINISHED:
        return inlined && inlined->method_id && inlined->parent_method_id;
    case iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED:
    case iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V2:
    case iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V3:
    case iJVM_EVENT_TYPE_METHOD_UPDATE:
        return data && *(const unsigned *)data;
    default:
        return true;
    }
}

int iJIT_NotifyEvent(iJIT_JVM_EVENT event_type, void *data)
{
    ittg_jit_notify_function *send = agent();
    return send && has_ids(event_type, data) ? (int)send(event_type, data) : 0;
}

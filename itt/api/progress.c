/* The half of OmniTrace's progress points that is linked into each module. */
#include "progress.h"

#include "abi.h"
#include "library.h"

#include <dlfcn.h>
#include <errno.h>
#include <omnitrace/user.h>
#include <stdbool.h>

static ittg_progress_function *function;
static bool sought;

/* Threads that race find the same function. Someone else's collector has none. */
static void seek_function(void)
{
    int saved_errno = errno;
    void *library = ittg_library_open_collector(ITTG_COLLECTOR_VARIABLE);

    __atomic_store_n(&function, library ? dlsym(library, ITTG_PROGRESS_SYMBOL) : NULL,
                     __ATOMIC_RELAXED);
    dlerror();
    __atomic_store_n(&sought, true, __ATOMIC_RELEASE);
    errno = saved_errno;
}

/* Its callers leave no frame, so only its prefix tells experiments that it is not the user's. */
static int ittg_forward(enum ittg_progress_call call, const char *label)
{
    if (!__atomic_load_n(&sought, __ATOMIC_ACQUIRE)) {
        /* The Vulkan layer may yet bind this module. */
        if (__itt_get_collection_state() != __itt_collection_init_successful)
            return OMNITRACE_USER_ERROR_NO_BINDING;
        seek_function();
    }

    ittg_progress_function *found = __atomic_load_n(&function, __ATOMIC_RELAXED);
    if (!found)
        return OMNITRACE_USER_ERROR_NO_BINDING;
    if (!label)
        return OMNITRACE_USER_ERROR_BAD_VALUE;
    found(call, label);
    return OMNITRACE_USER_SUCCESS;
}

int omnitrace_user_progress(const char *label)
{
    return ittg_forward(ITTG_CALL_PROGRESS, label);
}

int omnitrace_user_push_region(const char *label)
{
    return ittg_forward(ITTG_CALL_PUSH_REGION, label);
}

int omnitrace_user_pop_region(const char *label)
{
    return ittg_forward(ITTG_CALL_POP_REGION, label);
}

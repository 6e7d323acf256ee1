#include "hooks/exports.h"

#include "hooks/entries.h"
#include "hooks/libraries.h"
#include "util/guest.h"
#include "util/handle_map.h"

#include <dlfcn.h>
#include <stdlib.h>

/* This is defined in stubs.S. */
extern ITTG_GL_HIDDEN void *ittg_gl_jumps[ITTG_GL_ENTRY_COUNT];

struct provider {
    void *function; /* NULL if there is none. */
    enum {
        GLOBAL_SCOPE,
        GLOBAL_NAMESAKE, /* It shares only its name with GL's function. */
        SYSTEM_LIBRARY,
        PRIVATE_LIBRARY
    } scope;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* For each function, maps a caller's address plus one to its provider. An unload voids them all,
 * because addresses are used again. */
static struct ittg_handle_map known[ITTG_GL_ENTRY_COUNT];
static uint64_t known_unloads;

/* The thread's latest caller that had a provider among its own libraries. */
static __thread const void *last_caller __attribute__((tls_model("initial-exec")));

static void lock_known(void)
{
    pthread_mutex_lock(&mutex);
}

static void unlock_known(void)
{
    pthread_mutex_unlock(&mutex);
}

static void prepare_for_forks(void)
{
    pthread_atfork(lock_known, unlock_known, unlock_known);
}

static bool recall(int index, const void *caller, uint64_t unloads, struct provider *provider)
{
    lock_known();
    if (unloads > known_unloads) {
        for (int i = 0; i < ITTG_GL_ENTRY_COUNT; i++)
            ittg_handle_map_finish(&known[i], free);
        known_unloads = unloads;
    }
    const struct provider *kept = ittg_handle_map_find(&known[index], (uintptr_t)caller + 1);
    if (kept)
        *provider = *kept;
    unlock_known();
    return kept;
}

static void remember(int index, const void *caller, uint64_t unloads, struct provider provider)
{
    uint64_t key = (uintptr_t)caller + 1;
    lock_known();
    bool is_new = unloads == known_unloads && !ittg_handle_map_find(&known[index], key);
    struct provider *copy = is_new ? ittg_handle_map_add(&known[index], key, sizeof(*copy)) : NULL;
    if (copy)
        *copy = provider;
    unlock_known();
}

/* With a NULL caller, the system's libraries stand in for the caller's own. */
static struct provider search(int index, const void *caller)
{
    const char *name = ittg_gl_entries[index].name;
    void *function = ittg_gl_libraries_find_in_scope(name, NULL);
    if (function)
        return (struct provider){function, ittg_gl_libraries_keep_and_judge(name, function)
                                               ? GLOBAL_SCOPE
                                               : GLOBAL_NAMESAKE};
    function =
        caller ? ittg_gl_libraries_find_in_scope(name, caller) : ittg_gl_libraries_find(name);
    bool system = function && ittg_gl_libraries_keep_if_system(function);
    dlerror();
    return (struct provider){function, system ? SYSTEM_LIBRARY : PRIVATE_LIBRARY};
}

/* No lock is held in the loader, whose own lock a library's constructor holds as it calls us. */
static struct provider find(int index, const void *caller, uint64_t unloads)
{
    struct provider provider;
    if (recall(index, caller, unloads, &provider))
        return provider;
    provider = search(index, caller);
    if (provider.function || caller)
        remember(index, caller, unloads, provider);
    return provider;
}

/* What the code at `caller` would have called if we exported nothing. */
static struct provider provider_for(int index, const void *caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_forks);
    uint64_t unloads = ittg_gl_libraries_count_changes().unloads;

    struct provider provider = find(index, caller, unloads);
    if (provider.function && provider.scope >= SYSTEM_LIBRARY)
        last_caller = caller;
    /* After a tail call, the return address is not in the library that made the call. */
    if (!provider.function && last_caller)
        provider = find(index, last_caller, unloads);
    return provider.function ? provider : find(index, NULL, unloads);
}

/* This answers a program that took our export as a sign that GL is loaded. */
static uint64_t do_nothing(void)
{
    return 0;
}

void *ittg_gl_exports_bind(int index, const void *caller)
{
    ITTG_AS_GUEST;
    struct provider provider = provider_for(index, caller);
    void *target = provider.function;
    if (!target)
        return do_nothing;
    if (provider.scope == SYSTEM_LIBRARY && ittg_gl_entry_needs_hook(index))
        return ittg_gl_entry_wrap(index, target, target);
    if (provider.scope >= SYSTEM_LIBRARY)
        return target;

    if (provider.scope == GLOBAL_SCOPE && ittg_gl_entry_needs_hook(index)) {
        /* This outranks a look-up, which passes over the preloads that come after us. */
        __atomic_store_n(&ittg_gl_entry_targets[index].next, target, __ATOMIC_RELEASE);
        target = ittg_gl_wrappers[index];
    }
    __atomic_store_n(&ittg_gl_jumps[index], target, __ATOMIC_RELEASE);
    return target;
}

#include "hooks/callers.h"

#include "hooks/entries.h"
#include "hooks/libraries.h"
#include "hooks/map.h"

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
/* For each function, from callers to providers. An unload voids them: addresses are used again. */
static struct ittg_gl_map known[ITTG_GL_ENTRY_COUNT];
static uint64_t known_unloads;

/* The latest that had a provider among its own libraries. */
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

static int read_unloads(struct dl_phdr_info *module, size_t size, void *unloads)
{
    (void)size;
    *(uint64_t *)unloads = module->dlpi_subs;
    return 1;
}

static void forget_all_locked(void)
{
    for (struct ittg_gl_map *map = known; map < known + ITTG_GL_ENTRY_COUNT; map++) {
        for (; map->count; map->count--)
            free((void *)map->items[map->count - 1].value);
    }
}

static bool recall(int index, const void *caller, uint64_t unloads,
                   struct ittg_gl_provider *provider)
{
    lock_known();
    if (unloads > known_unloads) {
        forget_all_locked();
        known_unloads = unloads;
    }
    const struct ittg_gl_provider *kept =
        (void *)ittg_gl_map_find(&known[index], (uintptr_t)caller);
    if (kept)
        *provider = *kept;
    unlock_known();
    return kept;
}

static void remember(int index, const void *caller, uint64_t unloads,
                     struct ittg_gl_provider provider)
{
    struct ittg_gl_provider *copy = malloc(sizeof(*copy));
    if (!copy)
        return;
    *copy = provider;
    lock_known();
    bool kept = unloads == known_unloads && !ittg_gl_map_find(&known[index], (uintptr_t)caller) &&
                ittg_gl_map_put(&known[index], (uintptr_t)caller, (uintptr_t)copy);
    unlock_known();
    if (!kept)
        free(copy);
}

/* With a NULL caller, the system's libraries stand in for the caller's own. */
static struct ittg_gl_provider search(int index, const void *caller)
{
    const char *name = ittg_gl_entries[index].name;
    if (ittg_gl_find_in_scope(name, NULL))
        return (struct ittg_gl_provider){ittg_gl_find_anywhere(name, NULL), ITTG_GL_GLOBAL};
    void *function =
        caller ? ittg_gl_find_in_scope(name, caller) : ittg_gl_find_anywhere(name, NULL);
    bool system = function && ittg_gl_keep_if_system(function);
    dlerror();
    return (struct ittg_gl_provider){function, system ? ITTG_GL_SYSTEM : ITTG_GL_PRIVATE};
}

/* No lock is held in the loader, whose own lock a library's constructor holds as it calls us. */
static struct ittg_gl_provider find(int index, const void *caller, uint64_t unloads)
{
    struct ittg_gl_provider provider;
    if (recall(index, caller, unloads, &provider))
        return provider;
    provider = search(index, caller);
    if (provider.function || caller)
        remember(index, caller, unloads, provider);
    return provider;
}

struct ittg_gl_provider ittg_gl_provider_for(int index, const void *caller)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_for_forks);
    uint64_t unloads = 0;
    dl_iterate_phdr(read_unloads, &unloads);

    struct ittg_gl_provider provider = find(index, caller, unloads);
    if (provider.function && provider.scope != ITTG_GL_GLOBAL)
        last_caller = caller;
    /* After a tail call, the return address is not in the library that made the call. */
    if (!provider.function && last_caller)
        provider = find(index, last_caller, unloads);
    return provider.function ? provider : find(index, NULL, unloads);
}

/*
 * The half of the ITT API that is linked into each instrumented module: its slots, and the search
 * for a collector to fill them.
 *
 * The first call that creates an object starts the search. Slots begin as stubs that do the same,
 * for a module that only uses objects made by another.
 */
#include "abi.h"
#include "early.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

static void seek_collector(void);

/* The calls that take a domain: name, parameters, arguments. */
#define DOMAIN_CALLS(X)                                                                        \
    X(task_begin,                                                                              \
      (const __itt_domain *domain, __itt_id id, __itt_id parent, __itt_string_handle *name),   \
      (domain, id, parent, name))                                                              \
    X(task_end, (const __itt_domain *domain), (domain))                                        \
    X(frame_begin_v3, (const __itt_domain *domain, __itt_id *id), (domain, id))                \
    X(frame_end_v3, (const __itt_domain *domain, __itt_id *id), (domain, id))                  \
    X(frame_submit_v3,                                                                         \
      (const __itt_domain *domain, __itt_id *id, __itt_timestamp begin, __itt_timestamp end),  \
      (domain, id, begin, end))                                                                \
    X(marker,                                                                                  \
      (const __itt_domain *domain, __itt_id id, __itt_string_handle *name, __itt_scope scope), \
      (domain, id, name, scope))

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and parameter lists.
#define DEFINE_SLOT(call, parameters, arguments)               \
    static void first_##call parameters                        \
    {                                                          \
        seek_collector();                                      \
        __itt_##call##_function *bound = ITT_TRACE_LOAD(call); \
        if (bound && bound != first_##call)                    \
            bound arguments;                                   \
    }                                                          \
    __itt_##call##_function *__itt_##call##_ptr__3_0 = first_##call;
// NOLINTEND(bugprone-macro-parentheses)

DOMAIN_CALLS(DEFINE_SLOT)
__itt_domain_create_function *__itt_domain_create_ptr__3_0;
__itt_string_handle_create_function *__itt_string_handle_create_ptr__3_0;
__itt_thread_set_name_function *__itt_thread_set_name_ptr__3_0;
__itt_api_version_function *__itt_api_version_ptr__3_0;
__itt_get_timestamp_function *__itt_get_timestamp_ptr__3_0;

#define ROW(call, groups) \
    {.name = "__itt_" #call, .slot = (void **)&__itt_##call##_ptr__3_0, .group = (groups)},
#define DOMAIN_ROW(call, parameters, arguments) ROW(call, ITTG_ITT_GROUP_STRUCTURE)

// clang-format off
static struct ittg_itt_row rows[] = {
    ROW(domain_create, ITTG_ITT_GROUP_STRUCTURE)
    ROW(string_handle_create, ITTG_ITT_GROUP_STRUCTURE)
    ROW(thread_set_name, ITTG_ITT_GROUP_THREAD)
    ROW(api_version, ITTG_ITT_GROUP_ALL & ~ITTG_ITT_GROUP_LEGACY)
    ROW(get_timestamp, ITTG_ITT_GROUP_STRUCTURE)
    DOMAIN_CALLS(DOMAIN_ROW)
    {0},
};
// clang-format on

static struct ittg_itt_global global = {
    .magic = {0xED, 0xAB, 0xAB, 0xEC, 0x0D, 0xEE, 0xDA, 0x30},
    .version_major = ITT_MAJOR,
    .version_minor = ITT_MINOR,
    .version_build = 20250807,
    .mutex_initialized = 1,
    .atomic_counter = 1,
    .mutex = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
    .rows = rows,
};

static void lock(void)
{
    pthread_mutex_lock(&global.mutex);
}

static void unlock(void)
{
    pthread_mutex_unlock(&global.mutex);
}

/* Taking the mutex ahead of a fork could deadlock with the collector's own handler. At worst the
 * child misses an early object that was being added, and makes it again. */
static void unlock_in_child(void)
{
    global.mutex = (pthread_mutex_t)PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
}

static void bind_locked(ittg_itt_init_function *init)
{
    global.state = ITTG_ITT_INIT_SUCCESSFUL;
    init(&global, ITTG_ITT_GROUP_ALL);
}

/* For a collector that has no __itt_api_init and just exports the calls. */
static void bind_by_name(struct ittg_itt_global *module, int groups)
{
    (void)groups;
    for (const struct ittg_itt_row *row = module->rows; row->name; row++)
        __atomic_store_n(row->slot, dlsym(module->library, row->name), __ATOMIC_RELEASE);
}

/* The one that the user names, or else our runtime if a layer has already loaded it. */
static void *open_collector(void)
{
    const char *path = secure_getenv(ITTG_COLLECTOR_VARIABLE);
    void *library = path && *path ? dlopen(path, RTLD_LAZY) : NULL;
    return library ? library : dlopen(ITTG_RUNTIME_SONAME, RTLD_LAZY | RTLD_NOLOAD);
}

static void seek_collector(void)
{
    if (__atomic_load_n(&global.api_initialized, __ATOMIC_ACQUIRE))
        return;

    /* The dynamic linker is used outside the mutex: a constructor that runs under the linker's
     * lock, on another thread, may be waiting for it. */
    int saved_errno = errno;
    void *library = open_collector();
    ittg_itt_init_function *init = library ? dlsym(library, "__itt_api_init") : NULL;
    dlerror();

    lock();
    if (global.state == ITTG_ITT_UNINITIALIZED) {
        global.state = ITTG_ITT_COLLECTOR_ABSENT;
        global.library = library;
        pthread_atfork(NULL, NULL, unlock_in_child);
        if (library)
            bind_locked(init ? init : bind_by_name);
            /* A slot goes from its stub straight to its final value, so that no call is missed. */
#define CLEAR_STUB(call, parameters, arguments)  \
    if (__itt_##call##_ptr__3_0 == first_##call) \
        __atomic_store_n(&__itt_##call##_ptr__3_0, NULL, __ATOMIC_RELAXED);
        DOMAIN_CALLS(CLEAR_STUB)
        __atomic_store_n(&global.api_initialized, 1, __ATOMIC_RELEASE);
    }
    unlock();
    errno = saved_errno;
}

/* A module that has not looked yet does so now, so that the user's own collector still wins. */
__attribute__((used)) static void bind_late(ittg_itt_init_function *init) __asm__("ittg_bind_late");
static void bind_late(ittg_itt_init_function *init)
{
    seek_collector();
    lock();
    if (global.state == ITTG_ITT_COLLECTOR_ABSENT)
        bind_locked(init);
    unlock();
}

#define QUOTE(value) #value
#define QUOTE_VALUE(macro) QUOTE(macro)

// clang-format off
__asm__(".pushsection .note.itt_trace, \"a\", %note\n"
        ".balign 4\n"
        ".long 2f - 1f, 4, " QUOTE_VALUE(ITTG_NOTE_TYPE) "\n"
        "1: .asciz \"" ITTG_NOTE_OWNER "\"\n"
        "2: .balign 4\n"
        ".long ittg_bind_late - .\n"
        ".popsection");
// clang-format on

__itt_domain *__itt_domain_create(const char *name)
{
    if (!name)
        return NULL;
    seek_collector();
    lock();
    __itt_domain_create_function *create = ITT_TRACE_LOAD(domain_create);
    __itt_domain *early = ittg_early_domain(&global, name, !create);
    unlock();
    return early || !create ? early : create(name);
}

__itt_string_handle *__itt_string_handle_create(const char *name)
{
    if (!name)
        return NULL;
    seek_collector();
    __itt_string_handle_create_function *create = ITT_TRACE_LOAD(string_handle_create);
    /* Bindings for other languages make a handle at every use, so spare them the mutex. The list
     * never changes once the slot is filled. */
    if (create && !global.strings)
        return create(name);

    lock();
    create = ITT_TRACE_LOAD(string_handle_create);
    __itt_string_handle *early = ittg_early_string(&global, name, !create);
    unlock();
    return early || !create ? early : create(name);
}

void __itt_thread_set_name(const char *name)
{
    if (!name)
        return;
    seek_collector();
    lock();
    if (global.state == ITTG_ITT_COLLECTOR_ABSENT)
        ittg_early_name_thread(&global, name);
    __itt_thread_set_name_function *set_name = ITT_TRACE_LOAD(thread_set_name);
    unlock();
    if (set_name)
        set_name(name);
}

const char *__itt_api_version(void)
{
    seek_collector();
    __itt_api_version_function *version = ITT_TRACE_LOAD(api_version);
    return version ? version() : NULL;
}

__itt_timestamp __itt_get_timestamp(void)
{
    seek_collector();
    __itt_get_timestamp_function *now = ITT_TRACE_LOAD(get_timestamp);
    return now ? now() : 0;
}

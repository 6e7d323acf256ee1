/*
 * The half of the ITT API that is linked into each instrumented module: its slots, and the search
 * for a collector to fill them.
 *
 * Slots begin as stubs, so that whichever call comes first starts the search.
 */
#include "abi.h"
#include "early.h"
#include "library.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>

static void seek_collector(void);

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names, types and parameter lists.
#define DEFINE_STUB(result, call, parameters, forward)         \
    static result first_##call parameters                      \
    {                                                          \
        seek_collector();                                      \
        __itt_##call##_function *bound = ITT_TRACE_LOAD(call); \
        bool ready = bound && bound != first_##call;           \
        forward;                                               \
    }                                                          \
    __itt_##call##_function *__itt_##call##_ptr__3_0 = first_##call;

#define VOID_STUB(call, groups, parameters, arguments) \
    DEFINE_STUB(void, call, parameters, if (ready) bound arguments)
#define VALUE_STUB(result, call, groups, parameters, arguments) \
    DEFINE_STUB(result, call, parameters, return ready ? bound arguments : (result)0)

/* A stub could not pass the arguments on. These calls follow a task's begin, which has bound. */
#define NO_STUB(call, groups, parameters) __itt_##call##_function *__itt_##call##_ptr__3_0;
// NOLINTEND(bugprone-macro-parentheses)

ITT_TRACE_CALLS(VOID_STUB, VALUE_STUB, NO_STUB)

#define ROW(call, groups, stub)                 \
    {.name = "__itt_" #call,                    \
     .slot = (void **)&__itt_##call##_ptr__3_0, \
     .init_function = (stub),                   \
     .group = ITTG_ITT_GROUP_##groups},
#define VOID_ROW(call, groups, ...) ROW(call, groups, first_##call)
#define VALUE_ROW(result, call, groups, ...) ROW(call, groups, first_##call)
#define VARIADIC_ROW(call, groups, ...) ROW(call, groups, NULL)

static struct ittg_itt_row rows[] = {ITT_TRACE_CALLS(VOID_ROW, VALUE_ROW, VARIADIC_ROW){0}};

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
    global.state = __itt_collection_init_successful;
    init(&global, ITTG_ITT_GROUP_ALL);
}

/* This binds a collector that has no __itt_api_init and just exports the calls. */
static void bind_by_name(struct ittg_itt_global *module, int groups)
{
    (void)groups;
    for (const struct ittg_itt_row *row = module->rows; row->name; row++)
        __atomic_store_n(row->slot, dlsym(module->library, row->name), __ATOMIC_RELEASE);
}

/* A slot goes from its stub straight to its final value, so that no call is missed. */
static void clear_stubs(void)
{
    for (const struct ittg_itt_row *row = rows; row->name; row++) {
        if (*row->slot == row->init_function)
            __atomic_store_n(row->slot, NULL, __ATOMIC_RELAXED);
    }
}

__attribute__((noinline)) static void seek_collector_slowly(void)
{
    /* The dynamic linker is used outside the mutex: a constructor that runs under the linker's
     * lock, on another thread, may be waiting for it. */
    int saved_errno = errno;
    void *library = ittg_library_open_collector(ITTG_COLLECTOR_VARIABLE);
    ittg_itt_init_function *init = library ? dlsym(library, "__itt_api_init") : NULL;
    dlerror();

    lock();
    if (global.state == __itt_collection_uninitialized) {
        global.state = __itt_collection_collector_absent;
        global.library = library;
        pthread_atfork(NULL, NULL, unlock_in_child);
        if (library)
            bind_locked(init ? init : bind_by_name);
        clear_stubs();
        __atomic_store_n(&global.api_initialized, 1, __ATOMIC_RELEASE);
    }
    unlock();
    errno = saved_errno;
}

static void seek_collector(void)
{
    if (!__atomic_load_n(&global.api_initialized, __ATOMIC_ACQUIRE))
        seek_collector_slowly();
}

/* A module that has not looked yet does so now, so that the user's own collector still wins. */
__attribute__((used)) static void bind_late(ittg_itt_init_function *init) __asm__("ittg_bind_late");
static void bind_late(ittg_itt_init_function *init)
{
    seek_collector();
    lock();
    if (global.state == __itt_collection_collector_absent)
        bind_locked(init);
    unlock();
}

/* This runs after the module's own destructors. At an exit another thread may hold the mutex, but
 * then nothing needs passing on. Once a collector is bound, it makes the objects of later loads. */
__attribute__((destructor(101))) static void pass_on_objects(void)
{
    if (pthread_mutex_trylock(&global.mutex) != 0)
        return;
    if (global.state == __itt_collection_collector_absent)
        ittg_early_leave(&global);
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

/* Returns NULL if the collector is to make the object, through `slot`. Bindings for other languages
 * create an object at every use, so a known one takes no lock. */
static void *early_object(void *const *slot, struct ittg_early_key key)
{
    seek_collector();
    void *object = ittg_early_find(&key);
    if (object || __atomic_load_n(slot, __ATOMIC_ACQUIRE))
        return object;

    lock();
    object = *slot ? ittg_early_find(&key) : ittg_early_create(&global, key);
    unlock();
    return object;
}

#define CREATE(call, arguments, ...)                                                       \
    (early_object((void **)&__itt_##call##_ptr__3_0, (struct ittg_early_key){__VA_ARGS__}) \
         ?: itt_trace_##call arguments)

__itt_domain *itt_trace_always_domain_create(const char *name)
{
    return name ? CREATE(domain_create, (name), ITTG_EARLY_DOMAIN, 0, "", name) : NULL;
}

__itt_string_handle *itt_trace_always_string_handle_create(const char *name)
{
    return name ? CREATE(string_handle_create, (name), ITTG_EARLY_STRING, 0, "", name) : NULL;
}

__itt_counter itt_trace_always_counter_create(const char *name, const char *domain)
{
    return name ? CREATE(counter_create, (name, domain), ITTG_EARLY_COUNTER, __itt_metadata_u64,
                         domain ?: "", name)
                : NULL;
}

__itt_counter itt_trace_always_counter_create_typed(const char *name, const char *domain,
                                                    __itt_metadata_type type)
{
    return name ? CREATE(counter_create_typed, (name, domain, type), ITTG_EARLY_COUNTER, type,
                         domain ?: "", name)
                : NULL;
}

__itt_counter itt_trace_always_counter_create_v3(const __itt_domain *domain, const char *name,
                                                 __itt_metadata_type type)
{
    if (!name || !domain)
        return NULL;
    return CREATE(counter_create_v3, (domain, name, type), ITTG_EARLY_COUNTER, type,
                  domain->nameA ?: "", name);
}

void itt_trace_always_thread_set_name(const char *name)
{
    if (!name)
        return;
    seek_collector();
    lock();
    if (global.state == __itt_collection_collector_absent)
        ittg_early_name_thread(&global, name);
    __itt_thread_set_name_function *set_name = ITT_TRACE_LOAD(thread_set_name);
    unlock();
    if (set_name)
        set_name(name);
}

__itt_collection_state __itt_get_collection_state(void)
{
    seek_collector();
    return __atomic_load_n(&global.state, __ATOMIC_RELAXED);
}

__itt_error_handler_t *__itt_set_error_handler(__itt_error_handler_t *handler)
{
    return __atomic_exchange_n(&global.error_handler, handler, __ATOMIC_RELAXED);
}

/* No public header of Intel's has these two, so the programs that use them declare them. Ours
 * loads only the collector that the user names, and never unbinds it. */
int __itt_init_ittlib(const char *path, int groups);
void __itt_fini_ittlib(void);

int __itt_init_ittlib(const char *path, int groups)
{
    (void)path;
    (void)groups;
    return __itt_get_collection_state() == __itt_collection_init_successful;
}

void __itt_fini_ittlib(void)
{
}

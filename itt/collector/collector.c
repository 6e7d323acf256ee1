/* ITT calls into records. Objects that a static part made before it was bound are adopted when
 * they are first used, so it does not matter which module made them, or when. */
#include "itt/collector/collector.h"

#include "runtime/intern.h"
#include "runtime/thread.h"

#include <string.h>

#define UNNAMED "(unnamed)"
#define CACHED_DOMAINS 4u

/* A domain's extra1 is the id of its entry. */
struct domain {
    struct ittg_interned interned;
    __itt_domain itt;
};

/* A string handle's strW, which Linux never uses, points to its entry. Its extra2 is the first
 * domain that it named a task in, and its extra1 that task's name: the usual case, at one compare.
 */
struct string {
    struct ittg_interned interned;
    __itt_string_handle itt;
    /* By domain id, wrapping: that id in the high half, the name of the task in the low half. */
    _Alignas(8) uint64_t tasks[CACHED_DOMAINS];
};

static void set_up_domain(struct ittg_interned *entry)
{
    ((struct domain *)entry)->itt =
        (__itt_domain){.flags = 1, .nameA = entry->text, .extra1 = (int)entry->id};
}

static void set_up_string(struct ittg_interned *entry)
{
    struct string *string = (struct string *)entry;
    string->itt = (__itt_string_handle){.strA = entry->text, .strW = string};
    memset(string->tasks, 0xff, sizeof(string->tasks));
}

static struct ittg_intern_table domains = {.entry_size = sizeof(struct domain),
                                           .added = set_up_domain};
static struct ittg_intern_table strings = {.entry_size = sizeof(struct string),
                                           .added = set_up_string};

static __itt_domain *domain_create(const char *name)
{
    struct domain *domain = name ? (struct domain *)ittg_intern(&domains, 0, NULL, name) : NULL;
    return domain ? &domain->itt : NULL;
}

static __itt_string_handle *string_handle_create(const char *text)
{
    struct string *string = text ? (struct string *)ittg_intern(&strings, 0, NULL, text) : NULL;
    return string ? &string->itt : NULL;
}

static uint32_t name_in(const __itt_domain *domain, enum ittg_category category,
                        const __itt_string_handle *handle)
{
    return ittg_name(category, ITTG_ROLE_NONE, domain->nameA,
                     handle && handle->strA ? handle->strA : UNNAMED);
}

static uint32_t learn_task_name(const __itt_domain *domain, __itt_string_handle *handle)
{
    uint32_t name = name_in(domain, ITTG_CATEGORY_TASK, handle);
    const __itt_domain *own_domain = domain_create(domain->nameA);
    const __itt_string_handle *own_handle = handle ? string_handle_create(handle->strA) : NULL;
    if (!own_domain || !own_handle)
        return name;

    uint32_t id = (uint32_t)__atomic_load_n(&own_domain->extra1, __ATOMIC_RELAXED);
    struct string *string = __atomic_load_n(&own_handle->strW, __ATOMIC_RELAXED);
    __atomic_store_n(&string->tasks[id % CACHED_DOMAINS], (uint64_t)id << 32 | name,
                     __ATOMIC_RELAXED);
    __atomic_store_n(&((__itt_domain *)domain)->extra1, (int)id, __ATOMIC_RELAXED);
    __atomic_store_n(&handle->strW, string, __ATOMIC_RELEASE);

    /* A module may free its own domains when it is unloaded, so ours must not remember them. */
    int unclaimed = 0;
    if (ittg_name_is_short(name) && (domain == own_domain || handle != own_handle) &&
        __atomic_compare_exchange_n(&handle->extra1, &unclaimed, (int)name, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
        __atomic_store_n(&handle->extra2, (void *)domain, __ATOMIC_RELEASE);
    return name;
}

static uint32_t task_name(const __itt_domain *domain, __itt_string_handle *handle)
{
    const struct string *string = handle ? __atomic_load_n(&handle->strW, __ATOMIC_ACQUIRE) : NULL;
    if (string) {
        uint32_t id = (uint32_t)__atomic_load_n(&domain->extra1, __ATOMIC_RELAXED);
        uint64_t task = __atomic_load_n(&string->tasks[id % CACHED_DOMAINS], __ATOMIC_RELAXED);
        if (task >> 32 == id)
            return (uint32_t)task;
    }
    return learn_task_name(domain, handle);
}

__attribute__((noinline)) static void begin_in_any_domain(const __itt_domain *domain,
                                                          __itt_string_handle *handle)
{
    ittg_thread_begin(task_name(domain, handle));
}

static void task_begin(const __itt_domain *domain, __itt_id id, __itt_id parent,
                       __itt_string_handle *handle)
{
    (void)id;
    (void)parent;
    if (ITTG_LIKELY(handle && __atomic_load_n(&handle->extra2, __ATOMIC_ACQUIRE) == domain))
        ittg_thread_begin_short((uint32_t)__atomic_load_n(&handle->extra1, __ATOMIC_RELAXED));
    else
        begin_in_any_domain(domain, handle);
}

static void task_end(const __itt_domain *domain)
{
    (void)domain;
    ittg_thread_end();
}

static uint32_t series_of(const __itt_domain *domain)
{
    return ittg_name(ITTG_CATEGORY_SERIES, ITTG_ROLE_NONE, "itt", domain->nameA);
}

static void frame_edge(const __itt_domain *domain, const __itt_id *id, enum ittg_frame_edge edge)
{
    ittg_frame_edge(series_of(domain), edge,
                    id ? &(struct ittg_frame_key){{id->d1, id->d2, id->d3}} : NULL);
}

static void frame_begin(const __itt_domain *domain, __itt_id *id)
{
    frame_edge(domain, id, ITTG_FRAME_BEGIN);
}

static void frame_end(const __itt_domain *domain, __itt_id *id)
{
    frame_edge(domain, id, ITTG_FRAME_END);
}

static __itt_timestamp get_timestamp(void)
{
    return ittg_monotonic_ns();
}

static void frame_submit(const __itt_domain *domain, __itt_id *id, __itt_timestamp begin,
                         __itt_timestamp end)
{
    (void)id;
    /* Zero is what __itt_get_timestamp gave before the module was bound. */
    if (begin)
        ittg_whole_frame(series_of(domain), begin,
                         end == __itt_timestamp_none ? get_timestamp() : end);
}

static void marker(const __itt_domain *domain, __itt_id id, __itt_string_handle *handle,
                   __itt_scope scope)
{
    (void)id;
    ittg_instant(name_in(domain, ITTG_CATEGORY_MARKER, handle),
                 scope == __itt_scope_global        ? ITTG_SCOPE_GLOBAL
                 : scope == __itt_scope_track_group ? ITTG_SCOPE_PROCESS
                 : scope == __itt_scope_task        ? ITTG_SCOPE_TASK
                                                    : ITTG_SCOPE_THREAD);
}

static void thread_set_name(const char *name)
{
    if (name)
        ittg_thread_set_name(name);
}

static const char *api_version(void)
{
    return "itt-trace " ITT_TRACE_VERSION;
}

/* Selecting on the header's type makes the compiler check each signature. */
// clang-format off
#define CALL(name, function) \
    {"__itt_" #name, _Generic(&(function), __itt_##name##_function *: (void *)(function))}
// clang-format on

static const struct {
    const char *name;
    void *function;
} calls[] = {
    CALL(api_version, api_version),
    CALL(domain_create, domain_create),
    CALL(frame_begin_v3, frame_begin),
    CALL(frame_end_v3, frame_end),
    CALL(frame_submit_v3, frame_submit),
    CALL(get_timestamp, get_timestamp),
    CALL(marker, marker),
    CALL(string_handle_create, string_handle_create),
    CALL(task_begin, task_begin),
    CALL(task_end, task_end),
    CALL(thread_set_name, thread_set_name),
};

static void *implementation_of(const struct ittg_itt_row *row)
{
    for (size_t i = 0; i < sizeof(calls) / sizeof(calls[0]); i++) {
        if (strcmp(calls[i].name, row->name) == 0)
            return calls[i].function;
    }
    return row->null_function;
}

void __itt_api_init(struct ittg_itt_global *global, int groups)
{
    bool recording = ittg_start();
    if (recording) {
        for (const struct ittg_itt_thread *thread = global->threads; thread;
             thread = thread->next) {
            if (thread->name && thread->tid)
                ittg_thread_set_name_by_tid((uint32_t)thread->tid, thread->name);
        }
    }

    /* Last row first: other threads are already calling, and a begin that arrived before its
     * end was bound would stay open for good. */
    const struct ittg_itt_row *row = global->rows;
    while (row->name)
        row++;
    while (row-- > global->rows) {
        void *function =
            recording && row->group & groups ? implementation_of(row) : row->null_function;
        __atomic_store_n(row->slot, function, __ATOMIC_RELEASE);
    }
}

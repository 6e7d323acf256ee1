#include "itt/collector/names.h"

#include "itt/collector/address_map.h"
#include "itt/collector/calls.h"
#include "runtime/intern.h"
#include "runtime/thread_events.h"
#include "util/guest.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define UNNAMED "(unnamed)"
#define CACHED_DOMAINS 4u
#define FUNCTION_BUCKETS 2048u
#define NAMED_DROPS 12u
#define LONGEST_ITEM 86

enum filtering {
    UNDECIDED,
    KEPT,
    DROPPED,
};

/* A domain's extra1 is the id of its entry, and its extra2 the entry. */
struct domain {
    struct ittg_interned interned;
    __itt_domain itt;
    enum filtering filtering;
};

/* A string handle's strW, which Linux never uses, points to its entry. */
struct string {
    struct ittg_interned interned;
    __itt_string_handle itt;
    /* The index is a domain's id, wrapped. Each has that id above the name of the task. */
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

static struct ittg_address_bucket function_buckets[FUNCTION_BUCKETS];
static struct ittg_address_map functions = {function_buckets, FUNCTION_BUCKETS, false};

static void note_dropped(const char *name)
{
    static unsigned count;
    char item[LONGEST_ITEM];
    bool named = __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED) < NAMED_DROPS;

    snprintf(item, sizeof(item), "%s", named ? name : "others");
    ittg_define_note_item("ITT domains left out by --domains", item);
}

/* The filter is not applied in set_up_domain, because matching a pattern may call malloc. */
static struct domain *find_domain(const char *name)
{
    struct domain *domain = name ? (struct domain *)ittg_intern(&domains, 0, NULL, name) : NULL;
    if (!domain || __atomic_load_n(&domain->filtering, __ATOMIC_RELAXED) != UNDECIDED)
        return domain;

    ITTG_AS_GUEST;
    bool kept = ittg_settings_keep_domain(ittg_runtime_start(), domain->interned.text);
    if (!kept)
        domain->itt.flags = 0;
    if (__atomic_exchange_n(&domain->filtering, kept ? KEPT : DROPPED, __ATOMIC_RELEASE) ==
            UNDECIDED &&
        !kept)
        note_dropped(name);
    return domain;
}

__itt_domain *ittg_itt_domain(const char *name)
{
    struct domain *domain = find_domain(name);
    return domain ? &domain->itt : NULL;
}

bool ittg_itt_keeps_domain(const __itt_domain *domain)
{
    if (!domain)
        return false;
    __itt_domain *theirs = (__itt_domain *)domain;
    struct domain *own = __atomic_load_n(&domain->extra2, __ATOMIC_ACQUIRE);
    if (!own) {
        own = find_domain(domain->nameA);
        __atomic_store_n(&theirs->extra2, own, __ATOMIC_RELEASE);
    }
    bool kept = own && __atomic_load_n(&own->filtering, __ATOMIC_RELAXED) == KEPT;
    if (!kept)
        theirs->flags = 0;
    return kept;
}

void ittg_itt_names_bind(const struct ittg_itt_global *global)
{
    for (__itt_domain *domain = global->domains; domain; domain = domain->next) {
        domain->extra2 = NULL;
        ittg_itt_keeps_domain(domain);
    }
    ittg_address_map_clear(&functions); /* The new module may be where another one was. */
}

__itt_string_handle *ittg_itt_string(const char *text)
{
    struct string *string = text ? (struct string *)ittg_intern(&strings, 0, NULL, text) : NULL;
    return string ? &string->itt : NULL;
}

const char *ittg_itt_text(const char *text)
{
    if (!text)
        ittg_define_note("Some ITT calls had a null name, and show as " UNNAMED ".");
    return text ?: UNNAMED;
}

const char *ittg_itt_handle_text(const __itt_string_handle *handle)
{
    return ittg_itt_text(handle ? handle->strA : NULL);
}

const char *ittg_itt_counted_text(char copy[ITTG_ITT_SHORT_TEXT_SIZE], const char *text, int length)
{
    if (!text || length <= 0)
        return text;
    size_t most = (size_t)MIN(length, ITTG_ITT_SHORT_TEXT_SIZE - 1);
    *(char *)mempcpy(copy, text, strnlen(text, most)) = '\0';
    return copy;
}

uint32_t ittg_itt_name(const __itt_domain *domain, enum ittg_category category,
                       const __itt_string_handle *handle)
{
    return ittg_define_name(category, domain->nameA, ittg_itt_handle_text(handle));
}

static uint32_t learn_task_name(const __itt_domain *domain, __itt_string_handle *handle)
{
    uint32_t name = ittg_itt_name(domain, ITTG_CATEGORY_TASK, handle);
    const __itt_domain *own_domain = ittg_itt_domain(domain->nameA);
    const __itt_string_handle *own_handle = handle ? ittg_itt_string(handle->strA) : NULL;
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
    if (ittg_thread_name_is_short(name) && (domain == own_domain || handle != own_handle) &&
        __atomic_compare_exchange_n(&handle->extra1, &unclaimed, (int)name, false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED))
        __atomic_store_n(&handle->extra2, (void *)domain, __ATOMIC_RELEASE);
    return name;
}

uint32_t ittg_itt_task_name(const __itt_domain *domain, __itt_string_handle *handle)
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

static __itt_string_handle *look_up_function(const void *function)
{
    ITTG_AS_GUEST;
    char text[ITTG_ITT_SHORT_TEXT_SIZE];
    Dl_info found;

    if (!dladdr(function, &found))
        snprintf(text, sizeof(text), "%p", function);
    else if (found.dli_sname)
        return ittg_itt_string(found.dli_sname);
    else
        snprintf(text, sizeof(text), "%s+0x%" PRIxPTR, basename(found.dli_fname),
                 (uintptr_t)function - (uintptr_t)found.dli_fbase);
    return ittg_itt_string(text);
}

uint32_t ittg_itt_function_name(const __itt_domain *domain, const void *function)
{
    __itt_string_handle *handle = (void *)ittg_address_map_find(&functions, function);
    if (function && !handle) {
        handle = look_up_function(function);
        ittg_address_map_set(&functions, function, (uintptr_t)handle);
    }
    return ittg_itt_task_name(domain, handle);
}

static void thread_set_name(const char *name)
{
    if (name)
        ittg_thread_set_name(name);
}

static int thread_set_counted_name(const char *name, int length)
{
    char copy[ITTG_ITT_SHORT_TEXT_SIZE];
    thread_set_name(ittg_itt_counted_text(copy, name, length));
    return 0;
}

const struct ittg_itt_call ittg_itt_name_calls[] = {
    ITTG_ITT_CALL(domain_create, ittg_itt_domain),
    ITTG_ITT_CALL(string_handle_create, ittg_itt_string),
    ITTG_ITT_CALL(thread_set_name, thread_set_name),
    ITTG_ITT_CALL(thr_name_set, thread_set_counted_name),
    {0},
};

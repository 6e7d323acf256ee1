#include "hooks/entries.h"

#include "hooks/callers.h"
#include "hooks/libraries.h"
#include "util/guest.h"

#include <stdlib.h>
#include <string.h>

/* In stubs.S. */
extern ITTG_INTERNAL void *ittg_gl_jumps[ITTG_GL_ENTRY_COUNT];
extern ITTG_INTERNAL const char ittg_gl_stubs_begin[], ittg_gl_stubs_end[];

struct ittg_gl_onward ittg_gl_onward[ITTG_GL_ENTRY_COUNT];

static struct ittg_settings settings;

static int compare_names(const void *name, const void *entry)
{
    return strcmp(name, ((const struct ittg_gl_entry *)entry)->name);
}

int ittg_gl_index_of(const char *name)
{
    const struct ittg_gl_entry *entry =
        bsearch(name, ittg_gl_entries, ITTG_GL_ENTRY_COUNT, sizeof(*entry), compare_names);
    return entry ? (int)(entry - ittg_gl_entries) : -1;
}

/* The runtime warns of a bad value, once it starts. */
static void read_detail(void)
{
    const struct ittg_option *option = &ittg_options[ITTG_OPTION_DETAIL];
    const char *text = secure_getenv(option->variable);
    settings = ittg_default_settings;
    if (text && *text)
        option->parse(&settings, text);
}

enum ittg_detail ittg_gl_detail(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_detail);
    return settings.detail;
}

bool ittg_gl_is_our_export(const void *function)
{
    return (uintptr_t)function >= (uintptr_t)ittg_gl_stubs_begin &&
           (uintptr_t)function < (uintptr_t)ittg_gl_stubs_end;
}

static void set_if_unset(void **slot, void *function)
{
    void *unset = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (!unset)
        __atomic_compare_exchange_n(slot, &unset, function, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED);
}

void *ittg_gl_wrap(int index, void *next, void *bottom)
{
    set_if_unset(&ittg_gl_onward[index].next, next);
    set_if_unset(&ittg_gl_onward[index].bottom, bottom);
    return ittg_gl_wrappers[index];
}

/* For a program that took our export as a sign that GL is loaded. */
static uint64_t do_nothing(void)
{
    return 0;
}

void *ittg_gl_bind(int index, const void *caller)
{
    ITTG_AS_GUEST;
    struct ittg_gl_provider provider = ittg_gl_provider_for(index, caller);
    void *target = provider.function;
    if (!target)
        return do_nothing;
    if (provider.scope == ITTG_GL_SYSTEM && ittg_gl_needs_hook(index))
        return ittg_gl_wrap(index, target, target);
    if (provider.scope != ITTG_GL_GLOBAL)
        return target;

    if (ittg_gl_needs_hook(index)) {
        /* This outranks a look-up, which passes over the preloads that come after us. */
        __atomic_store_n(&ittg_gl_onward[index].next, target, __ATOMIC_RELEASE);
        target = ittg_gl_wrappers[index];
    }
    __atomic_store_n(&ittg_gl_jumps[index], target, __ATOMIC_RELEASE);
    return target;
}

void *ittg_gl_real(const char *name)
{
    int index = ittg_gl_index_of(name);
    void *known = index < 0 ? NULL : __atomic_load_n(&ittg_gl_onward[index].next, __ATOMIC_ACQUIRE);
    return known ?: ittg_gl_find_anywhere(name, NULL);
}

#include "hooks/entries.h"

#include "hooks/libraries.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct ittg_gl_entry_targets ittg_gl_entry_targets[ITTG_GL_ENTRY_COUNT];

static struct ittg_settings settings;

static int compare_names(const void *name, const void *entry)
{
    return strcmp(name, ((const struct ittg_gl_entry *)entry)->name);
}

int ittg_gl_entry_index(const char *name)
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

enum ittg_detail ittg_gl_entries_detail(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_detail);
    return settings.detail;
}

static void set_if_unset(void **slot, void *function)
{
    void *unset = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    if (!unset)
        __atomic_compare_exchange_n(slot, &unset, function, false, __ATOMIC_RELEASE,
                                    __ATOMIC_RELAXED);
}

void *ittg_gl_entry_wrap(int index, void *next, void *bottom)
{
    set_if_unset(&ittg_gl_entry_targets[index].next, next);
    set_if_unset(&ittg_gl_entry_targets[index].bottom, bottom);
    return ittg_gl_wrappers[index];
}

void *ittg_gl_entry_real(const char *name)
{
    int index = ittg_gl_entry_index(name);
    void *known =
        index < 0 ? NULL : __atomic_load_n(&ittg_gl_entry_targets[index].next, __ATOMIC_ACQUIRE);
    return known ?: ittg_gl_libraries_find(name);
}

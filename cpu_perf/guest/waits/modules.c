#include "cpu_perf/guest/waits/modules.h"

#include "util/next_symbol.h"
#include "util/program_name.h"

#include <link.h>
#include <stddef.h>

#ifdef DLFO_STRUCT_HAS_EH_DBASE

static __typeof__(&_dl_find_object) find_object;

void ittg_modules_start(void)
{
    find_object = (__typeof__(find_object))ITTG_FIND_NEXT("_dl_find_object");
    if (!find_object)
        dlerror();
}

bool ittg_address_is_ours(uintptr_t address)
{
    struct dl_find_object found;
    if (!find_object || find_object((void *)address, &found) != 0 || !found.dlfo_link_map)
        return false;

    const char *name = found.dlfo_link_map->l_name;
    for (const char *letter = name; *letter; letter++) {
        if (*letter == '/')
            name = letter + 1;
    }
    /* The timer's preload never waits, but passes on the program's calls and starts its threads. */
    return ittg_text_starts_with(name, "libitt_trace") &&
           !ittg_text_starts_with(name, "libitt_trace_timer");
}

/* Linkers put the dynamic section between the code and the variables. */
bool ittg_address_is_code(uintptr_t address)
{
    struct dl_find_object found;

    return find_object && find_object((void *)address, &found) == 0 && found.dlfo_link_map &&
           address < (uintptr_t)found.dlfo_link_map->l_ld;
}

#else

void ittg_modules_start(void)
{
}

bool ittg_address_is_ours(uintptr_t address)
{
    (void)address;
    return false;
}

bool ittg_address_is_code(uintptr_t address)
{
    (void)address;
    return false;
}

#endif

/* The program names a function only by its module and address. The command adds the symbol. */
#include "cpu_perf/guest/function_table.h"

#include "cpu_perf/guest/library_path.h"
#include "runtime/arena.h"
#include "runtime/function_name.h"
#include "util/guest.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#define MAX_PROBES 32

struct loaded_module {
    const struct link_map *map;
    const ElfW(Ehdr) * header;
};

struct ittg_function_table *ittg_function_table;

static char program_path[PATH_MAX];
static uint32_t unloads_under_way;

int ittg_function_table_start(void)
{
    struct ittg_function_table *names = ittg_arena_allocate(sizeof(*names));
    if (!names)
        return ENOMEM;
    if (readlink("/proc/self/exe", program_path, sizeof(program_path) - 1) < 0)
        strncpy(program_path, program_invocation_name, sizeof(program_path) - 1);
    names->epoch = 1;
    __atomic_store_n(&ittg_function_table, names, __ATOMIC_SEQ_CST);
    return 0;
}

/* glibc 2.35 has a look-up that takes no lock. A link to it would stop a program on an older one.
 */
#ifdef DLFO_STRUCT_HAS_EH_DBASE
static __typeof__(&_dl_find_object) find_object;

__attribute__((constructor)) static void look_up_find_object(void)
{
    find_object = (__typeof__(find_object))dlvsym(RTLD_DEFAULT, "_dl_find_object", "GLIBC_2.35");
    if (!find_object)
        dlerror();
}
#endif

static bool find_module(void *function, struct loaded_module *module)
{
#ifdef DLFO_STRUCT_HAS_EH_DBASE
    struct dl_find_object found;
    if (find_object && find_object(function, &found) == 0) {
        *module = (struct loaded_module){found.dlfo_link_map, found.dlfo_map_start};
        return true;
    }
#endif
    Dl_info info;
    void *map;
    if (!dladdr1(function, &info, &map, RTLD_DL_LINKMAP))
        return false;
    *module = (struct loaded_module){map, info.dli_fbase};
    return true;
}

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static const ElfW(Nhdr) *
    find_build_id(const struct loaded_module *module, const ElfW(Phdr) * segment)
{
    const char *notes = (const char *)(module->map->l_addr + segment->p_vaddr);
    size_t alignment = segment->p_align == 8 ? 8 : 4;

    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) + sizeof("GNU") <= segment->p_memsz;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        if (note->n_type == NT_GNU_BUILD_ID && memcmp(note + 1, "GNU", sizeof("GNU")) == 0)
            return note;
        at += padded(sizeof(*note) + note->n_namesz, alignment) + padded(note->n_descsz, alignment);
    }
    return NULL;
}

static struct ittg_build_id build_id_of(const struct loaded_module *module)
{
    const ElfW(Ehdr) *header = module->header;
    const ElfW(Phdr) *segments = (const void *)((const char *)header + header->e_phoff);
    const ElfW(Nhdr) *note = NULL;
    bool segments_are_mapped =
        memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_phoff == sizeof(*header);

    for (size_t i = 0; segments_are_mapped && !note && i < header->e_phnum; i++)
        note = segments[i].p_type == PT_NOTE ? find_build_id(module, &segments[i]) : NULL;
    return ittg_build_id_format(note ? (const uint8_t *)(note + 1) + sizeof("GNU") : NULL,
                                note ? note->n_descsz : 0);
}

static uint32_t define_name(void *function, uint32_t settled_epoch)
{
    ITTG_HOLD_SIGNALS_IF(true);
    ITTG_AS_GUEST;
    struct loaded_module module;

    if (!find_module(function, &module))
        return ittg_function_name_define(NULL, "", (uintptr_t)function);
    const char *name = module.map->l_name;
    const char *path =
        *name ? ittg_library_path(name, (uintptr_t)module.header, settled_epoch) : program_path;
    return ittg_function_name_define(path, build_id_of(&module).text,
                                     (uintptr_t)function - module.map->l_addr);
}

/* NULL if the table is too full. */
static struct ittg_function_slot *claim_slot(uintptr_t address)
{
    for (size_t probe = 0; probe < MAX_PROBES; probe++) {
        struct ittg_function_slot *slot = ittg_function_table_slot(address, probe);
        uintptr_t owner = __atomic_load_n(&slot->address, __ATOMIC_RELAXED);
        if (!owner && __atomic_compare_exchange_n(&slot->address, &owner, address, false,
                                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
            return slot;
        if (owner == address)
            return slot;
    }
    return NULL;
}

uint32_t ittg_function_table_name(void *function)
{
    struct ittg_function_slot *slot = claim_slot((uintptr_t)function);
    uint32_t name = slot ? ittg_function_slot_name(slot, (uintptr_t)function) : 0;
    if (name)
        return name;

    /* During an unload, another thread may already have loaded something else in its place. */
    uint64_t epoch = __atomic_load_n(&ittg_function_table->epoch, __ATOMIC_SEQ_CST);
    bool settled = !__atomic_load_n(&unloads_under_way, __ATOMIC_SEQ_CST);
    name = define_name(function, settled ? (uint32_t)epoch : 0);
    if (slot && settled)
        __atomic_store_n(&slot->name, epoch << 32 | name, __ATOMIC_RELEASE);
    return name;
}

void ittg_function_table_begin_unload(void)
{
    __atomic_fetch_add(&unloads_under_way, 1, __ATOMIC_SEQ_CST);
    struct ittg_function_table *names = __atomic_load_n(&ittg_function_table, __ATOMIC_SEQ_CST);
    if (names)
        __atomic_fetch_add(&names->epoch, 1, __ATOMIC_SEQ_CST);
}

void ittg_function_table_end_unload(void)
{
    __atomic_fetch_sub(&unloads_under_way, 1, __ATOMIC_SEQ_CST);
}

/* Finds the static parts that were loaded before the runtime, by their ELF notes. */
#include "itt/collector/collector.h"
#include "runtime/system.h"
#include "util/guest.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct late_module {
    ittg_itt_late_bind_function *bind;
    ElfW(Addr) base;
    struct late_module *next;
    char path[];
};

static ittg_itt_late_bind_function *find_note(const char *notes, size_t size, size_t alignment)
{
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= size;) {
        const ElfW(Nhdr) *note = (const void *)(notes + at);
        size_t value_at = roundup(at + sizeof(*note) + note->n_namesz, alignment);
        at = roundup(value_at + note->n_descsz, alignment);
        if (at <= size && note->n_type == ITTG_NOTE_TYPE && note->n_descsz == sizeof(int32_t) &&
            note->n_namesz == sizeof(ITTG_NOTE_OWNER) &&
            memcmp(note + 1, ITTG_NOTE_OWNER, sizeof(ITTG_NOTE_OWNER)) == 0) {
            int32_t distance;
            memcpy(&distance, notes + value_at, sizeof(distance));
            return (ittg_itt_late_bind_function *)((intptr_t)notes + (intptr_t)value_at + distance);
        }
    }
    return NULL;
}

static int list_module(struct dl_phdr_info *info, size_t info_size, void *list)
{
    (void)info_size;
    ittg_itt_late_bind_function *bind = NULL;
    for (unsigned i = 0; i < info->dlpi_phnum && !bind; i++) {
        const ElfW(Phdr) *segment = &info->dlpi_phdr[i];
        if (segment->p_type == PT_NOTE)
            bind = find_note((const char *)(info->dlpi_addr + segment->p_vaddr), segment->p_memsz,
                             segment->p_align == 8 ? 8 : 4);
    }

    size_t path_size = strlen(info->dlpi_name) + 1;
    struct late_module *module = bind ? malloc(sizeof(*module) + path_size) : NULL;
    if (module) {
        *module = (struct late_module){bind, info->dlpi_addr, *(struct late_module **)list};
        memcpy(module->path, info->dlpi_name, path_size);
        *(struct late_module **)list = module;
    }
    return 0;
}

/* Another thread may be half way through loading the module, or about to unload it. Opening it
 * waits for the first and prevents the second. */
static void bind_module(const struct late_module *module)
{
    void *handle = dlopen(*module->path ? module->path : NULL, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle) {
        dlerror();
        return;
    }
    struct link_map *loaded;
    if (dlinfo(handle, RTLD_DI_LINKMAP, &loaded) == 0 && loaded->l_addr == module->base)
        module->bind(ittg_collector_bind_global);
    dlclose(handle);
}

void ittg_collector_bind_modules(void)
{
    ITTG_AS_GUEST;
    /* Modules that are loaded later look for the recorder by this name. */
    void *collector = ittg_system_open_library(ITTG_COLLECTOR_SONAME);
    int *is_binding = collector ? dlsym(collector, ITTG_BINDING_SYMBOL) : NULL;
    if (is_binding)
        __atomic_store_n(is_binding, 1, __ATOMIC_SEQ_CST);
    else
        dlerror();
    struct late_module *modules = NULL;
    dl_iterate_phdr(list_module, &modules);
    while (modules) {
        struct late_module *module = modules;
        modules = module->next;
        bind_module(module);
        free(module);
    }
}

#include "hooks/libraries.h"

#include "util/libc_dlsym.h"

#include <dlfcn.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static const char *const system_names[] = {"libGL.so.1",  "libOpenGL.so.0", "libGLX.so.0",
                                           "libEGL.so.1", "libGLESv2.so.2", "libGLESv1_CM.so.1"};
#define SYSTEM_COUNT (sizeof(system_names) / sizeof(system_names[0]))

/* These are atomic, and never closed: GLFW and SDL unload GL as they end, and may start again. */
static void *system_handles[SYSTEM_COUNT];

ittg_dlsym_function *ittg_gl_libraries_libc_dlsym(void)
{
    static ittg_dlsym_function *volatile known;
    if (!known)
        known = ITTG_FIND_LIBC_DLSYM();
    return known;
}

ittg_dlsym_function *ittg_gl_libraries_next_dlsym(void)
{
    static ittg_dlsym_function *volatile known;
    if (!known)
        known = ittg_gl_libraries_libc_dlsym()(RTLD_NEXT, "dlsym");
    return known;
}

bool ittg_gl_libraries_looks_like_gl(const char *name)
{
    name += name[0] == 'e';
    return name[0] == 'g' && name[1] == 'l' && name[2] >= 'A' && name[2] <= 'Z';
}

static int read_changes(struct dl_phdr_info *module, size_t size, void *changes)
{
    (void)size;
    *(struct ittg_gl_module_changes *)changes =
        (struct ittg_gl_module_changes){module->dlpi_adds, module->dlpi_subs};
    return 1;
}

struct ittg_gl_module_changes ittg_gl_libraries_count_changes(void)
{
    struct ittg_gl_module_changes changes = {0};
    dl_iterate_phdr(read_changes, &changes);
    return changes;
}

/* The loader protects only the whole pages of that part. */
static bool is_protected_after_relocation(const struct dl_phdr_info *module, uintptr_t address)
{
    uintptr_t page_mask = -(uintptr_t)getpagesize();
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &module->dlpi_phdr[i];
        uintptr_t begin = module->dlpi_addr + part->p_vaddr;
        if (part->p_type == PT_GNU_RELRO && address >= (begin & page_mask) &&
            address < ((begin + part->p_memsz) & page_mask))
            return true;
    }
    return false;
}

struct owner_search {
    uintptr_t address;
    struct ittg_gl_code code;
};

static int check_owner(struct dl_phdr_info *module, size_t size, void *data)
{
    (void)size;
    struct owner_search *search = data;
    for (int i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            search->address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz) {
            bool writable =
                segment->p_flags & PF_W && !is_protected_after_relocation(module, search->address);
            search->code = (struct ittg_gl_code){module->dlpi_addr + segment->p_vaddr,
                                                 segment->p_memsz, module->dlpi_name,
                                                 PROT_READ | (writable ? PROT_WRITE : 0) |
                                                     (segment->p_flags & PF_X ? PROT_EXEC : 0)};
            return 1;
        }
    }
    return 0;
}

/* dladdr would be slower, as it searches the symbols too. */
struct ittg_gl_code ittg_gl_libraries_code_around(const void *address)
{
    struct owner_search search = {.address = (uintptr_t)address};
    dl_iterate_phdr(check_owner, &search);
    return search.code;
}

/* Returns NULL for the main program. */
static void *open_owner(const void *address)
{
    const char *path = ittg_gl_libraries_code_around(address).path;
    return path && *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
}

static void *system_handle(size_t i)
{
    void *handle = __atomic_load_n(&system_handles[i], __ATOMIC_ACQUIRE);
    if (!handle && (handle = dlopen(system_names[i], RTLD_LAZY | RTLD_NOLOAD)))
        __atomic_store_n(&system_handles[i], handle, __ATOMIC_RELEASE);
    return handle;
}

/* These are defined in stubs.S. */
extern __attribute__((visibility("hidden"))) const char ittg_gl_stubs_begin[], ittg_gl_stubs_end[];

bool ittg_gl_libraries_is_ours(const void *function)
{
    return (uintptr_t)function >= (uintptr_t)ittg_gl_stubs_begin &&
           (uintptr_t)function < (uintptr_t)ittg_gl_stubs_end;
}

static void *find_in(void *handle, const char *name)
{
    void *function = ittg_gl_libraries_libc_dlsym()(handle, name);
    return ittg_gl_libraries_is_ours(function) ? NULL : function;
}

void *ittg_gl_libraries_find_in_scope(const char *name, const void *caller)
{
    void *function = find_in(RTLD_NEXT, name);
    void *module = function || !caller ? NULL : open_owner(caller);
    if (module) {
        function = find_in(module, name);
        dlclose(module);
    }
    /* Failing again restores the error, which the calls in between have cleared. */
    return function ?: find_in(RTLD_NEXT, name);
}

/* Nobody has the names of GLX and EGL by chance, and whoever implements GL has one of these. */
bool ittg_gl_libraries_keep_and_judge(const char *name, const void *found)
{
    static const char *const signs[] = {"glGetString", "glXSwapBuffers", "eglSwapBuffers",
                                        "glXGetProcAddressARB", "eglGetProcAddress"};
    struct ittg_gl_code code = ittg_gl_libraries_code_around(found);
    void *owner = open_owner(found); /* Never closed. */
    bool is_gl = name[0] == 'e' || name[2] == 'X' || !owner ||
                 strstr(getenv("LD_PRELOAD") ?: "", basename(code.path));

    for (size_t i = 0; i < sizeof(signs) / sizeof(signs[0]) && !is_gl; i++)
        is_gl = (uintptr_t)find_in(owner, signs[i]) - code.begin < code.size;
    dlerror();
    return is_gl && (!code.path || code.protection & PROT_EXEC);
}

void *ittg_gl_libraries_find(const char *name)
{
    void *function = ittg_gl_libraries_find_in_scope(name, NULL);
    if (function && !ittg_gl_libraries_keep_and_judge(name, function))
        function = NULL;
    for (size_t i = 0; i < SYSTEM_COUNT && !function; i++) {
        void *handle = system_handle(i);
        function = handle ? find_in(handle, name) : NULL;
    }
    dlerror();
    return function;
}

bool ittg_gl_libraries_keep_if_system(const void *function)
{
    void *owner = open_owner(function);
    if (!owner)
        return false;

    /* Those already known come first: asking for one that is not loaded searches the disk. */
    bool is_system = false;
    for (size_t i = 0; i < SYSTEM_COUNT && !is_system; i++)
        is_system = owner == __atomic_load_n(&system_handles[i], __ATOMIC_ACQUIRE);
    for (size_t i = 0; i < SYSTEM_COUNT && !is_system; i++)
        is_system = owner == system_handle(i);
    dlclose(owner);
    dlerror();
    return is_system;
}

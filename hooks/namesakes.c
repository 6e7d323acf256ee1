#include "hooks/namesakes.h"

#include "hooks/entries.h"
#include "hooks/libraries.h"
#include "util/guest.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#if defined(__i386__)
typedef Elf32_Rel relocation_entry;
#define TABLE_TAG(suffix) DT_REL##suffix
#define SYMBOL_OF(entry) ELF32_R_SYM((entry)->r_info)
#define IS_COPY(entry) (ELF32_R_TYPE((entry)->r_info) == R_386_COPY)
#else
typedef Elf64_Rela relocation_entry;
#define TABLE_TAG(suffix) DT_RELA##suffix
#define SYMBOL_OF(entry) ELF64_R_SYM((entry)->r_info)
#if defined(__x86_64__)
#define IS_COPY(entry) (ELF64_R_TYPE((entry)->r_info) == R_X86_64_COPY)
#else
#define IS_COPY(entry) (ELF64_R_TYPE((entry)->r_info) == R_AARCH64_COPY)
#endif
#endif

/* A reference may be to a place within a variable, up to this far from its start. */
#define MAX_ADDEND 65536u

/* The first so many modules were loaded with the program. They stay, and have one scope. */
static size_t startup_count;
static uint64_t loads_seen; /* It is atomic. */

struct reference {
    const struct link_map *module;
    const ElfW(Sym) * symbol;
    const char *name;
    void *slot;
    bool is_call;
};

/* ---- Reading modules ---- */

static uintptr_t value_of(const struct link_map *module, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    }
    return 0;
}

/* The loader has added the module's base, unless the dynamic section is read-only. */
static const void *table_of(const struct link_map *module, ElfW(Sxword) tag)
{
    uintptr_t address = value_of(module, tag);
    return (const void *)(address && address < module->l_addr ? address + module->l_addr : address);
}

static bool needs(const struct link_map *module, const struct link_map *other)
{
    const char *strings = table_of(module, DT_STRTAB);
    for (const ElfW(Dyn) *entry = module->l_ld; entry && entry->d_tag != DT_NULL; entry++) {
        if (entry->d_tag == DT_NEEDED &&
            strcmp(basename(strings + entry->d_un.d_val), basename(other->l_name)) == 0)
            return true;
    }
    return false;
}

/* The module that was given to dlopen. Its scope is that of all that were loaded for it. */
static const struct link_map *root_of(const struct link_map *module)
{
    for (const struct link_map *earlier = module->l_prev; earlier; earlier = earlier->l_prev) {
        if (needs(earlier, module))
            module = earlier;
    }
    return module;
}

/* ---- Binding anew ---- */

static void *own_definition(const struct reference *reference)
{
    return reference->symbol->st_shndx == SHN_UNDEF
               ? NULL
               : (void *)(reference->module->l_addr + reference->symbol->st_value);
}

static void *find_in_local_scope(const struct reference *reference)
{
    const struct link_map *root = root_of(reference->module);
    if (root == reference->module && own_definition(reference))
        return own_definition(reference);

    void *handle = dlopen(root->l_name, RTLD_LAZY | RTLD_NOLOAD);
    void *found = handle ? ittg_gl_libraries_libc_dlsym()(handle, reference->name) : NULL;
    if (handle)
        dlclose(handle);
    return found;
}

/* What the dynamic linker would have found if we exported nothing. */
static void *find_definition(const struct reference *reference)
{
    void *global = ittg_gl_libraries_find_in_scope(reference->name, NULL);
    if (!startup_count)
        return global;

    /* It would also have kept a library loaded that the module does not link to. */
    void *local = find_in_local_scope(reference);
    if (global && global != local)
        ittg_gl_libraries_keep_and_judge(reference->name, global);
    return global ?: local;
}

static void overwrite(void *slot, const void *bytes, size_t size)
{
    int protection = ittg_gl_libraries_code_around(slot).protection;
    size_t offset = (uintptr_t)slot % (size_t)getpagesize();
    char *page = (char *)slot - offset;
    bool is_protected = !(protection & PROT_WRITE);

    if (is_protected && mprotect(page, offset + size, protection | PROT_WRITE) != 0)
        return;
    memcpy(slot, bytes, size);
    if (is_protected)
        mprotect(page, offset + size, protection);
}

/* The program has its own copy of a library's variable, and was given our code to start it with. */
static void copy_again(const struct reference *reference)
{
    const void *variable = find_definition(reference);
    if (variable)
        overwrite(reference->slot, variable, reference->symbol->st_size);
}

static void rebind(const struct reference *reference)
{
    const void *export = ittg_gl_libraries_libc_dlsym()(RTLD_DEFAULT, reference->name);
    uintptr_t bound;
    memcpy(&bound, reference->slot, sizeof(bound));
    /* A call may not be bound yet. */
    uintptr_t addend = reference->is_call ? 0 : bound - (uintptr_t) export;
    if (!ittg_gl_libraries_is_ours(export) || addend >= MAX_ADDEND)
        return;

    void *definition = find_definition(reference);
    bool is_variable = ELF32_ST_TYPE(reference->symbol->st_info) == STT_OBJECT ||
                       !(ittg_gl_libraries_code_around(definition).protection & PROT_EXEC);
    bound = (uintptr_t)definition + addend;
    if (definition && (is_variable || definition == own_definition(reference)))
        overwrite(reference->slot, &bound, sizeof(bound));
}

/* hooks/exports.h routes the calls to another module's functions. A library that has a function of
 * GLX or EGL means that very one, so its own calls stay traced. */
static bool may_be_namesake(const struct reference *reference)
{
    int type = ELF32_ST_TYPE(reference->symbol->st_info);
    if (!ittg_gl_libraries_looks_like_gl(reference->name) ||
        ittg_gl_entry_index(reference->name) < 0)
        return false;
    if (type == STT_FUNC)
        return own_definition(reference) && reference->name[0] == 'g' && reference->name[2] != 'X';
    return type == STT_OBJECT || (type == STT_NOTYPE && !reference->is_call);
}

static void rebind_table(const struct link_map *module, const relocation_entry *entries,
                         size_t first, size_t size, bool of_calls)
{
    const ElfW(Sym) *symbols = table_of(module, DT_SYMTAB);
    const char *strings = table_of(module, DT_STRTAB);

    for (size_t i = first; entries && i < size / sizeof(*entries); i++) {
        const ElfW(Sym) *symbol = &symbols[SYMBOL_OF(&entries[i])];
        struct reference reference = {module, symbol, strings + symbol->st_name,
                                      (void *)(module->l_addr + entries[i].r_offset), of_calls};
        if (!may_be_namesake(&reference))
            continue;
        (IS_COPY(&entries[i]) ? copy_again : rebind)(&reference);
        dlerror();
    }
}

/* The relocations that have no symbol come first, and are most of them. */
static void rebind_module(const struct link_map *module)
{
    rebind_table(module, table_of(module, TABLE_TAG()), value_of(module, TABLE_TAG(COUNT)),
                 value_of(module, TABLE_TAG(SZ)), false);
    rebind_table(module, table_of(module, DT_JMPREL), 0, value_of(module, DT_PLTRELSZ), true);
}

/* ---- Finding the new modules ---- */

/* Preloads come before the first library that the program needs, and what dlopen adds comes after.
 */
static bool is_loaded_with_program(const struct link_map *module)
{
    const struct link_map *root = root_of(module), *program = _r_debug.r_map;
    const struct link_map *early = program;

    while (early && early != root && !needs(program, early))
        early = early->l_next;
    return early == root;
}

/* The program comes last, since it copies what its libraries' variables hold. */
static void rebind_at_startup(void)
{
    const struct link_map *last = _r_debug.r_map;
    size_t count = 1;
    for (; last->l_next; count++) {
        last = last->l_next;
        rebind_module(last);
    }
    rebind_module(_r_debug.r_map);

    /* Code that runs before any _init may have opened some, and may close them. */
    for (; !is_loaded_with_program(last); count--)
        last = last->l_prev;
    startup_count = count;
}

static const struct link_map *last_startup_module(void)
{
    const struct link_map *module = _r_debug.r_map;
    for (size_t i = 1; i < startup_count; i++)
        module = module->l_next;
    return module;
}

/* Its _init runs without the loader's lock, so another thread may be in the midst of a dlopen. */
static bool is_of_startup(const void *code)
{
    const char *path = ittg_gl_libraries_code_around(code).path;
    for (const struct link_map *module = last_startup_module(); module; module = module->l_prev) {
        if (module->l_name == path)
            return true;
    }
    return false;
}

/* Some may have been unloaded again. It does no harm to go over older ones in their place. */
static void rebind_newest(uint64_t count)
{
    const struct link_map *startup = last_startup_module(), *module = startup;
    while (module->l_next)
        module = module->l_next;
    for (; count && module != startup; count--, module = module->l_prev)
        rebind_module(module);
}

void __gmon_start__(void)
{
    ITTG_AS_GUEST;
    uint64_t loads = ittg_gl_libraries_count_changes().loads;
    uint64_t seen = __atomic_load_n(&loads_seen, __ATOMIC_ACQUIRE);

    if (!seen)
        rebind_at_startup();
    else if (loads != seen && !is_of_startup(__builtin_return_address(0)))
        rebind_newest(loads - seen);
    else
        return;
    __atomic_store_n(&loads_seen, loads, __ATOMIC_RELEASE);
}

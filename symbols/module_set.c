#include "symbols/module_set.h"

#include "symbols/code_origin.h"

#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define DELETED_MARK " (deleted)"
#define VDSO "[vdso]"
#define LARGEST_VDSO (1u << 20)

/* Reading the lines of more than this takes a noticeable share of a core. */
#define CHEAP_DEBUG_BYTES (16u << 20)

struct ittg_module_set {
    GHashTable *latest; /* By inode and path. */
    GPtrArray *all;
    bool is_light;
};

struct ittg_module_set *ittg_module_set_new(bool is_light)
{
    struct ittg_module_set *set = g_new(struct ittg_module_set, 1);

    *set = (struct ittg_module_set){
        .latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .all = g_ptr_array_new_with_free_func((GDestroyNotify)ittg_module_free),
        .is_light = is_light,
    };
    return set;
}

void ittg_module_set_free(struct ittg_module_set *set)
{
    g_hash_table_unref(set->latest);
    g_ptr_array_unref(set->all);
    g_free(set);
}

/* All processes of one word size have the same vDSO. Ours, unlike theirs, is sure to be there. */
static struct ittg_module *copy_vdso(pid_t process, const struct ittg_mapped_range *range,
                                     bool wide)
{
    size_t size = MIN(range->end - range->begin, LARGEST_VDSO);
    return wide ? ittg_module_copy(VDSO, getpid(), getauxval(AT_SYSINFO_EHDR), size)
                : ittg_module_copy(VDSO, process, range->begin, size);
}

struct ittg_module *ittg_module_set_find(struct ittg_module_set *set, pid_t process,
                                         const struct ittg_mapped_range *range, const char *name)
{
    /* The program may be rebuilt while it runs. */
    size_t mark_size = g_str_has_suffix(name, DELETED_MARK) ? strlen(DELETED_MARK) : 0;
    g_autofree char *path = g_strndup(name, strlen(name) - mark_size);
    bool is_vdso = strcmp(path, VDSO) == 0, wide = range->begin > UINT32_MAX;
    bool in_file = range->inode && *path == '/' && !g_str_has_prefix(path, "/memfd:") &&
                   !g_str_has_prefix(path, "/dev/zero");
    if (!in_file && !is_vdso)
        return NULL;

    g_autofree char *key = g_strdup_printf("%" PRIu64 " %s", is_vdso ? wide : range->inode, path);
    struct ittg_module *module = g_hash_table_lookup(set->latest, key);
    if (module && !ittg_module_is_outdated(module))
        return module;
    module = is_vdso ? copy_vdso(process, range, wide) : ittg_module_open(path, range->inode);
    if (!module)
        return NULL;
    if (set->is_light)
        ittg_module_limit_lines(module, ittg_code_origin_of(path, "", "") == ITTG_ORIGIN_PROGRAM
                                            ? CHEAP_DEBUG_BYTES
                                            : 0);
    g_hash_table_insert(set->latest, g_steal_pointer(&key), module);
    g_ptr_array_add(set->all, module);
    return module;
}

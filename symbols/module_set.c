#include "symbols/module_set.h"

#include "symbols/build_id.h"
#include "symbols/code_origin.h"
#include "symbols/elf/loaded_image.h"
#include "symbols/generated/generated_code.h"
#include "util/time.h"

#include <inttypes.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#define DELETED_MARK " (deleted)"
#define VDSO "[vdso]"
#define LARGEST_VDSO (1u << 20)
#define SMALL_FILE (1 << 20)

struct opened_file {
    struct ittg_module *module;
    struct stat status; /* Of the file at its path, when it was opened; or all zero. */
    uint64_t header_sum;
};

struct ittg_module_set {
    GHashTable *latest; /* Of struct opened_file, by device, inode and path. */
    GPtrArray *all;
    time_t started_s;
    bool is_light;
};

struct ittg_module_set *ittg_module_set_new(bool is_light)
{
    struct ittg_module_set *set = g_new(struct ittg_module_set, 1);

    *set = (struct ittg_module_set){
        .latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
        .all = g_ptr_array_new_with_free_func((GDestroyNotify)ittg_module_free),
        .started_s = time(NULL),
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

static struct ittg_module *add(struct ittg_module_set *set, struct ittg_held_file file,
                               struct ittg_module_options options)
{
    g_ptr_array_add(set->all, ittg_module_new(file, options));
    return set->all->pdata[set->all->len - 1];
}

/* Where `stat` disagrees, a mapping of our own tells what the kernel calls the file. */
static bool is_mapped_file(const struct ittg_held_file *file, const struct ittg_mapped_range *range)
{
    if (file->status.st_ino == range->inode && file->status.st_dev == range->device)
        return true;

    void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE, file->descriptor, 0);
    if (page == MAP_FAILED)
        return false;
    struct ittg_mapped_range own = ittg_mapped_range_find_own(page);
    munmap(page, 1);
    return ittg_mapped_ranges_share_file(&own, range);
}

/* A time in the future comes from another machine's clock. */
static bool was_written_since(const struct stat *status, uint64_t ns)
{
    uint64_t written_ns = (uint64_t)status->st_mtim.tv_sec * G_USEC_PER_SEC * 1000 +
                          (uint64_t)status->st_mtim.tv_nsec;
    uint64_t age_ns = ittg_read_clock_ns(CLOCK_REALTIME) - written_ns;

    return age_ns < ittg_monotonic_ns() - ns;
}

static struct ittg_held_file hold_if_mapped(const char *path, const struct ittg_mapping *mapping)
{
    struct ittg_held_file file = ittg_held_file_of(ittg_regular_file_open(path));

    if (file.descriptor >= 0 && (!is_mapped_file(&file, mapping->range) ||
                                 was_written_since(&file.status, mapping->seen_ns)))
        ittg_held_file_close(&file);
    return file;
}

/* The kernel lets nobody write to a program that runs, and packages replace files whole. */
static bool may_be_rewritten(const char *path, const struct stat *status, pid_t process)
{
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", process);
    struct stat program;

    return ittg_code_origin_of(path, "", "") == ITTG_ORIGIN_PROGRAM &&
           (stat(link, &program) != 0 || program.st_ino != status->st_ino);
}

/* Our own way to the file comes first, as it outlasts the process. In a container it may lead to
 * another file, or to none. */
static struct opened_file open_file(struct ittg_module_set *set, const char *path,
                                    const char *inside, const struct ittg_mapping *mapping)
{
    struct ittg_module_options options = {path, .is_cheap = set->is_light};
    struct ittg_held_file file = hold_if_mapped(path, mapping);

    if (file.descriptor < 0)
        file = hold_if_mapped(options.reached_at = inside, mapping);
    if (file.descriptor < 0) {
        options.fault = ITTG_MODULE_LOST;
        file = ittg_held_file_of(ittg_loaded_image_copy(mapping->process, mapping->range));
        return (struct opened_file){
            add(set, file, options),
            .header_sum = ittg_loaded_image_header_sum(mapping->process, mapping->range)};
    }

    /* It may be written over before its first sample is unwound. */
    options.may_be_rewritten = may_be_rewritten(path, &file.status, mapping->process);
    if (options.may_be_rewritten &&
        (file.status.st_size <= SMALL_FILE || file.status.st_mtime >= set->started_s))
        ittg_held_file_make_private(&file);
    return (struct opened_file){add(set, file, options), file.status,
                                ittg_stored_image_header_sum(file.descriptor)};
}

/* All processes of one word size have the same vDSO. Ours, unlike theirs, is sure to be there. */
static struct opened_file copy_vdso(struct ittg_module_set *set, const struct ittg_mapping *mapping,
                                    bool wide)
{
    size_t size = MIN(mapping->range->end - mapping->range->begin, LARGEST_VDSO);
    int copy = wide ? ittg_loaded_image_copy_whole(getpid(), getauxval(AT_SYSINFO_EHDR), size)
                    : ittg_loaded_image_copy_whole(mapping->process, mapping->range->begin, size);

    return (struct opened_file){
        .module = add(set, ittg_held_file_of(copy), (struct ittg_module_options){.path = VDSO})};
}

/* Once a file is gone and unmapped, the next one at its path may get its inode. */
static bool is_outdated(const struct opened_file *opened, const char *path, const char *inside,
                        const struct ittg_mapping *mapping)
{
    struct stat now;

    if ((stat(inside, &now) == 0 || stat(path, &now) == 0) && now.st_ino == opened->status.st_ino)
        return ittg_file_was_rewritten(&opened->status, &now);

    uint64_t header_sum = ittg_loaded_image_header_sum(mapping->process, mapping->range);
    return header_sum && header_sum != opened->header_sum;
}

struct ittg_module *ittg_module_set_find(struct ittg_module_set *set, struct ittg_mapping mapping)
{
    const struct ittg_mapped_range *range = mapping.range;
    size_t mark_size = g_str_has_suffix(mapping.name, DELETED_MARK) ? strlen(DELETED_MARK) : 0;
    g_autofree char *path = g_strndup(mapping.name, strlen(mapping.name) - mark_size);
    bool is_vdso = strcmp(path, VDSO) == 0, wide = range->begin > UINT32_MAX;
    bool in_file = range->inode && *path == '/' && !g_str_has_prefix(path, "/memfd:") &&
                   !g_str_has_prefix(path, "/dev/zero") && !ittg_generated_code_is_dump(path);
    if (!in_file && !is_vdso)
        return NULL;

    g_autofree char *inside = g_strdup_printf("/proc/%d/root%s", mapping.process, path);
    g_autofree char *key = g_strdup_printf("%" PRIu64 " %" PRIu64 " %s", range->device,
                                           is_vdso ? wide : range->inode, path);
    const struct opened_file *known = g_hash_table_lookup(set->latest, key);
    if (known && (is_vdso || !is_outdated(known, path, inside, &mapping)))
        return known->module;

    struct opened_file opened =
        is_vdso ? copy_vdso(set, &mapping, wide) : open_file(set, path, inside, &mapping);
    g_hash_table_insert(set->latest, g_steal_pointer(&key), g_memdup2(&opened, sizeof(opened)));
    return opened.module;
}

static bool is_build(struct ittg_module *module, const char *path, const char *build_id)
{
    if (!g_str_equal(ittg_module_path(module), path))
        return false;

    const char *id = ittg_module_build_id(module);
    return *build_id ? g_str_equal(id, build_id) : *id && !ittg_build_id_is_linkers(id);
}

struct ittg_module *ittg_module_set_find_build(struct ittg_module_set *set, const char *path,
                                               const char *build_id)
{
    /* A module of the run may have been told to leave its lines out. */
    struct ittg_module *fresh = add(set, ittg_held_file_of(ittg_regular_file_open(path)),
                                    (struct ittg_module_options){.path = path});
    if (is_build(fresh, path, build_id))
        return fresh;
    for (guint i = 0; i < set->all->len; i++) {
        if (is_build(set->all->pdata[i], path, build_id))
            return set->all->pdata[i];
    }
    return NULL;
}

struct ittg_module *ittg_module_set_find_late(const struct ittg_module_set *set, const char *path,
                                              const char *build_id)
{
    for (guint i = 0; i < set->all->len; i++) {
        struct ittg_module *module = set->all->pdata[i];
        if (ittg_module_has_late_frames(module) && (!path || is_build(module, path, build_id)))
            return module;
    }
    return NULL;
}

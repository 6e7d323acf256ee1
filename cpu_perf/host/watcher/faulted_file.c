#include "cpu_perf/host/watcher/faulted_file.h"

#include "cpu_perf/host/watcher/blocked_thread.h"
#include "symbols/mapped_range.h"
#include "util/time.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PAGE_IS_PRESENT (UINT64_C(1) << 63)

/* Counting this many takes some milliseconds. With more, a fault may be in a part left out. */
#define MAX_COUNTED_PAGES (1u << 20)

/* A name stands for this many times as long as it took to find. */
#define LASTING_FACTOR 25

struct ittg_faulted_file {
    pid_t pid;
    const void *capture;
    uint64_t capture_inode;
    GHashTable *pages;     /* A path to how many of its pages are present, plus one; or NULL. */
    uint64_t major_faults; /* The process's, just after those were counted. */
    char *name;
    uint64_t recount_ns;
};

struct ittg_faulted_file *ittg_faulted_file_new(pid_t pid, const void *capture)
{
    struct ittg_faulted_file *faulted = g_new0(struct ittg_faulted_file, 1);

    faulted->pid = pid;
    faulted->capture = capture;
    return faulted;
}

void ittg_faulted_file_forget(struct ittg_faulted_file *faulted)
{
    g_clear_pointer(&faulted->pages, g_hash_table_unref);
    g_clear_pointer(&faulted->name, g_free);
    faulted->recount_ns = 0;
}

void ittg_faulted_file_free(struct ittg_faulted_file *faulted)
{
    ittg_faulted_file_forget(faulted);
    g_free(faulted);
}

static size_t count_present(int page_map, uint64_t first, uint64_t end)
{
    uint64_t entries[4096];
    size_t present = 0;

    for (uint64_t page = first; page < end; page += G_N_ELEMENTS(entries)) {
        ssize_t size =
            pread(page_map, entries, MIN(end - page, G_N_ELEMENTS(entries)) * sizeof(*entries),
                  (off_t)(page * sizeof(*entries)));
        for (ssize_t i = 0; i < size / (ssize_t)sizeof(*entries); i++)
            present += (entries[i] & PAGE_IS_PRESENT) != 0;
    }
    return present;
}

/* Returns its path. Devices and shared memory have no disk to wait for. */
static const char *parse_mapping(const char *line, struct ittg_mapped_range *mapping)
{
    const char *path = ittg_mapped_range_parse(line, mapping);

    return path && strchr(line, ' ')[1] == 'r' && *path == '/' &&
                   !g_str_has_prefix(path, "/dev/") && !g_str_has_prefix(path, "/memfd:") &&
                   !g_str_has_prefix(path, "/SYSV")
               ? path
               : NULL;
}

/* No mapping may take more than half of the pages that are left to count. */
static GHashTable *count_pages(struct ittg_faulted_file *faulted)
{
    GHashTable *pages = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree char *path = g_strdup_printf("/proc/%d/pagemap", faulted->pid);
    int page_map = open(path, O_RDONLY | O_CLOEXEC);
    if (page_map < 0)
        return pages;

    g_autofree char *maps = ittg_mapped_range_read_all(faulted->pid);
    uint64_t page_size = (uint64_t)getpagesize(), left = MAX_COUNTED_PAGES;
    struct ittg_mapped_range mapping;
    for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
        const char *file = parse_mapping(line, &mapping);
        if (!file || mapping.inode == faulted->capture_inode)
            continue;
        uint64_t first = mapping.begin / page_size;
        uint64_t count = MIN((mapping.end - mapping.begin) / page_size, left / 2);
        size_t known = GPOINTER_TO_SIZE(g_hash_table_lookup(pages, file)) ?: 1;
        g_hash_table_insert(
            pages, g_strdup(file),
            GSIZE_TO_POINTER(known + count_present(page_map, first, first + count)));
        left -= count;
    }
    close(page_map);
    return pages;
}

void ittg_faulted_file_expect(struct ittg_faulted_file *faulted)
{
    if (faulted->pages)
        return;
    faulted->capture_inode =
        faulted->capture_inode ?: ittg_mapped_range_find_own(faulted->capture).inode;
    faulted->pages = count_pages(faulted);
    faulted->major_faults = ittg_process_major_faults(faulted->pid);
}

/* Files gain pages by minor faults too, while the major ones are in swapped memory. So the file
 * must have nearly all the gain, and enough for the faults. With no gain, it is the one that has
 * gone. */
static const char *find_outstanding(GHashTable *before, GHashTable *after, uint64_t major_faults)
{
    const char *best = NULL, *gone = NULL;
    size_t best_gain = 0, all_gain = 0, gone_count = 0;
    GHashTableIter each;
    void *path, *count;

    g_hash_table_iter_init(&each, after);
    while (g_hash_table_iter_next(&each, &path, &count)) {
        size_t had = GPOINTER_TO_SIZE(g_hash_table_lookup(before, path)) ?: 1;
        size_t gain = MAX(GPOINTER_TO_SIZE(count), had) - had;
        all_gain += gain;
        best = gain > best_gain ? path : best;
        best_gain = MAX(gain, best_gain);
    }
    g_hash_table_iter_init(&each, before);
    while (g_hash_table_iter_next(&each, &path, NULL)) {
        if (!g_hash_table_contains(after, path)) {
            gone = path;
            gone_count++;
        }
    }
    if (gone_count)
        return gone_count == 1 && !all_gain ? gone : NULL;
    return 10 * best_gain >= 9 * all_gain && 2 * best_gain >= major_faults ? best : NULL;
}

const char *ittg_faulted_file_name(struct ittg_faulted_file *faulted)
{
    uint64_t now_ns = ittg_monotonic_ns();
    if (!faulted->pages || now_ns < faulted->recount_ns)
        return faulted->name;

    uint64_t major_faults = ittg_process_major_faults(faulted->pid) - faulted->major_faults;
    if (!major_faults)
        return faulted->name;

    uint64_t cpu_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    g_autoptr(GHashTable) before = faulted->pages;
    faulted->pages = count_pages(faulted);
    faulted->major_faults = ittg_process_major_faults(faulted->pid);
    const char *path = find_outstanding(before, faulted->pages, major_faults);
    g_free(faulted->name);
    faulted->name = path ? ittg_file_name_to_show(faulted->pid, path) : NULL;
    faulted->recount_ns =
        now_ns + LASTING_FACTOR * (ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_ns);
    return faulted->name;
}

#include "cpu_perf/host/waits/shared_keys.h"

#include "cpu_perf/wait_shm.h"
#include "symbols/mapped_range.h"

#include <glib.h>
#include <string.h>

#define FRESH_NS UINT64_C(5000000000)
#define PAGE_OFFSETS 4096u

struct writable_range {
    uint64_t begin, end;
    uint64_t offset;
    uint64_t file; /* A key; zero if the mapping is private. */
};

struct process {
    GArray *mappings; /* The writable and the shared ones, in order. */
    uint64_t read_ns;
};

struct ittg_shared_keys {
    GHashTable *processes; /* By pid. */
    uint64_t last_at_offset[PAGE_OFFSETS];
};

static void free_process(void *process)
{
    g_array_unref(((struct process *)process)->mappings);
    g_free(process);
}

struct ittg_shared_keys *ittg_shared_keys_new(void)
{
    struct ittg_shared_keys *keys = g_new0(struct ittg_shared_keys, 1);

    keys->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
    return keys;
}

void ittg_shared_keys_free(struct ittg_shared_keys *keys)
{
    g_hash_table_unref(keys->processes);
    g_free(keys);
}

/* A process that has gone keeps the mappings that it was last seen with. */
static void read_mappings(struct process *process, uint32_t pid, uint64_t now_ns)
{
    g_autofree char *text = ittg_mapped_range_read_all((pid_t)pid);

    process->read_ns = now_ns;
    if (!text || !*text)
        return;
    g_array_set_size(process->mappings, 0);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));) {
        const char *access = strchr(line, ' ');
        struct ittg_mapped_range range;
        if (!access || strnlen(access, 5) < 5 || (access[2] != 'w' && access[4] != 's') ||
            !ittg_mapped_range_parse(line, &range))
            continue;
        uint64_t file = ittg_key_mix(ittg_key_mix(ITTG_KEY_MAPPED, range.device), range.inode);
        struct writable_range mapping = {range.begin, range.end, range.offset,
                                         access[4] == 's' ? file : 0};
        g_array_append_val(process->mappings, mapping);
    }
}

static int compare_with_mapping(const void *address, const void *element)
{
    const struct writable_range *mapping = element;
    return (*(const uint64_t *)address >= mapping->end) -
           (*(const uint64_t *)address < mapping->begin);
}

static const struct writable_range *find_mapping(const struct process *process,
                                                 const uint64_t *address)
{
    const GArray *mappings = process->mappings;
    return mappings->len ? bsearch(address, mappings->data, mappings->len,
                                   sizeof(struct writable_range), compare_with_mapping)
                         : NULL;
}

bool ittg_shared_keys_translate(struct ittg_shared_keys *keys, uint32_t pid, uint64_t now_ns,
                                uint64_t *address)
{
    struct process *process = g_hash_table_lookup(keys->processes, GUINT_TO_POINTER(pid));
    if (!process) {
        process = g_new0(struct process, 1);
        process->mappings = g_array_new(false, false, sizeof(struct writable_range));
        g_hash_table_insert(keys->processes, GUINT_TO_POINTER(pid), process);
    }
    const struct writable_range *mapping = find_mapping(process, address);
    if (!mapping && process->read_ns != now_ns) {
        read_mappings(process, pid, now_ns);
        mapping = find_mapping(process, address);
    }

    /* If the mapping has gone, the offset in the page is all that is left to know the object by. */
    uint64_t *last = &keys->last_at_offset[*address % PAGE_OFFSETS];
    if (mapping && !mapping->file)
        return false;
    if (mapping)
        *last = ittg_key_mix(mapping->file, *address - mapping->begin + mapping->offset);
    else if (!*last)
        *last = ittg_key_mix(ITTG_KEY_MAPPED, *address % PAGE_OFFSETS);
    *address = *last;
    return true;
}

static gboolean is_stale(void *pid, void *process, void *now_ns)
{
    (void)pid;
    return *(uint64_t *)now_ns - ((struct process *)process)->read_ns > FRESH_NS;
}

void ittg_shared_keys_expire(struct ittg_shared_keys *keys, uint64_t now_ns)
{
    g_hash_table_foreach_remove(keys->processes, is_stale, &now_ns);
}

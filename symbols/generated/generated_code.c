#include "symbols/generated/generated_code.h"

#include "symbols/generated/method.h"
#include "util/order.h"
#include "util/time.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define GENERATED_MODULE "(jit)"
#define MARK_PERIOD_NS 50000000u

/* A perf map has no times, so we note how long it was now and then. */
struct size_mark {
    uint64_t size;
    uint64_t ns;
};

struct used_address {
    uint64_t address;
    uint64_t first_ns, last_ns;
    bool is_named;
};

struct ittg_generated_code {
    pid_t process;
    struct ittg_generated_place_record record; /* Of it, the process's ids are set. */
    time_t started_s;
    GHashTable *addresses; /* Of struct used_address. */
    int folder;            /* The process's /tmp, which may be gone with its container; or -1. */
    char *map_name;
    GArray *marks;
    uint64_t marked_ns;
    char *dump_path;
    int dump; /* Or -1. */

    /* While it finishes. */
    GArray *sorted;
    bool reads_map;
    struct ittg_function_names *names;
    struct ittg_definition_room *room;
};

struct ittg_generated_code *ittg_generated_code_new(pid_t process, uint32_t pid_namespace,
                                                    uint32_t own_pid, time_t started_s)
{
    struct ittg_generated_code *code = g_new(struct ittg_generated_code, 1);
    g_autofree char *folder = g_strdup_printf("/proc/%d/root/tmp", process);

    *code = (struct ittg_generated_code){
        .process = process,
        .record = {.pid = own_pid, .pid_namespace = pid_namespace},
        .started_s = started_s,
        .addresses = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .folder = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC),
        .map_name = g_strdup_printf("perf-%u.map", own_pid),
        .marks = g_array_new(false, false, sizeof(struct size_mark)),
        .dump = -1,
    };
    if (code->folder < 0)
        code->folder = open("/tmp", O_PATH | O_DIRECTORY | O_CLOEXEC);
    return code;
}

bool ittg_generated_code_is_dump(const char *mapping_name)
{
    return g_str_has_suffix(mapping_name, ".dump") &&
           g_str_has_prefix(strrchr(mapping_name, '/') ?: "", "/jit-");
}

void ittg_generated_code_add_dump(struct ittg_generated_code *code, const char *mapping_name)
{
    if (code->dump >= 0)
        return;
    g_autofree char *inside = g_strdup_printf("/proc/%d/root%s", code->process, mapping_name);
    code->dump = ittg_regular_file_open(inside);
    if (code->dump < 0)
        code->dump = ittg_regular_file_open(mapping_name);
    if (code->dump >= 0)
        code->dump_path = g_strdup(mapping_name);
}

/* Anyone may leave a file in /tmp, and an earlier process may have had the same id. */
static bool find_map(const struct ittg_generated_code *code, struct stat *status)
{
    return fstatat(code->folder, code->map_name, status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISREG(status->st_mode) && status->st_mtime >= code->started_s &&
           (status->st_uid == geteuid() || geteuid() == 0);
}

static void mark_size(struct ittg_generated_code *code)
{
    struct size_mark mark = {.ns = ittg_monotonic_ns()};
    GArray *marks = code->marks;
    struct stat status;

    if (!find_map(code, &status))
        return;
    mark.size = (uint64_t)status.st_size;
    if (marks->len && g_array_index(marks, struct size_mark, marks->len - 1).size == mark.size)
        g_array_set_size(marks, marks->len - 1);
    g_array_append_val(marks, mark);
}

void ittg_generated_code_add_address(struct ittg_generated_code *code, uint64_t address,
                                     uint64_t ns)
{
    struct used_address *used = g_hash_table_lookup(code->addresses, GSIZE_TO_POINTER(address));

    if (!used) {
        used = g_memdup2(&(struct used_address){address, .first_ns = ns}, sizeof(*used));
        g_hash_table_insert(code->addresses, GSIZE_TO_POINTER(address), used);
    }
    used->last_ns = ns;
    if (ns >= code->marked_ns + MARK_PERIOD_NS) {
        code->marked_ns = ns;
        mark_size(code);
    }
}

/* The last time at which the map is known not to have had the entry. */
static uint64_t earliest_ns_of(const struct ittg_generated_code *code, uint64_t offset)
{
    const struct size_mark *marks = (const struct size_mark *)code->marks->data;
    size_t count = ITTG_FIRST_AT_LEAST(marks, code->marks->len, size, offset + 1);

    return count ? marks[count - 1].ns : 0;
}

static void write_name(struct ittg_generated_code *code, const struct ittg_generated_method *method,
                       uint64_t address, uint64_t ns)
{
    struct ittg_method_name name = ittg_method_name_parse(method->label);
    struct ittg_generated_place_record record = code->record;

    record.address = address;
    record.ns = ns;
    record.function =
        ittg_function_names_of_text(code->names, GENERATED_MODULE, name.text, name.begins).id;
    record.origin = name.is_runtimes ? ITTG_FUNCTION_OF_RUNTIME : ITTG_FUNCTION_OF_PROGRAM;
    ittg_definition_room_write(code->room, ITTG_RECORD_OF(ITTG_RECORD_GENERATED_PLACE, record));
}

/* An address with no times has its first name from the start, however late that was written. */
static void visit(void *data, const struct ittg_generated_method *method)
{
    struct ittg_generated_code *code = data;
    struct used_address *all = (struct used_address *)code->sorted->data;

    for (size_t i = ITTG_FIRST_AT_LEAST(all, code->sorted->len, address, method->address);
         i < code->sorted->len && all[i].address - method->address < method->size && *method->label;
         i++) {
        uint64_t ns = method->ns
                          ?: all[i].is_named && code->reads_map
                             ? earliest_ns_of(code, method->offset)
                             : 0;
        if (ns > all[i].last_ns || ittg_definition_room_is_full(code->room))
            continue;
        write_name(code, method, all[i].address, MAX(ns, all[i].first_ns));
        all[i].is_named = true;
    }
}

ITTG_DEFINE_ORDER(compare_addresses, struct used_address, ITTG_BY(address))

/* It reads only for the addresses that have no name yet. */
static void read_file(struct ittg_generated_code *code, int descriptor, const char *path,
                      bool (*reader)(FILE *, ittg_method_visitor *, void *))
{
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "r");
    if (!file)
        return;

    g_autoptr(GArray) sorted = code->sorted =
        g_array_new(false, false, sizeof(struct used_address));
    GHashTableIter each;
    g_hash_table_iter_init(&each, code->addresses);
    for (void *used; g_hash_table_iter_next(&each, NULL, &used);)
        g_array_append_vals(sorted, used, 1);
    g_array_sort(sorted, compare_addresses);
    if (sorted->len && !reader(file, visit, code))
        ittg_function_names_tell_of_fault(code->names, path, "", ITTG_MODULE_BROKEN);
    for (guint i = 0; i < sorted->len; i++) {
        const struct used_address *used = &g_array_index(sorted, struct used_address, i);
        if (used->is_named)
            g_hash_table_remove(code->addresses, GSIZE_TO_POINTER(used->address));
    }
    fclose(file);
}

/* The dump has times, and so goes first. .NET may write both, and give its dump up early. */
void ittg_generated_code_finish(struct ittg_generated_code *code, struct ittg_function_names *names,
                                struct ittg_definition_room *room)
{
    g_autofree char *map_path = g_strconcat("/tmp/", code->map_name, NULL);
    struct stat status;

    code->names = names;
    code->room = room;
    read_file(code, code->dump, code->dump_path, ittg_jitdump_read);
    code->reads_map = true;
    if (find_map(code, &status)) {
        int map =
            openat(code->folder, code->map_name, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
        read_file(code, map, map_path, ittg_perf_map_read);
    }
    if (code->folder >= 0)
        close(code->folder);
    g_hash_table_unref(code->addresses);
    g_array_unref(code->marks);
    g_free(code->dump_path);
    g_free(code->map_name);
    g_free(code);
}

/*
 * A game's maps file takes milliseconds to read, so it is read again only when the size of the
 * process's code has changed, when an address is in none of it, when the process has unloaded a
 * library, and at long intervals. The last is for code that is replaced without libc's loader.
 */
#include "cpu_perf/host/proc_reader.h"

#include "util/order.h"
#include "util/time.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MS UINT64_C(1000000)

/* A compiler at run time changes its code all the time. Following that may take this much at once,
 * and one part of the time in so many. */
#define MOST_CREDIT_NS (50 * MS)
#define PROMPTED_RATIO 500

/* A thread names itself as it starts, so its name is read less often as it grows older. */
#define LONGEST_NAME_AGE_NS (8000 * MS)

#define SWEEP_NS (2000 * MS)

struct read_process {
    uint32_t pid;
    int sizes;      /* Its file statm; or -1. */
    GArray *ranges; /* Of struct ittg_mapped_range: its code, as last read. */
    guint code_hash;
    uint64_t fixed_pages; /* All but its data. */
    uint64_t code_kib;
    uint64_t next_read_ns;
    uint64_t read_ns, unloaded_ns;
    uint64_t checked_in_round, read_in_round;
    bool is_stale;
};

struct read_thread {
    uint32_t pid;
    uint64_t first_seen_ns;
    uint64_t next_read_ns;
    uint64_t last_event_ns;
};

struct ittg_proc_reader {
    GHashTable *processes; /* By pid. */
    GHashTable *threads;   /* By tid. */
    uint32_t idle_ratio;
    int64_t credit_ns;
    uint64_t round;
    uint64_t swept_ns;

    /* Of this round. */
    GPtrArray *events;
    uint64_t now_ns;
    uint64_t earliest_ns;
    bool found_code;
};

static void free_process(void *data)
{
    struct read_process *process = data;

    if (process->sizes >= 0)
        close(process->sizes);
    g_array_unref(process->ranges);
    g_free(process);
}

struct ittg_proc_reader *ittg_proc_reader_new(uint32_t idle_ratio)
{
    struct ittg_proc_reader *reader = g_new(struct ittg_proc_reader, 1);

    *reader = (struct ittg_proc_reader){
        .processes = g_hash_table_new_full(NULL, NULL, NULL, free_process),
        .threads = g_hash_table_new_full(NULL, NULL, NULL, g_free),
        .idle_ratio = idle_ratio,
    };
    return reader;
}

void ittg_proc_reader_free(struct ittg_proc_reader *reader)
{
    g_hash_table_unref(reader->processes);
    g_hash_table_unref(reader->threads);
    g_free(reader);
}

/* NULL if it cannot be read, as when the process has ended. */
static char *read_proc_file(uint32_t pid, uint32_t tid, const char *name)
{
    g_autofree char *path =
        g_strdup_printf("/proc/%" PRIu32 "/task/%" PRIu32 "/%s", pid, tid, name);
    char *text = NULL;

    g_file_get_contents(path, &text, NULL, NULL);
    return text;
}

/* ---- Threads ---- */

static struct read_thread *thread_of(struct ittg_proc_reader *reader, uint32_t pid, uint32_t tid)
{
    struct read_thread *thread = g_hash_table_lookup(reader->threads, GUINT_TO_POINTER(tid));

    if (!thread || thread->pid != pid) {
        thread = g_new(struct read_thread, 1);
        *thread = (struct read_thread){.pid = pid, .first_seen_ns = reader->now_ns};
        g_hash_table_insert(reader->threads, GUINT_TO_POINTER(tid), thread);
    }
    thread->last_event_ns = reader->now_ns;
    return thread;
}

static void postpone_name(const struct ittg_proc_reader *reader, struct read_thread *thread)
{
    thread->next_read_ns =
        reader->now_ns + CLAMP(reader->now_ns - thread->first_seen_ns, 1, LONGEST_NAME_AGE_NS);
}

static void read_name(struct ittg_proc_reader *reader, uint32_t pid, uint32_t tid)
{
    g_autofree char *name = read_proc_file(pid, tid, "comm");
    struct ittg_cpu_event event = {ITTG_CPU_NAME, pid, tid, .ns = reader->earliest_ns};

    postpone_name(reader, thread_of(reader, pid, tid));
    if (name && *name)
        ittg_cpu_event_add(reader->events, event, name, strlen(name) - 1);
}

/* ---- Code ---- */

/* Wine copies some of a PE file's code into memory of no file. Only its header tells its name. */
static bool is_pe_header(const char *line)
{
    static const char *const extensions[] = {".exe", ".dll", ".drv", ".ocx", ".asi", ".pyd"};
    const char *extension = strrchr(line, '.');

    for (size_t i = 0; extension && i < G_N_ELEMENTS(extensions); i++) {
        if (g_ascii_strcasecmp(extension, extensions[i]) == 0)
            return strstr(line, "p 00000000 ");
    }
    return false;
}

/* The first thread's file is empty if that thread has left before the others. */
static char *read_code_lines(uint32_t pid, uint32_t tid)
{
    g_autofree char *maps = read_proc_file(pid, pid, "maps");
    GString *code = g_string_new(NULL);

    if (maps && !*maps) {
        g_free(maps);
        maps = read_proc_file(pid, tid, "maps");
    }
    for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
        const char *permissions = strchr(line, ' ');
        if (permissions && strnlen(permissions, 4) == 4 &&
            (permissions[3] == 'x' || is_pe_header(line)))
            g_string_append_c(g_string_append(code, line), '\n');
    }
    return g_string_free(code, false);
}

static void add_mappings(struct ittg_proc_reader *reader, struct read_process *process, char *lines)
{
    /* Samples from before an unload are of the code that was there then. */
    bool is_new = !process->ranges->len;
    struct ittg_cpu_event event = {ITTG_CPU_MAP, process->pid, process->pid,
                                   .ns =
                                       MAX(reader->earliest_ns, is_new ? 0 : process->unloaded_ns),
                                   .seen_ns = process->read_ns};

    g_array_set_size(process->ranges, 0);
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));) {
        const char *name = ittg_mapped_range_parse(line, &event.range);
        if (name) {
            ittg_cpu_event_add(reader->events, event, name, strlen(name));
            g_array_append_val(process->ranges, event.range);
        }
    }
}

static void read_code(struct ittg_proc_reader *reader, struct read_process *process, uint32_t tid)
{
    uint64_t began_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);

    process->read_ns = ittg_monotonic_ns();
    g_autofree char *code = read_code_lines(process->pid, tid);

    /* Even the same lines are given again, as a file may have been written over. */
    if (*code) {
        reader->found_code |= g_str_hash(code) != process->code_hash;
        process->code_hash = g_str_hash(code);
        read_name(reader, process->pid, process->pid);
        add_mappings(reader, process, code);
    }
    uint64_t cost_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID) - began_ns;
    reader->credit_ns -= process->is_stale ? (int64_t)cost_ns : 0;
    process->next_read_ns = reader->now_ns + cost_ns * reader->idle_ratio;
    process->is_stale = false;
}

static uint64_t number_after(const char *label, const char *text)
{
    const char *found = g_strstr_len(text, -1, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

/* Memory that is writable too is not counted. */
static uint64_t read_code_kib(uint32_t pid)
{
    g_autofree char *status = read_proc_file(pid, pid, "status");
    return status ? number_after("\nVmExe:", status) + number_after("\nVmLib:", status) : 0;
}

/* The shorter file is several times as quick to read, but also counts the GPU's buffers. */
static bool code_size_has_changed(struct read_process *process)
{
    char text[128];
    ssize_t size = pread(process->sizes, text, sizeof(text) - 1, 0);
    uint64_t pages[6] = {0}, kib = process->code_kib; /* The first are all, and the last data. */
    char *next = text;

    text[MAX(size, 0)] = '\0';
    for (size_t i = 0; i < G_N_ELEMENTS(pages); i++)
        pages[i] = strtoull(next, &next, 10);
    if (pages[0] - pages[5] != process->fixed_pages)
        process->code_kib = read_code_kib(process->pid);
    process->fixed_pages = pages[0] - pages[5];
    return process->code_kib != kib;
}

static bool has_code_at(const struct read_process *process, uint64_t address)
{
    const struct ittg_mapped_range *ranges = (struct ittg_mapped_range *)process->ranges->data;
    size_t index = ITTG_FIRST_AT_LEAST(ranges, process->ranges->len, end, address + 1);

    return index < process->ranges->len && ranges[index].begin <= address;
}

static struct read_process *process_of(struct ittg_proc_reader *reader, uint32_t pid)
{
    struct read_process *process = g_hash_table_lookup(reader->processes, GUINT_TO_POINTER(pid));

    if (!process) {
        g_autofree char *path = g_strdup_printf("/proc/%" PRIu32 "/statm", pid);
        process = g_new(struct read_process, 1);
        *process = (struct read_process){
            .pid = pid,
            .sizes = open(path, O_RDONLY | O_CLOEXEC),
            .ranges = g_array_new(false, false, sizeof(struct ittg_mapped_range))};
        g_hash_table_insert(reader->processes, GUINT_TO_POINTER(pid), process);
        thread_of(reader, pid, pid); /* Its exit is the process's. */
    }
    return process;
}

/* `address` is in the event's code, or zero if it has none. */
static void follow_process(struct ittg_proc_reader *reader, const struct ittg_cpu_event *event,
                           uint64_t address)
{
    struct read_process *process = process_of(reader, event->pid);
    bool is_new = !process->next_read_ns;
    if (!is_new && !address)
        return;

    if (process->checked_in_round != reader->round) {
        process->is_stale |= code_size_has_changed(process) && !is_new;
        process->checked_in_round = reader->round;
    }
    if (process->read_in_round == reader->round)
        return;
    process->is_stale |=
        !is_new && (process->unloaded_ns > process->read_ns || !has_code_at(process, address));
    if (reader->now_ns >= process->next_read_ns || (process->is_stale && reader->credit_ns > 0)) {
        process->read_in_round = reader->round;
        read_code(reader, process, event->tid);
    }
}

/* ---- Exits ---- */

/* Signal zero is not sent. */
static bool has_ended(uint32_t pid, uint32_t tid)
{
    return syscall(SYS_tgkill, pid, tid, 0) != 0 && errno == ESRCH;
}

static gboolean forget_ended_thread(void *key, void *value, void *data)
{
    struct ittg_proc_reader *reader = data;
    const struct read_thread *thread = value;
    struct ittg_cpu_event event = {ITTG_CPU_EXIT, thread->pid, GPOINTER_TO_UINT(key),
                                   .ns = reader->now_ns};

    if (thread->last_event_ns >= reader->swept_ns || !has_ended(event.pid, event.tid))
        return false;
    ittg_cpu_event_add(reader->events, event, NULL, 0);
    if (event.tid == event.pid)
        g_hash_table_remove(reader->processes, key);
    return true;
}

bool ittg_proc_reader_follow(struct ittg_proc_reader *reader, GPtrArray *events, guint first)
{
    uint64_t now_ns = ittg_monotonic_ns();
    guint count = events->len;

    reader->credit_ns =
        MIN(reader->credit_ns + (int64_t)((now_ns - reader->now_ns) / PROMPTED_RATIO),
            (int64_t)MOST_CREDIT_NS);
    reader->round++;
    reader->events = events;
    reader->now_ns = reader->earliest_ns = now_ns;
    reader->found_code = false;
    for (guint i = first; i < count; i++) {
        const struct ittg_cpu_event *event = events->pdata[i];
        reader->earliest_ns = MIN(reader->earliest_ns, event->ns - !!event->ns);
        if (event->kind == ITTG_CPU_SAMPLE && event->unloaded_ns) {
            struct read_process *process = process_of(reader, event->pid);
            process->unloaded_ns = MAX(process->unloaded_ns, event->unloaded_ns);
        }
    }

    for (guint i = first; i < count; i++) {
        const struct ittg_cpu_event *event = events->pdata[i];
        if (!event->pid)
            continue;
        uint64_t site = event->kind == ITTG_CPU_WAIT ? event->wait.site : 0;
        follow_process(reader, event, site ?: event->registers ? event->registers->pc : 0);

        struct read_thread *thread = thread_of(reader, event->pid, event->tid);
        if (event->kind == ITTG_CPU_NAME)
            postpone_name(reader, thread);
        else if (now_ns >= thread->next_read_ns)
            read_name(reader, event->pid, event->tid);
    }

    if (now_ns - reader->swept_ns >= SWEEP_NS) {
        g_hash_table_foreach_remove(reader->threads, forget_ended_thread, reader);
        reader->swept_ns = now_ns;
    }
    return reader->found_code;
}

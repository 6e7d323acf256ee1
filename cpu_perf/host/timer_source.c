/* Samples from the timers in the program, and the mappings that /proc gives for their processes. */
#include "cpu_perf/host/shared_memory.h"
#include "cpu_perf/host/source.h"
#include "util/time.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#define MAX_REMEMBERED_PROCESSES 256

struct timed_process {
    char *code; /* The executable lines of its maps file, as last read. */
    uint64_t read_in_round;
};

struct timer_source {
    struct ittg_sample_source source;
    struct ittg_sample_shm *shm;
    struct ittg_shared_memory memory;
    uint64_t period_ns;
    uint64_t round;
    uint64_t last_round_ns;
    GHashTable *processes; /* By pid. */
};

static void free_process(void *data)
{
    g_free(((struct timed_process *)data)->code);
    g_free(data);
}

static char *read_proc_file(uint32_t pid, const char *name)
{
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu32 "/%s", pid, name);
    char *text;
    return g_file_get_contents(path, &text, NULL, NULL) ? text : g_strdup("");
}

static char *read_code_lines(uint32_t pid)
{
    g_autofree char *maps = read_proc_file(pid, "maps");
    GString *code = g_string_new(NULL);

    for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
        const char *permissions = strchr(line, ' ');
        if (permissions && strnlen(permissions, 4) == 4 && permissions[3] == 'x')
            g_string_append_printf(code, "%s\n", line);
    }
    return g_string_free(code, false);
}

static void add_mappings(GPtrArray *events, struct ittg_cpu_event event, const char *code)
{
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
    struct ittg_mapped_range *range = &event.range;

    event.kind = ITTG_CPU_MAP;
    for (char **line = lines; *line; line++) {
        int path = 0;
        if (sscanf(*line, "%" SCNx64 "-%" SCNx64 " %*s %" SCNx64 " %*s %" SCNu64 " %n",
                   &range->begin, &range->end, &range->offset, &range->inode, &path) == 4)
            ittg_cpu_event_add(events, event, *line + path, strlen(*line + path));
    }
}

static void follow_process(struct timer_source *timers, uint32_t pid, GPtrArray *events)
{
    struct timed_process *process = g_hash_table_lookup(timers->processes, GUINT_TO_POINTER(pid));

    if (!process) {
        process = g_new0(struct timed_process, 1);
        g_hash_table_insert(timers->processes, GUINT_TO_POINTER(pid), process);
    }
    if (process->read_in_round == timers->round)
        return;
    process->read_in_round = timers->round;

    g_autofree char *code = read_code_lines(pid);
    if (!*code || g_strcmp0(code, process->code) == 0)
        return;
    g_autofree char *name = read_proc_file(pid, "comm");
    struct ittg_cpu_event event = {
        .kind = ITTG_CPU_NAME, .pid = pid, .tid = pid, .ns = timers->last_round_ns};
    ittg_cpu_event_add(events, event, name, strcspn(name, "\n"));
    add_mappings(events, event, code);
    g_free(process->code);
    process->code = g_steal_pointer(&code);
}

/* The program can write here at any time, so every size is copied first and then checked. */
static void read_slot(struct timer_source *timers, const struct ittg_sample_slot *slot,
                      GPtrArray *events)
{
    struct ittg_registers registers = slot->registers;
    uint32_t stack_size = __atomic_load_n(&slot->stack_size, __ATOMIC_RELAXED);
    struct ittg_cpu_event event = {.kind = ITTG_CPU_NAME,
                                   .pid = slot->pid,
                                   .tid = slot->tid,
                                   .ns = MIN(slot->ns, ittg_monotonic_ns())};

    follow_process(timers, event.pid, events);
    ittg_cpu_event_add(events, event, slot->thread_name, ITTG_COMM_SIZE);

    registers.count = MIN(registers.count, ITTG_MAX_REGISTERS);
    registers.word_size = registers.word_size == 4 ? 4 : 8;
    event.kind = ITTG_CPU_SAMPLE;
    event.weight_ns = slot->periods * timers->period_ns;
    event.tag = slot->tag;
    event.registers = &registers;
    ittg_cpu_event_add(events, event, slot->stack, MIN(stack_size, ITTG_STACK_COPY_SIZE));
}

static uint64_t take(struct ittg_sample_source *source, GPtrArray *events)
{
    struct timer_source *timers = (struct timer_source *)source;
    struct ittg_sample_shm *shm = timers->shm;
    uint64_t now_ns = ittg_monotonic_ns();

    timers->round++;
    if (g_hash_table_size(timers->processes) > MAX_REMEMBERED_PROCESSES)
        g_hash_table_remove_all(timers->processes);
    for (size_t i = 0; i < ITTG_SAMPLE_SLOTS; i++) {
        if (__atomic_load_n(&shm->states[i], __ATOMIC_ACQUIRE) == ITTG_SAMPLE_FULL) {
            read_slot(timers, &shm->slots[i], events);
            __atomic_store_n(&shm->states[i], ITTG_SAMPLE_FREE, __ATOMIC_RELEASE);
        }
    }
    timers->last_round_ns = now_ns;
    return __atomic_exchange_n(&shm->lost, 0, __ATOMIC_RELAXED);
}

static void close_source(struct ittg_sample_source *source)
{
    struct timer_source *timers = (struct timer_source *)source;

    __atomic_store_n(&timers->shm->closed, true, __ATOMIC_RELAXED);
    ittg_shared_memory_close(&timers->memory);
    g_hash_table_unref(timers->processes);
    g_free(timers);
}

struct ittg_sample_source *ittg_timer_source_open(uint64_t run_id, uint32_t hz, char ***environment)
{
    struct ittg_shared_memory memory;
    if (!ittg_shared_memory_open(&memory, sizeof(struct ittg_sample_shm), run_id,
                                 ITTG_SAMPLE_SHM_VARIABLE, environment))
        return NULL;

    struct timer_source *timers = g_new(struct timer_source, 1);
    *timers = (struct timer_source){
        .source = {.take = take, .close = close_source},
        .shm = memory.bytes,
        .memory = memory,
        .period_ns = G_USEC_PER_SEC * 1000 / hz,
        .processes = g_hash_table_new_full(NULL, NULL, NULL, free_process),
    };
    timers->shm->period_ns = (uint32_t)timers->period_ns;
    return &timers->source;
}

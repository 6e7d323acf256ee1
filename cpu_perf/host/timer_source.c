/* Samples from the timers in the program. */
#include "cpu_perf/host/shared_memory.h"
#include "cpu_perf/host/source.h"
#include "util/time.h"

#include <stdio.h>
#include <sys/utsname.h>

struct timer_source {
    struct ittg_sample_source source;
    struct ittg_sample_shm *shm;
    struct ittg_shared_memory memory;
    uint64_t period_ns;
};

/* The program can write here at any time, so every size is copied first and then checked. */
static void read_slot(struct timer_source *timers, const struct ittg_sample_slot *slot,
                      GPtrArray *events)
{
    struct ittg_registers registers = slot->registers;
    uint32_t stack_size = __atomic_load_n(&slot->stack_size, __ATOMIC_RELAXED);
    struct ittg_thread_ids ids = ittg_pid_map_outward(
        timers->source.pids, (struct ittg_thread_ids){slot->pid_namespace, slot->pid, slot->tid});
    struct ittg_cpu_event event = {.kind = ITTG_CPU_NAME,
                                   .pid = ids.pid,
                                   .tid = ids.tid,
                                   .ns = MIN(slot->ns, ittg_monotonic_ns())};

    if (slot->thread_name[0])
        ittg_cpu_event_add(events, event, slot->thread_name, ITTG_COMM_SIZE);

    registers.count = MIN(registers.count, ITTG_MAX_REGISTERS);
    registers.word_size = registers.word_size == 4 ? 4 : 8;
    event.kind = ITTG_CPU_SAMPLE;
    event.weight_ns = slot->periods * timers->period_ns;
    event.unloaded_ns = MIN(slot->unloaded_ns, event.ns);
    event.tag = slot->tag;
    event.registers = &registers;
    ittg_cpu_event_add(events, event, slot->stack, MIN(stack_size, ITTG_STACK_COPY_SIZE));
}

static uint64_t take(struct ittg_sample_source *source, GPtrArray *events)
{
    struct timer_source *timers = (struct timer_source *)source;
    struct ittg_sample_shm *shm = timers->shm;

    for (size_t i = 0; i < ITTG_SAMPLE_SLOTS; i++) {
        if (__atomic_load_n(&shm->states[i], __ATOMIC_ACQUIRE) == ITTG_SAMPLE_FULL) {
            read_slot(timers, &shm->slots[i], events);
            __atomic_store_n(&shm->states[i], ITTG_SAMPLE_FREE, __ATOMIC_RELEASE);
        }
    }
    return __atomic_exchange_n(&shm->lost, 0, __ATOMIC_RELAXED);
}

static void close_source(struct ittg_sample_source *source)
{
    struct timer_source *timers = (struct timer_source *)source;

    __atomic_store_n(&timers->shm->closed, true, __ATOMIC_RELAXED);
    ittg_shared_memory_close(&timers->memory);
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
    };
    timers->shm->period_ns = (uint32_t)timers->period_ns;
    return &timers->source;
}

void ittg_timer_source_limit_to_wine(struct ittg_sample_source *source)
{
    ((struct timer_source *)source)->shm->only_wine = true;
}

/* These are the versions from which each has CONFIG_POSIX_CPU_TIMERS_TASK_WORK. */
bool ittg_timer_source_is_harmless(void)
{
    struct utsname system;
    unsigned major, minor;

    if (uname(&system) != 0 || sscanf(system.release, "%u.%u", &major, &minor) != 2)
        return false;
#if defined(__x86_64__)
    return major > 5 || (major == 5 && minor >= 9);
#elif defined(__aarch64__)
    return major > 5 || (major == 5 && minor >= 16);
#else
    return false;
#endif
}

/* Samples, context switches and mappings from perf_event_open. An event that children inherit can
 * only be mapped for one core, so there is an event and a ring for each.
 *
 * With many cores the rings are small. So a thread of this file's does nothing but empty them as
 * they fill, and whoever takes the events may be slow. */
#include "capture/format.h"
#include "cpu_perf/host/source.h"

#include <asm/perf_regs.h>
#include <errno.h>
#include <linux/perf_event.h>
#include <poll.h>
#include <pthread.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

/* Rings are locked memory, of which a user is sure of only 516 KiB a core. */
#define LARGEST_RING (4u << 20)
#define SMALLEST_RING (128u << 10)

/* Less of each stack is copied where a ring would otherwise be full sooner than this, which is
 * several of the scheduler's turns. */
#define RING_LASTS_MS 30u
#define SMALLEST_COPY (ITTG_STACK_COPY_SIZE / 4)

/* If nobody takes them, further events stay in the rings, and the kernel counts what it drops. */
#define MAX_HELD_EVENTS 8192u

#if defined(__x86_64__)
#define REGISTER_MASK UINT64_C(0xff01ff) /* AX to IP, and R8 to R15. */
#define STACK_REGISTER PERF_REG_X86_SP
#define PC_REGISTER PERF_REG_X86_IP
#elif defined(__aarch64__)
#define REGISTER_MASK ((UINT64_C(1) << PERF_REG_ARM64_MAX) - 1)
#define STACK_REGISTER PERF_REG_ARM64_SP
#define PC_REGISTER PERF_REG_ARM64_PC
#else
#define REGISTER_MASK UINT64_C(0) /* The kernel refuses that. */
#define STACK_REGISTER 0
#define PC_REGISTER 0
#endif

struct ring {
    int descriptor;
    struct perf_event_mmap_page *page;
};

struct perf_source {
    struct ittg_sample_source source;
    GArray *rings;
    GArray *polled; /* A struct pollfd for each ring, and last one for `stop`. */
    size_t ring_size;
    struct ittg_perf_request request;
    uint64_t period_ns;
    int stop; /* An eventfd; or -1 if the thread does not run. */
    pthread_t thread;

    pthread_mutex_t lock; /* Over the rings' contents, and the rest. */
    GPtrArray *held;
    uint64_t lost;
    uint64_t record[(UINT16_MAX + 1) / sizeof(uint64_t)]; /* Joins one that wraps its ring. */
};

/* The kernel puts this at the start of a sample, and at the end of any other record. */
struct stamp {
    uint32_t pid, tid;
    uint64_t ns;
};

static uint32_t copy_size(const struct perf_source *perf)
{
    uint64_t samples = (uint64_t)perf->request.hz * RING_LASTS_MS / 1000;
    uint32_t size = ITTG_STACK_COPY_SIZE;

    while (size > SMALLEST_COPY && size * samples > perf->ring_size)
        size /= 2;
    return size;
}

static int open_event(struct perf_source *perf, pid_t process, int cpu)
{
    struct perf_event_attr attributes = {
        .size = sizeof(attributes),
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_TASK_CLOCK,
        .sample_period = perf->period_ns,
        .sample_type =
            PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
        .sample_regs_user = REGISTER_MASK,
        .sample_stack_user = copy_size(perf),
        .disabled = true,
        .enable_on_exec = true,
        .inherit = true,
        .mmap = true,
        .mmap2 = true,
        .comm = true,
        .comm_exec = true,
        .task = true,
        .context_switch = perf->request.switches,
        .sample_id_all = true,
        .use_clockid = true,
        .clockid = CLOCK_MONOTONIC,
        .watermark = true,
        .wakeup_watermark = (uint32_t)perf->ring_size / 4,
    };

    /* Where it is allowed, time in the kernel goes to the function that entered it. */
    long event = syscall(SYS_perf_event_open, &attributes, process, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0) {
        attributes.exclude_kernel = attributes.exclude_hv = true;
        event = syscall(SYS_perf_event_open, &attributes, process, cpu, -1, PERF_FLAG_FD_CLOEXEC);
        if (event >= 0)
            perf->source.withheld_period_ns = perf->period_ns;
    }
    return (int)event;
}

static void close_rings(struct perf_source *perf)
{
    for (guint i = 0; i < perf->rings->len; i++) {
        const struct ring *ring = &g_array_index(perf->rings, struct ring, i);
        munmap(ring->page, perf->ring_size + (size_t)getpagesize());
        close(ring->descriptor);
    }
    g_array_set_size(perf->rings, 0);
    g_array_set_size(perf->polled, 0);
}

/* Returns zero or an errno value. */
static int open_rings(struct perf_source *perf, pid_t process)
{
    for (int cpu = 0, count = (int)sysconf(_SC_NPROCESSORS_CONF); cpu < count; cpu++) {
        struct ring ring = {.descriptor = open_event(perf, process, cpu)};
        if (ring.descriptor < 0 && errno == ENODEV) /* The core is offline. */
            continue;
        if (ring.descriptor < 0)
            return errno;

        ring.page = mmap(NULL, perf->ring_size + (size_t)getpagesize(), PROT_READ | PROT_WRITE,
                         MAP_SHARED, ring.descriptor, 0);
        if (ring.page == MAP_FAILED) {
            close(ring.descriptor);
            return ENOMEM;
        }
        struct pollfd polled = {.fd = ring.descriptor, .events = POLLIN};
        g_array_append_val(perf->rings, ring);
        g_array_append_val(perf->polled, polled);
    }
    return perf->rings->len ? 0 : ENODEV;
}

static uint64_t register_in(const uint64_t *values, unsigned number)
{
    return values[__builtin_popcountll(REGISTER_MASK & ((UINT64_C(1) << number) - 1))];
}

static struct ittg_registers read_registers(const uint64_t *values, bool wide)
{
    struct ittg_registers registers = {.pc = register_in(values, PC_REGISTER),
                                       .stack = register_in(values, STACK_REGISTER),
                                       .word_size = wide ? 8 : 4};
#ifdef __x86_64__
#define X86(name) PERF_REG_X86_##name
    static const uint8_t order_64[] = {X86(AX),  X86(DX),  X86(CX),  X86(BX),  X86(SI),  X86(DI),
                                       X86(BP),  X86(SP),  X86(R8),  X86(R9),  X86(R10), X86(R11),
                                       X86(R12), X86(R13), X86(R14), X86(R15), X86(IP)};
    static const uint8_t order_32[] = {X86(AX), X86(CX), X86(DX), X86(BX), X86(SP),
                                       X86(BP), X86(SI), X86(DI), X86(IP)};
    registers.count = wide ? sizeof(order_64) : sizeof(order_32);
    for (uint32_t i = 0; i < registers.count; i++)
        registers.values[i] = register_in(values, wide ? order_64[i] : order_32[i]);
#else
    registers.count = wide ? PC_REGISTER : 0;
    memcpy(registers.values, values, registers.count * sizeof(*values));
#endif
    return registers;
}

static void read_sample(const struct perf_source *perf, const void *body, GPtrArray *events)
{
    const struct stamp *stamp = body;
    const uint64_t *word = (const uint64_t *)(stamp + 1);
    uint64_t abi = *word++;

    if (abi == PERF_SAMPLE_REGS_ABI_NONE)
        return;
    struct ittg_registers registers = read_registers(word, abi == PERF_SAMPLE_REGS_ABI_64);
    word += __builtin_popcountll(REGISTER_MASK);
    uint64_t room = *word++;
    ittg_cpu_event_add(events,
                       (struct ittg_cpu_event){.kind = ITTG_CPU_SAMPLE,
                                               .pid = stamp->pid,
                                               .tid = stamp->tid,
                                               .ns = stamp->ns,
                                               .weight_ns = perf->period_ns,
                                               .registers = &registers},
                       word, room ? word[room / sizeof(*word)] : 0);
}

static enum ittg_thread_state state_after(uint16_t flags)
{
    if (!(flags & PERF_RECORD_MISC_SWITCH_OUT))
        return ITTG_STATE_RUNNING;
    return flags & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT ? ITTG_STATE_PREEMPTED : ITTG_STATE_BLOCKED;
}

/* The layouts are those of perf_event_open(2). Returns how many events it says were lost. */
static uint64_t read_other(const struct perf_event_header *header, GPtrArray *events)
{
    const struct stamp *stamp = (const struct stamp *)((const char *)header + header->size) - 1;
    const uint32_t *ids = (const uint32_t *)(header + 1);
    const uint64_t *words = (const uint64_t *)(header + 1);
    struct ittg_cpu_event event = {.pid = stamp->pid, .tid = stamp->tid, .ns = stamp->ns};
    const char *text = "";

    switch (header->type) {
    case PERF_RECORD_MMAP2:
        event.kind = ITTG_CPU_MAP;
        event.range = (struct ittg_mapped_range){words[1], words[1] + words[2], words[3], words[5],
                                                 makedev(ids[8], ids[9])};
        event.seen_ns = event.ns;
        text = (const char *)&words[8];
        break;
    case PERF_RECORD_COMM:
        event.kind = header->misc & PERF_RECORD_MISC_COMM_EXEC ? ITTG_CPU_EXEC : ITTG_CPU_NAME;
        event.tid = ids[1];
        text = (const char *)&words[1];
        break;
    case PERF_RECORD_FORK:
    case PERF_RECORD_EXIT:
        event.kind = header->type == PERF_RECORD_FORK ? ITTG_CPU_FORK : ITTG_CPU_EXIT;
        event.pid = ids[0];
        event.parent.pid = ids[1];
        event.tid = ids[2];
        event.parent.tid = ids[3];
        break;
    case PERF_RECORD_SWITCH:
        event.kind = ITTG_CPU_SWITCH;
        event.state = state_after(header->misc);
        break;
    case PERF_RECORD_LOST:
        event.kind = ITTG_CPU_GAP;
        break;
    default:
        return 0;
    }
    ittg_cpu_event_add(events, event, text, strlen(text));
    return event.kind == ITTG_CPU_GAP ? words[1] : 0;
}

static uint64_t read_ring(struct perf_source *perf, struct perf_event_mmap_page *page,
                          GPtrArray *events)
{
    const char *data = (const char *)page + getpagesize();
    uint64_t head = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE), lost = 0;

    for (uint64_t tail = page->data_tail; tail < head;) {
        size_t offset = tail % perf->ring_size, before_end = perf->ring_size - offset;
        const struct perf_event_header *header = (const void *)(data + offset);
        if (header->size > before_end) {
            memcpy((char *)perf->record + before_end, data, header->size - before_end);
            header = memcpy(perf->record, header, before_end);
        }
        if (header->type == PERF_RECORD_SAMPLE)
            read_sample(perf, header + 1, events);
        else
            lost += read_other(header, events);
        tail += header->size;
    }
    __atomic_store_n(&page->data_tail, head, __ATOMIC_RELEASE);
    return lost;
}

static void empty_rings_locked(struct perf_source *perf)
{
    for (guint i = 0; i < perf->rings->len; i++)
        perf->lost += read_ring(perf, g_array_index(perf->rings, struct ring, i).page, perf->held);
}

static uint64_t take(struct ittg_sample_source *source, GPtrArray *events)
{
    struct perf_source *perf = (struct perf_source *)source;

    pthread_mutex_lock(&perf->lock);
    empty_rings_locked(perf);
    g_ptr_array_extend(events, perf->held, NULL, NULL);
    g_ptr_array_set_size(perf->held, 0);
    uint64_t lost = perf->lost;
    perf->lost = 0;
    pthread_mutex_unlock(&perf->lock);
    return lost;
}

static void *empty_rings_as_they_fill(void *data)
{
    struct perf_source *perf = data;
    struct pollfd *polled = (struct pollfd *)perf->polled->data;
    guint ring_count = perf->rings->len;

    pthread_setname_np(pthread_self(), "perf rings");
    while (poll(polled, ring_count + 1, -1) < 0 || !polled[ring_count].revents) {
        for (guint i = 0; i < ring_count; i++) {
            if (polled[i].revents & POLLHUP)
                polled[i].fd = -1;
        }
        pthread_mutex_lock(&perf->lock);
        if (perf->held->len < MAX_HELD_EVENTS)
            empty_rings_locked(perf);
        pthread_mutex_unlock(&perf->lock);
    }
    return NULL;
}

/* Returns zero or an errno value. */
static int start_thread(struct perf_source *perf)
{
    struct pollfd stop = {.fd = eventfd(0, EFD_CLOEXEC), .events = POLLIN};

    if (stop.fd < 0)
        return errno;
    g_array_append_val(perf->polled, stop);
    int error = pthread_create(&perf->thread, NULL, empty_rings_as_they_fill, perf);
    if (error)
        close(stop.fd);
    else
        perf->stop = stop.fd;
    return error;
}

static void close_source(struct ittg_sample_source *source)
{
    struct perf_source *perf = (struct perf_source *)source;

    if (perf->stop >= 0) {
        eventfd_write(perf->stop, 1);
        pthread_join(perf->thread, NULL);
        close(perf->stop);
    }
    close_rings(perf);
    g_array_unref(perf->rings);
    g_array_unref(perf->polled);
    g_ptr_array_set_free_func(perf->held, g_free);
    g_ptr_array_unref(perf->held);
    g_free(perf);
}

/* Returns zero or an errno value. The limit is put back, so that no program inherits another. */
static int open_largest_rings(struct perf_source *perf, pid_t process)
{
    struct rlimit limit;
    int error;

    getrlimit(RLIMIT_MEMLOCK, &limit);
    setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){limit.rlim_max, limit.rlim_max});
    perf->ring_size = LARGEST_RING;
    while ((error = open_rings(perf, process)) == ENOMEM && perf->ring_size > SMALLEST_RING) {
        close_rings(perf);
        perf->ring_size /= 2;
    }
    setrlimit(RLIMIT_MEMLOCK, &limit);
    return error;
}

struct ittg_sample_source *ittg_perf_source_open(pid_t process, struct ittg_perf_request request)
{
    struct perf_source *perf = g_new0(struct perf_source, 1);

    perf->source = (struct ittg_sample_source){.take = take,
                                               .close = close_source,
                                               .describes_processes = true,
                                               .sees_switches = request.switches};
    perf->rings = g_array_new(false, false, sizeof(struct ring));
    perf->polled = g_array_new(false, false, sizeof(struct pollfd));
    perf->request = request;
    perf->period_ns = G_USEC_PER_SEC * 1000 / request.hz;
    perf->stop = -1;
    perf->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    perf->held = g_ptr_array_new();

    int error = open_largest_rings(perf, process);
    if (!error && process) /* A probe takes nothing. */
        error = start_thread(perf);
    if (!error)
        return &perf->source;
    close_source(&perf->source);
    errno = error;
    return NULL;
}

int ittg_perf_source_probe(struct ittg_perf_request request)
{
    struct ittg_sample_source *own = ittg_perf_source_open(0, request);

    if (!own)
        return errno;
    own->close(own);
    return 0;
}

/* causal/experiment_shm.h gives the method. Each event accounts for the time since the last one,
 * pays what the thread owes, and sets the rate at which it earns next. */
#include "causal/guest/delays.h"

#include "capture/shared_memory.h"
#include "cpu_perf/guest/sampling_timer.h"
#include "cpu_perf/guest/waits/client.h"
#include "util/atomic.h"
#include "util/time.h"

#include <errno.h>
#include <pthread.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A thread is taken to have run throughout so short a time. Its CPU clock costs a system call. */
#define SHORT_NS 20000u

/* Waking from a sleep takes up to about this long, so a pause ends in a spin. */
#define SPIN_NS 200000u
#define LONGEST_SLEEP_NS 5000000u
#define NEGLIGIBLE_NS 200u

/* A thread that runs has a tick within this time, even at 100 Hz. */
#define RUNNER_LEASE_NS 12000000u

#define MAX_TASK_DEPTH 32u
#define MAX_SIBLINGS 64u
#define SEED_BITS 16

static struct ittg_experiment_shm *shm;
static pthread_key_t exit_key;

static __thread struct {
    volatile bool is_busy; /* An event is under way, so a signal handler must not start one. */
    bool is_waiting;
    uint32_t seed;
    uint32_t context;
    uint32_t rate;       /* How fast it has earned since `mark_ns`. */
    uint32_t children;   /* Threads that it has created and not joined. */
    uintptr_t stack_top; /* Zero until the thread's first event. */
    uint64_t paid_ns;
    uint64_t mark_ns;
    uint64_t cpu_mark_ns;
    uint64_t running_ns;
    uint64_t idle_ns;
    uint64_t lease_ns;
    uint64_t last_tick; /* The shared count of ticks, at its last one. */
    struct ittg_shm_thread_in_target *runner;
    uint32_t depth;
    struct {
        uint32_t task; /* Zero inside another task of the same name, so that it counts once. */
        uint64_t counted_ns;
    } open[MAX_TASK_DEPTH];
} self __attribute__((tls_model("initial-exec")));

// NOLINTNEXTLINE(*-non-const-*)
static bool compare_and_swap(ittg_aligned_u64 *field, uint64_t expected, uint64_t value)
{
    return __atomic_compare_exchange_n(field, &expected, value, false, __ATOMIC_ACQ_REL,
                                       __ATOMIC_RELAXED);
}

static uint32_t mix(uint32_t hash, uint32_t value)
{
    hash = (hash ^ value) * 0x9e3779b1u;
    return hash ^ hash >> 15;
}

/* ---- Earning ---- */

/* Moves the mark, and returns how long the thread has run since it. */
static uint64_t advance(uint64_t now_ns)
{
    uint64_t ran_ns = now_ns - self.mark_ns;

    self.mark_ns = now_ns;
    if (ran_ns < SHORT_NS) {
        self.cpu_mark_ns += ran_ns;
        return ran_ns;
    }
    uint64_t cpu_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    ran_ns = MIN(ran_ns, cpu_ns - MIN(cpu_ns, self.cpu_mark_ns));
    self.cpu_mark_ns = cpu_ns;
    return ran_ns;
}

static uint32_t listed_depth(void)
{
    return MIN(self.depth, MAX_TASK_DEPTH);
}

static bool is_in_task(uint32_t task)
{
    for (uint32_t i = 0; i < listed_depth(); i++) {
        if (self.open[i].task == task)
            return true;
    }
    return false;
}

static uint32_t speedup_at(uint64_t now_ns)
{
    return now_ns < ITTG_SHM_GET(shm->until_ns) ? ITTG_SHM_GET(shm->speedup) : 0;
}

static uint32_t rate_at(uint64_t now_ns)
{
    uint64_t speedup = speedup_at(now_ns);
    if (!speedup)
        return 0;

    uint32_t task = ITTG_SHM_GET(shm->task);
    uint32_t share =
        task ? is_in_task(task) * ITTG_SHM_ONE : ITTG_SHM_GET(shm->shares[self.context]);
    return (uint32_t)(speedup * share / ITTG_SHM_ONE);
}

/* Others must pause while the target runs, not afterwards, or they would reach their next lock too
 * soon. Beyond so many runners, those listed stand for all. */
static void announce_run(uint64_t now_ns)
{
    self.lease_ns = (now_ns + RUNNER_LEASE_NS) & ~UINT64_C(1);
    for (uint32_t i = 0; i < ITTG_SHM_RUNNERS; i++) {
        struct ittg_shm_thread_in_target *runner = &shm->runners[i];
        uint64_t until_ns = ITTG_SHM_GET(runner->until_ns);
        if (until_ns > now_ns || !compare_and_swap(&runner->until_ns, until_ns, self.lease_ns | 1))
            continue;
        ITTG_SHM_SET(runner->since_ns, now_ns);
        ITTG_SHM_SET(runner->paid_ns, self.paid_ns);
        ITTG_SHM_SET(runner->rate, self.rate);
        ITTG_SHM_SET(runner->until_ns, self.lease_ns);
        if (ITTG_SHM_GET(shm->runner_count) <= i)
            ITTG_SHM_SET(shm->runner_count, i + 1);
        self.runner = runner;
        return;
    }
}

static void count_work(uint64_t ran_ns)
{
    self.running_ns += ran_ns;
    ITTG_SHM_ADD(shm->context_ns[self.context], ran_ns);
    if (self.rate) {
        self.paid_ns += ran_ns * self.rate / ITTG_SHM_ONE;
        ittg_atomic_raise(&shm->delay_ns, self.paid_ns);
    }
    if (self.runner)
        compare_and_swap(&self.runner->until_ns, self.lease_ns, 0);
    self.runner = NULL;
}

static void count_task(uint32_t level)
{
    if (level < MAX_TASK_DEPTH && self.open[level].task) {
        ITTG_SHM_ADD(shm->task_ns[self.open[level].task - 1],
                     self.running_ns - self.open[level].counted_ns);
        self.open[level].counted_ns = self.running_ns;
    }
}

/* ---- Paying ---- */

static uint64_t due_at(uint64_t now_ns)
{
    uint32_t count = speedup_at(now_ns) ? ITTG_SHM_GET(shm->runner_count) : 0;
    uint64_t due_ns = 0;

    for (uint32_t i = 0; i < MIN(count, ITTG_SHM_RUNNERS); i++) {
        struct ittg_shm_thread_in_target *runner = &shm->runners[i];
        uint64_t until_ns = ITTG_SHM_GET(runner->until_ns);
        if (until_ns <= now_ns || until_ns & 1)
            continue;
        uint64_t since_ns = ITTG_SHM_GET(runner->since_ns), paid_ns = ITTG_SHM_GET(runner->paid_ns);
        paid_ns += (now_ns - MIN(now_ns, since_ns)) * ITTG_SHM_GET(runner->rate) / ITTG_SHM_ONE;
        if (ITTG_SHM_GET(runner->until_ns) == until_ns)
            due_ns = MAX(due_ns, paid_ns);
    }
    uint64_t delay_ns = ITTG_SHM_GET(shm->delay_ns);
    return MAX(due_ns, delay_ns);
}

/* Unlike libc's nanosleep, the bare system call is not a cancellation point. */
static void sleep_briefly(uint64_t ns)
{
    int error = errno;
    const long length[] = {0, (long)MIN(ns, LONGEST_SLEEP_NS)}; /* The system call's timespec. */

    syscall(SYS_nanosleep, length, NULL);
    errno = error;
}

/* Pauses until the thread owes nothing, and returns the time then. A wait for a core after the
 * pause does not count as payment, since it would pass for a gain. */
static uint64_t pay(void)
{
    uint64_t forgiven_ns = ITTG_SHM_GET(shm->forgiven_ns);
    uint64_t now_ns = self.mark_ns, due_ns = due_at(now_ns);

    self.paid_ns = MAX(self.paid_ns, forgiven_ns);
    if (due_ns <= self.paid_ns + NEGLIGIBLE_NS)
        return now_ns;
    do {
        if (due_ns - self.paid_ns > SPIN_NS + SHORT_NS)
            sleep_briefly(due_ns - self.paid_ns - SPIN_NS);
        uint64_t before_ns = now_ns;
        now_ns = ittg_monotonic_ns();
        due_ns = due_at(now_ns);
        forgiven_ns = ITTG_SHM_GET(shm->forgiven_ns);
        self.paid_ns = MAX(MIN(self.paid_ns + (now_ns - before_ns), due_ns), forgiven_ns);
    } while (due_ns > self.paid_ns + NEGLIGIBLE_NS);
    /* The runner may turn out to have been blocked. A pause that all threads share does no harm. */
    ittg_atomic_raise(&shm->delay_ns, self.paid_ns);
    advance(now_ns);
    return now_ns;
}

/* ---- Events ---- */

static void start_thread(uint64_t paid_ns, uint32_t seed)
{
    self.stack_top = (uintptr_t)__builtin_frame_address(0);
    self.paid_ns = paid_ns;
    self.seed = seed;
    self.context = mix(seed, 0) % ITTG_SHM_CONTEXTS;
    advance(ittg_monotonic_ns());
}

/* Accounts for the time since the last event. If it returns true, the caller must end the event. */
static bool begin_event(enum ittg_wait_end end)
{
    if (!ITTG_SHM_GET(shm) || self.is_busy)
        return false;
    self.is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!self.stack_top)
        start_thread(ITTG_SHM_GET(shm->delay_ns), 0);

    uint64_t now_ns = ittg_monotonic_ns(), elapsed_ns = now_ns - self.mark_ns;
    uint64_t ran_ns = advance(now_ns);
    if (!self.is_waiting) {
        count_work(ran_ns);
        self.idle_ns += elapsed_ns - ran_ns;
    } else if (end == ITTG_WAIT_NOT_WOKEN) {
        self.idle_ns += elapsed_ns;
    } else {
        uint64_t waker_ns = ITTG_SHM_GET(shm->waker_ns);
        self.paid_ns = MAX(self.paid_ns, MIN(waker_ns, self.paid_ns + elapsed_ns));
    }
    self.is_waiting = false;
    return true;
}

static void end_event(void)
{
    self.rate = self.is_waiting ? 0 : rate_at(self.mark_ns);
    if (self.rate)
        announce_run(self.mark_ns);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.is_busy = false;
}

/* The depth of the stack tells apart the callers of a function that wraps a lock. */
static void end_event_at(uint32_t site)
{
    uint32_t depth = (uint32_t)(self.stack_top - (uintptr_t)__builtin_frame_address(0));

    self.context = mix(mix(self.seed, site), depth) % ITTG_SHM_CONTEXTS;
    end_event();
}

static void pay_to_wake(void)
{
    pay();
    ittg_atomic_raise(&shm->waker_ns, self.paid_ns);
}

void ittg_delays_before_wake(uint32_t site)
{
    if (begin_event(ITTG_WAIT_WOKEN)) {
        pay_to_wake();
        end_event_at(site);
    }
}

void ittg_delays_before_wait(bool also_wakes)
{
    if (!begin_event(ITTG_WAIT_WOKEN))
        return;
    if (also_wakes)
        pay_to_wake();
    else
        pay();
    self.is_waiting = true;
    end_event();
}

/* It pays at once, since only a thread that owes nothing can tell others to pause. */
void ittg_delays_after_wait(enum ittg_wait_end end, uint32_t site)
{
    if (begin_event(end)) {
        pay();
        end_event_at(site);
    }
}

void ittg_delays_enter_task(uint32_t task)
{
    if (!begin_event(ITTG_WAIT_WOKEN))
        return;
    if (self.depth < MAX_TASK_DEPTH) {
        self.open[self.depth].task = is_in_task(task) ? 0 : task;
        self.open[self.depth].counted_ns = self.running_ns;
    }
    self.depth++;
    pay();
    end_event_at(mix(task, 1));
}

void ittg_delays_leave_task(void)
{
    if (!self.depth || !begin_event(ITTG_WAIT_WOKEN))
        return;
    count_task(--self.depth);
    pay();
    end_event_at(mix(self.context, 2) % ITTG_SHM_CONTEXTS);
}

struct ittg_virtual_time ittg_delays_reach_point(uint32_t site)
{
    if (!begin_event(ITTG_WAIT_WOKEN))
        return (struct ittg_virtual_time){ittg_monotonic_ns() - self.paid_ns, 0};

    struct ittg_virtual_time moment = {pay(), self.idle_ns};
    moment.virtual_ns -= self.paid_ns;
    self.idle_ns = 0;
    end_event_at(site);
    return moment;
}

/* ---- The calls of the timer and the hooks, and the life of threads ---- */

/* Coz's macros only count, so only a tick can see a thread's rate and the requests together. */
static void look_at_requests(uint64_t points, union ittg_sample_tag *tag)
{
    uint64_t ticks = ITTG_SHM_ADD(shm->ticks, 1);
    /* The turn is scrambled, or threads that tick together would each keep to one point. */
    uint32_t turn = mix((uint32_t)ticks, 0) % (uint32_t)__builtin_popcountll(points);

    tag->others_ran = ticks != self.last_tick + 1;
    self.last_tick = ticks;
    ITTG_SHM_ADD(shm->tick_rates, self.rate);
    for (uint32_t place = 0; points; points &= points - 1, place++) {
        uint32_t point = (uint32_t)__builtin_ctzll(points);
        uint32_t requests = ittg_shm_requests_in_flight(&shm->points[point]);
        ITTG_SHM_ADD(shm->tick_requests[point], (uint64_t)self.rate * requests);
        if (place == turn) {
            tag->has_point = true;
            tag->point = point;
            tag->requests = MIN(requests, ITTG_MOST_TAGGED_REQUESTS);
        }
    }
}

/* Makes a thread pay even if it goes a long time with no other event. */
static uint32_t tick(void)
{
    if (self.is_waiting || !begin_event(ITTG_WAIT_WOKEN))
        return 0;
    for (uint32_t level = 0; level < listed_depth(); level++)
        count_task(level);

    union ittg_sample_tag tag = {.is_wanted = true, .context = self.context};
    uint64_t points = ITTG_SHM_GET(shm->polled_latencies);
    if (points)
        look_at_requests(points, &tag);
    pay();
    end_event();
    return ITTG_SHM_GET(shm->wants_samples) ? tag.bits : 0;
}

/* Returns what the parent has paid, above a seed for the new thread's contexts. The seed counts
 * siblings, since threads may share a routine and differ in their work, as std::thread's do. */
static uint64_t before_thread_create(void *(*routine)(void *))
{
    uint32_t seed = mix(ITTG_SITE_OF(routine), self.children++ % MAX_SIBLINGS + 1);

    ittg_delays_open_shm();
    ittg_delays_before_wake(seed);
    return self.paid_ns << SEED_BITS | seed >> (32 - SEED_BITS);
}

static void on_thread_start(uint64_t thread_create_state)
{
    if (!ITTG_SHM_GET(shm) || self.stack_top)
        return;
    self.is_busy = true;
    /* The state lacks the high bits of what the parent had paid, but the difference is small. */
    uint64_t delay_ns = ITTG_SHM_GET(shm->delay_ns);
    uint64_t owed_ns = (delay_ns - (thread_create_state >> SEED_BITS)) << SEED_BITS >> SEED_BITS;
    start_thread(delay_ns - owed_ns, thread_create_state % (1u << SEED_BITS));
    pthread_setspecific(exit_key, shm);
    pay();
    end_event();
}

const struct ittg_sampling_client ittg_sampling_client = {tick, before_thread_create,
                                                          on_thread_start};

static void before_hooked_wake(uintptr_t site)
{
    ittg_delays_before_wake(ITTG_SITE_OF(site));
}

static void after_hooked_wait(bool was_woken, uintptr_t site)
{
    ittg_delays_after_wait(was_woken ? ITTG_WAIT_WOKEN : ITTG_WAIT_NOT_WOKEN, ITTG_SITE_OF(site));
}

static void after_join(void)
{
    self.children -= self.children != 0;
}

/* A thread pays before a wait or a wake, so that they happen in the order of virtual time. */
const struct ittg_wait_client ittg_wait_client = {before_hooked_wake, ittg_delays_before_wait,
                                                  after_hooked_wait, after_join};

static void end_thread(void *unused)
{
    (void)unused;
    ittg_delays_before_wait(true);
}

static void map_shm(void)
{
    struct ittg_experiment_shm *mapped =
        ittg_shared_memory_map(ITTG_EXPERIMENT_SHM_VARIABLE, sizeof(*mapped));

    if (mapped && pthread_key_create(&exit_key, end_thread) == 0) {
        ITTG_SHM_SET(mapped->is_joined, true);
        ITTG_SHM_SET(shm, mapped);
    }
}

struct ittg_experiment_shm *ittg_delays_open_shm(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, map_shm);
    return shm;
}

__attribute__((constructor)) static void start_process(void)
{
    if (ittg_delays_open_shm())
        on_thread_start(ITTG_SHM_GET(shm->delay_ns) << SEED_BITS);
}

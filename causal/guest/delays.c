/* board.h gives the method. Every event settles the time since the last, pays, and then resumes. */
#include "causal/guest/delays.h"

#include "capture/shared_memory.h"
#include "cpu_perf/guest/timer.h"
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

static struct ittg_board *board;
static pthread_key_t exit_key;

static __thread struct {
    volatile bool is_busy; /* In this file, so a signal handler must keep out. */
    bool is_waiting;
    uint32_t seed;
    uint32_t context;
    uint32_t rate;       /* At which it has earned since `mark_ns`. */
    uint32_t children;   /* Created and not joined. */
    uintptr_t stack_top; /* Zero until the thread's first event. */
    uint64_t paid_ns;
    uint64_t mark_ns;
    uint64_t cpu_mark_ns;
    uint64_t running_ns;
    uint64_t idle_ns;
    uint64_t lease_ns;
    uint64_t last_tick; /* By the board's count. */
    struct ittg_board_runner *runner;
    uint32_t depth;
    struct {
        uint32_t task; /* Zero within another of its name. */
        uint64_t counted_ns;
    } open[MAX_TASK_DEPTH];
} self __attribute__((tls_model("initial-exec")));

// NOLINTNEXTLINE(*-non-const-*)
static bool replace(ittg_aligned_u64 *field, uint64_t expected, uint64_t value)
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
    return now_ns < ITTG_GET(board->until_ns) ? ITTG_GET(board->speedup) : 0;
}

static uint32_t rate_at(uint64_t now_ns)
{
    uint64_t speedup = speedup_at(now_ns);
    if (!speedup)
        return 0;

    uint32_t task = ITTG_GET(board->task);
    uint32_t share = task ? is_in_task(task) * ITTG_WHOLE : ITTG_GET(board->shares[self.context]);
    return (uint32_t)(speedup * share / ITTG_WHOLE);
}

/* Others must pause while the target runs, not afterwards, or they would reach their next lock too
 * soon. Beyond so many runners, those listed stand for all. */
static void announce_run(uint64_t now_ns)
{
    self.lease_ns = (now_ns + RUNNER_LEASE_NS) & ~UINT64_C(1);
    for (uint32_t i = 0; i < ITTG_BOARD_RUNNERS; i++) {
        struct ittg_board_runner *runner = &board->runners[i];
        uint64_t until_ns = ITTG_GET(runner->until_ns);
        if (until_ns > now_ns || !replace(&runner->until_ns, until_ns, self.lease_ns | 1))
            continue;
        ITTG_SET(runner->since_ns, now_ns);
        ITTG_SET(runner->paid_ns, self.paid_ns);
        ITTG_SET(runner->rate, self.rate);
        ITTG_SET(runner->until_ns, self.lease_ns);
        if (ITTG_GET(board->runner_count) <= i)
            ITTG_SET(board->runner_count, i + 1);
        self.runner = runner;
        return;
    }
}

static void count_work(uint64_t ran_ns)
{
    self.running_ns += ran_ns;
    ITTG_ADD(board->context_ns[self.context], ran_ns);
    if (self.rate) {
        self.paid_ns += ran_ns * self.rate / ITTG_WHOLE;
        ittg_raise_to(&board->delay_ns, self.paid_ns);
    }
    if (self.runner)
        replace(&self.runner->until_ns, self.lease_ns, 0);
    self.runner = NULL;
}

static void count_task(uint32_t level)
{
    if (level < MAX_TASK_DEPTH && self.open[level].task) {
        ITTG_ADD(board->task_ns[self.open[level].task - 1],
                 self.running_ns - self.open[level].counted_ns);
        self.open[level].counted_ns = self.running_ns;
    }
}

/* ---- Paying ---- */

static uint64_t due_at(uint64_t now_ns)
{
    uint32_t count = speedup_at(now_ns) ? ITTG_GET(board->runner_count) : 0;
    uint64_t due_ns = 0;

    for (uint32_t i = 0; i < MIN(count, ITTG_BOARD_RUNNERS); i++) {
        struct ittg_board_runner *runner = &board->runners[i];
        uint64_t until_ns = ITTG_GET(runner->until_ns);
        if (until_ns <= now_ns || until_ns & 1)
            continue;
        uint64_t since_ns = ITTG_GET(runner->since_ns), paid_ns = ITTG_GET(runner->paid_ns);
        paid_ns += (now_ns - MIN(now_ns, since_ns)) * ITTG_GET(runner->rate) / ITTG_WHOLE;
        if (ITTG_GET(runner->until_ns) == until_ns)
            due_ns = MAX(due_ns, paid_ns);
    }
    uint64_t delay_ns = ITTG_GET(board->delay_ns);
    return MAX(due_ns, delay_ns);
}

/* The bare call is no cancellation point. */
static void sleep_briefly(uint64_t ns)
{
    int error = errno;
    const long length[] = {0, (long)MIN(ns, LONGEST_SLEEP_NS)}; /* The system call's timespec. */

    syscall(SYS_nanosleep, length, NULL);
    errno = error;
}

/* Returns the time. To wait for a core after the pause is no payment: it would pass for a gain. */
static uint64_t pay(void)
{
    uint64_t forgiven_ns = ITTG_GET(board->forgiven_ns);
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
        forgiven_ns = ITTG_GET(board->forgiven_ns);
        self.paid_ns = MAX(MIN(self.paid_ns + (now_ns - before_ns), due_ns), forgiven_ns);
    } while (due_ns > self.paid_ns + NEGLIGIBLE_NS);
    /* The runner may turn out to have been blocked. A pause that all threads share does no harm. */
    ittg_raise_to(&board->delay_ns, self.paid_ns);
    advance(now_ns);
    return now_ns;
}

/* ---- Events ---- */

static void start_thread(uint64_t paid_ns, uint32_t seed)
{
    self.stack_top = (uintptr_t)__builtin_frame_address(0);
    self.paid_ns = paid_ns;
    self.seed = seed;
    self.context = mix(seed, 0) % ITTG_BOARD_CONTEXTS;
    advance(ittg_monotonic_ns());
}

/* If true, the caller must resume. */
static bool settle(enum ittg_wait_end end)
{
    if (!ITTG_GET(board) || self.is_busy)
        return false;
    self.is_busy = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    if (!self.stack_top)
        start_thread(ITTG_GET(board->delay_ns), 0);

    uint64_t now_ns = ittg_monotonic_ns(), elapsed_ns = now_ns - self.mark_ns;
    uint64_t ran_ns = advance(now_ns);
    if (!self.is_waiting) {
        count_work(ran_ns);
        self.idle_ns += elapsed_ns - ran_ns;
    } else if (end == ITTG_WAIT_FAILED) {
        self.idle_ns += elapsed_ns;
    } else {
        uint64_t waker_ns = ITTG_GET(board->waker_ns);
        self.paid_ns = MAX(self.paid_ns, MIN(waker_ns, self.paid_ns + elapsed_ns));
    }
    self.is_waiting = false;
    return true;
}

static void resume(void)
{
    self.rate = self.is_waiting ? 0 : rate_at(self.mark_ns);
    if (self.rate)
        announce_run(self.mark_ns);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    self.is_busy = false;
}

/* The depth of the stack tells apart the callers of a function that wraps a lock. */
static void resume_at(uint32_t site)
{
    uint32_t depth = (uint32_t)(self.stack_top - (uintptr_t)__builtin_frame_address(0));

    self.context = mix(mix(self.seed, site), depth) % ITTG_BOARD_CONTEXTS;
    resume();
}

static void pay_to_wake(void)
{
    pay();
    ittg_raise_to(&board->waker_ns, self.paid_ns);
}

void ittg_before_wake(uint32_t site)
{
    if (settle(ITTG_WAIT_WOKEN)) {
        pay_to_wake();
        resume_at(site);
    }
}

void ittg_before_wait(bool also_wakes)
{
    if (!settle(ITTG_WAIT_WOKEN))
        return;
    if (also_wakes)
        pay_to_wake();
    else
        pay();
    self.is_waiting = true;
    resume();
}

/* It pays at once, since only a thread that owes nothing can tell others to pause. */
void ittg_after_wait(enum ittg_wait_end end, uint32_t site)
{
    if (settle(end)) {
        pay();
        resume_at(site);
    }
}

void ittg_enter_task(uint32_t task)
{
    if (!settle(ITTG_WAIT_WOKEN))
        return;
    if (self.depth < MAX_TASK_DEPTH) {
        self.open[self.depth].task = is_in_task(task) ? 0 : task;
        self.open[self.depth].counted_ns = self.running_ns;
    }
    self.depth++;
    pay();
    resume_at(mix(task, 1));
}

void ittg_leave_task(void)
{
    if (!self.depth || !settle(ITTG_WAIT_WOKEN))
        return;
    count_task(--self.depth);
    pay();
    resume_at(mix(self.context, 2) % ITTG_BOARD_CONTEXTS);
}

struct ittg_moment ittg_reach_point(uint32_t site)
{
    if (!settle(ITTG_WAIT_WOKEN))
        return (struct ittg_moment){ittg_monotonic_ns() - self.paid_ns, 0};

    struct ittg_moment moment = {pay(), self.idle_ns};
    moment.virtual_ns -= self.paid_ns;
    self.idle_ns = 0;
    resume_at(site);
    return moment;
}

/* ---- The timer's calls, and the life of threads ---- */

/* Coz's macros only count, so nothing but a tick can see a thread and the requests at one time. */
static void look_at_requests(uint64_t points, union ittg_sample_tag *tag)
{
    uint64_t ticks = ITTG_ADD(board->ticks, 1);
    /* Scrambled, lest threads that tick together each keep to one point. */
    uint32_t turn = mix((uint32_t)ticks, 0) % (uint32_t)__builtin_popcountll(points);

    tag->has_company = ticks != self.last_tick + 1;
    self.last_tick = ticks;
    ITTG_ADD(board->tick_rates, self.rate);
    for (uint32_t place = 0; points; points &= points - 1, place++) {
        uint32_t point = (uint32_t)__builtin_ctzll(points);
        uint32_t requests = ittg_requests_in_flight(&board->points[point]);
        ITTG_ADD(board->tick_requests[point], (uint64_t)self.rate * requests);
        if (place == turn) {
            tag->has_point = true;
            tag->point = point;
            tag->requests = MIN(requests, ITTG_MOST_TAGGED_REQUESTS);
        }
    }
}

/* For threads that go a long time with no other event. */
static uint32_t tick(void)
{
    if (self.is_waiting || !settle(ITTG_WAIT_WOKEN))
        return 0;
    for (uint32_t level = 0; level < listed_depth(); level++)
        count_task(level);

    union ittg_sample_tag tag = {.is_wanted = true, .context = self.context};
    uint64_t points = ITTG_GET(board->polled_latencies);
    if (points)
        look_at_requests(points, &tag);
    pay();
    resume();
    return ITTG_GET(board->wants_samples) ? tag.bits : 0;
}

/* Threads may share a routine and differ in their work, as all of std::thread's do. */
static uint64_t bequeath(void *(*routine)(void *))
{
    uint32_t seed = mix(ITTG_SITE_OF(routine), self.children++ % MAX_SIBLINGS + 1);

    ittg_join_board();
    ittg_before_wake(seed);
    return self.paid_ns << SEED_BITS | seed >> (32 - SEED_BITS);
}

static void inherit(uint64_t legacy)
{
    if (!ITTG_GET(board) || self.stack_top)
        return;
    self.is_busy = true;
    /* The legacy has lost the high bits of what the parent had paid, but not of what is owed. */
    uint64_t delay_ns = ITTG_GET(board->delay_ns);
    uint64_t owed_ns = (delay_ns - (legacy >> SEED_BITS)) << SEED_BITS >> SEED_BITS;
    start_thread(delay_ns - owed_ns, legacy % (1u << SEED_BITS));
    pthread_setspecific(exit_key, board);
    pay();
    resume();
}

const struct ittg_timer_client ittg_timer_client = {tick, bequeath, inherit};

void ittg_note_joined_thread(void)
{
    self.children -= self.children != 0;
}

static void end_thread(void *unused)
{
    (void)unused;
    ittg_before_wait(true);
}

static void open_board(void)
{
    struct ittg_board *mapped = ittg_map_shared_memory(ITTG_BOARD_VARIABLE, sizeof(*mapped));

    if (mapped && pthread_key_create(&exit_key, end_thread) == 0) {
        ITTG_SET(mapped->is_joined, true);
        ITTG_SET(board, mapped);
    }
}

struct ittg_board *ittg_join_board(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    pthread_once(&once, open_board);
    return board;
}

__attribute__((constructor)) static void start_process(void)
{
    if (ittg_join_board())
        inherit(ITTG_GET(board->delay_ns) << SEED_BITS);
}

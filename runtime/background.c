#include "runtime/background.h"

#include "runtime/arena.h"
#include "runtime/fd_table.h"
#include "runtime/own_totals.h"
#include "runtime/process.h"
#include "runtime/signs_of_life.h"
#include "runtime/system.h"
#include "runtime/thread.h"
#include "runtime/thread_poll.h"
#include "util/guest.h"
#include "util/time.h"

#include <sys/param.h>

#define IDLE_NS UINT64_C(2000000000)
#define SHORTEST_SLEEP_NS UINT64_C(1000000)
#define LONGEST_SLEEP_NS (IDLE_NS / 4)

/* While threads still work, a frame is followed for this long. */
#define LONGEST_FRAME_NS UINT64_C(10000000000)

static struct {
    pthread_mutex_t lock; /* Only waiting needs it: a missed signal just delays the work. */
    pthread_cond_t hurry;
    bool runs;
    bool has_submitted, has_drawn; /* Since the thread last looked. */
} * background;

int ittg_background_start(void)
{
    background = ittg_arena_allocate_unforked(sizeof(*background));
    return background ? 0 : ENOMEM;
}

static bool is_set(const bool *flag)
{
    return __atomic_load_n(flag, __ATOMIC_RELAXED);
}

static bool take(bool *flag)
{
    return __atomic_exchange_n(flag, false, __ATOMIC_RELAXED);
}

/* The thread polls, since waking it costs the traced thread a system call and tends to put the two
 * on one core. Each sleep is a quarter of the wait so far, so at a steady rate the next extent is
 * ready in time. */
static void work_until_idle(void *unused)
{
    uint64_t now_ns = ittg_monotonic_ns(), prefaulted_ns = now_ns, needed_ns = now_ns, drew_ns = 0;

    (void)unused;
    for (; now_ns - needed_ns < IDLE_NS; now_ns = ittg_monotonic_ns()) {
        if (ittg_space_prefault())
            needed_ns = prefaulted_ns = now_ns;
        if (take(&background->has_submitted))
            needed_ns = now_ns;
        if (take(&background->has_drawn))
            needed_ns = drew_ns = now_ns;

        uint64_t until_ns =
            now_ns + MIN(SHORTEST_SLEEP_NS + (now_ns - prefaulted_ns) / 4, LONGEST_SLEEP_NS);
        if (drew_ns && now_ns - drew_ns < LONGEST_FRAME_NS && ittg_own_totals_follow(&until_ns))
            needed_ns = now_ns;
        if (ittg_signs_of_life_follow(&until_ns))
            needed_ns = now_ns;
        struct timespec until = {(time_t)(until_ns / 1000000000), (long)(until_ns % 1000000000)};
        pthread_mutex_lock(&background->lock);
        pthread_cond_clockwait(&background->hurry, &background->lock, CLOCK_MONOTONIC, &until);
        pthread_mutex_unlock(&background->lock);
    }
    ittg_own_totals_leave();
    __atomic_store_n(&background->runs, false, __ATOMIC_RELEASE);
}

static void *run_thread(void *unused)
{
    pthread_setname_np(pthread_self(), ITTG_BACKGROUND_THREAD_NAME);
    ittg_fd_table_run_private(work_until_idle, NULL, NULL, 0);
    return unused;
}

static void start_thread(void *started)
{
    pthread_attr_t attributes;
    pthread_t thread;
    sigset_t all;

    sigfillset(&all);
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    *(bool *)started = pthread_attr_setsigmask_np(&attributes, &all) == 0 &&
                       pthread_create(&thread, &attributes, run_thread, NULL) == 0;
    pthread_attr_destroy(&attributes);
}

static void give_up_watching(void)
{
    ittg_own_totals_give_up();
    ittg_signs_of_life_give_up();
}

static void start_unless_running(void)
{
    bool started;

    if (__atomic_exchange_n(&background->runs, true, __ATOMIC_ACQUIRE))
        return;
    ittg_fd_table_run_shared(start_thread, &started);
    if (started)
        return;
    give_up_watching();
    ittg_space_drop_spent(); /* Memory must stay bounded all the same. */
    __atomic_store_n(&background->runs, false, __ATOMIC_RELEASE);
}

void ittg_background_run_if_needed(void)
{
    if (!ittg_space_wants_prefault())
        return;
    if (is_set(&background->runs)) {
        if (ittg_space_runs_low())
            pthread_cond_signal(&background->hurry);
    } else if (is_set(&background->has_submitted) || is_set(&background->has_drawn) ||
               ittg_space_is_in_demand()) {
        start_unless_running();
    }
}

void ittg_background_note_submit(void)
{
    if (!is_set(&background->has_submitted))
        __atomic_store_n(&background->has_submitted, true, __ATOMIC_RELAXED);
}

/* Totals and signs of life cannot wait for the next chunk, which may be thousands of frames away.
 */
__attribute__((noinline)) static void start_watching(void)
{
    struct ittg_thread *thread = ittg_thread_self();

    ITTG_HOLD_SIGNALS_IF(thread->holds_signals);
    ITTG_AS_GUEST;
    ittg_thread_set_self(&ittg_thread_busy);
    if (ittg_system_is_sandboxed())
        give_up_watching();
    else
        start_unless_running();
    ittg_thread_set_self(thread);
}

void ittg_background_note_frame(void)
{
    if (!is_set(&background->has_drawn))
        __atomic_store_n(&background->has_drawn, true, __ATOMIC_RELAXED);
    if (!is_set(&background->runs) &&
        (ittg_own_totals_are_wanted() || ittg_signs_of_life_are_wanted()))
        start_watching();
}

#include "runtime/signs_of_life.h"

#include "capture/control.h"
#include "runtime/definitions.h"
#include "runtime/frame_deadline.h"
#include "runtime/on_hitch.h"
#include "runtime/process.h"
#include "runtime/system.h"
#include "util/guest.h"
#include "util/time.h"

#include <signal.h>
#include <sys/param.h>

/* An endless loop that writes events may go round a ring in a fraction of a second. */
#define RING_PERIOD_NS 40000000

static bool are_wanted, keeps_hitches;

/* Under `record` the watcher gives them, but it knows nothing of what a ring may lose. */
void ittg_signs_of_life_start(const struct ittg_settings *settings)
{
    keeps_hitches = settings->hitch_ns;
    are_wanted = ittg_process_is_ring() || !settings->causes ||
                 !(ittg_process_file.header->flags & ITTG_FILE_SUPERVISED);
}

bool ittg_signs_of_life_are_wanted(void)
{
    return __atomic_load_n(&are_wanted, __ATOMIC_RELAXED);
}

void ittg_signs_of_life_give_up(void)
{
    __atomic_store_n(&are_wanted, false, __ATOMIC_RELAXED);
}

/* Returns zero if no frame has been awaited for long. */
static uint64_t shortest_long_wait_ns(const struct ittg_awaited_frame *awaited, uint32_t count,
                                      uint64_t now_ns)
{
    uint64_t latest_ns = 0;

    for (uint32_t i = 0; i < count; i++) {
        if (awaited[i].since_ns + ITTG_LONG_OVERDUE_NS <= now_ns)
            latest_ns = MAX(latest_ns, awaited[i].since_ns);
    }
    return latest_ns ? now_ns - latest_ns : 0;
}

bool ittg_signs_of_life_follow(uint64_t *wake_ns)
{
    static uint64_t written_ns;
    struct ittg_awaited_frame awaited[ITTG_MAX_TIMED_SERIES];
    uint64_t now_ns = ittg_monotonic_ns();
    uint32_t count = ittg_frame_deadline_list_awaited(awaited);

    if (!count || ittg_process_has_stopped() ||
        ittg_control_is_paused(ittg_control_word(ittg_process_file.header)))
        return false;
    for (uint32_t i = 0; i < count; i++)
        ittg_on_hitch_keep_start(awaited[i].since_ns, now_ns);
    if (keeps_hitches)
        *wake_ns = MIN(*wake_ns, now_ns + RING_PERIOD_NS);

    uint64_t waited_ns = shortest_long_wait_ns(awaited, count, now_ns);
    if (!waited_ns)
        return true;
    if (now_ns >= written_ns + ittg_sign_of_life_period_ns(waited_ns)) {
        struct ittg_alive_record alive = {.ns = written_ns = now_ns};
        size_t size = ittg_process_is_ring() ? count * sizeof(*awaited) : 0;
        ittg_define_record(ITTG_RECORD_OF(ITTG_RECORD_ALIVE, alive, {awaited, size}));
    }
    *wake_ns = MIN(*wake_ns, written_ns + ittg_sign_of_life_period_ns(waited_ns));
    return true;
}

/* The kernel blocks a signal while its handler runs. */
static bool is_in_handler_of_stop(void)
{
    static const int stops[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM};
    struct sigaction action;
    sigset_t blocked;

    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    for (size_t i = 0; i < sizeof(stops) / sizeof(*stops); i++) {
        if (sigismember(&blocked, stops[i]) && sigaction(stops[i], NULL, &action) == 0 &&
            action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
            return true;
    }
    return false;
}

void ittg_signs_of_life_note_exit(void)
{
    ITTG_AS_GUEST;
    struct ittg_awaited_frame awaited[ITTG_MAX_TIMED_SERIES];
    uint32_t count = ittg_frame_deadline_list_awaited(awaited);

    if (count && shortest_long_wait_ns(awaited, count, ittg_monotonic_ns()) &&
        !ittg_process_lock_is_mine && !ittg_system_is_sandboxed() && is_in_handler_of_stop())
        ittg_define_record(&(struct ittg_record){.kind = ITTG_RECORD_INTERRUPTED});
}

#include "runtime/process.h"

#include "runtime/arena.h"
#include "runtime/fd_snapshot.h"
#include "runtime/system.h"
#include "runtime/warning.h"
#include "util/guest.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

static pthread_mutex_t *lock;

struct ittg_run_file ittg_process_file;
bool ittg_process_may_use_reserve;
__thread volatile bool ittg_process_lock_is_mine;

int ittg_process_start(void)
{
    lock = ittg_arena_allocate_unforked(sizeof(*lock));
    return lock ? pthread_atfork(NULL, NULL, ittg_arena_wipe_unforked) : ENOMEM;
}

void ittg_process_lock(void)
{
    ittg_process_lock_is_mine = true;
    pthread_mutex_lock(lock);
}

void ittg_process_unlock(void)
{
    pthread_mutex_unlock(lock);
    ittg_process_lock_is_mine = false;
}

bool ittg_process_try_lock(void)
{
    return pthread_mutex_trylock(lock) == 0;
}

bool ittg_process_lock_within(time_t seconds)
{
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    if (pthread_mutex_timedlock(lock, &deadline) != 0)
        return false;
    ittg_process_lock_is_mine = true;
    return true;
}

bool ittg_process_has_stopped(void)
{
    uint32_t reason = __atomic_load_n(&ittg_process_file.header->stop_reason, __ATOMIC_RELAXED);
    return reason != ITTG_STOP_NONE &&
           !(reason == ITTG_STOP_SIZE_LIMIT && ittg_process_may_use_reserve);
}

struct file_claim {
    size_t least, wanted;
    struct ittg_file_range *range;
    int error;
};

static void make_claim(void *data)
{
    struct file_claim *claim = data;

    ITTG_HOLD_SIGNALS_IF(true); /* A handler could take the descriptor too. */
    ittg_process_file.run_guarded = ittg_fd_snapshot_run;
    claim->error =
        ittg_run_file_claim(&ittg_process_file, claim->least, claim->wanted, claim->range);
}

/* Returns false if the file has been renamed, or the program has changed user. It is not inlined,
 * so that its large frame stays off the program's stacks. */
__attribute__((noinline)) static bool claim_by_reopening(struct file_claim *claim)
{
    struct ittg_run_file reopened = ittg_process_file;
    reopened.descriptor = -1;
    reopened.run_guarded = NULL;
    claim->error = ittg_run_file_claim(&reopened, claim->least, claim->wanted, claim->range);
    return reopened.descriptor >= 0 && close(reopened.descriptor) == 0;
}

int ittg_process_claim(size_t least, size_t wanted, struct ittg_file_range *range)
{
    struct file_claim claim = {.least = least, .wanted = wanted, .range = range};
    if (!ittg_fd_table_is_private() || ittg_system_is_sandboxed() || !claim_by_reopening(&claim))
        ittg_fd_table_run_shared(make_claim, &claim);
    return claim.error;
}

void ittg_process_stop(int error)
{
    uint32_t running = ITTG_STOP_NONE;
    uint32_t reason = error == EOVERFLOW ? ITTG_STOP_SIZE_LIMIT : ITTG_STOP_ERROR;
    if (!__atomic_compare_exchange_n(&ittg_process_file.header->stop_reason, &running, reason,
                                     false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    if (reason == ITTG_STOP_ERROR)
        __atomic_store_n(&ittg_process_file.header->stop_errno, (uint32_t)error, __ATOMIC_RELAXED);
    ittg_warning_print("stopped recording to %s: %s. The program runs on.", ittg_process_file.path,
                       error == ENOENT ? "it was removed" : ittg_run_file_error_text(error));
}

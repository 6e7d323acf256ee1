#include "runtime/fd_snapshot.h"

#include "capture/seccomp.h"
#include "runtime/system.h"
#include "runtime/thread_poll.h"

#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/single_threaded.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Go makes its threads so too, which is why debuggers and emulators accept it. */
#define THREAD_FLAGS                                                                    \
    (CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND | CLONE_THREAD | CLONE_SYSVSEM | \
     CLONE_CHILD_CLEARTID)
#define STACK_SIZE (32u << 10)
#define MOST_YIELDS 1000

/* This is clone, by the name that ThreadSanitizer does not take for a fork. */
int libc_clone(int (*body)(void *), void *stack, int flags, void *data, ...) __asm__("__clone");

struct request {
    ittg_fd_table_job *job;
    void *data;
    unsigned descriptor;
    bool has_run;
};

/* The hooks on libc must not take these for changes to the program's table, hence the raw calls. */
static int run_thread(void *data)
{
    struct request *request = data;

    prctl(PR_SET_NAME, ITTG_BACKGROUND_THREAD_NAME);
    if (syscall(SYS_close_range, request->descriptor + 1, ~0U, CLOSE_RANGE_UNSHARE) != 0)
        return 0;
    syscall(SYS_close_range, 0, request->descriptor - 1, 0);
    request->job(request->data);
    request->has_run = true;
    return 0;
}

/* A sanitizer's state is thread-local too, so it must rest while the thread runs. */
__attribute__((no_sanitize_thread, noinline)) static void start_and_wait(struct request *request)
{
    static _Alignas(16) char stack[STACK_SIZE];
    volatile pid_t runs = true;

    pid_t tid =
        libc_clone(run_thread, stack + sizeof(stack), THREAD_FLAGS, request, NULL, NULL, &runs);
    while (tid > 0 && runs)
        syscall(SYS_futex, &runs, FUTEX_WAIT, true, NULL);
    /* The kernel still counts it for a moment, and refuses unshare to a process with threads. */
    for (int i = 0; tid > 0 && i < MOST_YIELDS && tgkill(getpid(), tid, 0) == 0; i++)
        syscall(SYS_sched_yield);
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
}

bool ittg_fd_snapshot_run(ittg_fd_table_job *job, void *data, int descriptor)
{
    struct request request = {job, data, (unsigned)descriptor, false};
    uint64_t all = UINT64_MAX, before;

    /* A browser's filter kills for any clone but pthread_create's. */
    if (__libc_single_threaded || ittg_system_is_sandboxed() || ittg_seccomp_filters_were_added())
        return false;
    /* The sampling timer's hook on libc's call would leave its own signal unblocked. */
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof(all));
    start_and_wait(&request);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof(all));
    return request.has_run;
}

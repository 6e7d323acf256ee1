#include "cpu_perf/guest/spare_stack.h"

#include <signal.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define STACK_SIZE (1u << 20) /* Only the pages that are touched cost anything. */

struct spare {
    char stack[STACK_SIZE];
    ucontext_t caller, callee;
    void (*work)(void *);
    void *argument;
    volatile bool entered;
};

/* makecontext passes only ints. */
static void enter(unsigned high, unsigned low)
{
    struct spare *spare = (struct spare *)(uintptr_t)((uint64_t)high << 32 | low);

    spare->entered = true;
    spare->work(spare->argument);
}

/* This avoids swapcontext, at which AddressSanitizer prints a warning. */
static void switch_to(struct spare *spare)
{
    if (getcontext(&spare->callee) != 0)
        return;
    spare->callee.uc_stack = (stack_t){.ss_sp = spare->stack, .ss_size = STACK_SIZE};
    spare->callee.uc_link = &spare->caller;
    makecontext(&spare->callee, (void (*)(void))enter, 2,
                (unsigned)((uint64_t)(uintptr_t)spare >> 32), (unsigned)(uintptr_t)spare);
    if (getcontext(&spare->caller) == 0 && !spare->entered)
        setcontext(&spare->callee);
}

bool ittg_spare_stack_call(void (*work)(void *), void *argument)
{
    struct spare *spare = mmap(NULL, sizeof(*spare), PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (spare == MAP_FAILED)
        return false;
    spare->work = work;
    spare->argument = argument;

    /* A signal would overwrite a signal stack that we have left, as the kernel takes it for free.
     * The system call is bare because the timer's preload keeps its signal out of libc's masks. */
    sigset_t all, before;
    sigfillset(&all);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, &before, _NSIG / 8);
    switch_to(spare);
    syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, _NSIG / 8);

    bool entered = spare->entered;
    munmap(spare, sizeof(*spare));
    return entered;
}

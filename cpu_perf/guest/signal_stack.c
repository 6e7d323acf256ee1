#include "cpu_perf/guest/signal_stack.h"

#include "cpu_perf/guest/hook.h"
#include "cpu_perf/guest/sandbox.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The program's handlers that ask for a signal stack run on it too. Only touched pages cost. */
#define STACK_SIZE (sizeof(void *) == 4 ? 128u << 10 : 1u << 20)
#define GUARD_SIZE (64u << 10)

static ITTG_THREAD_LOCAL void *lent;

static void *map_stack(void)
{
    char *guard = (char *)syscall(ITTG_SYS_MMAP, NULL, GUARD_SIZE + STACK_SIZE, PROT_NONE,
                                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    return guard != MAP_FAILED && syscall(SYS_mprotect, guard + GUARD_SIZE, STACK_SIZE,
                                          PROT_READ | PROT_WRITE) == 0
               ? guard + GUARD_SIZE
               : NULL;
}

static void use_lent_stack(void)
{
    if (lent)
        syscall(SYS_sigaltstack, &(stack_t){.ss_sp = lent, .ss_size = STACK_SIZE}, NULL);
}

void ittg_signal_stack_lend(void **memory)
{
    stack_t present;

    lent = *memory = *memory ?: map_stack();
    if (syscall(SYS_sigaltstack, NULL, &present) == 0 && present.ss_flags & SS_DISABLE)
        use_lent_stack();
}

bool ittg_signal_stack_take_back(void)
{
    stack_t present;

    if (syscall(SYS_sigaltstack, NULL, &present) != 0 ||
        (lent && present.ss_sp == lent &&
         syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0))
        return false;
    lent = NULL;
    return true;
}

void ittg_signal_stack_follow(bool has_disabled, stack_t *before)
{
    ITTG_OWN_CALLS(calls);

    if (has_disabled && calls.are_allowed)
        use_lent_stack();
    if (before && lent && before->ss_sp == lent)
        *before = (stack_t){.ss_flags = SS_DISABLE};
}

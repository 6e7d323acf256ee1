#include "cpu_perf/guest/hook.h"

#include "util/next_symbol.h"

#include <errno.h>
#include <stdbool.h>

/* The linker gives a section these two names, and exports them unless its script says not to. */
extern struct ittg_hook first_hook[] __asm__("__start_ittg_hooks");
extern struct ittg_hook end_of_hooks[] __asm__("__stop_ittg_hooks");

/* Stands for a function that this libc is too old to have. */
static long missing(void)
{
    errno = ENOSYS;
    return -1;
}

/* A sanitizer may wrap strncmp, and call a hook before it is ready for that. */
static bool starts_with(const char *text, const char *start)
{
    while (*start && *text == *start)
        text++, start++;
    return !*start;
}

/* On x86 the first version of a condition variable has another layout, and an old dlsym would give
 * that one. waits/versions.map keeps its callers away from the hooks. */
void *ittg_hook_look_up(struct ittg_hook *hook)
{
    int error = errno;
    void *next = NULL;

    if (starts_with(hook->name, "pthread_cond_"))
        next = dlvsym(RTLD_NEXT, hook->name, "GLIBC_2.3.2");
    next = next ?: ITTG_FIND_NEXT(hook->name);
    if (!next) {
        dlerror(); /* The program must not find our failure there. */
        next = (void *)missing;
    }
    __atomic_store_n(&hook->next, next, __ATOMIC_RELAXED);
    errno = error;
    return next;
}

void ittg_hooks_look_up_all(void)
{
    for (struct ittg_hook *hook = first_hook; hook != end_of_hooks; hook++) {
        if (!hook->next)
            ittg_hook_look_up(hook);
    }
}

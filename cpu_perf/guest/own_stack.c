#include "cpu_perf/guest/own_stack.h"

#include "cpu_perf/guest/hook.h"

#include <pthread.h>

#define DESCRIPTOR_ROOM 8192u

/* With no limit on the main thread's stack, other mappings may come to lie further down. */
#define LARGEST_TRUSTED_STACK (8u << 20)

extern void *main_stack_end __asm__("__libc_stack_end");

static ITTG_THREAD_LOCAL uintptr_t stack_begin, stack_end;

/* glibc keeps a thread's descriptor at the top of its stack. Thread-local storage lies between that
 * and the first frame, and is not worth copying. */
void ittg_own_stack_set(size_t size)
{
    uintptr_t top = (uintptr_t)pthread_self(), here = (uintptr_t)__builtin_frame_address(0);

    if (size > DESCRIPTOR_ROOM && top - here < size - DESCRIPTOR_ROOM) {
        stack_end = top - here < ITTG_SMALLEST_PAGE ? top : here + ITTG_SMALLEST_PAGE;
        stack_begin = top - (size - DESCRIPTOR_ROOM);
    }
}

uintptr_t ittg_own_stack_end(uintptr_t address)
{
    if (address >= stack_begin && address < stack_end)
        return stack_end;
    uintptr_t end = (uintptr_t)main_stack_end;
    return end - address < LARGEST_TRUSTED_STACK ? end : 0;
}

void ittg_own_stack_copy(void *copy, uintptr_t from, size_t size)
{
#if defined(__x86_64__) || defined(__i386__)
    __asm__ volatile("rep movsb" : "+D"(copy), "+S"(from), "+c"(size) : : "memory");
#else
    /* Without `volatile` the compiler would call memcpy. */
    for (size_t i = 0; i < size / sizeof(uintptr_t); i++)
        ((uintptr_t *)copy)[i] = ((const volatile uintptr_t *)from)[i];
#endif
}

/* libitt_trace_functions.so: the compiler's hooks, and the ways of leaving a call without them. */
#undef _FORTIFY_SOURCE /* It renames longjmp. */

#include "cpu_perf/guest/function_table.h"
#include "cpu_perf/guest/functions.h"
#include "util/next_symbol.h"

#include <setjmp.h>

#define CALLER_STACK ((uintptr_t)__builtin_dwarf_cfa())
#define BEGIN_CATCH "__cxa_begin_catch"

ITTG_EXPORT void __cyg_profile_func_enter(void *function, void *call_site);
ITTG_EXPORT void __cyg_profile_func_exit(void *function, void *call_site);
ITTG_EXPORT void *__cxa_begin_catch(void *exception);
__attribute__((noreturn)) void __longjmp_chk(jmp_buf __env, int __val);

void __cyg_profile_func_enter(void *function, void *call_site)
{
    ittg_functions_enter(function, call_site, CALLER_STACK, __builtin_return_address(0));
}

void __cyg_profile_func_exit(void *function, void *call_site)
{
    (void)call_site;
    ittg_functions_exit(function);
}

ITTG_DEFINE_NEXT(dlclose)

ITTG_EXPORT int dlclose(void *handle)
{
    ittg_function_table_begin_unload();
    int result = next_dlclose()(handle);
    ittg_function_table_end_unload();
    return result;
}

/* ---- Exceptions. Clang's code, and C, call no exit hook as one passes through. ---- */

static void *global_begin_catch;

__attribute__((constructor)) static void look_up_begin_catch(void)
{
    global_begin_catch = ITTG_FIND_NEXT(BEGIN_CATCH);
    dlerror();
}

/* A C program's plug-in has a C++ runtime that is not in the global scope. */
static void *begin_catch_of(const void *caller)
{
    Dl_info info;
    void *module = dladdr(caller, &info) ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    void *found = module ? dlsym(module, BEGIN_CATCH) : NULL;

    if (module)
        next_dlclose()(module);
    return found;
}

void *__cxa_begin_catch(void *exception)
{
    ittg_functions_unwind_to(CALLER_STACK);
    void *next = global_begin_catch
                     ?: ITTG_FIND_NEXT(BEGIN_CATCH)
                        ?: begin_catch_of(__builtin_return_address(0));
    if (!next)
        __builtin_trap(); /* Without us, the caller would not have loaded. */
    return ((void *(*)(void *))next)(exception);
}

/* ---- Jumps. glibc hides the stack pointer in a jmp_buf with a rotation and a secret. ---- */

#if defined(__x86_64__) || defined(__i386__)

#define WIDE (sizeof(uintptr_t) == 8)
#define STACK_WORD (WIDE ? 6 : 4)
#define ROTATION (WIDE ? 17 : 9)
#define LARGEST_OWN_FRAME 1024

static uintptr_t stack_in(const struct __jmp_buf_tag *buffer)
{
    uintptr_t word = (uintptr_t)buffer->__jmpbuf[STACK_WORD], secret;
#ifdef __x86_64__
    __asm__("mov %%fs:0x30, %0" : "=r"(secret));
#else
    __asm__("mov %%gs:0x18, %0" : "=r"(secret));
#endif
    return (word >> ROTATION | word << (8 * sizeof(word) - ROTATION)) ^ secret;
}

/* glibc does not promise that layout, so it is first tried on a buffer whose answer is known. */
__attribute__((noinline)) static bool can_read_buffers(void)
{
    jmp_buf here;
    return _setjmp(here) == 0 && CALLER_STACK - stack_in(here) < LARGEST_OWN_FRAME;
}

#define DEFINE_JUMP(name)                              \
    ITTG_DEFINE_NEXT(name)                             \
    ITTG_EXPORT void name(jmp_buf __env, int __val)    \
    {                                                  \
        if (can_read_buffers())                        \
            ittg_functions_unwind_to(stack_in(__env)); \
        next_##name()(__env, __val);                   \
        __builtin_unreachable();                       \
    }

DEFINE_JUMP(longjmp)
DEFINE_JUMP(_longjmp)
DEFINE_JUMP(siglongjmp)
DEFINE_JUMP(__longjmp_chk)

#endif

/*
 * Notices that the program has left a hook without returning through it, as a debug callback or a
 * signal handler can make it do. Any thread.
 *
 * An exception or a cancellation calls the personality routine of each function that it passes.
 * Ours cost a call nothing, and need no unwinder's library. A longjmp calls nothing, so it is found
 * out later, from the place that the hook had on the stack.
 */
#ifndef ITTG_RUNTIME_GPU_UNWIND_H
#define ITTG_RUNTIME_GPU_UNWIND_H

#include <stdbool.h>
#include <stdint.h>
#include <unwind.h>

/* Defines a routine that evaluates `expression` as a function is unwound, and lets the unwinding go
 * on.
 */
#define ITTG_GPU_DEFINE_PERSONALITY(name, expression)                                    \
    __attribute__((used)) _Unwind_Reason_Code name(int version, _Unwind_Action actions); \
    _Unwind_Reason_Code name(int version, _Unwind_Action actions)                        \
    {                                                                                    \
        if (version == 1 && actions & _UA_CLEANUP_PHASE)                                 \
            (expression);                                                                \
        return _URC_CONTINUE_UNWIND;                                                     \
    }

/* Gives that routine to the whole of the enclosing function. 0x1b says that its address is
 * relative.
 */
#ifdef __GCC_HAVE_DWARF2_CFI_ASM
#define ITTG_GPU_USE_PERSONALITY(name) __asm__ volatile(".cfi_personality 0x1b, " #name)
#else
#define ITTG_GPU_USE_PERSONALITY(name) (void)0
#endif

/* Where a call of a function lies on the stack. */
struct ittg_gpu_frame {
    uintptr_t address;
    const void *caller; /* Its return address. */
};

#define ITTG_GPU_FRAME_ADDRESS ((uintptr_t)__builtin_dwarf_cfa())
#define ITTG_GPU_CALLER __builtin_return_address(0)
#define ITTG_GPU_FRAME ((struct ittg_gpu_frame){ITTG_GPU_FRAME_ADDRESS, ITTG_GPU_CALLER})

/* Whether another return address has taken the frame's place. False where that cannot be told. */
bool ittg_gpu_frame_is_overwritten(struct ittg_gpu_frame frame);

/* Whether the call at `address`, on the same thread, lies within that frame. Stacks grow down. */
static inline bool ittg_gpu_frame_holds(struct ittg_gpu_frame frame, uintptr_t address)
{
    return address < frame.address && !ittg_gpu_frame_is_overwritten(frame);
}

#endif

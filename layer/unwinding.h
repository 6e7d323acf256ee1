/*
 * Keeps a thread's locks and spans right when the program leaves a hook by an exception, a longjmp
 * or a cancellation. Any call down may end so, since any may run a debug callback. Any thread.
 */
#ifndef ITTG_LAYER_UNWINDING_H
#define ITTG_LAYER_UNWINDING_H

#include "runtime/gpu_unwind.h"

#include <pthread.h>

/* It lies in the frame of the function that it guards. */
struct ittg_vk_guard {
    struct _pthread_cleanup_buffer cleanup;
    struct ittg_vk_guard *outer;
    void (*undo)(void *data);
    void *data;
};

extern __attribute__((visibility("hidden"))) __thread struct ittg_vk_thread {
    struct ittg_vk_guard *guard;
    struct ittg_gpu_frame call; /* The hook whose span is open. Its address is zero if none is. */
    bool has_foreign_task;
} ittg_vk_thread __attribute__((tls_model("initial-exec")));

#define ITTG_VK_WATCH_UNWINDING() ITTG_GPU_USE_PERSONALITY(ittg_vk_personality)

/* `undo` runs if the calling function is left in any way before it ends the guard. */
#define ITTG_VK_GUARD_BEGIN(guard, undo, data) \
    do {                                       \
        ITTG_VK_WATCH_UNWINDING();             \
        ittg_vk_guard_push(guard, undo, data); \
    } while (0)
void ittg_vk_guard_push(struct ittg_vk_guard *guard, void (*undo)(void *data), void *data);
void ittg_vk_guard_end(struct ittg_vk_guard *guard);

/* Gives up the open span, unless the hook at `address` lies within its call. */
__attribute__((cold)) void ittg_vk_abandon_call_unless_around(uintptr_t address);

#endif

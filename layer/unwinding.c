#include "layer/unwinding.h"

#include "itt/foreign_collector.h"
#include "runtime/runtime.h"

/* glibc runs these handlers at a longjmp and at a cancellation, but not at an exception. Its
 * headers have the structure, and no longer the functions. */
void _pthread_cleanup_push(struct _pthread_cleanup_buffer *buffer, void (*routine)(void *),
                           void *argument);
void _pthread_cleanup_pop(struct _pthread_cleanup_buffer *buffer, int execute);

__thread struct ittg_vk_thread ittg_vk_thread;

static void run_guard(void *pointer)
{
    const struct ittg_vk_guard *guard = pointer;
    ittg_vk_thread.guard = guard->outer;
    guard->undo(guard->data);
}

void ittg_vk_guard_push(struct ittg_vk_guard *guard, void (*undo)(void *data), void *data)
{
    guard->outer = ittg_vk_thread.guard;
    guard->undo = undo;
    guard->data = data;
    ittg_vk_thread.guard = guard;
    _pthread_cleanup_push(&guard->cleanup, run_guard, guard);
}

void ittg_vk_guard_end(struct ittg_vk_guard *guard)
{
    _pthread_cleanup_pop(&guard->cleanup, false);
    ittg_vk_thread.guard = guard->outer;
}

void ittg_vk_abandon_call_unless_around(uintptr_t address)
{
    if (!ittg_vk_thread.call.address || ittg_gpu_frame_holds(ittg_vk_thread.call, address))
        return;
    ittg_vk_thread.call.address = 0;
    ittg_emit_abandon();
    if (ittg_vk_thread.has_foreign_task)
        ittg_foreign_end();
    ittg_vk_thread.has_foreign_task = false;
}

static void leave_hook(void)
{
    if (ittg_vk_thread.guard)
        _pthread_cleanup_pop(&ittg_vk_thread.guard->cleanup, true);
    ittg_vk_abandon_call_unless_around(UINTPTR_MAX);
}

ITTG_GPU_DEFINE_PERSONALITY(ittg_vk_personality, leave_hook())

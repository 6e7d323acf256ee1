#include "runtime/gpu_unwind.h"

#include "util/guest.h"

#if defined(__x86_64__) || defined(__i386__)

/* A coroutine's stack may be gone by now, so only the thread's own is read. */
static bool is_on_own_stack(uintptr_t address)
{
    static __thread struct {
        void *begin;
        size_t size;
        bool is_known;
    } stack __attribute__((tls_model("initial-exec")));

    if (!stack.is_known) {
        ITTG_AS_GUEST;
        pthread_attr_t attributes;
        stack.is_known = true;
        if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
            pthread_attr_getstack(&attributes, &stack.begin, &stack.size);
            pthread_attr_destroy(&attributes);
        }
    }
    return address - (uintptr_t)stack.begin < stack.size;
}

/* The word may now belong to any function. */
__attribute__((no_sanitize("address"))) bool
ittg_gpu_frame_is_overwritten(struct ittg_gpu_frame frame)
{
    const void *const *return_address = (const void *const *)frame.address - 1;
    return is_on_own_stack((uintptr_t)return_address) && *return_address != frame.caller;
}

#else

/* The return address has no fixed place in a frame. */
bool ittg_gpu_frame_is_overwritten(struct ittg_gpu_frame frame)
{
    (void)frame;
    return false;
}

#endif

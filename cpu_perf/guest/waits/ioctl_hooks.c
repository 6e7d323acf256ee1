/* Waits for the GPU and the display, and the Windows objects of the ntsync driver. A request is
 * known by its type, its number and the size of its argument. */
#include "cpu_perf/guest/waits/transfer.h"

#include <linux/ioctl.h>

#define REQUEST(type, number, size) _IOC(0, type, number, size)
#define DIRECTION (_IOC_DIRMASK << _IOC_DIRSHIFT)

/* From linux/ntsync.h. */
struct ntsync_wait {
    uint64_t timeout;
    uint64_t objects;
    uint32_t count;
    uint32_t index; /* Of the one that ended the wait; `count` for the alert. */
    uint32_t flags;
    uint32_t owner;
    uint32_t alert;
    uint32_t padding;
};

#define NTSYNC_WAIT_ANY REQUEST('N', 0x82, sizeof(struct ntsync_wait))
#define NTSYNC_WAIT_ALL REQUEST('N', 0x83, sizeof(struct ntsync_wait))
#define NTSYNC_RELEASE_SEMAPHORE REQUEST('N', 0x81, 4)
#define NTSYNC_UNLOCK_MUTEX REQUEST('N', 0x85, 8)
#define NTSYNC_SET_EVENT REQUEST('N', 0x88, 4)
#define NTSYNC_PULSE_EVENT REQUEST('N', 0x8a, 4)

/* Drivers use the numbers from 0x40 to 0x9f each in its own way, so there the size must match too.
 * The structures of the others have grown over the years. */
static enum ittg_wait_kind kind_of_drm(uint32_t request)
{
    switch (_IOC_NR(request)) {
    case 0x3a: /* WAIT_VBLANK */
        return ITTG_WAIT_DISPLAY;
    case 0xc3: /* SYNCOBJ_WAIT */
    case 0xca: /* SYNCOBJ_TIMELINE_WAIT */
        return ITTG_WAIT_GPU;
    default:
        break;
    }
    switch (request) {
    case REQUEST('d', 0x47, 16): /* AMDGPU_GEM_WAIT_IDLE */
    case REQUEST('d', 0x49, 32): /* AMDGPU_WAIT_CS */
    case REQUEST('d', 0x52, 24): /* AMDGPU_WAIT_FENCES */
    case REQUEST('d', 0x6c, 16): /* I915_GEM_WAIT */
    case REQUEST('d', 0x82, 8):  /* NOUVEAU_GEM_CPU_PREP */
        return ITTG_WAIT_GPU;
    default:
        return ITTG_WAIT_UNKNOWN;
    }
}

/* The driver gives an object no key but its descriptor. */
static uint64_t key_of_ntsync(uint32_t number)
{
    return ittg_key_mix(ITTG_KEY_DESCRIPTOR, number);
}

/* Returns the kind of wait that the request is, or ITTG_WAIT_UNKNOWN if it is none. */
static enum ittg_wait_kind before_request(int number, uint32_t request)
{
    switch (request) {
    case NTSYNC_WAIT_ANY:
    case NTSYNC_WAIT_ALL:
        return ITTG_WAIT_EVENT;
    case NTSYNC_RELEASE_SEMAPHORE:
    case NTSYNC_UNLOCK_MUTEX:
    case NTSYNC_SET_EVENT:
    case NTSYNC_PULSE_EVENT:
        ittg_wake_record(key_of_ntsync((uint32_t)number), ITTG_WAKE_ENDS_ALL);
        return ITTG_WAIT_UNKNOWN;
    default:
        return _IOC_TYPE(request) == 'd' ? kind_of_drm(request) : ITTG_WAIT_UNKNOWN;
    }
}

/* The argument is read only after a success. A wait for all objects does not say which came last,
 * so it names the first. */
static void after_request(struct ittg_timed_call *wait, const struct ntsync_wait *argument,
                          int result)
{
    if (!ittg_wait_end(wait))
        return;
    if (result < 0) {
        wait->flags = ITTG_WAIT_TIMED_OUT;
    } else if (wait->kind == ITTG_WAIT_EVENT) {
        const uint32_t *objects = (const uint32_t *)(uintptr_t)argument->objects;
        wait->object = key_of_ntsync(argument->index < argument->count ? objects[argument->index]
                                                                       : argument->alert);
    }
    ittg_wait_record(wait);
}

#define IOCTL(name)                                                                        \
    ITTG_HOOK(int, name, (int number, unsigned long request, ...))                         \
    {                                                                                      \
        long argument;                                                                     \
        ITTG_READ_ARGUMENTS(request, &argument, 1);                                        \
        enum ittg_wait_kind kind = before_request(number, (uint32_t)request & ~DIRECTION); \
        if (kind == ITTG_WAIT_UNKNOWN)                                                     \
            return ITTG_NEXT(name)(number, request, argument);                             \
        struct ittg_timed_call wait = ittg_wait_begin(ITTG_HOOK_SITE, kind);               \
        int result = ITTG_NEXT(name)(number, request, argument);                           \
        after_request(&wait, (const struct ntsync_wait *)argument, result);                \
        return result;                                                                     \
    }

IOCTL(ioctl)
#ifdef ITTG_HAS_TIME64_NAMES
IOCTL(__ioctl_time64)
#endif

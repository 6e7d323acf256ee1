/* It makes its calls through libc's `syscall`, where the hooks take them for no wait. */
#include "tests/support/waits/devices.h"

#include <poll.h>
#include <stdarg.h>
#include <sys/syscall.h>
#include <unistd.h>

static int wait_for_any(struct ntsync_wait_args *wait)
{
    const uint32_t *objects = (const uint32_t *)(uintptr_t)wait->objs;
    struct pollfd both[] = {{(int)objects[0], POLLIN, 0}, {(int)objects[1], POLLIN, 0}};

    if (syscall(SYS_ppoll, both, 2, NULL, NULL, 0) < 1)
        return -1;
    wait->index = !both[0].revents;
    return 0;
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved. */
__attribute__((visibility("default"))) int ioctl(int descriptor, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    if (request == NTSYNC_IOC_WAIT_ANY)
        return wait_for_any(argument);
    if (request == NTSYNC_IOC_EVENT_SET)
        return syscall(SYS_write, descriptor, &(uint64_t){1}, sizeof(uint64_t)) < 0 ? -1 : 0;
    if (_IOC_TYPE(request) == 'd')
        return (int)syscall(SYS_nanosleep, (long[]){0, 20000000}, NULL);
    return (int)syscall(SYS_ioctl, descriptor, request, argument);
}

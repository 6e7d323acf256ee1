/* A simulated ntsync driver and GPU, behind `ioctl`. An object of the first is an eventfd. */
#ifndef ITTG_TESTS_SUPPORT_WAITS_DEVICES_H
#define ITTG_TESTS_SUPPORT_WAITS_DEVICES_H

#include <stdint.h>
#include <sys/ioctl.h>

struct ntsync_wait_args {
    uint64_t timeout, objs;
    uint32_t count, index, flags, owner, alert, pad;
};

#define NTSYNC_IOC_WAIT_ANY _IOWR('N', 0x82, struct ntsync_wait_args)
#define NTSYNC_IOC_EVENT_SET _IOR('N', 0x88, uint32_t)
#define DRM_IOCTL_WAIT_VBLANK _IOWR('d', 0x3a, char[24])
#define DRM_IOCTL_SYNCOBJ_WAIT _IOWR('d', 0xc3, char[32])

#endif

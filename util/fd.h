/* Keeps our descriptors away from the numbers that the traced program uses. Any thread may call. */
#ifndef ITTG_UTIL_FD_H
#define ITTG_UTIL_FD_H

#include <fcntl.h>
#include <unistd.h>

/* This is far above the numbers that a program gets next after it closes all descriptors. */
#define ITTG_FD_HIGH 200

/* Closes `low` and returns a copy with a high number. Returns -1 on failure, or if `low` is -1. */
static inline int ittg_fd_move_high(int low)
{
    if (low < 0)
        return low;
    /* With a low limit on descriptors, at least never take the number of a standard stream. */
    int high = fcntl(low, F_DUPFD_CLOEXEC, ITTG_FD_HIGH);
    if (high < 0)
        high = fcntl(low, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(low);
    return high;
}

#endif

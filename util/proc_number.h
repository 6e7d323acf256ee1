/* It makes bare system calls, since libc's wrappers are cancellation points and may be hooked. Any
 * thread may call. */
#ifndef ITTG_UTIL_PROC_NUMBER_H
#define ITTG_UTIL_PROC_NUMBER_H

#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Reads the number after `label` in a small file in /proc. Negative if there is none. */
static inline int64_t ittg_read_proc_number(const char *path, const char *label)
{
    long descriptor = syscall(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return -1;

    char text[256];
    const char *wanted = label;
    int64_t number = -1;
    bool is_done = false;
    for (long size; !is_done && (size = syscall(SYS_read, descriptor, text, sizeof(text))) > 0;) {
        for (long i = 0; i < size && !is_done; i++) {
            if (*wanted)
                wanted = text[i] == *wanted ? wanted + 1 : label + (text[i] == *label);
            else if (text[i] >= '0' && text[i] <= '9')
                number = (number < 0 ? 0 : number * 10) + (text[i] - '0');
            else
                is_done = number >= 0;
        }
    }
    syscall(SYS_close, descriptor);
    return number;
}

#endif

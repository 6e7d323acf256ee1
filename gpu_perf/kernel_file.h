/* Reads the short text files of /proc and /sys without allocating. Any thread may call it. */
#ifndef ITTG_GPU_PERF_KERNEL_FILE_H
#define ITTG_GPU_PERF_KERNEL_FILE_H

#include <fcntl.h>
#include <unistd.h>

/* Leaves a string in `text`, and returns its length, which is zero if the file cannot be read. */
static inline size_t ittg_kernel_file_read(const char *path, char *text, size_t size)
{
    size_t length = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor >= 0) {
        ssize_t got;
        while (length + 1 < size && (got = read(descriptor, text + length, size - 1 - length)) > 0)
            length += (size_t)got;
        close(descriptor);
    }
    text[length] = '\0';
    return length;
}

#endif

/* Sends the paths of the GPUs to the machine's folder, and makes its nodes look like devices. */
#undef _FILE_OFFSET_BITS /* Programs call both forms of a function, so this defines both. */
#undef _FORTIFY_SOURCE

#include "tests/support/i915/machine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <time.h>
#include <unistd.h>

#define DRM_MAJOR 226

/* A node is an empty file that has this bit, and its minor number as its time of change. */
#define NODE_MODE_BIT S_ISVTX

#define REDIRECTED(path) redirect(path, (char[PATH_MAX]){0})

uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

int fail_with(int error)
{
    errno = error;
    return -1;
}

static const char *machine(void)
{
    return getenv("SIMULATED_MACHINE") ?: "/nonexistent";
}

static const char *redirect(const char *path, char *buffer)
{
    static const char *const prefixes[] = {
        "/dev/dri",           "/sys/class/drm",
        "/sys/dev/char/226:", "/sys/devices/system/clocksource/",
        "/proc/sys/dev/i915", "/proc/sys/kernel/perf_event_paranoid"};

    for (size_t i = 0; i < sizeof(prefixes) / sizeof(prefixes[0]); i++) {
        if (strncmp(path, prefixes[i], strlen(prefixes[i])) == 0) {
            snprintf(buffer, PATH_MAX, "%s%s", machine(), path);
            return buffer;
        }
    }
    return path;
}

static char *path_in_machine(char *path, const char *format, va_list arguments)
{
    int length = snprintf(path, PATH_MAX, "%s/", machine());
    vsnprintf(path + length, PATH_MAX - length, format, arguments);
    return path;
}

int open_in_machine(int flags, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    path_in_machine(path, format, arguments);
    va_end(arguments);
    return REAL(open)(path, flags | O_CLOEXEC, 0644);
}

int make_folder_in_machine(const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    path_in_machine(path, format, arguments);
    va_end(arguments);
    return mkdir(path, 0755);
}

size_t read_and_close(int descriptor, char *text, size_t size)
{
    ssize_t length = descriptor < 0 ? 0 : pread(descriptor, text, size - 1, 0);
    if (descriptor >= 0)
        close(descriptor);
    length = length > 0 ? length : 0;
    text[length] = '\0';
    return (size_t)length;
}

int64_t setting(int gpu, const char *name)
{
    char text[1024] = "\n", key[64];

    read_and_close(open_in_machine(O_RDONLY, "gpu%d/settings", gpu), text + 1, sizeof(text) - 1);
    int length = snprintf(key, sizeof(key), "\n%s ", name);
    const char *line = strstr(text, key);
    return line ? strtoll(line + length, NULL, 10) : 0;
}

static int disguise(int result, struct stat *status)
{
    if (result == 0 && S_ISREG(status->st_mode) && status->st_mode & NODE_MODE_BIT) {
        status->st_mode = S_IFCHR | 0666;
        status->st_rdev = makedev(DRM_MAJOR, status->st_mtime);
    }
    return result;
}

static int gpu_of(int result, const struct stat *status)
{
    return result == 0 && S_ISCHR(status->st_mode) && major(status->st_rdev) == DRM_MAJOR
               ? (int)minor(status->st_rdev) - FIRST_RENDER_MINOR
               : -1;
}

INTERPOSE int stat(const char *file, struct stat *buf)
{
    return disguise(REAL(stat)(REDIRECTED(file), buf), buf);
}

INTERPOSE int stat64(const char *file, struct stat64 *buf)
{
    return stat(file, (struct stat *)buf);
}

INTERPOSE int fstat(int fd, struct stat *buf)
{
    return disguise(REAL(fstat)(fd, buf), buf);
}

INTERPOSE int fstat64(int fd, struct stat64 *buf)
{
    return fstat(fd, (struct stat *)buf);
}

int gpu_of_descriptor(int descriptor)
{
    struct stat status;
    return gpu_of(fstat(descriptor, &status), &status);
}

static int gpu_of_path(const char *path)
{
    struct stat status;
    return gpu_of(stat(path, &status), &status);
}

/* In the GPU's text, "{0.25}" stands for a count that rises by a quarter each nanosecond. */
static int open_fdinfo(int gpu)
{
    char text[4096];
    int file = memfd_create("fdinfo", MFD_CLOEXEC);

    read_and_close(open_in_machine(O_RDONLY, "gpu%d/fdinfo", gpu), text, sizeof(text));
    log_call(gpu, "fdinfo", "read");
    double now = (double)now_ns();
    for (char *cursor = text; *cursor;) {
        int plain = (int)strcspn(cursor, "{");
        dprintf(file, "%.*s", plain, cursor);
        cursor += plain;
        if (*cursor) {
            dprintf(file, "%.0f", now * strtod(cursor + 1, &cursor));
            cursor++;
        }
    }
    lseek(file, 0, SEEK_SET);
    return file;
}

static int open_file(const char *path, int flags, va_list arguments)
{
    bool has_mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE;
    const char *info = strncmp(path, "/proc/", strlen("/proc/")) ? NULL : strstr(path, "/fdinfo/");
    char link[PATH_MAX];
    int gpu;

    if (info) {
        snprintf(link, sizeof(link), "%.*s/fd/%s", (int)(info - path), path, basename(path));
        if ((gpu = gpu_of_path(link)) >= 0)
            return open_fdinfo(gpu);
    }
    if (strncmp(path, "/dev/dri/", strlen("/dev/dri/")) == 0 && (gpu = gpu_of_path(path)) >= 0 &&
        setting(gpu, "node_errno"))
        return fail_with((int)setting(gpu, "node_errno"));
    return REAL(open)(REDIRECTED(path), flags, has_mode ? va_arg(arguments, mode_t) : 0);
}

INTERPOSE int open(const char *file, int oflag, ...)
{
    va_list arguments;
    va_start(arguments, oflag);
    int descriptor = open_file(file, oflag, arguments);
    va_end(arguments);
    return descriptor;
}

INTERPOSE int open64(const char *file, int oflag, ...) __attribute__((alias("open")));

INTERPOSE FILE *fopen(const char *filename, const char *modes)
{
    return REAL(fopen)(REDIRECTED(filename), modes);
}

INTERPOSE FILE *fopen64(const char *filename, const char *modes) __attribute__((alias("fopen")));

INTERPOSE DIR *opendir(const char *name)
{
    return REAL(opendir)(REDIRECTED(name));
}

INTERPOSE ssize_t readlink(const char *path, char *buf, size_t len)
{
    return REAL(readlink)(REDIRECTED(path), buf, len);
}

INTERPOSE char *realpath(const char *name, char *resolved)
{
    return REAL(realpath)(REDIRECTED(name), resolved);
}

/* What fortified code, such as libdrm, calls in place of that. */
char *__realpath_chk(const char *name, char *resolved, size_t size);

INTERPOSE char *__realpath_chk(const char *name, char *resolved, size_t size)
{
    return REAL(__realpath_chk)(REDIRECTED(name), resolved, size);
}

INTERPOSE int ioctl(int fd, unsigned long request, ...)
{
    va_list arguments;
    va_start(arguments, request);
    void *argument = va_arg(arguments, void *);
    va_end(arguments);

    int gpu = gpu_of_descriptor(fd);
    return gpu >= 0 ? driver_ioctl(gpu, (uint32_t)request, argument)
                    : REAL(ioctl)(fd, request, argument);
}

/* As before Linux 5.9. */
INTERPOSE int close_range(unsigned fd, unsigned max_fd, int flags)
{
    return getenv("NO_CLOSE_RANGE") ? fail_with(ENOSYS) : REAL(close_range)(fd, max_fd, flags);
}

INTERPOSE ssize_t read(int fd, void *buf, size_t nbytes)
{
    if (!is_stream(fd))
        return REAL(read)(fd, buf, nbytes);
    REAL(read)(fd, &(uint64_t){0}, sizeof(uint64_t)); /* Until the next tick, poll waits again. */
    return read_stream(buf, nbytes);
}

/* Perf events are allowed as on Debian, whatever the real kernel says. Like libc's own, this reads
 * more arguments than it may have been given. */
__attribute__((no_sanitize("address"))) INTERPOSE long syscall(long sysno, ...)
{
    long words[6];
    char paranoid[16];
    va_list arguments;
    va_start(arguments, sysno);
    for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++)
        words[i] = va_arg(arguments, long);
    va_end(arguments);

    if (sysno != SYS_perf_event_open)
        return REAL(syscall)(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
    read_and_close(open_in_machine(O_RDONLY, "proc/sys/kernel/perf_event_paranoid"), paranoid,
                   sizeof(paranoid));
    return strtol(paranoid, NULL, 10) > 2 ? fail_with(EACCES) : memfd_create("perf", MFD_CLOEXEC);
}

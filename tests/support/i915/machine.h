/*
 * A simulated machine with GPUs, as a preload that stands in for the kernel. The folder that
 * SIMULATED_MACHINE names has its /dev/dri, its part of /sys, and a file of settings for each GPU.
 * tests/lib/simulated_gpu.py writes it. Settings are read at each use, so a test may change them.
 */
#ifndef TESTS_SUPPORT_I915_MACHINE_H
#define TESTS_SUPPORT_I915_MACHINE_H

#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define INTERPOSE __attribute__((visibility("default")))

/* libc's own function of that name. */
#define REAL(name)                                                       \
    ({                                                                   \
        static void *next;                                               \
        (__typeof__(&(name)))(next ?: (next = dlsym(RTLD_NEXT, #name))); \
    })

#define FIRST_RENDER_MINOR 128

uint64_t now_ns(void);

/* Returns -1. */
int fail_with(int error);

/* files.c */

/* Opens a path below the machine's folder. */
__attribute__((format(printf, 2, 3))) int open_in_machine(int flags, const char *format, ...);
__attribute__((format(printf, 1, 2))) int make_folder_in_machine(const char *format, ...);

/* Closes the descriptor, which may be -1. */
size_t read_and_close(int descriptor, char *text, size_t size);

/* From the GPU's lines of "name value". Zero if it is not there. */
int64_t setting(int gpu, const char *name);

/* Tests read this file: a line for each call that changed or woke the device. */
void log_call(int gpu, const char *call, const char *detail);

/* The number of the GPU whose render node this is, or -1. */
int gpu_of_descriptor(int descriptor);

/* driver.c: as ioctl. */
int driver_ioctl(int gpu, unsigned long request, void *argument);

/* oa_unit.c */

/* The command streamer's timestamp register. */
uint64_t streamer_ticks(int gpu, uint64_t ns);

/* A descriptor, or -1 and errno. */
int open_stream(int gpu, unsigned exponent);
bool is_stream(int descriptor);
ssize_t read_stream(void *buffer, size_t size);

#endif

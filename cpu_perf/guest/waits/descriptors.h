/* What the process's descriptors lead to. The first question about one takes a few system calls,
 * and the answer holds until a hook sees it closed. Nothing here changes errno, takes a lock or is
 * a cancellation point. */
#ifndef ITTG_CPU_PERF_GUEST_WAITS_DESCRIPTORS_H
#define ITTG_CPU_PERF_GUEST_WAITS_DESCRIPTORS_H

#include <stdbool.h>
#include <stdint.h>

enum ittg_descriptor_type {
    ITTG_DESCRIPTOR_UNKNOWN,
    ITTG_DESCRIPTOR_FILE,
    ITTG_DESCRIPTOR_DEVICE,
    ITTG_DESCRIPTOR_PIPE,
    ITTG_DESCRIPTOR_SOCKET,
    ITTG_DESCRIPTOR_EVENT,
    ITTG_DESCRIPTOR_TIMER,
    ITTG_DESCRIPTOR_DRM,
    ITTG_DESCRIPTOR_GPU_FENCE,
};

struct ittg_descriptor {
    /* The keys of what arrives at it and of what leaves by it. They are the same in every process,
     * and one end's `outgoing` is the other's `incoming`. Zero if there is none. */
    uint64_t incoming;
    uint64_t outgoing;
    uint32_t serial; /* Tells it from earlier ones with its number. */
    int number;
    enum ittg_descriptor_type type;
};

struct ittg_descriptor ittg_descriptor_find(int number);

/* Makes no system call. False if nobody has asked about this one. */
bool ittg_descriptor_recall(int number, struct ittg_descriptor *descriptor);

void ittg_descriptor_forget(int number);
void ittg_descriptors_forget_from(unsigned first);

/* Call with the two ends of a new pair of sockets. */
void ittg_descriptors_pair(const int *numbers);

/* Writes the path of a file or a socket, with no final zero, into ITTG_WAIT_NAME_SIZE bytes.
 * Returns its length, which is zero if it has none. */
uint32_t ittg_descriptor_name(const struct ittg_descriptor *descriptor, char *name);

#endif

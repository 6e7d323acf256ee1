#include "cpu_perf/guest/waits/transfer.h"

#include <errno.h>
#include <sys/param.h>

#define SHORTEST_GAP_NS 1500u

static bool is_channel(const struct ittg_descriptor *descriptor)
{
    return descriptor->type == ITTG_DESCRIPTOR_PIPE || descriptor->type == ITTG_DESCRIPTOR_SOCKET;
}

static uint64_t room_in(uint64_t key)
{
    return ittg_key_mix(ITTG_KEY_ROOM, key);
}

static void describe_wait(struct ittg_timed_call *wait, const struct ittg_descriptor *descriptor)
{
    static const uint8_t kinds[] = {
        [ITTG_DESCRIPTOR_UNKNOWN] = ITTG_WAIT_UNKNOWN, [ITTG_DESCRIPTOR_PIPE] = ITTG_WAIT_PIPE,
        [ITTG_DESCRIPTOR_SOCKET] = ITTG_WAIT_SOCKET,   [ITTG_DESCRIPTOR_EVENT] = ITTG_WAIT_EVENT,
        [ITTG_DESCRIPTOR_TIMER] = ITTG_WAIT_SLEEP,     [ITTG_DESCRIPTOR_DRM] = ITTG_WAIT_DISPLAY,
        [ITTG_DESCRIPTOR_GPU_FENCE] = ITTG_WAIT_GPU,
    };
    bool is_file =
        descriptor->type == ITTG_DESCRIPTOR_FILE || descriptor->type == ITTG_DESCRIPTOR_DEVICE;

    wait->object = descriptor->incoming;
    if (!is_file && wait->kind != ITTG_WAIT_FILE_READ)
        wait->object = descriptor->outgoing ? room_in(descriptor->outgoing) : 0;
    if (!is_file)
        wait->kind = kinds[descriptor->type];
    wait->flags |= wait->object ? ITTG_OBJECT_IS_SHARED : 0;
    wait->named = is_file || is_channel(descriptor) ? descriptor : NULL;
}

/* A read makes room for a writer. Few writers ever wait, so a read is a wake only while one is
 * inside its call. */
static uint32_t *writers_of(uint64_t key)
{
    return &ittg_wait_shm->writers[key % ITTG_SHARED_WAITER_SLOTS];
}

void ittg_transfer_begin(struct ittg_transfer *transfer, struct ittg_call_site site, int number,
                         enum ittg_wait_kind kind)
{
    struct ittg_descriptor *descriptor = &transfer->descriptor;

    transfer->wait.begin_ns = 0;
    if (!ittg_hooks_record())
        return;
    *descriptor = ittg_descriptor_find(number);
    transfer->writers = NULL;
    if (kind == ITTG_WAIT_FILE_WRITE && descriptor->outgoing &&
        (is_channel(descriptor) || descriptor->type == ITTG_DESCRIPTOR_EVENT)) {
        ittg_wake_record(descriptor->outgoing, ITTG_OBJECT_IS_SHARED | ITTG_WAKE_ENDS_ALL);
        if (is_channel(descriptor)) {
            transfer->writers = writers_of(descriptor->outgoing);
            __atomic_fetch_add(transfer->writers, 1, __ATOMIC_RELAXED);
        }
    } else if (kind == ITTG_WAIT_FILE_READ && is_channel(descriptor) &&
               __atomic_load_n(writers_of(descriptor->incoming), __ATOMIC_RELAXED)) {
        ittg_wake_record(room_in(descriptor->incoming), ITTG_OBJECT_IS_SHARED | ITTG_WAKE_ENDS_ALL);
    }
    transfer->wait = ittg_wait_begin(site, kind);
}

/* Calls on a file are one wait while the thread spends more time in them than between them. */
void ittg_transfer_end(struct ittg_transfer *transfer, bool has_failed)
{
    struct ittg_timed_call *wait = &transfer->wait;
    if (!wait->begin_ns)
        return;
    if (transfer->writers)
        __atomic_fetch_sub(transfer->writers, 1, __ATOMIC_RELAXED);

    bool is_long = ittg_wait_end(wait);
    if (transfer->descriptor.type == ITTG_DESCRIPTOR_FILE) {
        uint64_t gap_ns = MIN(wait->end_ns - wait->begin_ns, ITTG_SHORTEST_WAIT_NS);
        describe_wait(wait, &transfer->descriptor);
        ittg_wait_record_in_run(wait, MAX(gap_ns, SHORTEST_GAP_NS));
    } else if (is_long) {
        wait->flags = has_failed ? ITTG_WAIT_TIMED_OUT : 0;
        if (wait->kind == ITTG_WAIT_FILE_WRITE &&
            transfer->descriptor.type != ITTG_DESCRIPTOR_DEVICE)
            wait->flags |= ITTG_ENTRY_IF_WOKEN;
        describe_wait(wait, &transfer->descriptor);
        ittg_wait_record(wait);
    }
}

void ittg_transfer_end_open(struct ittg_timed_call *wait, int number)
{
    ittg_descriptor_forget(number);
    if (!ittg_wait_end(wait))
        return;

    struct ittg_descriptor descriptor = ittg_descriptor_find(number);
    wait->named = descriptor.serial ? &descriptor : NULL;
    ittg_wait_record(wait);
}

void ittg_transfer_record_ready(struct ittg_timed_call *wait, int number, bool can_read)
{
    struct ittg_descriptor descriptor = ittg_descriptor_find(number);

    wait->kind = can_read ? ITTG_WAIT_FILE_READ : ITTG_WAIT_FILE_WRITE;
    describe_wait(wait, &descriptor);
    ittg_wait_record(wait);
}

/* The other end may be waiting for the end of the data. */
void ittg_transfer_before_close(int number)
{
    struct ittg_descriptor descriptor;

    if (ittg_hooks_record() && ittg_descriptor_recall(number, &descriptor) &&
        is_channel(&descriptor) && descriptor.outgoing)
        ittg_wake_record(descriptor.outgoing, ITTG_OBJECT_IS_SHARED | ITTG_WAKE_ENDS_ALL);
}

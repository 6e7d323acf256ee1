/*
 * Follows a queue's submissions, each with its readback, until their times are in the capture.
 *
 * The lock is held across the program's submit, which keeps the list in the driver's order on an
 * internally synchronised queue, and never across a call that waits. Whoever calls down with it has
 * a guard that releases it, and keeps the state whole at each such call. Threads that do not submit
 * only try it. The queue itself is used only inside the program's own submit to it, and in
 * vkDestroyDevice.
 */
#ifndef ITTG_LAYER_QUEUE_H
#define ITTG_LAYER_QUEUE_H

#include "layer/readback.h"
#include "layer/unwinding.h"

struct ittg_vk_queue {
    struct ittg_vk_device *device;
    VkQueue handle;
    uint32_t family, index;
    struct ittg_vk_queue *next;

    pthread_mutex_t lock;
    char *debug_name;
    struct ittg_track_record track; /* It is defined at the first submit. */
    uint32_t span_name;             /* The spans of its submissions have this name. */
    uint32_t submit_count;
    uint32_t first_number; /* Of the submit call in progress, which may make several submissions. */
    uint32_t overlay_name; /* It is zero unless all of that call's buffers are an overlay's. */
    ittg_submission newest_work; /* It is atomic. layer/dependencies.h says which counts. */

    /* This list is in the order of submission. `unread` is also read without the lock. */
    struct ittg_vk_readback *oldest, *unread, *newest;
    uint32_t unread_count, unfenced_count;
    struct ittg_vk_readback *idle;
    struct ittg_vk_readback *submitting; /* The submit call in progress carries it. */
    struct ittg_vk_readback *abandoned;  /* Their calls never returned, sent or not. */

    ittg_gpu_marks labels; /* Queue labels wait here for the next submission. */
    struct ittg_gpu_timing timing;
    struct ittg_vk_counts counts; /* The submit call in progress holds this many commands. */
    uint64_t stamp_ticks; /* At the level of calls, stamps have cost this since the last submit. */
    uint64_t planning_since_ticks;

    /* These are kept between calls only for their memory. */
    struct ittg_vk_submit_plan plan;
    ITTG_VECTOR(struct ittg_vk_planned_buffer) planned;
    ITTG_VECTOR(struct ittg_vk_query_result) results;
    ITTG_VECTOR(char) rewritten;
};

static inline ittg_submission ittg_vk_queue_newest_work(const struct ittg_vk_queue *queue)
{
    return __atomic_load_n(&queue->newest_work, __ATOMIC_RELAXED);
}

void ittg_vk_queue_add(struct ittg_vk_device *device, VkQueue handle, uint32_t family,
                       uint32_t index);
void ittg_vk_queue_set_name(struct ittg_vk_device *device, uint64_t key, const char *text);

/* `kind` is that of a begin, an end or a point. `text` may be NULL. */
void ittg_vk_queue_add_label(struct ittg_vk_device *device, VkQueue handle,
                             enum ittg_gpu_mark_kind kind, const char *text);

/* Records the work that has finished on any queue. It never waits, for the GPU or for a queue's
 * lock. `result` is that of the program's call, which may report the loss of the device. */
void ittg_vk_queues_collect(struct ittg_vk_device *device, VkResult result);

/* The same, but it goes by what the GPU has written to memory, and calls no driver. */
void ittg_vk_queues_collect_from_memory(struct ittg_vk_device *device);

/* Frees the device's queues. False if the GPU had not finished. */
bool ittg_vk_queues_finish(struct ittg_vk_device *device);

/* ---- The steps of a submit call ---- */

/* Locks the queue, records the call and begins the plan, which times nothing during a pause. NULL
 * for a queue that is not known. */
struct ittg_vk_queue *ittg_vk_queue_begin_submit(struct ittg_vk_device *device, VkQueue handle);

/* Unlocks a queue, as a guard's `undo`. */
void ittg_vk_queue_abandon(void *pointer);

/* A batch that waits for a semaphore may leave the queue idle. After any work it therefore begins
 * the call's next submission. Call this for each batch, with `has_work` false at first. */
static inline bool ittg_vk_batch_begins_submission(bool *has_work, uint32_t wait_count,
                                                   uint32_t buffer_count)
{
    bool begins = wait_count && *has_work;
    *has_work = buffer_count || (*has_work && !begins);
    return begins;
}

/* Records the call's next submission. */
void ittg_vk_queue_add_submission(struct ittg_vk_queue *queue);

/* The batches that are planned from now on are in this one of the call's submissions. */
void ittg_vk_queue_plan_part(struct ittg_vk_queue *queue, uint32_t part);

bool ittg_vk_queue_is_timed(const struct ittg_vk_queue *queue);

/* A readback that is ready to carry out the plan, or NULL if the call goes down unchanged. */
struct ittg_vk_readback *ittg_vk_queue_take_readback(struct ittg_vk_queue *queue);

/* Call this if there was no readback. True if stamps in the program's buffers still need their
 * resets: it has then begun a smaller plan, to which the batches must be added again. */
bool ittg_vk_queue_plan_again(struct ittg_vk_queue *queue);

/* Returns the program's fence, or maybe ours if it gave none. Call it just before the driver. */
VkFence ittg_vk_queue_choose_fence(struct ittg_vk_queue *queue, struct ittg_vk_readback *readback,
                                   VkFence fence);

/* Ends the guard and unlocks the queue. `readback` may be NULL. */
void ittg_vk_queue_end_submit(struct ittg_vk_queue *queue, struct ittg_vk_readback *readback,
                              VkResult result, struct ittg_vk_guard *guard);

#endif

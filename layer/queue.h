/*
 * A queue's flights, from submission to the capture.
 *
 * The lock is held across the program's submit, and never across a call that waits. Other threads
 * only try it. The queue itself is used only inside the program's own submit to it, and in
 * vkDestroyDevice.
 */
#ifndef ITTG_LAYER_QUEUE_H
#define ITTG_LAYER_QUEUE_H

#include "layer/flight.h"
#include "layer/spans.h"

struct ittg_queue {
    struct ittg_device *device;
    VkQueue handle;
    uint32_t family, index;
    struct ittg_queue *next;

    pthread_mutex_t lock;
    char *debug_name;
    struct ittg_track_record track; /* Defined at the first submit. */
    uint32_t span_name;             /* Of its submissions. */
    uint32_t submit_count;

    /* In the order of submission. `unread` points into the list, and is read without the lock. */
    struct ittg_flight *oldest, *unread, *newest;
    uint32_t unread_count, unfenced_count;
    struct ittg_flight *idle;
    struct ittg_flight *launched;  /* By the submit call in progress. */
    struct ittg_flight *abandoned; /* By calls that an exception left. They may have been sent. */

    ittg_marks labels; /* Queue labels that wait for the next submission. */
    struct ittg_span_builder spans;

    struct ittg_counts counts; /* Of the submit call in progress. */

    /* Kept between calls only for their memory. */
    struct ittg_plan plan;
    ITTG_VECTOR(struct ittg_planned_buffer) planned;
    ITTG_VECTOR(struct ittg_result) results;
    ITTG_VECTOR(char) rewritten;
};

void ittg_queue_add(struct ittg_device *device, VkQueue handle, uint32_t family, uint32_t index);
void ittg_queue_name(struct ittg_device *device, uint64_t key, const char *text);
void ittg_queue_label(struct ittg_device *device, VkQueue handle, enum ittg_mark_kind kind,
                      const char *text);
void ittg_queue_try_collect(struct ittg_queue *queue);

/* Frees the device's queues. False if the GPU had not finished. */
bool ittg_queues_finish(struct ittg_device *device);

/* ---- The steps of a submit call ---- */

/* Locks the queue, records the call and begins the plan, which times nothing during a pause. NULL
 * for a queue that is not known. */
struct ittg_queue *ittg_queue_begin_submit(struct ittg_device *device, VkQueue handle);

bool ittg_queue_is_timed(const struct ittg_queue *queue);

/* A flight that is ready to carry out the plan, or NULL if the call goes down unchanged. */
struct ittg_flight *ittg_queue_take_flight(struct ittg_queue *queue);

/* When there was no flight: true if it has begun a smaller plan, for the call's batches to be added
 * to again, because stamps in the program's buffers will run and need their resets. */
bool ittg_queue_plan_again(struct ittg_queue *queue);

/* The fence to submit with, in place of the program's. Call it just before the driver. */
VkFence ittg_queue_launch(struct ittg_queue *queue, struct ittg_flight *flight, VkFence fence);

/* Unlocks the queue. `flight` may be NULL. */
void ittg_queue_end_submit(struct ittg_queue *queue, struct ittg_flight *flight, VkResult result);

#endif

/*
 * A flight is the layer's part of one submit call: its command buffers, the slots that take the
 * results, and an event that the GPU sets once they are there. Flights are reused.
 *
 * The event says when results can be read, with no fence of ours in the way: they are there by the
 * time any wait of the program's returns. A fence is needed only to reuse the command buffers, so
 * just some flights carry one, and it covers all those before. Used under the queue's lock.
 */
#ifndef ITTG_LAYER_FLIGHT_H
#define ITTG_LAYER_FLIGHT_H

#include "capture/format.h"
#include "layer/plan.h"

struct ittg_flight {
    struct ittg_flight *next;
    VkCommandPool pool;
    ITTG_VECTOR(VkCommandBuffer) buffers; /* In the order of the plan. */
    VkEvent event;
    VkFence fence;
    bool fenced; /* `fence` was submitted. */
    ittg_blocks blocks;

    ittg_steps steps; /* What its buffers hold. */
    ittg_marks marks;
    uint32_t own_count;
    struct ittg_work_record work;
};

/* NULL on failure. */
struct ittg_flight *ittg_flight_create(struct ittg_device *device, uint32_t family);

/* Without `destroy_objects`, what the GPU may still be using is left to go with the device. */
void ittg_flight_destroy(struct ittg_device *device, struct ittg_flight *flight,
                         bool destroy_objects);

/* For an idle flight, when slots are short. */
void ittg_flight_give_up_slots(struct ittg_device *device, struct ittg_flight *flight);

bool ittg_flight_matches(const struct ittg_flight *flight, const struct ittg_plan *plan);

/* Readies the flight to carry out the plan, and takes the plan's contents. */
bool ittg_flight_prepare(struct ittg_device *device, struct ittg_flight *flight,
                         struct ittg_plan *plan);

/* Moves `own_count` results out of mapped memory. */
void ittg_flight_take_results(const struct ittg_device *device, const struct ittg_flight *flight,
                              struct ittg_result *results);

#endif

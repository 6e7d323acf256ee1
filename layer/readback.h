/*
 * A readback is the layer's part of one submit call: its command buffers, the slots that take the
 * results, and an event that the GPU sets once they are there. Readbacks are reused.
 *
 * The event says when results can be read, with no fence of ours in the way: they are there by the
 * time any wait of the program's returns. A fence is needed only to reuse the command buffers, so
 * just some readbacks carry one, and it covers all those before. The queue's lock guards it.
 */
#ifndef ITTG_LAYER_READBACK_H
#define ITTG_LAYER_READBACK_H

#include "capture/format.h"
#include "layer/submit_plan.h"

struct ittg_vk_readback {
    struct ittg_vk_readback *next;
    VkCommandPool pool;
    ITTG_VECTOR(VkCommandBuffer) buffers; /* They are in the order of the plan. */
    VkEvent event;
    VkFence fence;
    bool fenced; /* `fence` was submitted. */
    ittg_vk_slot_blocks blocks;

    ittg_vk_steps steps; /* Its buffers hold these already. */
    ittg_gpu_marks marks;
    uint32_t own_count;
    struct ittg_work_record work;
};

/* NULL on failure. */
struct ittg_vk_readback *ittg_vk_readback_create(struct ittg_vk_device *device, uint32_t family);

/* Without `destroy_objects`, what the GPU may still be using is left to go with the device. */
void ittg_vk_readback_destroy(struct ittg_vk_device *device, struct ittg_vk_readback *readback,
                              bool destroy_objects);

/* Frees the slots of an idle readback, for when slots are short. */
void ittg_vk_readback_give_up_slots(struct ittg_vk_device *device,
                                    struct ittg_vk_readback *readback);

bool ittg_vk_readback_matches(const struct ittg_vk_readback *readback,
                              const struct ittg_vk_submit_plan *plan);

/* Readies the readback to carry out the plan, and takes the plan's contents. */
bool ittg_vk_readback_prepare(struct ittg_vk_device *device, struct ittg_vk_readback *readback,
                              struct ittg_vk_submit_plan *plan);

/* Each tells whether the results can be read. The second calls no driver. */
bool ittg_vk_readback_is_signalled(const struct ittg_vk_device *device,
                                   const struct ittg_vk_readback *readback);
bool ittg_vk_readback_has_results(const struct ittg_vk_device *device,
                                  const struct ittg_vk_readback *readback);

/* Moves `own_count` results out of mapped memory. */
void ittg_vk_readback_take_results(const struct ittg_vk_device *device,
                                   const struct ittg_vk_readback *readback,
                                   struct ittg_vk_query_result *results);

#endif

/*
 * What the scenarios of waits and polls share. They count their submits from 0, and print the
 * truth: waited CALL call|polls AWAITED   a submit, or "nothing"; a line for each queue queued
 * SUBMIT AWAITED
 */
#ifndef ITTG_TESTS_SUPPORT_VULKAN_SCENARIOS_WAITING_H
#define ITTG_TESTS_SUPPORT_VULKAN_SCENARIOS_WAITING_H

#include "tests/support/vulkan/scenarios/scenarios.h"

#define ITTG_NO_SUBMIT (-1)

/* One submit of one batch. Null handles are left out. */
struct ittg_order {
    uint32_t queue; /* Its index in the rig's family. */
    VkCommandBuffer commands;
    VkSemaphore wait, signal;
    uint64_t wait_value, signal_value;
    VkFence fence;
};

/* Returns its number. It uses vkQueueSubmit2 if that is the scenario's last argument. */
int ittg_waiting_submit(struct ittg_stage stage, struct ittg_order order);

/* These last until ittg_waiting_finish, which first waits for the device. */
VkFence ittg_waiting_fence(struct ittg_stage stage, VkFenceCreateFlags flags);
VkSemaphore ittg_waiting_semaphore(struct ittg_stage stage, VkSemaphoreType type);
VkQueryPool ittg_waiting_timestamps(struct ittg_stage stage, uint32_t count);
void ittg_waiting_finish(struct ittg_stage stage);

/* A finished buffer with no commands. */
VkCommandBuffer ittg_waiting_work(struct ittg_stage stage);

void ittg_waiting_tell(const char *call, const char *form, int awaited);

#endif

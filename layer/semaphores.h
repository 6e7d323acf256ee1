/*
 * Which submission signals each semaphore, or each value of a timeline, and so which submissions
 * wait for which. Signals are noted before the driver sees them. Any thread may call, under
 * Vulkan's own rules: a timeline has a lock, which is never held across a call to the driver.
 *
 * A value counts only for a timeline. A semaphore that is not known stands for no submission.
 */
#ifndef ITTG_LAYER_SEMAPHORES_H
#define ITTG_LAYER_SEMAPHORES_H

#include "layer/device.h"
#include "runtime/gpu_waits.h"

void ittg_vk_semaphore_add(struct ittg_vk_device *device, VkSemaphore handle,
                           const VkSemaphoreCreateInfo *info);
void ittg_vk_semaphore_forget(struct ittg_vk_device *device, VkSemaphore handle);
void ittg_vk_semaphores_finish(struct ittg_vk_device *device);

/* From now on it may be signalled by what the layer does not see. */
void ittg_vk_semaphore_share(struct ittg_vk_device *device, VkSemaphore handle);

/* The submission is zero for a signal of the host's. */
void ittg_vk_semaphore_signal(struct ittg_vk_device *device, VkSemaphore handle, uint64_t value,
                              ittg_submission submission);

/* The submission that waits for it next draws to this series' window. */
void ittg_vk_semaphore_acquire(struct ittg_vk_device *device, VkSemaphore handle, uint32_t series);

/* Uses up the signal of a binary semaphore. */
ittg_submission ittg_vk_semaphore_take(struct ittg_vk_device *device, VkSemaphore handle);

/* Records what `waiter` waits for, now or once the signal is submitted. False if that is sure not
 * to be another queue's work. */
bool ittg_vk_semaphore_wait(struct ittg_vk_device *device, VkSemaphore handle, uint64_t value,
                            ittg_submission waiter);

/* Returns the submission that took a timeline to a value which it is known to have reached. */
ittg_submission ittg_vk_semaphore_reached(struct ittg_vk_device *device, VkSemaphore handle,
                                          uint64_t value);

#endif

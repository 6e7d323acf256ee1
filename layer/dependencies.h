/*
 * Reads what a queue's call waits for and signals, just before the driver sees it.
 *
 * A submit with no work of its own, which waits for no other queue, signals when the queue's last
 * work is finished, and so its fence and semaphores stand for that. Any thread may call, under
 * Vulkan's own rules for the queue.
 */
#ifndef ITTG_LAYER_DEPENDENCIES_H
#define ITTG_LAYER_DEPENDENCIES_H

#include "layer/queue.h"

/* The queue is locked, and the call's first submission has its number. These record the rest. */
void ittg_vk_dependencies_submit(struct ittg_vk_queue *queue, uint32_t count,
                                 const VkSubmitInfo *batches, VkFence fence);
void ittg_vk_dependencies_submit2(struct ittg_vk_queue *queue, uint32_t count,
                                  const VkSubmitInfo2 *batches, VkFence fence);

/* Binding memory is no submission, so what it signals stands for none. */
void ittg_vk_dependencies_bind_sparse(struct ittg_vk_device *device, uint32_t count,
                                      const VkBindSparseInfo *batches, VkFence fence);

/* Call this within the present's span. One with no semaphore follows its queue's last work. */
void ittg_vk_dependencies_present(struct ittg_vk_device *device, VkQueue handle,
                                  const VkPresentInfoKHR *info);

/* The display signals the semaphore and the fence. Either may be null. */
void ittg_vk_dependencies_acquire(struct ittg_vk_device *device, VkSwapchainKHR swapchain,
                                  VkSemaphore semaphore, VkFence fence);

#endif

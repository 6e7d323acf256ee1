/*
 * Writes stamps for passes, labels and secondaries into the program's command buffers, wherever
 * they are legal. Called on the recording thread, under the program's own locking of the pool.
 *
 * With dynamic rendering, a buffer may turn out to start between the parts of a suspended pass,
 * where no stamp may run (VUID-VkSubmitInfo-pCommandBuffers-06015). Its first marks therefore wait
 * until a command shows otherwise, which is why every kind of work outside a pass is hooked then.
 */
#ifndef ITTG_LAYER_RECORDING_H
#define ITTG_LAYER_RECORDING_H

#include "layer/device.h"

void ittg_recording_begin(struct ittg_device *device, VkCommandBuffer handle,
                          const VkCommandBufferBeginInfo *info);
void ittg_recording_end(struct ittg_device *device, VkCommandBuffer handle);

/* Before a command that is illegal while a pass is suspended. */
void ittg_recording_work(struct ittg_device *device, VkCommandBuffer handle);

void ittg_recording_execute(struct ittg_device *device, VkCommandBuffer handle, uint32_t count,
                            const VkCommandBuffer *secondaries);

/* A begin comes before the program's command; `next` and `end` after it. */
void ittg_pass_begin(struct ittg_device *device, VkCommandBuffer handle,
                     const VkRenderPassBeginInfo *info, VkSubpassContents contents);
void ittg_pass_next(struct ittg_device *device, VkCommandBuffer handle, VkSubpassContents contents);
void ittg_pass_end(struct ittg_device *device, VkCommandBuffer handle);
void ittg_rendering_begin(struct ittg_device *device, PFN_vkCmdBeginRendering next,
                          VkCommandBuffer handle, const VkRenderingInfo *info);

/* `text` may be NULL. */
void ittg_label_begin(struct ittg_device *device, VkCommandBuffer handle, const char *text);
void ittg_label_insert(struct ittg_device *device, VkCommandBuffer handle, const char *text);
void ittg_label_end(struct ittg_device *device, VkCommandBuffer handle);
uint32_t ittg_label_name(const char *text);

#endif

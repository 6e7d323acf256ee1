/*
 * Writes stamps for passes, labels, secondaries, draws and dispatches into the program's command
 * buffers, wherever they are legal. Called on the recording thread, under the program's own locking
 * of the pool.
 *
 * With dynamic rendering, a buffer may turn out to start between the parts of a suspended pass,
 * where no stamp may run (VUID-VkSubmitInfo-pCommandBuffers-06015). Its first marks therefore wait
 * until a command shows otherwise, which is why every kind of work outside a pass is hooked then.
 */
#ifndef ITTG_LAYER_RECORDING_H
#define ITTG_LAYER_RECORDING_H

#include "layer/buffers.h"
#include "layer/hook.h"

void ittg_recording_begin(struct ittg_device *device, VkCommandBuffer handle,
                          const VkCommandBufferBeginInfo *info);
void ittg_recording_end(struct ittg_device *device, VkCommandBuffer handle);

/* Before other work. `outside` is set for what is illegal while a pass is suspended. */
void ittg_recording_work(struct ittg_device *device, VkCommandBuffer handle, bool outside);

/* Before per-tile execution begins, and after it ends. */
void ittg_recording_per_tile(struct ittg_device *device, VkCommandBuffer handle, bool per_tile);

void ittg_bind_pipeline(struct ittg_device *device, VkCommandBuffer handle,
                        VkPipelineBindPoint point, VkPipeline pipeline);
void ittg_bind_shaders(struct ittg_device *device, VkCommandBuffer handle, uint32_t count,
                       const VkShaderStageFlagBits *stages);

/* Around a draw or a dispatch. The first returns what the second takes, which may be NULL. */
struct ittg_buffer *ittg_shader_work_begin(struct ittg_device *device, VkCommandBuffer handle,
                                           enum ittg_shader_work kind, struct ittg_call *call);
void ittg_shader_work_end(struct ittg_device *device, struct ittg_buffer *buffer);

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

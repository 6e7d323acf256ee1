/*
 * Writes stamps for passes, labels, secondaries, draws and dispatches into the program's command
 * buffers, wherever they are legal. Called on the recording thread, under the program's own locking
 * of the pool.
 *
 * With dynamic rendering, a buffer may turn out to start between the parts of a suspended pass,
 * where no stamp may run (VUID-VkSubmitInfo-pCommandBuffers-06015). Its first marks therefore wait
 * until a command shows otherwise, which is why every kind of work outside a pass is hooked then.
 */
#ifndef ITTG_LAYER_COMMANDS_H
#define ITTG_LAYER_COMMANDS_H

#include "layer/cmd_buffer.h"
#include "layer/hook.h"

/* The functions that take a device find the buffer themselves. The rest take one that is timed. */
void ittg_vk_commands_begin(struct ittg_vk_device *device, VkCommandBuffer handle,
                            const VkCommandBufferBeginInfo *info);
void ittg_vk_commands_end(struct ittg_vk_cmd_buffer *buffer);

/* Call this before any other work. `outside` is set for what is illegal in a suspended pass. */
void ittg_vk_commands_other_work(struct ittg_vk_cmd_buffer *buffer, bool outside);

/* Call this before per-tile execution begins, and after it ends. */
void ittg_vk_commands_set_per_tile(struct ittg_vk_cmd_buffer *buffer, bool per_tile);

void ittg_vk_commands_bind_pipeline(struct ittg_vk_cmd_buffer *buffer, VkPipelineBindPoint point,
                                    VkPipeline pipeline);
void ittg_vk_commands_bind_shaders(struct ittg_vk_cmd_buffer *buffer, uint32_t count,
                                   const VkShaderStageFlagBits *stages, const void *shaders);

/* These come first for device-generated commands, and tell which kind of work those are. */
enum ittg_vk_pipeline_kind ittg_vk_commands_generate(struct ittg_vk_device *device,
                                                     VkCommandBuffer handle, const void *info);
enum ittg_vk_pipeline_kind ittg_vk_commands_generate_nv(struct ittg_vk_device *device,
                                                        VkCommandBuffer handle,
                                                        const VkGeneratedCommandsInfoNV *info);

/* `draws` are of either of the structures of VK_EXT_multi_draw. */
struct ittg_draw_facts ittg_vk_multi_draw_size(enum ittg_draw_unit unit, uint32_t count,
                                               const void *draws, uint32_t stride,
                                               uint32_t instances);

/* These go around a draw or a dispatch. The second takes what the first returns, if not NULL. */
struct ittg_vk_cmd_buffer *ittg_vk_commands_begin_shaders(struct ittg_vk_device *device,
                                                          VkCommandBuffer handle,
                                                          enum ittg_vk_pipeline_kind kind);
void ittg_vk_commands_end_shaders(struct ittg_vk_cmd_buffer *buffer,
                                  enum ittg_vk_pipeline_kind kind, struct ittg_vk_call *call,
                                  struct ittg_draw_facts size);

void ittg_vk_commands_execute(struct ittg_vk_device *device, PFN_vkCmdExecuteCommands next,
                              VkCommandBuffer handle, uint32_t count,
                              const VkCommandBuffer *secondaries);

/* A pass is begun before the program's command. It is entered after it, and so come the next
 * subpass and the end. */
void ittg_vk_commands_begin_pass(struct ittg_vk_cmd_buffer *buffer,
                                 const VkRenderPassBeginInfo *info);
void ittg_vk_commands_enter_pass(struct ittg_vk_cmd_buffer *buffer, VkRenderPass pass,
                                 VkSubpassContents contents);
void ittg_vk_commands_next_subpass(struct ittg_vk_cmd_buffer *buffer, VkSubpassContents contents);
void ittg_vk_commands_end_pass(struct ittg_vk_cmd_buffer *buffer);
void ittg_vk_commands_begin_rendering(struct ittg_vk_device *device, PFN_vkCmdBeginRendering next,
                                      VkCommandBuffer handle, const VkRenderingInfo *info);

/* `text` may be NULL. */
void ittg_vk_commands_begin_label(struct ittg_vk_cmd_buffer *buffer, const char *text);
void ittg_vk_commands_insert_label(struct ittg_vk_cmd_buffer *buffer, const char *text);
void ittg_vk_commands_end_label(struct ittg_vk_cmd_buffer *buffer);

#endif

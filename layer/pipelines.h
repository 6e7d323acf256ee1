/* The code of the program's shader modules, shader objects and pipelines, from which
 * runtime/gpu_code.h names them. Any thread. The device's lock on names guards the codes. */
#ifndef ITTG_LAYER_PIPELINES_H
#define ITTG_LAYER_PIPELINES_H

#include "layer/device.h"
#include "runtime/gpu_code.h"

#include <string.h>

/* What one call is about to create. It is NULL without memory, and may be passed on so. */
struct ittg_vk_new_codes;

/* One of these comes before the call's span, since hashing is no part of its time. */
struct ittg_vk_new_codes *ittg_vk_codes_of_modules(struct ittg_vk_device *device, uint32_t count,
                                                   const VkShaderModuleCreateInfo *infos);
struct ittg_vk_new_codes *ittg_vk_codes_of_shaders(struct ittg_vk_device *device, uint32_t count,
                                                   const void *infos);
struct ittg_vk_new_codes *ittg_vk_codes_of_graphics(struct ittg_vk_device *device, uint32_t count,
                                                    const VkGraphicsPipelineCreateInfo *infos);
struct ittg_vk_new_codes *ittg_vk_codes_of_compute(struct ittg_vk_device *device, uint32_t count,
                                                   const VkComputePipelineCreateInfo *infos);
struct ittg_vk_new_codes *ittg_vk_codes_of_rays(struct ittg_vk_device *device, uint32_t count,
                                                const VkRayTracingPipelineCreateInfoKHR *infos);
struct ittg_vk_new_codes *ittg_vk_codes_of_nv_rays(struct ittg_vk_device *device, uint32_t count,
                                                   const VkRayTracingPipelineCreateInfoNV *infos);

/* This comes within the span but before the call, so that one which never returns is named too. */
void ittg_vk_codes_record(struct ittg_vk_new_codes *codes);

/* Takes the codes over. If the call was deferred, `handles` is read once its operation is done. */
void ittg_vk_codes_keep(struct ittg_vk_new_codes *codes, VkResult result, const void *handles,
                        uint64_t operation);
void ittg_vk_codes_join(struct ittg_vk_device *device, VkDeferredOperationKHR operation);
void ittg_vk_codes_end_deferred(struct ittg_vk_device *device, VkDeferredOperationKHR operation,
                                bool has_handles);

/* A NULL text takes the name away. */
void ittg_vk_code_set_name(struct ittg_vk_device *device, struct ittg_handle_map *map, uint64_t key,
                           const char *text);
void ittg_vk_code_forget(struct ittg_handle_map *map, uint64_t key);

struct ittg_gpu_code_names ittg_vk_pipeline_names(struct ittg_vk_device *device,
                                                  VkPipeline pipeline, bool of_dispatch);

/* Of at most ITTG_GPU_STAGES shader objects that are bound together. Any may be zero. */
struct ittg_gpu_code_names ittg_vk_shader_names(struct ittg_vk_device *device,
                                                const uint64_t *shaders, size_t count,
                                                bool of_dispatch);

enum ittg_gpu_stage ittg_vk_stage_of(VkShaderStageFlagBits stage);

/* Every handle that is not dispatchable has 64 bits, whatever its type. */
static inline uint64_t ittg_vk_handle_at(const void *handles, size_t index)
{
    uint64_t handle;
    memcpy(&handle, (const char *)handles + index * sizeof(handle), sizeof(handle));
    return handle;
}

void ittg_vk_pipelines_finish(struct ittg_vk_device *device);

#endif

#include "layer/pipelines.h"

#include "layer/create_info.h"
#include "layer/newer_extensions.h"
#include "runtime/gpu_hash.h"

#include <stdlib.h>
#include <sys/param.h>

#define NOUN "pipeline"
#define SUBSETS_WITH_SHADERS                                          \
    (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT | \
     VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)

struct ittg_vk_new_codes {
    struct ittg_vk_device *device;
    struct ittg_handle_map *map; /* They go here. */
    const void *handles;
    uint32_t count;
    struct ittg_gpu_code *codes[];
};

enum ittg_gpu_stage ittg_vk_stage_of(VkShaderStageFlagBits stage)
{
    switch (stage) {
    case VK_SHADER_STAGE_VERTEX_BIT:
        return ITTG_GPU_STAGE_VERTEX;
    case VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT:
        return ITTG_GPU_STAGE_TESS_CONTROL;
    case VK_SHADER_STAGE_TESSELLATION_EVALUATION_BIT:
        return ITTG_GPU_STAGE_TESS_EVALUATION;
    case VK_SHADER_STAGE_GEOMETRY_BIT:
        return ITTG_GPU_STAGE_GEOMETRY;
    case VK_SHADER_STAGE_TASK_BIT_EXT:
        return ITTG_GPU_STAGE_TASK;
    case VK_SHADER_STAGE_MESH_BIT_EXT:
        return ITTG_GPU_STAGE_MESH;
    case VK_SHADER_STAGE_FRAGMENT_BIT:
        return ITTG_GPU_STAGE_FRAGMENT;
    case VK_SHADER_STAGE_COMPUTE_BIT:
        return ITTG_GPU_STAGE_COMPUTE;
    case VK_SHADER_STAGE_RAYGEN_BIT_KHR ... VK_SHADER_STAGE_CALLABLE_BIT_KHR:
        return ITTG_GPU_STAGE_RAY;
    default:
        return ITTG_GPU_STAGE_UNKNOWN;
    }
}

/* ---- Hashing ---- */

/* A program that has identifiers gives code in one run and only those in the next. Hashing them in
 * both keeps its names. */
static uint64_t hash_module(const struct ittg_vk_device *device,
                            const VkShaderModuleCreateInfo *info)
{
    if (!device->has_module_identifiers || !device->next.GetShaderModuleCreateInfoIdentifierEXT)
        return ittg_gpu_hash_bytes(0, info->pCode, info->codeSize);

    VkShaderModuleCreateInfo alone = *info;
    VkShaderModuleIdentifierEXT found = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_IDENTIFIER_EXT};
    alone.pNext = NULL;
    device->next.GetShaderModuleCreateInfoIdentifierEXT(device->handle, &alone, &found);
    return ittg_gpu_hash_bytes(0, found.identifier,
                               MIN(found.identifierSize, sizeof(found.identifier)));
}

/* Constants count one by one, since the padding between them may hold anything. */
static uint64_t hash_variant(const char *entry_point, const VkSpecializationInfo *constants)
{
    uint64_t hash = ittg_gpu_hash_text(0, entry_point);
    for (uint32_t i = 0; constants && i < constants->mapEntryCount; i++) {
        const VkSpecializationMapEntry *entry = &constants->pMapEntries[i];
        if (entry->offset < constants->dataSize &&
            entry->size <= constants->dataSize - entry->offset)
            hash += ittg_gpu_hash_constant(
                entry->constantID, (const char *)constants->pData + entry->offset, entry->size);
    }
    return hash;
}

static void add_stage(struct ittg_vk_device *device, struct ittg_gpu_code *code,
                      const VkPipelineShaderStageCreateInfo *stage)
{
    struct ittg_gpu_shader shader = {0, hash_variant(stage->pName, stage->pSpecializationInfo),
                                     ittg_vk_stage_of(stage->stage)};
    const struct ittg_gpu_code *module =
        ittg_handle_map_find(&device->modules, ITTG_HANDLE_KEY(stage->module));
    const VkShaderModuleCreateInfo *inlined =
        ittg_vk_chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    const VkPipelineShaderStageModuleIdentifierCreateInfoEXT *identified = ittg_vk_chain_find(
        stage->pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_MODULE_IDENTIFIER_CREATE_INFO_EXT);
    const VkDebugUtilsObjectNameInfoEXT *named =
        ittg_vk_chain_find(stage->pNext, VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT);

    if (identified && identified->identifierSize)
        shader.code_hash =
            ittg_gpu_hash_bytes(0, identified->pIdentifier, identified->identifierSize);
    else if (inlined && !module)
        shader.code_hash = hash_module(device, inlined);
    else if (!module)
        return; /* A pipeline that is made from binaries need not have any code. */

    pthread_mutex_lock(&device->names_lock);
    ittg_gpu_code_add_shader(code, shader, module, named ? named->pObjectName : NULL);
    pthread_mutex_unlock(&device->names_lock);
}

static struct ittg_gpu_code *new_pipeline(struct ittg_vk_device *device, uint32_t stage_count,
                                          const VkPipelineShaderStageCreateInfo *stages,
                                          const VkPipelineLibraryCreateInfoKHR *libraries)
{
    struct ittg_gpu_code *code = ittg_gpu_code_new(NOUN);

    for (uint32_t i = 0; stages && i < stage_count; i++)
        add_stage(device, code, &stages[i]);
    for (uint32_t i = 0; libraries && i < libraries->libraryCount; i++) {
        pthread_mutex_lock(&device->names_lock);
        ittg_gpu_code_add_part(
            code,
            ittg_handle_map_find(&device->pipelines, ITTG_HANDLE_KEY(libraries->pLibraries[i])));
        pthread_mutex_unlock(&device->names_lock);
    }
    return code;
}

/* The stages are ignored, and may be any pointer, unless the call defines state that needs them. */
static bool reads_stages(const VkGraphicsPipelineCreateInfo *info,
                         const VkPipelineLibraryCreateInfoKHR *libraries)
{
    const VkGraphicsPipelineLibraryCreateInfoEXT *subsets = ittg_vk_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    const struct ittg_vk_pipeline_flags *newer =
        ittg_vk_chain_find(info->pNext, ITTG_VK_TYPE_PIPELINE_FLAGS_2);

    if (subsets)
        return subsets->flags & SUBSETS_WITH_SHADERS;
    return !((newer ? newer->flags : info->flags) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) &&
           !(libraries && libraries->libraryCount);
}

/* ---- Creation ---- */

static struct ittg_vk_new_codes *new_codes(struct ittg_vk_device *device,
                                           struct ittg_handle_map *map, uint32_t count)
{
    struct ittg_vk_new_codes *made = calloc(1, sizeof(*made) + count * sizeof(made->codes[0]));
    if (made)
        *made = (struct ittg_vk_new_codes){device, map, NULL, count};
    return made;
}

struct ittg_vk_new_codes *ittg_vk_codes_of_modules(struct ittg_vk_device *device, uint32_t count,
                                                   const VkShaderModuleCreateInfo *infos)
{
    struct ittg_vk_new_codes *made = new_codes(device, &device->modules, count);
    for (uint32_t i = 0; made && i < count; i++)
        made->codes[i] = ittg_gpu_code_new_shader(
            (struct ittg_gpu_shader){.code_hash = hash_module(device, &infos[i])});
    return made;
}

struct ittg_vk_new_codes *ittg_vk_codes_of_shaders(struct ittg_vk_device *device, uint32_t count,
                                                   const void *infos)
{
    struct ittg_vk_new_codes *made = new_codes(device, &device->shaders, count);
    for (uint32_t i = 0; made && i < count; i++) {
        const struct ittg_vk_shader_info *info = (const struct ittg_vk_shader_info *)infos + i;
        bool is_spirv = info->codeType == ITTG_VK_SHADER_CODE_SPIRV;
        made->codes[i] = ittg_gpu_code_new_shader((struct ittg_gpu_shader){
            ittg_gpu_hash_bytes(0, info->pCode, info->codeSize),
            is_spirv ? hash_variant(info->pName, info->pSpecializationInfo) : 0,
            ittg_vk_stage_of(info->stage)});
    }
    return made;
}

struct ittg_vk_new_codes *ittg_vk_codes_of_graphics(struct ittg_vk_device *device, uint32_t count,
                                                    const VkGraphicsPipelineCreateInfo *infos)
{
    struct ittg_vk_new_codes *made = new_codes(device, &device->pipelines, count);
    for (uint32_t i = 0; made && i < count; i++) {
        const VkPipelineLibraryCreateInfoKHR *libraries =
            ittg_vk_chain_find(infos[i].pNext, VK_STRUCTURE_TYPE_PIPELINE_LIBRARY_CREATE_INFO_KHR);
        made->codes[i] =
            new_pipeline(device, reads_stages(&infos[i], libraries) ? infos[i].stageCount : 0,
                         infos[i].pStages, libraries);
    }
    return made;
}

struct ittg_vk_new_codes *ittg_vk_codes_of_compute(struct ittg_vk_device *device, uint32_t count,
                                                   const VkComputePipelineCreateInfo *infos)
{
    struct ittg_vk_new_codes *made = new_codes(device, &device->pipelines, count);
    for (uint32_t i = 0; made && i < count; i++)
        made->codes[i] = new_pipeline(device, 1, &infos[i].stage, NULL);
    return made;
}

struct ittg_vk_new_codes *ittg_vk_codes_of_rays(struct ittg_vk_device *device, uint32_t count,
                                                const VkRayTracingPipelineCreateInfoKHR *infos)
{
    struct ittg_vk_new_codes *made = new_codes(device, &device->pipelines, count);
    for (uint32_t i = 0; made && i < count; i++)
        made->codes[i] =
            new_pipeline(device, infos[i].stageCount, infos[i].pStages, infos[i].pLibraryInfo);
    return made;
}

struct ittg_vk_new_codes *ittg_vk_codes_of_nv_rays(struct ittg_vk_device *device, uint32_t count,
                                                   const VkRayTracingPipelineCreateInfoNV *infos)
{
    struct ittg_vk_new_codes *made = new_codes(device, &device->pipelines, count);
    for (uint32_t i = 0; made && i < count; i++)
        made->codes[i] = new_pipeline(device, infos[i].stageCount, infos[i].pStages, NULL);
    return made;
}

void ittg_vk_codes_record(struct ittg_vk_new_codes *codes)
{
    for (uint32_t i = 0; codes && i < codes->count; i++)
        ittg_gpu_code_record_compile(codes->codes[i], 0);
}

/* Gives the codes to their handles, if there are any, and frees the rest. */
static void settle(void *pending)
{
    struct ittg_vk_new_codes *made = pending;

    for (uint32_t i = 0; i < made->count; i++) {
        uint64_t key = made->handles ? ittg_vk_handle_at(made->handles, i) : 0;
        /* A driver may give equal objects one handle, whose code another thread may be using. */
        if (!key || !made->codes[i] || ittg_handle_map_find(made->map, key) ||
            !ittg_handle_map_put(made->map, key, made->codes[i]))
            ittg_gpu_code_free(made->codes[i]);
    }
    free(made);
}

static void abandon(void *pending)
{
    ((struct ittg_vk_new_codes *)pending)->handles = NULL;
    settle(pending);
}

void ittg_vk_codes_keep(struct ittg_vk_new_codes *codes, VkResult result, const void *handles,
                        uint64_t operation)
{
    if (!codes)
        return;
    codes->handles = result >= 0 ? handles : NULL;
    if (result != VK_OPERATION_DEFERRED_KHR)
        settle(codes);
    else if (ittg_handle_map_find(&codes->device->deferred, operation) ||
             !ittg_handle_map_put(&codes->device->deferred, operation, codes))
        abandon(codes);
}

void ittg_vk_codes_join(struct ittg_vk_device *device, VkDeferredOperationKHR operation)
{
    pthread_mutex_lock(&device->names_lock);
    ittg_vk_codes_record(ittg_handle_map_find(&device->deferred, ITTG_HANDLE_KEY(operation)));
    pthread_mutex_unlock(&device->names_lock);
}

/* The lock keeps another thread from learning of the end, and freeing the handles, meanwhile. */
void ittg_vk_codes_end_deferred(struct ittg_vk_device *device, VkDeferredOperationKHR operation,
                                bool has_handles)
{
    pthread_mutex_lock(&device->names_lock);
    void *codes = ittg_handle_map_remove(&device->deferred, ITTG_HANDLE_KEY(operation));
    if (codes)
        (has_handles ? settle : abandon)(codes);
    pthread_mutex_unlock(&device->names_lock);
}

/* ---- Names ---- */

void ittg_vk_code_set_name(struct ittg_vk_device *device, struct ittg_handle_map *map, uint64_t key,
                           const char *text)
{
    pthread_mutex_lock(&device->names_lock);
    ittg_gpu_code_set_label(ittg_handle_map_find(map, key), text);
    pthread_mutex_unlock(&device->names_lock);
}

void ittg_vk_code_forget(struct ittg_handle_map *map, uint64_t key)
{
    ittg_gpu_code_free(ittg_handle_map_remove(map, key));
}

struct ittg_gpu_code_names ittg_vk_pipeline_names(struct ittg_vk_device *device,
                                                  VkPipeline pipeline, bool of_dispatch)
{
    struct ittg_gpu_code *code =
        ittg_handle_map_find(&device->pipelines, ITTG_HANDLE_KEY(pipeline));
    struct ittg_gpu_code_names names = ittg_gpu_code_known_names(code, of_dispatch);

    if (code && !names.span) {
        pthread_mutex_lock(&device->names_lock);
        names = ittg_gpu_code_names(code, of_dispatch);
        pthread_mutex_unlock(&device->names_lock);
    }
    return names;
}

struct ittg_gpu_code_names ittg_vk_shader_names(struct ittg_vk_device *device,
                                                const uint64_t *shaders, size_t count,
                                                bool of_dispatch)
{
    struct ittg_gpu_code *parts[ITTG_GPU_STAGES];

    for (size_t i = 0; i < count; i++)
        parts[i] = ittg_handle_map_find(&device->shaders, shaders[i]);
    pthread_mutex_lock(&device->names_lock);
    struct ittg_gpu_code_names names = ittg_gpu_code_names(
        ittg_gpu_code_combine(&device->shader_sets, NOUN, NULL, parts, count), of_dispatch);
    pthread_mutex_unlock(&device->names_lock);
    return names;
}

void ittg_vk_pipelines_finish(struct ittg_vk_device *device)
{
    ittg_handle_map_finish(&device->deferred, abandon);
    ittg_handle_map_finish(&device->modules, ittg_gpu_code_free);
    ittg_handle_map_finish(&device->shaders, ittg_gpu_code_free);
    ittg_handle_map_finish(&device->pipelines, ittg_gpu_code_free);
    ittg_handle_map_finish(&device->shader_sets, ittg_gpu_code_free);
}

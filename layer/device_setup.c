#include "layer/device_setup.h"

#include "layer/create_info.h"
#include "layer/exit.h"
#include "layer/frames.h"
#include "layer/hook.h"
#include "layer/objects.h"
#include "layer/pipelines.h"
#include "layer/queue.h"
#include "layer/semaphores.h"
#include "layer/signals.h"

#include <string.h>

static bool enables_dynamic_rendering(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceVulkan13Features *core =
        ittg_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES);
    const VkPhysicalDeviceDynamicRenderingFeatures *own = ittg_vk_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DYNAMIC_RENDERING_FEATURES);
    return (core && core->dynamicRendering) || (own && own->dynamicRendering);
}

static bool enables_module_identifiers(const VkDeviceCreateInfo *info)
{
    const VkPhysicalDeviceShaderModuleIdentifierFeaturesEXT *features = ittg_vk_chain_find(
        info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_MODULE_IDENTIFIER_FEATURES_EXT);
    return features && features->shaderModuleIdentifier;
}

static const char *why_untimed(const VkQueueFamilyProperties *family,
                               const VkDeviceCreateInfo *info)
{
    const VkDeviceGroupDeviceCreateInfo *group =
        ittg_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_DEVICE_GROUP_DEVICE_CREATE_INFO);
    if (group && group->physicalDeviceCount > 1)
        return "GPU times are left out for a device made of several GPUs";
    if (!family->timestampValidBits)
        return "GPU times are left out for a queue that has no timestamps";
    if (!(family->queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT)))
        return "GPU times are left out for transfer-only and video queues, which cannot reset or "
               "copy timestamps";
    return NULL;
}

static bool survey_families(struct ittg_vk_device *device, VkPhysicalDevice physical,
                            const VkDeviceCreateInfo *info, uint32_t *fewest_bits)
{
    uint32_t count = 0;
    device->instance->next.GetPhysicalDeviceQueueFamilyProperties(physical, &count, NULL);
    VkQueueFamilyProperties *offered = calloc(count, sizeof(*offered));
    device->families = calloc(count, sizeof(*device->families));
    if (!offered || !device->families) {
        free(offered);
        return false;
    }
    device->instance->next.GetPhysicalDeviceQueueFamilyProperties(physical, &count, offered);

    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        uint32_t index = info->pQueueCreateInfos[i].queueFamilyIndex;
        struct ittg_vk_queue_family *family = &device->families[index];
        family->queue_count += info->pQueueCreateInfos[i].queueCount;
        family->why_untimed = why_untimed(&offered[index], info);
        if (family->why_untimed || device->detail < ITTG_DETAIL_SUBMITS)
            continue;
        family->valid_bits = offered[index].timestampValidBits;
        if (!*fewest_bits || family->valid_bits < *fewest_bits)
            *fewest_bits = family->valid_bits;
    }
    free(offered);
    return true;
}

static void fetch_functions(struct ittg_vk_device *device)
{
    for (const struct ittg_vk_entry *entry = ittg_vk_entries;
         entry < ittg_vk_entries + ittg_vk_entry_count; entry++) {
        if (entry->of_instance)
            continue;
        PFN_vkVoidFunction next = device->look_up(device->handle, entry->name);
        *ittg_vk_entry_in(&device->next, entry) =
            next ? next : *ittg_vk_entry_in(&device->instance->next_for_devices, entry);
    }
}

/* Tries with the extension added, and then as the program asked. */
static VkResult create_below(struct ittg_vk_device *device, VkPhysicalDevice physical,
                             const VkDeviceCreateInfo *info, const VkAllocationCallbacks *allocator,
                             VkDevice *handle, VkLayerDeviceCreateInfo *link)
{
    PFN_vkCreateDevice create = device->instance->next.CreateDevice;
    VkLayerDeviceLink *below = link->u.pLayerInfo->pNext;
    const char *added = device->calibration.added_extension;
    const char **names = added ? ittg_vk_names_with(info->ppEnabledExtensionNames,
                                                    info->enabledExtensionCount, added)
                               : NULL;
    if (names) {
        VkDeviceCreateInfo extended = *info;
        extended.ppEnabledExtensionNames = names;
        extended.enabledExtensionCount++;
        /* A failure may overwrite the object that the loader passes down here. */
        VkDevice from_loader = *handle;
        link->u.pLayerInfo = below;
        VkResult result = create(physical, &extended, allocator, handle);
        free(names);
        if (result == VK_SUCCESS)
            return result;
        *handle = from_loader;
    }
    if (added)
        device->calibration = (struct ittg_vk_calibration){0};
    link->u.pLayerInfo = below;
    return create(physical, info, allocator, handle);
}

static void start_timing(struct ittg_vk_device *device, VkPhysicalDevice physical,
                         uint32_t valid_bits)
{
    VkPhysicalDeviceProperties properties;
    device->instance->next.GetPhysicalDeviceProperties(physical, &properties);
    ittg_vk_calibration_start(&device->calibration, device->handle, device->look_up, &properties,
                              valid_bits);

    device->slots.device = device->handle;
    device->slots.vk = &device->next;
    device->instance->next.GetPhysicalDeviceMemoryProperties(physical, &device->slots.memory_types);
    /* lavapipe queues a stamp with the current batch of raster work, and takes it when that batch
     * is drawn. Only a barrier keeps the next pass or dispatch from overtaking it. */
    device->slots.stamps_need_barrier = strncmp(properties.deviceName, "llvmpipe", 8) == 0;
    ittg_vk_exit_watch(device);
}

static void free_device(struct ittg_vk_device *device)
{
    ittg_handle_map_finish(&device->swapchains, NULL);
    ittg_vk_objects_finish(device);
    ittg_vk_pipelines_finish(device);
    ittg_vk_semaphores_finish(device);
    ittg_vk_signals_finish(device);
    free(device->boundaries);
    free(device->families);
    free(device);
}

VkResult ittg_vk_device_create(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                               const VkAllocationCallbacks *allocator, VkDevice *handle)
{
    VkLayerDeviceCreateInfo *link = ittg_vk_chain_find_loader(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LAYER_LINK_INFO);
    const VkLayerDeviceCreateInfo *callback = ittg_vk_chain_find_loader(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK);
    if (!link || !callback)
        return VK_ERROR_INITIALIZATION_FAILED;

    struct ittg_vk_instance *instance = ittg_vk_instance_of(physical);
    ITTG_VK_TIME_SCOPE(instance->settings, vkCreateDevice);
    struct ittg_vk_device *device = calloc(1, sizeof(*device));
    if (!device)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    device->instance = instance;
    device->detail = instance->detail;
    device->look_up = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    device->set_loader_data = callback->u.pfnSetDeviceLoaderData;
    device->has_dynamic_rendering = enables_dynamic_rendering(info);
    device->has_module_identifiers = enables_module_identifiers(info);

    uint32_t valid_bits = 0;
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (survey_families(device, physical, info, &valid_bits)) {
        if (valid_bits)
            ittg_vk_calibration_choose(&device->calibration, instance, physical, info);
        result = create_below(device, physical, info, allocator, handle, link);
    }
    if (result == VK_SUCCESS) {
        device->handle = *handle;
        fetch_functions(device);
        if (ittg_vk_device_register(device)) {
            if (valid_bits)
                start_timing(device, physical, valid_bits);
            ittg_vk_frames_start_boundaries(device, info);
            return VK_SUCCESS;
        }
        device->next.DestroyDevice(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free_device(device);
    return result;
}

void ittg_vk_device_destroy(VkDevice handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    struct ittg_vk_device *device = ittg_vk_device_of(handle);
    uint64_t key = ittg_vk_dispatch_key(handle);
    ITTG_VK_TIME_SCOPE(device->instance->settings, vkDestroyDevice);
    ittg_vk_exit_forget(device);
    ittg_gpu_clock_sync_make_due(&device->calibration.clock);
    ittg_vk_queues_collect(device, VK_SUCCESS);

    /* A program that destroys a busy device is at fault, but may get away with it. Pulling our
     * objects from under the GPU would end that, so then they go with the device. */
    bool idle = ittg_vk_queues_finish(device);
    __atomic_store_n(&device->lost, true, __ATOMIC_RELAXED);
    ittg_vk_cmd_buffers_finish(device);
    ittg_vk_slots_finish(&device->slots, idle);

    /* If a debug callback leaves this call, the device lives on, untimed. Its key is not used again
     * until the loader has the call back. */
    device->next.DestroyDevice(handle, allocator);
    ittg_vk_device_unregister(key);
    free_device(device);
}

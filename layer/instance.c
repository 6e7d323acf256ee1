#include "layer/instance.h"

#include "itt/collector/collector.h"
#include "layer/create_info.h"
#include "layer/hook.h"

#include <stdlib.h>
#include <vulkan/vk_layer.h>

#define PROPERTIES2 VK_KHR_GET_PHYSICAL_DEVICE_PROPERTIES_2_EXTENSION_NAME

static struct ittg_handle_map instances;
static const struct ittg_settings *settings;

struct ittg_vk_instance *ittg_vk_instance_of(const void *handle)
{
    return ittg_handle_map_find(&instances, ittg_vk_dispatch_key(handle));
}

static void start_recording(void)
{
    const struct ittg_settings *started = ittg_runtime_start();
    if (!started)
        return;
    if (ittg_runtime_records_api("vulkan")) {
        settings = started;
        ittg_foreign_start("Vulkan");
    }
    ittg_collector_bind_modules();
}

static void fetch_functions(struct ittg_vk_instance *instance, PFN_vkGetInstanceProcAddr look_up)
{
    instance->look_up = look_up;
    for (const struct ittg_vk_entry *entry = ittg_vk_entries;
         entry < ittg_vk_entries + ittg_vk_entry_count; entry++) {
        if (entry->of_instance)
            *ittg_vk_entry_in(&instance->next, entry) = look_up(instance->handle, entry->name);
        else if (entry->of_instance_extension)
            *ittg_vk_entry_in(&instance->next_for_devices, entry) =
                look_up(instance->handle, entry->name);
    }
}

static bool has_properties2(const VkInstanceCreateInfo *info)
{
    return (info->pApplicationInfo && info->pApplicationInfo->apiVersion >= VK_API_VERSION_1_1) ||
           ittg_vk_names_contain(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                 PROPERTIES2);
}

/* Tries with the extension that calibration depends on, and then as the program asked. */
static VkResult create_below(struct ittg_vk_instance *instance, const VkInstanceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkInstance *handle,
                             VkLayerInstanceCreateInfo *link)
{
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(NULL,
                                                                             "vkCreateInstance");
    VkLayerInstanceLink *below = link->u.pLayerInfo->pNext;
    const char **names = NULL;
    if (instance->detail >= ITTG_DETAIL_SUBMITS && !has_properties2(info))
        names = ittg_vk_names_with(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                                   PROPERTIES2);
    if (names) {
        VkInstanceCreateInfo extended = *info;
        extended.ppEnabledExtensionNames = names;
        extended.enabledExtensionCount++;
        /* The loader passes its own object down in `*handle`, which a failure may overwrite. */
        VkInstance from_loader = *handle;
        link->u.pLayerInfo = below;
        VkResult result = create(&extended, allocator, handle);
        free(names);
        if (result == VK_SUCCESS) {
            instance->can_extend_devices = true;
            return result;
        }
        *handle = from_loader;
    }
    instance->can_extend_devices = has_properties2(info);
    link->u.pLayerInfo = below;
    return create(info, allocator, handle);
}

VkResult ittg_vk_instance_create(const VkInstanceCreateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkInstance *handle)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_recording);
    ITTG_VK_TIME_SCOPE(settings, vkCreateInstance);

    VkLayerInstanceCreateInfo *link = ittg_vk_chain_find_loader(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO, VK_LAYER_LINK_INFO);
    if (!link)
        return VK_ERROR_INITIALIZATION_FAILED;
    PFN_vkGetInstanceProcAddr look_up = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;

    struct ittg_vk_instance *instance = calloc(1, sizeof(*instance));
    if (!instance)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    instance->settings = settings;
    instance->detail = settings ? settings->detail : ITTG_DETAIL_FRAMES;

    VkResult result = create_below(instance, info, allocator, handle, link);
    if (result == VK_SUCCESS) {
        instance->handle = *handle;
        fetch_functions(instance, look_up);
        if (ittg_handle_map_put(&instances, ittg_vk_dispatch_key(*handle), instance))
            return VK_SUCCESS;
        instance->next.DestroyInstance(*handle, allocator);
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    free(instance);
    return result;
}

void ittg_vk_instance_destroy(VkInstance handle, const VkAllocationCallbacks *allocator)
{
    if (!handle)
        return;
    ITTG_VK_TIME_SCOPE(settings, vkDestroyInstance);
    struct ittg_vk_instance *instance = ittg_vk_instance_of(handle);
    uint64_t key = ittg_vk_dispatch_key(handle);
    /* If a debug callback leaves this call, the instance lives on. */
    instance->next.DestroyInstance(handle, allocator);
    ittg_handle_map_remove(&instances, key);
    ittg_handle_map_finish(&instance->surfaces, free);
    free(instance);
}

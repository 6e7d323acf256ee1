/* Where the loader enters: negotiation, and the look-up of functions. A hook is handed out only
 * for a name that the next layer has, because programs detect features by NULL. */
#include "layer/device.h"
#include "layer/device_setup.h"
#include "layer/hook.h"

#include <string.h>

#define LOADER_INTERFACE_VERSION 2

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_device_proc_addr(VkDevice handle,
                                                                     const char *name);

static int compare_entry(const void *name, const void *entry)
{
    return strcmp(name, ((const struct ittg_vk_entry *)entry)->name);
}

/* `device` is NULL when the program asks through the instance. */
static bool is_needed(const struct ittg_vk_entry *entry, enum ittg_detail detail,
                      const struct ittg_vk_device *device)
{
    if (entry->detail <= detail)
        return true;
    if (entry->needed_earlier == ITTG_VK_NEED_DYNAMIC_RENDERING)
        return detail == ITTG_DETAIL_PASSES && (!device || device->has_dynamic_rendering);
    return entry->needed_earlier == ITTG_VK_NEED_FRAME_BOUNDARIES && device && device->boundaries;
}

static PFN_vkVoidFunction choose_function(const struct ittg_settings *settings,
                                          const struct ittg_vk_device *device, const char *name,
                                          PFN_vkVoidFunction next)
{
    if (!next)
        return NULL;
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_proc_addr;
    if (strcmp(name, "vkDestroyDevice") == 0)
        return (PFN_vkVoidFunction)ittg_vk_device_destroy;

    const struct ittg_vk_entry *entry =
        bsearch(name, ittg_vk_entries, ittg_vk_entry_count, sizeof(*entry), compare_entry);
    if (!settings || !entry || !entry->hook || !is_needed(entry, settings->detail, device))
        return next;
    return entry->hook;
}

static PFN_vkVoidFunction get_device_proc_addr(VkDevice handle, const char *name)
{
    struct ittg_vk_device *device = handle ? ittg_vk_device_of(handle) : NULL;
    if (!device || ittg_vk_calibration_hides(&device->calibration, name))
        return NULL;
    if (strcmp(name, "vkCreateCommandPool") == 0)
        ittg_vk_overlays_note_look_up(&device->overlays, __builtin_return_address(0),
                                      (const void *)device->set_loader_data);
    return choose_function(device->instance->settings, device, name, device->look_up(handle, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL get_instance_proc_addr(VkInstance handle,
                                                                       const char *name)
{
    if (strcmp(name, "vkGetInstanceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_instance_proc_addr;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)ittg_vk_instance_create;
    /* Some layers above ask for this one with no instance. */
    if (strcmp(name, "vkCreateDevice") == 0)
        return (PFN_vkVoidFunction)ittg_vk_device_create;

    const struct ittg_vk_instance *instance = handle ? ittg_vk_instance_of(handle) : NULL;
    if (!instance)
        return NULL;
    if (strcmp(name, "vkDestroyInstance") == 0)
        return (PFN_vkVoidFunction)ittg_vk_instance_destroy;
    return choose_function(instance->settings, NULL, name, instance->look_up(handle, name));
}

ITTG_EXPORT VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < LOADER_INTERFACE_VERSION)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = LOADER_INTERFACE_VERSION;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_proc_addr;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_proc_addr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}

/* The contract with the loader, and the report of offences. */
#include "tests/support/vulkan/quirks/quirks.h"

#include <stdio.h>
#include <string.h>
#include <vulkan/vk_layer.h>

unsigned ittg_quirks;
GRecMutex ittg_quirks_lock;

static PFN_vkGetInstanceProcAddr next_instance_function;
static PFN_vkGetDeviceProcAddr next_device_function;
static GHashTable *next_functions; /* By name. One driver gives all its devices the same ones. */
static unsigned offences;

void ittg_quirks_report(const char *format, ...)
{
    if (!(ittg_quirks & ITTG_POLICE))
        return;
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    ITTG_LOCK_SCOPE();
    fprintf(stderr, "quirks: offence: %s\n", text);
    offences++;
}

__attribute__((constructor)) static void start(void)
{
    static const GDebugKey keys[] = {
        {"no-calibration", ITTG_NO_CALIBRATION},
        {"raw-host-clock", ITTG_RAW_HOST_CLOCK},
        {"calibration-ahead", ITTG_CALIBRATION_AHEAD},
        {"calibration-behind", ITTG_CALIBRATION_BEHIND},
        {"wrapping-clock", ITTG_WRAPPING_CLOCK},
        {"no-timestamps", ITTG_NO_TIMESTAMPS},
        {"transfer-family", ITTG_TRANSFER_FAMILY},
        {"second-queue", ITTG_SECOND_QUEUE},
        {"failing-submit", ITTG_FAILING_SUBMIT},
        {"failing-fences", ITTG_FAILING_FENCES},
        {"device-loss", ITTG_DEVICE_LOSS},
        {"refused-extensions", ITTG_REFUSED_EXTENSIONS},
        {"one-query-pool", ITTG_ONE_QUERY_POOL},
        {"late-events", ITTG_LATE_EVENTS},
        {"no-execution", ITTG_NO_EXECUTION},
        {"tell-stamps", ITTG_TELL_STAMPS},
        {"police", ITTG_POLICE},
    };
    ittg_quirks = g_parse_debug_string(g_getenv("VULKAN_QUIRKS"), keys, G_N_ELEMENTS(keys));
    next_functions = g_hash_table_new(g_str_hash, g_str_equal);
}

__attribute__((destructor)) static void finish(void)
{
    if (ittg_quirks & ITTG_POLICE)
        fprintf(stderr, "quirks: %u offences\n", offences);
}

PFN_vkVoidFunction ittg_quirks_next(const char *name)
{
    ITTG_LOCK_SCOPE();
    return (PFN_vkVoidFunction)g_hash_table_lookup(next_functions, name);
}

/* Hands out our hook if there is one and the next layer has the function, which it remembers. */
static PFN_vkVoidFunction intercept(const char *name, PFN_vkVoidFunction next, bool remember)
{
    static const struct ittg_hook *const tables[] = {ittg_clock_hooks, ittg_command_hooks,
                                                     ittg_queue_hooks};
    for (size_t i = 0; next && i < G_N_ELEMENTS(tables); i++) {
        for (const struct ittg_hook *hook = tables[i]; hook->name; hook++) {
            if (strcmp(hook->name, name) != 0)
                continue;
            ITTG_LOCK_SCOPE();
            if (remember)
                g_hash_table_insert(next_functions, (char *)hook->name, (void *)next);
            return hook->function;
        }
    }
    return next;
}

static void *find_link(const void *chain, VkStructureType type)
{
    /* The loader's structures for instances and for devices begin alike. */
    const VkLayerInstanceCreateInfo *info = chain;
    while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
        info = info->pNext;
    return (void *)info;
}

static bool any_ends_with(const char *const *names, uint32_t count, const char *suffix)
{
    for (uint32_t i = 0; i < count; i++) {
        if (g_str_has_suffix(names[i], suffix))
            return true;
    }
    return false;
}

static VkInstance newest_instance;

static VkResult create_instance(const VkInstanceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkInstance *instance)
{
    VkLayerInstanceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    next_instance_function = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    if ((ittg_quirks & ITTG_REFUSED_EXTENSIONS) &&
        any_ends_with(info->ppEnabledExtensionNames, info->enabledExtensionCount, "properties2")) {
        *instance = VK_NULL_HANDLE;
        return VK_ERROR_EXTENSION_NOT_PRESENT;
    }
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)next_instance_function(VK_NULL_HANDLE, "vkCreateInstance");
    VkResult result = create(info, allocator, instance);
    newest_instance = *instance;
    return result;
}

static VkResult create_device(VkPhysicalDevice physical_device, const VkDeviceCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkDevice *device)
{
    VkLayerDeviceCreateInfo *link =
        find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    PFN_vkCreateDevice create = (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(
        newest_instance, "vkCreateDevice");
    next_device_function = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    if ((ittg_quirks & (ITTG_NO_CALIBRATION | ITTG_REFUSED_EXTENSIONS)) &&
        any_ends_with(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                      "_calibrated_timestamps")) {
        *device = VK_NULL_HANDLE;
        return VK_ERROR_EXTENSION_NOT_PRESENT;
    }
    /* The test programs ask for the added family last. */
    VkDeviceCreateInfo real = *info;
    if (real.pQueueCreateInfos[real.queueCreateInfoCount - 1].queueFamilyIndex ==
        ittg_transfer_family)
        real.queueCreateInfoCount--;
    VkDeviceQueueCreateInfo one_queue = info->pQueueCreateInfos[0];
    one_queue.queueCount = 1;
    if (ittg_quirks & ITTG_SECOND_QUEUE)
        real.pQueueCreateInfos = &one_queue;
    return create(physical_device, &real, allocator, device);
}

static PFN_vkVoidFunction get_device_function(VkDevice device, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_function;
    return intercept(name, next_device_function(device, name), true);
}

static PFN_vkVoidFunction get_instance_function(VkInstance instance, const char *name)
{
    static const struct ittg_hook own[] = {
        ITTG_HOOK(vkGetInstanceProcAddr, get_instance_function),
        ITTG_HOOK(vkGetDeviceProcAddr, get_device_function),
        ITTG_HOOK(vkCreateInstance, create_instance),
        ITTG_HOOK(vkCreateDevice, create_device),
    };
    /* As strict as the specification allows. */
    if (!instance && !g_str_has_suffix(name, "InstanceProcAddr") &&
        strcmp(name, "vkCreateInstance") != 0)
        return NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(own); i++) {
        if (strcmp(own[i].name, name) == 0)
            return own[i].function;
    }
    bool of_instance = strstr(name, "PhysicalDevice") || g_str_has_prefix(name, "vkEnumerate");
    return intercept(name, next_instance_function(instance, name), of_instance);
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = get_instance_function;
    pVersionStruct->pfnGetDeviceProcAddr = get_device_function;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}

#include "tests/support/vulkan/driver/driver.h"

#include <stdio.h>
#include <string.h>

#define EXPORT __attribute__((visibility("default")))
#define LOADER_INTERFACE_VERSION 5u

struct ittg_driver_settings ittg_driver;

static void apply_setting(const char *text)
{
    static const struct {
        const char *prefix;
        int64_t *value;
    } settings[] = {
        {"draw-us=", &ittg_driver.draw_us},
        {"dispatch-us=", &ittg_driver.dispatch_us},
        {"refresh-hz=", &ittg_driver.refresh_hz},
        {"late-images=", &ittg_driver.late_images},
        {"blocking-present=", &ittg_driver.blocking_present},
        {"drift-ppm=", &ittg_driver.drift_ppm},
        {"khr-calibration=", &ittg_driver.khr_calibration},
        {"rising-deviation=", &ittg_driver.rising_deviation},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (g_str_has_prefix(text, settings[i].prefix) &&
            g_ascii_string_to_signed(text + strlen(settings[i].prefix), 10, INT32_MIN, INT32_MAX,
                                     settings[i].value, NULL))
            return;
    }
    g_autofree char *complaint = g_strdup_printf("the bad setting \"%s\"", text);
    ittg_driver_offence(complaint);
}

__attribute__((constructor)) static void read_settings(void)
{
    g_auto(GStrv) texts = g_strsplit(g_getenv("VULKAN_TEST_DRIVER") ?: "", ",", 0);
    for (char **text = texts; *text; text++)
        apply_setting(*text);
}

void ittg_driver_offence(const char *text)
{
    fprintf(stderr, "driver: offence: %s\n", text);
}

void ittg_driver_call_back(const char *function)
{
    extern EXPORT void ittg_driver_callback(const char *function) __attribute__((weak));

    if (ittg_driver_callback)
        ittg_driver_callback(function);
}

void ittg_driver_use_exclusively(void *object)
{
    extern EXPORT void report_write(void *address) __asm__("__tsan_write1") __attribute__((weak));

    if (report_write)
        report_write(object);
}

void *ittg_dispatchable_new(size_t size)
{
    void *object = g_malloc0(size);
    set_loader_magic_value(object);
    return object;
}

const void *ittg_driver_find(const void *chain, VkStructureType type)
{
    for (const VkBaseInStructure *link = chain; link; link = link->pNext) {
        if (link->sType == type)
            return link;
    }
    return NULL;
}

VkResult ittg_driver_list(const void *items, uint32_t total, size_t size, uint32_t *count,
                          void *out)
{
    *count = out ? MIN(*count, total) : total;
    if (out)
        memcpy(out, items, *count * size);
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static PFN_vkVoidFunction find_in_tables(const char *name)
{
    static const struct ittg_hook *const tables[] = {
        ittg_command_functions, ittg_gpu_functions,       ittg_object_functions,
        ittg_queue_functions,   ittg_swapchain_functions, ittg_sync_functions,
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tables); i++) {
        for (const struct ittg_hook *entry = tables[i]; entry->name; entry++) {
            if (strcmp(entry->name, name) == 0)
                return entry->function;
        }
    }
    return NULL;
}

static PFN_vkVoidFunction get_device_function(VkDevice device, const char *name)
{
    if (strcmp(name, "vkGetDeviceProcAddr") == 0)
        return (PFN_vkVoidFunction)get_device_function;
    if (g_str_has_prefix(name, "vkGetCalibratedTimestamps") ||
        g_str_has_prefix(name, "vkGetPhysicalDeviceCalibrateableTimeDomains")) {
        if (!g_str_has_suffix(name, ittg_driver.khr_calibration ? "KHR" : "EXT"))
            return NULL;
    }

    if (device && !ittg_device_presents(device) &&
        (strstr(name, "Swapchain") || strstr(name, "NextImage") || strstr(name, "Present")))
        return NULL;

    /* A KHR name may be an alias of a core one. */
    g_autofree char *core = g_strndup(name, strlen(name) - (g_str_has_suffix(name, "KHR") ? 3 : 0));
    return find_in_tables(name) ?: find_in_tables(core) ?: ittg_idle_function(core);
}

EXPORT PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance, const char *pName)
{
    return get_device_function(VK_NULL_HANDLE, pName);
}

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): a slip in vk_icd.h. */
EXPORT PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(VkInstance instance, const char *pName)
{
    return g_str_has_prefix(pName, "vkGetPhysicalDevice")
               ? get_device_function(VK_NULL_HANDLE, pName)
               : NULL;
}

EXPORT VkResult vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *pVersion)
{
    *pVersion = MIN(*pVersion, LOADER_INTERFACE_VERSION);
    return VK_SUCCESS;
}

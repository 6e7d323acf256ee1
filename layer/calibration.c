#include "layer/calibration.h"

#include "layer/create_info.h"

#include <stdlib.h>
#include <string.h>

#define READINGS_PER_PAIR 3
#define MAX_DOMAINS 16

static bool offers(const struct ittg_vk_instance *instance, VkPhysicalDevice physical,
                   const char *name)
{
    uint32_t count = 0;
    instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &count, NULL);
    VkExtensionProperties *offered = calloc(count + 1, sizeof(*offered));
    bool found = false;
    if (offered && instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &count,
                                                                     offered) >= VK_SUCCESS) {
        for (uint32_t i = 0; i < count && !found; i++)
            found = strcmp(offered[i].extensionName, name) == 0;
    }
    free(offered);
    return found;
}

static bool has_domain(PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list,
                       VkPhysicalDevice physical, VkTimeDomainEXT wanted)
{
    VkTimeDomainEXT domains[MAX_DOMAINS];
    uint32_t count = 0;
    if (list(physical, &count, NULL) != VK_SUCCESS || count > MAX_DOMAINS ||
        list(physical, &count, domains) != VK_SUCCESS)
        return false;
    for (uint32_t i = 0; i < count; i++) {
        if (domains[i] == wanted)
            return true;
    }
    return false;
}

void ittg_vk_calibration_choose(struct ittg_vk_calibration *calibration,
                                const struct ittg_vk_instance *instance, VkPhysicalDevice physical,
                                const VkDeviceCreateInfo *info)
{
    const struct {
        const char *extension, *function;
        PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list_domains;
    } forms[] = {
        {"VK_EXT_calibrated_timestamps", "vkGetCalibratedTimestampsEXT",
         instance->next.GetPhysicalDeviceCalibrateableTimeDomainsEXT},
        {"VK_KHR_calibrated_timestamps", "vkGetCalibratedTimestampsKHR",
         instance->next.GetPhysicalDeviceCalibrateableTimeDomainsKHR},
    };

    for (size_t i = 0; i < sizeof(forms) / sizeof(forms[0]); i++) {
        bool enabled = ittg_vk_names_contain(info->ppEnabledExtensionNames,
                                             info->enabledExtensionCount, forms[i].extension);
        /* A form that the program enables itself is better than one that the layer would add. */
        if (!enabled && (calibration->function_name || !instance->can_extend_devices ||
                         !offers(instance, physical, forms[i].extension)))
            continue;
        if (!forms[i].list_domains ||
            !has_domain(forms[i].list_domains, physical, VK_TIME_DOMAIN_DEVICE_EXT))
            continue;
        *calibration = (struct ittg_vk_calibration){
            .function_name = forms[i].function,
            .added_extension = enabled ? NULL : forms[i].extension,
            .has_monotonic_domain =
                has_domain(forms[i].list_domains, physical, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT),
        };
    }
}

bool ittg_vk_calibration_hides(const struct ittg_vk_calibration *calibration, const char *name)
{
    return calibration->added_extension && strcmp(name, calibration->function_name) == 0;
}

static bool read_clock(void *source, struct ittg_gpu_clock_reading *reading)
{
    static const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    const struct ittg_vk_calibration *calibration = source;
    uint64_t values[2] = {0}, deviation_ns = 0;
    VkResult result =
        calibration->get_timestamps(calibration->device, calibration->has_monotonic_domain ? 2 : 1,
                                    domains, values, &deviation_ns);
    *reading = (struct ittg_gpu_clock_reading){values[0], values[1], deviation_ns};
    return result == VK_SUCCESS;
}

void ittg_vk_calibration_start(struct ittg_vk_calibration *calibration, VkDevice device,
                               PFN_vkGetDeviceProcAddr look_up,
                               const VkPhysicalDeviceProperties *properties, uint32_t valid_bits)
{
    calibration->device = device;
    if (calibration->function_name)
        calibration->get_timestamps =
            (PFN_vkGetCalibratedTimestampsEXT)look_up(device, calibration->function_name);
    if (calibration->get_timestamps)
        calibration->clock = (struct ittg_gpu_clock_sync){read_clock, calibration,
                                                          .readings_per_pair = READINGS_PER_PAIR};

    struct ittg_clock_record record = {properties->limits.timestampPeriod,
                                       .valid_bits = valid_bits};
    if (properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        record.flags = ITTG_CLOCK_OF_SOFTWARE_DEVICE;
    ittg_gpu_clock_sync_start(&calibration->clock, record, properties->deviceName);
}

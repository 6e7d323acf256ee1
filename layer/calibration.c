#include "layer/calibration.h"

#include "layer/create_info.h"
#include "layer/device.h"
#include "runtime/runtime.h"
#include "util/time.h"

#include <string.h>

/* A fixed number: looping until the deviation is small has hung other tools. */
#define SAMPLES 3
#define MAX_DOMAINS 16
#define SHORTEST_INTERVAL_NS UINT64_C(50000000)
#define LONGEST_INTERVAL_NS UINT64_C(1000000000)
#define FUNCTION_STEM "vkGetCalibratedTimestamps"

static bool offers(const struct ittg_instance *instance, VkPhysicalDevice physical,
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

void ittg_calibration_choose(struct ittg_device *device, VkPhysicalDevice physical,
                             const VkDeviceCreateInfo *info)
{
    const struct ittg_instance *instance = device->instance;
    const struct {
        const char *extension, *function;
        PFN_vkGetPhysicalDeviceCalibrateableTimeDomainsEXT list_domains;
    } forms[] = {
        {"VK_EXT_calibrated_timestamps", FUNCTION_STEM "EXT",
         instance->next.GetPhysicalDeviceCalibrateableTimeDomainsEXT},
        {"VK_KHR_calibrated_timestamps", FUNCTION_STEM "KHR",
         instance->next.GetPhysicalDeviceCalibrateableTimeDomainsKHR},
    };

    for (size_t i = 0; i < sizeof(forms) / sizeof(forms[0]); i++) {
        bool enabled = ittg_names_contain(info->ppEnabledExtensionNames,
                                          info->enabledExtensionCount, forms[i].extension);
        /* A form that the program enables itself is better than one that the layer would add. */
        if (!enabled && (device->calibration.function_name || !instance->can_extend_devices ||
                         !offers(instance, physical, forms[i].extension)))
            continue;
        if (!forms[i].list_domains ||
            !has_domain(forms[i].list_domains, physical, VK_TIME_DOMAIN_DEVICE_EXT))
            continue;
        device->calibration = (struct ittg_calibration){
            .function_name = forms[i].function,
            .added_extension = enabled ? NULL : forms[i].extension,
            .has_monotonic_domain =
                has_domain(forms[i].list_domains, physical, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT),
        };
    }
}

bool ittg_calibration_hides(const struct ittg_calibration *calibration, const char *name)
{
    return calibration->added_extension && strcmp(name, calibration->function_name) == 0;
}

void ittg_calibration_start(struct ittg_device *device,
                            const VkPhysicalDeviceProperties *properties, uint32_t valid_bits)
{
    struct ittg_calibration *calibration = &device->calibration;
    struct ittg_clock_record clock = {.ns_per_tick = properties->limits.timestampPeriod,
                                      .valid_bits = valid_bits};
    if (properties->deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU)
        clock.flags = ITTG_CLOCK_OF_SOFTWARE_DEVICE;
    ittg_define_clock(&clock, properties->deviceName);
    calibration->clock = clock.id;
    calibration->started_ns = ittg_monotonic_ns();
    if (calibration->function_name && clock.id)
        calibration->sample = (PFN_vkGetCalibratedTimestampsEXT)device->look_up(
            device->handle, calibration->function_name);
    ittg_calibration_keep(device);
}

static bool take_sample(const struct ittg_device *device, struct ittg_clock_pair_record *pair)
{
    static const VkCalibratedTimestampInfoEXT domains[] = {
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_DEVICE_EXT},
        {VK_STRUCTURE_TYPE_CALIBRATED_TIMESTAMP_INFO_EXT, NULL, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT},
    };
    const struct ittg_calibration *calibration = &device->calibration;
    uint64_t values[2] = {0}, deviation_ns = 0;

    uint64_t before_ns = ittg_monotonic_ns();
    if (calibration->sample(device->handle, calibration->has_monotonic_domain ? 2 : 1, domains,
                            values, &deviation_ns) != VK_SUCCESS)
        return false;
    uint64_t after_ns = ittg_monotonic_ns();

    /* The call itself brackets the moment, where the driver gives no such time or a wrong one. */
    if (values[1] < before_ns || values[1] > after_ns) {
        deviation_ns = (after_ns - before_ns) / 2;
        values[1] = before_ns + deviation_ns;
    }
    *pair = (struct ittg_clock_pair_record){
        .ticks = values[0],
        .ns = values[1],
        .clock = calibration->clock,
        .deviation_ns = deviation_ns < UINT32_MAX ? (uint32_t)deviation_ns : UINT32_MAX,
    };
    return true;
}

void ittg_calibration_keep(struct ittg_device *device)
{
    struct ittg_calibration *calibration = &device->calibration;
    if (!calibration->sample)
        return;
    uint64_t now_ns = ittg_monotonic_ns();
    uint64_t due_ns = __atomic_load_n(&calibration->due_ns, __ATOMIC_RELAXED);
    if (now_ns < due_ns)
        return;

    uint64_t interval_ns = now_ns - calibration->started_ns + SHORTEST_INTERVAL_NS;
    if (interval_ns > LONGEST_INTERVAL_NS)
        interval_ns = LONGEST_INTERVAL_NS;
    if (!__atomic_compare_exchange_n(&calibration->due_ns, &due_ns, now_ns + interval_ns, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;

    struct ittg_clock_pair_record best = {0}, pair;
    for (int i = 0; i < SAMPLES; i++) {
        if (take_sample(device, &pair) && (!best.clock || pair.deviation_ns < best.deviation_ns))
            best = pair;
    }
    if (best.clock)
        ittg_define_clock_pair(&best);
}

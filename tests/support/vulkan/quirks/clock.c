/* The GPU's clock and its calibration. */
#include "tests/support/vulkan/quirks/quirks.h"

#include <stdio.h>
#include <time.h>

#define WRAPPING_PERIOD_NS 52.083f
#define WRAP_AFTER_NS 200e6
#define CALIBRATION_ERROR_NS 12e9
#define MAX_DOMAINS 4

/* A copy of results, or else a signal, that has been submitted. */
struct step {
    struct ittg_query_copy copy;
    const void *signal;
};

struct binding {
    VkDeviceMemory memory;
    VkDeviceSize offset;
};

static float real_period_ns = 1;
static GQueue steps;
static GHashTable *bindings; /* By VkBuffer. */
static GHashTable *mappings; /* From VkDeviceMemory to where its first byte would be. */

__attribute__((constructor)) static void start(void)
{
    bindings = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    mappings = g_hash_table_new(NULL, NULL);
}

static uint64_t fake_ticks(uint64_t real_ticks)
{
    static uint64_t first_ticks;
    static bool wrapped;
    if (!(ittg_quirks & ITTG_WRAPPING_CLOCK))
        return real_ticks;

    ITTG_LOCK_SCOPE();
    if (!first_ticks)
        first_ticks = real_ticks;
    double since_wrap_ns =
        (double)(int64_t)(real_ticks - first_ticks) * real_period_ns - WRAP_AFTER_NS;
    if (since_wrap_ns > 0 && !wrapped) {
        wrapped = true;
        fprintf(stderr, "quirks: the clock wrapped\n");
    }
    return (uint64_t)(int64_t)(since_wrap_ns / WRAPPING_PERIOD_NS) &
           ((UINT64_C(1) << ITTG_WRAPPING_BITS) - 1);
}

static void queue_step(struct step step)
{
    ITTG_LOCK_SCOPE();
    if (ittg_quirks & ITTG_WRAPPING_CLOCK)
        g_queue_push_tail(&steps, g_memdup2(&step, sizeof(step)));
}

void ittg_clock_queue_copy(struct ittg_query_copy copy)
{
    queue_step((struct step){.copy = copy});
}

void ittg_clock_queue_signal(const void *event_or_fence)
{
    queue_step((struct step){.signal = event_or_fence});
}

static void rewrite(const struct ittg_query_copy *copy)
{
    const struct binding *binding = g_hash_table_lookup(bindings, copy->buffer);
    char *memory = g_hash_table_lookup(mappings, binding->memory);
    g_assert(memory);
    for (uint32_t i = 0; i < copy->count; i++) {
        uint64_t *ticks = (uint64_t *)(memory + binding->offset + copy->offset + i * copy->stride);
        *ticks = fake_ticks(*ticks);
    }
}

void ittg_clock_saw_signal(const void *event_or_fence)
{
    ITTG_LOCK_SCOPE();
    guint finished = steps.length;
    for (GList *link = steps.tail; link; link = link->prev, finished--) {
        if (((struct step *)link->data)->signal == event_or_fence)
            break;
    }
    while (finished-- > 0) {
        g_autofree struct step *step = g_queue_pop_head(&steps);
        if (step->copy.count)
            rewrite(&step->copy);
    }
}

static VkResult bind_buffer_memory(VkDevice device, VkBuffer buffer, VkDeviceMemory memory,
                                   VkDeviceSize offset)
{
    ITTG_LOCK_SCOPE();
    struct binding binding = {memory, offset};
    g_hash_table_insert(bindings, buffer, g_memdup2(&binding, sizeof(binding)));
    return ITTG_NEXT(vkBindBufferMemory)(device, buffer, memory, offset);
}

static VkResult map_memory(VkDevice device, VkDeviceMemory memory, VkDeviceSize offset,
                           VkDeviceSize size, VkMemoryMapFlags flags, void **data)
{
    ITTG_LOCK_SCOPE();
    VkResult result = ITTG_NEXT(vkMapMemory)(device, memory, offset, size, flags, data);
    if (result == VK_SUCCESS)
        g_hash_table_insert(mappings, memory, (char *)*data - offset);
    return result;
}

static void fake_period(VkPhysicalDeviceLimits *limits)
{
    real_period_ns = limits->timestampPeriod;
    if (ittg_quirks & ITTG_WRAPPING_CLOCK)
        limits->timestampPeriod = WRAPPING_PERIOD_NS;
    if (ittg_quirks & ITTG_NO_TIMESTAMPS)
        limits->timestampComputeAndGraphics = VK_FALSE;
}

static void get_properties(VkPhysicalDevice device, VkPhysicalDeviceProperties *properties)
{
    ITTG_NEXT(vkGetPhysicalDeviceProperties)(device, properties);
    fake_period(&properties->limits);
}

static void get_properties_2(VkPhysicalDevice device, VkPhysicalDeviceProperties2 *properties)
{
    ITTG_NEXT(vkGetPhysicalDeviceProperties2)(device, properties);
    fake_period(&properties->properties.limits);
}

static VkResult get_extensions(VkPhysicalDevice device, const char *layer, uint32_t *count,
                               VkExtensionProperties *extensions)
{
    VkResult result =
        ITTG_NEXT(vkEnumerateDeviceExtensionProperties)(device, layer, count, extensions);
    if (!(ittg_quirks & ITTG_NO_CALIBRATION) || !extensions || result < VK_SUCCESS)
        return result;
    /* Renaming it keeps the count right. */
    for (uint32_t i = 0; i < *count; i++) {
        if (g_str_has_suffix(extensions[i].extensionName, "_calibrated_timestamps"))
            g_strlcpy(extensions[i].extensionName, "VK_TEST_hidden", VK_MAX_EXTENSION_NAME_SIZE);
    }
    return result;
}

static VkResult get_time_domains(VkPhysicalDevice device, uint32_t *count, VkTimeDomainEXT *domains)
{
    static const VkTimeDomainEXT offered[] = {VK_TIME_DOMAIN_DEVICE_EXT,
                                              VK_TIME_DOMAIN_CLOCK_MONOTONIC_RAW_EXT};
    if (!(ittg_quirks & ITTG_RAW_HOST_CLOCK))
        return ITTG_NEXT(vkGetPhysicalDeviceCalibrateableTimeDomainsEXT)(device, count, domains);
    *count = domains ? MIN(*count, G_N_ELEMENTS(offered)) : G_N_ELEMENTS(offered);
    for (uint32_t i = 0; domains && i < *count; i++)
        domains[i] = offered[i];
    return *count < G_N_ELEMENTS(offered) ? VK_INCOMPLETE : VK_SUCCESS;
}

static int64_t read_ns(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* From the tightest of a few tries, since the thread may lose its core in any one. */
static int64_t raw_clock_lead_ns(void)
{
    int64_t lead_ns = 0;
    int64_t least_gap_ns = INT64_MAX;
    for (int i = 0; i < 3; i++) {
        int64_t before_ns = read_ns(CLOCK_MONOTONIC);
        int64_t raw_ns = read_ns(CLOCK_MONOTONIC_RAW);
        int64_t gap_ns = read_ns(CLOCK_MONOTONIC) - before_ns;
        if (gap_ns < least_gap_ns) {
            least_gap_ns = gap_ns;
            lead_ns = raw_ns - before_ns - gap_ns / 2;
        }
    }
    return lead_ns;
}

static uint64_t fake_calibrated_ticks(uint64_t real_ticks)
{
    uint64_t error_ticks = CALIBRATION_ERROR_NS / real_period_ns;
    if (ittg_quirks & ITTG_CALIBRATION_AHEAD)
        real_ticks += error_ticks;
    if (ittg_quirks & ITTG_CALIBRATION_BEHIND)
        real_ticks -= error_ticks;
    return fake_ticks(real_ticks);
}

static VkResult calibrate(VkDevice device, uint32_t count,
                          const VkCalibratedTimestampInfoEXT *infos, uint64_t *times,
                          uint64_t *deviation_ns)
{
    bool raw = ittg_quirks & ITTG_RAW_HOST_CLOCK;
    VkCalibratedTimestampInfoEXT real[MAX_DOMAINS];
    g_assert(count <= MAX_DOMAINS);
    for (uint32_t i = 0; i < count; i++) {
        real[i] = infos[i];
        if (raw && infos[i].timeDomain == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT)
            ittg_quirks_report("a time domain that is not offered");
        if (raw && infos[i].timeDomain == VK_TIME_DOMAIN_CLOCK_MONOTONIC_RAW_EXT)
            real[i].timeDomain = VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    }
    VkResult result =
        ITTG_NEXT(vkGetCalibratedTimestampsEXT)(device, count, real, times, deviation_ns);
    for (uint32_t i = 0; result == VK_SUCCESS && i < count; i++) {
        if (infos[i].timeDomain == VK_TIME_DOMAIN_DEVICE_EXT)
            times[i] = fake_calibrated_ticks(times[i]);
        else if (infos[i].timeDomain != real[i].timeDomain)
            times[i] += raw_clock_lead_ns();
    }
    return result;
}

const struct ittg_hook ittg_clock_hooks[] = {
    ITTG_HOOK(vkBindBufferMemory, bind_buffer_memory),
    ITTG_HOOK(vkMapMemory, map_memory),
    ITTG_HOOK(vkGetPhysicalDeviceProperties, get_properties),
    ITTG_HOOK(vkGetPhysicalDeviceProperties2, get_properties_2),
    ITTG_HOOK(vkEnumerateDeviceExtensionProperties, get_extensions),
    ITTG_HOOK(vkGetPhysicalDeviceCalibrateableTimeDomainsEXT, get_time_domains),
    ITTG_HOOK(vkGetCalibratedTimestampsEXT, calibrate),
    {0},
};

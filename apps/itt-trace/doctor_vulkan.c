/* The doctor's checks of the Vulkan loader, its drivers and our layer. */
#include "apps/itt-trace/doctor_checks.h"
#include "apps/itt-trace/installation.h"

#include <dlfcn.h>
#include <unistd.h>

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#define MOST_DEVICES 16
#define MOST_FAMILIES 32

/* The command must run where there is no Vulkan, so it does not link to the loader. */
static void *loader;
#define VULKAN(name) ((PFN_##name)dlsym(loader, #name))

static bool loader_lists_layer(void)
{
    uint32_t count = 0;
    VULKAN(vkEnumerateInstanceLayerProperties)(&count, NULL);
    g_autofree VkLayerProperties *layers = g_new0(VkLayerProperties, count);
    VULKAN(vkEnumerateInstanceLayerProperties)(&count, layers);

    for (uint32_t i = 0; i < count; i++) {
        if (g_str_equal(layers[i].layerName, ITTG_VULKAN_LAYER))
            return true;
    }
    return false;
}

static bool can_calibrate(VkPhysicalDevice device)
{
    uint32_t count = 0;
    VULKAN(vkEnumerateDeviceExtensionProperties)(device, NULL, &count, NULL);
    g_autofree VkExtensionProperties *extensions = g_new0(VkExtensionProperties, count);
    VULKAN(vkEnumerateDeviceExtensionProperties)(device, NULL, &count, extensions);

    for (uint32_t i = 0; i < count; i++) {
        if (g_str_has_suffix(extensions[i].extensionName, "_calibrated_timestamps"))
            return true;
    }
    return false;
}

static uint32_t timestamp_bits(VkPhysicalDevice device)
{
    VkQueueFamilyProperties families[MOST_FAMILIES];
    uint32_t count = 0, bits = 0;

    VULKAN(vkGetPhysicalDeviceQueueFamilyProperties)(device, &count, NULL);
    count = MIN(count, MOST_FAMILIES);
    VULKAN(vkGetPhysicalDeviceQueueFamilyProperties)(device, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if (families[i].queueFlags & (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT))
            bits = MAX(bits, families[i].timestampValidBits);
    }
    return bits;
}

static void check_device(VkPhysicalDevice device)
{
    VkPhysicalDeviceProperties properties;
    VULKAN(vkGetPhysicalDeviceProperties)(device, &properties);
    const char *name = properties.deviceName;
    uint32_t bits = timestamp_bits(device);

    ittg_doctor_log(ITTG_DOCTOR_OK, "Vulkan driver", "%s, Vulkan %u.%u%s", name,
                    VK_API_VERSION_MAJOR(properties.apiVersion),
                    VK_API_VERSION_MINOR(properties.apiVersion),
                    properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? ", on the CPU" : "");
    if (!bits)
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "Vulkan timestamps",
                        "%s has none, so captures will have no GPU times. Try a newer driver.",
                        name);
    else if (!can_calibrate(device))
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "Vulkan timestamps",
                        "%s cannot calibrate them, so GPU work is placed only roughly beside the "
                        "CPU's. Try a newer driver.",
                        name);
    else
        ittg_doctor_log(ITTG_DOCTOR_OK, "Vulkan timestamps", "%u bits of %g ns, calibrated", bits,
                        properties.limits.timestampPeriod);
}

static VkResult create_instance(VkInstance *instance)
{
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    return VULKAN(vkCreateInstance)(&info, NULL, instance);
}

static bool check_drivers(void)
{
    VkPhysicalDevice devices[MOST_DEVICES] = {0};
    VkInstance instance;
    uint32_t count = MOST_DEVICES;

    VkResult result = create_instance(&instance);
    if (result == VK_SUCCESS)
        result = VULKAN(vkEnumeratePhysicalDevices)(instance, &count, devices);
    if (result < VK_SUCCESS || !count) {
        ittg_doctor_log(ITTG_DOCTOR_FAIL, "Vulkan driver",
                        "the loader finds no device (VkResult %d). Install your GPU's driver or "
                        "mesa-vulkan-drivers, and check VK_ICD_FILENAMES, VK_DRIVER_FILES and "
                        "VK_INSTANCE_LAYERS.",
                        result);
        return false;
    }
    for (uint32_t i = 0; i < count; i++)
        check_device(devices[i]);
    return true;
}

static void check_layer(const struct ittg_doctor *doctor)
{
    bool is_found_without_record = loader_lists_layer();
    VkInstance instance;

    environ = doctor->environment;
    if (!loader_lists_layer()) {
        ittg_doctor_log(ITTG_DOCTOR_FAIL, "Vulkan layer",
                        "the loader does not find it. Install itt-trace again; a loader from "
                        "before 1.3.211 also needs VK_LAYER_PATH.");
        return;
    }
    if (create_instance(&instance) != VK_SUCCESS || !doctor->file.header->writers) {
        ittg_doctor_log(ITTG_DOCTOR_FAIL, "Vulkan layer",
                        "the loader finds it, but it does not start. Check "
                        "VK_LOADER_LAYERS_DISABLE; VK_LOADER_DEBUG=error,layer tells more.");
        return;
    }

    g_autofree char *manifests = ittg_installation_path(MANIFESTS_FROM_EXECUTABLE);
    if (is_found_without_record)
        ittg_doctor_log(ITTG_DOCTOR_OK, "Vulkan layer", "found, and it records");
    else
        ittg_doctor_log(ITTG_DOCTOR_OK, "Vulkan layer",
                        "it records. Without `itt-trace record`, set VK_ADD_LAYER_PATH=%s",
                        manifests);
}

void ittg_doctor_check_vulkan(const struct ittg_doctor *doctor)
{
    loader = dlopen("libvulkan.so.1", RTLD_NOW);
    if (!loader) {
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "Vulkan",
                        "there is no loader (%s). To run Vulkan programs, install libvulkan1.",
                        dlerror());
        return;
    }

    /* If the user has our layer on, it would write a capture here while we look at the drivers. */
    g_setenv("ITT_TRACE_OUTPUT", doctor->file.path, true);
    g_setenv(ITTG_RUN_ID_VARIABLE, g_environ_getenv(doctor->environment, ITTG_RUN_ID_VARIABLE),
             true);
    if (check_drivers())
        check_layer(doctor);
}

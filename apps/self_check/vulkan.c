/* The load on Vulkan, drawn with the demo's passes. */
#include "apps/demo/options.h"
#include "apps/demo/pass.h"
#include "apps/self_check/load.h"

#include "apps/self_check/spirv/churn.frag.h"
#include "apps/self_check/spirv/screen.vert.h"

#include <glib.h>
#include <string.h>

#define MOST_DEVICES 16

static struct demo_gpu gpu;
static VkPipelineLayout layout;
static struct demo_pass_plan plans[ITTG_LOAD_PASSES];
static struct demo_pass passes[ITTG_LOAD_PASSES];
static VkCommandBuffer commands;
static VkFence finished;

/* The demo's advice, after a semicolon, is about options that this program lacks. */
void demo_fail(G_GNUC_UNUSED int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    ittg_load_give_up("failure", "%.*s", (int)strcspn(text, ";"), text);
}

static unsigned list_devices(VkPhysicalDevice *devices)
{
    uint32_t count = MOST_DEVICES;

    demo_gpu_init_instance(&gpu, &(const char *){"VK_KHR_get_physical_device_properties2"}, 1);
    DEMO_CHECK(vkEnumeratePhysicalDevices, gpu.instance, &count, devices);
    return count;
}

static unsigned count_devices(void)
{
    return list_devices((VkPhysicalDevice[MOST_DEVICES]){0});
}

static void describe(void)
{
    VkPhysicalDeviceDriverProperties driver = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &driver};
    PFN_vkVoidFunction get =
        vkGetInstanceProcAddr(gpu.instance, "vkGetPhysicalDeviceProperties2KHR");

    ((PFN_vkGetPhysicalDeviceProperties2)get)(gpu.physical, &all);
    vkGetPhysicalDeviceProperties(gpu.physical, &gpu.properties);
    uint32_t api = gpu.properties.apiVersion;
    g_autofree char *text = g_strdup_printf(
        "%s %s (%#x), Vulkan %u.%u.%u, device %04x:%04x, ticks of %g ns",
        *driver.driverName ? driver.driverName : "unnamed", driver.driverInfo,
        gpu.properties.driverVersion, VK_API_VERSION_MAJOR(api), VK_API_VERSION_MINOR(api),
        VK_API_VERSION_PATCH(api), gpu.properties.vendorID, gpu.properties.deviceID,
        gpu.properties.limits.timestampPeriod);
    ittg_load_describe(gpu.properties.deviceName, text,
                       gpu.properties.limits.timestampComputeAndGraphics);
}

static void open_device(unsigned device)
{
    VkPhysicalDevice devices[MOST_DEVICES] = {0};

    if (device >= list_devices(devices))
        ittg_load_give_up("failure", "the device is gone");
    gpu.physical = devices[device];
    describe();
    if (demo_gpu_find_family(gpu.physical, VK_NULL_HANDLE) < 0)
        ittg_load_give_up("unusable", "it has no queue that draws");
    demo_gpu_init_device(&gpu, VK_NULL_HANDLE);

    VkPipelineLayoutCreateInfo info = {
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, .pushConstantRangeCount = 1,
        .pPushConstantRanges =
            &(VkPushConstantRange){VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(uint32_t)}};
    DEMO_CHECK(vkCreatePipelineLayout, gpu.device, &info, NULL, &layout);
    for (int i = 0; i < ITTG_LOAD_PASSES; i++) {
        /* Without blending, a tiling GPU would shade only the last draw. */
        plans[i] = (struct demo_pass_plan){ittg_load_passes[i].name, VK_FORMAT_R8G8B8A8_UNORM,
                                           .side = ITTG_LOAD_SIDE,
                                           .draws = {{3,
                                                      {screen_vert, sizeof(screen_vert)},
                                                      {churn_frag, sizeof(churn_frag)},
                                                      .additive = true}}};
        demo_pass_init(&passes[i], &gpu, &plans[i], layout);
        demo_pass_resize(&passes[i], &gpu, (VkExtent2D){0});
    }
    commands = demo_commands_create(&gpu, "frame");
    DEMO_CHECK(vkCreateFence, gpu.device,
               &(VkFenceCreateInfo){.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO}, NULL, &finished);
}

static void prepare(struct ittg_load_size size)
{
    DEMO_CHECK(vkResetFences, gpu.device, 1, &finished);
    demo_commands_begin(commands);
    vkCmdPushConstants(commands, layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(size.turns),
                       &size.turns);
    for (int i = 0; i < ITTG_LOAD_PASSES && size.draws; i++) {
        passes[i].repeats = size.draws * ittg_load_passes[i].weight - 1;
        demo_pass_record(&passes[i], commands);
    }
    DEMO_CHECK(vkEndCommandBuffer, commands);
}

static void run(G_GNUC_UNUSED struct ittg_load_size size)
{
    VkSubmitInfo batch = {VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                          .pCommandBuffers = &commands};

    DEMO_CHECK(vkQueueSubmit, gpu.queue, 1, &batch, finished);
    DEMO_CHECK(vkWaitForFences, gpu.device, 1, &finished, VK_TRUE, UINT64_MAX);
}

static void close_device(void)
{
    vkDestroyFence(gpu.device, finished, NULL);
    for (int i = 0; i < ITTG_LOAD_PASSES; i++)
        demo_pass_finish(&passes[i], &gpu);
    vkDestroyPipelineLayout(gpu.device, layout, NULL);
    demo_gpu_finish(&gpu);
}

int main(int argc, char **argv)
{
    static const struct ittg_load_api api = {count_devices, open_device, prepare, run,
                                             close_device};
    return ittg_load_main(&api, argc, argv);
}

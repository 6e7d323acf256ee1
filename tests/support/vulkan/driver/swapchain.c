/* Surfaces take any size, and show nothing. With a refresh rate, an image is given back when the
 * next one takes its place on the screen, so a program is held up in its acquire. A present's
 * id is taken to be its number, from 1. */
#include "tests/support/vulkan/driver/driver.h"

#define MAX_IMAGES 8
#define MAX_SIDE 16384

struct swapchain {
    uint32_t image_count;
    struct ittg_resource images[MAX_IMAGES];
    int64_t free_ns[MAX_IMAGES]; /* When each can be acquired, if that is known. */
    int64_t refresh_ns;          /* Zero if it is not paced. */
    int64_t shown_ns;
    int on_screen; /* Negative at first. */
    unsigned presents_queued;
    uint64_t presents_done;
    int64_t recently_shown_ns[MAX_IMAGES]; /* By the number of the present. */
};

static struct swapchain *swapchain_of(VkSwapchainKHR handle)
{
    return (struct swapchain *)handle;
}

void ittg_swapchain_hold_locked(VkSwapchainKHR handle)
{
    swapchain_of(handle)->presents_queued++;
}

void ittg_swapchain_show_locked(VkSwapchainKHR handle, uint32_t image, int64_t ready_ns)
{
    struct swapchain *swapchain = swapchain_of(handle);
    int64_t refresh_ns = swapchain->refresh_ns;
    if (refresh_ns) {
        swapchain->shown_ns = (MAX(ready_ns, swapchain->shown_ns) / refresh_ns + 1) * refresh_ns;
        if (swapchain->on_screen >= 0)
            swapchain->free_ns[swapchain->on_screen] = swapchain->shown_ns;
        swapchain->on_screen = (int)image;
    } else {
        swapchain->free_ns[image] = ready_ns;
    }
    swapchain->recently_shown_ns[++swapchain->presents_done % MAX_IMAGES] = swapchain->shown_ns;
    swapchain->presents_queued--;
    ittg_driver_wake_all();
}

static VkResult wait_until_shown_locked(const struct swapchain *swapchain, uint64_t id,
                                        int64_t deadline_ns)
{
    while (swapchain->presents_done < id) {
        if (!ittg_driver_wait_locked(deadline_ns))
            return VK_TIMEOUT;
    }
    int64_t shown_ns = swapchain->presents_done - id < MAX_IMAGES
                           ? swapchain->recently_shown_ns[id % MAX_IMAGES]
                           : 0;
    ittg_driver_sleep_locked(MIN(shown_ns, deadline_ns));
    return shown_ns <= deadline_ns ? VK_SUCCESS : VK_TIMEOUT;
}

void ittg_swapchain_throttle(VkSwapchainKHR handle)
{
    const struct swapchain *swapchain = swapchain_of(handle);
    ITTG_DRIVER_LOCK_SCOPE();
    wait_until_shown_locked(swapchain, swapchain->presents_done + swapchain->presents_queued - 1,
                            ITTG_NEVER);
}

static VkResult wait_for_present(VkDevice device, VkSwapchainKHR handle, uint64_t id,
                                 uint64_t timeout_ns)
{
    ITTG_DRIVER_LOCK_SCOPE();
    return wait_until_shown_locked(swapchain_of(handle), id, ittg_driver_deadline(timeout_ns));
}

static VkResult get_refresh(VkDevice device, VkSwapchainKHR handle,
                            VkRefreshCycleDurationGOOGLE *properties)
{
    properties->refreshDuration = (uint64_t)swapchain_of(handle)->refresh_ns;
    return VK_SUCCESS;
}

static VkResult acquire(VkDevice device, VkSwapchainKHR handle, uint64_t timeout_ns,
                        VkSemaphore semaphore, VkFence fence, uint32_t *image)
{
    struct swapchain *swapchain = swapchain_of(handle);
    int64_t *free_ns = swapchain->free_ns, deadline_ns = ittg_driver_deadline(timeout_ns);
    ITTG_DRIVER_LOCK_SCOPE();
    for (;;) {
        uint32_t first = 0;
        for (uint32_t i = 1; i < swapchain->image_count; i++)
            first = free_ns[i] < free_ns[first] ? i : first;
        int64_t now_ns = ittg_driver_now_ns();
        bool is_early = ittg_driver.late_images && !fence && free_ns[first] != ITTG_NEVER;
        if (free_ns[first] <= now_ns || is_early) {
            ittg_sync_signal_locked((void *)semaphore, 1, MAX(now_ns, free_ns[first]));
            free_ns[first] = ITTG_NEVER;
            *image = first;
            ittg_sync_signal_locked((void *)fence, 1, now_ns);
            return VK_SUCCESS;
        }
        if (deadline_ns <= now_ns)
            return timeout_ns ? VK_TIMEOUT : VK_NOT_READY;
        ittg_driver_wait_locked(MIN(deadline_ns, free_ns[first]));
    }
}

static VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR *info,
                                 const VkAllocationCallbacks *allocator, VkSwapchainKHR *handle)
{
    bool paced = ittg_driver.refresh_hz && info->presentMode == VK_PRESENT_MODE_FIFO_KHR;
    struct swapchain swapchain = {
        .image_count = CLAMP(info->minImageCount, 2, MAX_IMAGES),
        .refresh_ns = paced ? INT64_C(1000000000) / ittg_driver.refresh_hz : 0,
        .on_screen = -1,
    };
    *handle = g_memdup2(&swapchain, sizeof(swapchain));
    return VK_SUCCESS;
}

static void destroy_swapchain(VkDevice device, VkSwapchainKHR handle,
                              const VkAllocationCallbacks *allocator)
{
    ITTG_DRIVER_LOCK_SCOPE();
    while (handle && swapchain_of(handle)->presents_queued)
        ittg_driver_wait_locked(ITTG_NEVER);
    g_free(handle);
}

static VkResult get_images(VkDevice device, VkSwapchainKHR handle, uint32_t *count, VkImage *out)
{
    struct swapchain *swapchain = swapchain_of(handle);
    VkImage images[MAX_IMAGES];
    for (uint32_t i = 0; i < MAX_IMAGES; i++)
        images[i] = (VkImage)&swapchain->images[i];
    return ittg_driver_list(images, swapchain->image_count, sizeof(*images), count, out);
}

static VkResult get_support(VkPhysicalDevice gpu, uint32_t family, VkSurfaceKHR surface,
                            VkBool32 *supported)
{
    *supported = VK_TRUE;
    return VK_SUCCESS;
}

static VkBool32 can_present(void)
{
    return VK_TRUE;
}

static VkResult get_capabilities(VkPhysicalDevice gpu, VkSurfaceKHR surface,
                                 VkSurfaceCapabilitiesKHR *capabilities)
{
    *capabilities = (VkSurfaceCapabilitiesKHR){
        .minImageCount = 2,
        .maxImageCount = MAX_IMAGES,
        .currentExtent = {UINT32_MAX, UINT32_MAX},
        .minImageExtent = {1, 1},
        .maxImageExtent = {MAX_SIDE, MAX_SIDE},
        .maxImageArrayLayers = 1,
        .supportedTransforms = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .currentTransform = VK_SURFACE_TRANSFORM_IDENTITY_BIT_KHR,
        .supportedCompositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .supportedUsageFlags = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT |
                               VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT,
    };
    return VK_SUCCESS;
}

static VkResult get_formats(VkPhysicalDevice gpu, VkSurfaceKHR surface, uint32_t *count,
                            VkSurfaceFormatKHR *formats)
{
    static const VkSurfaceFormatKHR offered[] = {
        {VK_FORMAT_B8G8R8A8_UNORM, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
        {VK_FORMAT_B8G8R8A8_SRGB, VK_COLOR_SPACE_SRGB_NONLINEAR_KHR},
    };
    return ITTG_LIST(offered, count, formats);
}

static VkResult get_modes(VkPhysicalDevice gpu, VkSurfaceKHR surface, uint32_t *count,
                          VkPresentModeKHR *modes)
{
    static const VkPresentModeKHR offered[] = {VK_PRESENT_MODE_FIFO_KHR,
                                               VK_PRESENT_MODE_IMMEDIATE_KHR};
    return ITTG_LIST(offered, count, modes);
}

const struct ittg_hook ittg_swapchain_functions[] = {
    ITTG_HOOK(vkCreateSwapchainKHR, create_swapchain),
    ITTG_HOOK(vkDestroySwapchainKHR, destroy_swapchain),
    ITTG_HOOK(vkGetSwapchainImagesKHR, get_images),
    ITTG_HOOK(vkAcquireNextImageKHR, acquire),
    ITTG_HOOK(vkWaitForPresentKHR, wait_for_present),
    ITTG_HOOK(vkGetRefreshCycleDurationGOOGLE, get_refresh),
    ITTG_HOOK(vkGetPhysicalDeviceSurfaceSupportKHR, get_support),
    ITTG_HOOK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, get_capabilities),
    ITTG_HOOK(vkGetPhysicalDeviceSurfaceFormatsKHR, get_formats),
    ITTG_HOOK(vkGetPhysicalDeviceSurfacePresentModesKHR, get_modes),
    {"vkGetPhysicalDeviceWaylandPresentationSupportKHR", (PFN_vkVoidFunction)can_present},
    {"vkGetPhysicalDeviceXcbPresentationSupportKHR", (PFN_vkVoidFunction)can_present},
    {"vkGetPhysicalDeviceXlibPresentationSupportKHR", (PFN_vkVoidFunction)can_present},
    {0},
};

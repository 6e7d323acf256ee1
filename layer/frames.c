#include "layer/frames.h"

#include "itt/foreign_collector.h"
#include "layer/create_info.h"
#include "layer/newer_extensions.h"
#include "runtime/runtime.h"

#include <stdio.h>
#include <stdlib.h>

#define HELD_BY_SURFACE 1u
#define HELD_BY_SWAPCHAIN 2u

struct ittg_vk_series {
    uint32_t name;
    __itt_domain *foreign_domain;
    uint32_t holders;                             /* A sum of the two above. */
    struct ittg_presentation_record presentation; /* Of the surface's newest swapchain. */
    bool is_overridden; /* The user has told the driver to ignore the program's mode. */
};

/* Begins the first frame. The series is named `stem` and a number, which `counter` gives. */
static void start_series(struct ittg_vk_series *series, const char *stem, uint32_t *counter,
                         uint32_t flags)
{
    char text[48];
    snprintf(text, sizeof(text), "%s %u", stem, __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED));
    struct ittg_name_facts facts = {ITTG_CATEGORY_SERIES, .flags = flags,
                                    .number = ITTG_API_LEVEL_EXPLICIT};
    series->name = ittg_define_name_with(facts, "vulkan", text);
    series->foreign_domain = ittg_foreign_open_series(text);
    ittg_emit_frame_edge(series->name, ITTG_FRAME_BEGIN, NULL);
}

static void next_frame(const struct ittg_vk_series *series)
{
    ittg_emit_present(series->name, series->presentation);
    ittg_foreign_next_frame(series->foreign_domain);
}

static void set_mode(struct ittg_vk_series *series, VkPresentModeKHR mode)
{
    struct ittg_presentation_record *shown = &series->presentation;

    switch ((int)mode) {
    case VK_PRESENT_MODE_IMMEDIATE_KHR:
        shown->mode = ITTG_PRESENT_IMMEDIATE;
        break;
    case VK_PRESENT_MODE_MAILBOX_KHR:
        shown->mode = ITTG_PRESENT_MAILBOX;
        break;
    case VK_PRESENT_MODE_FIFO_KHR:
    case ITTG_VK_PRESENT_MODE_FIFO_LATEST_READY:
        shown->mode = ITTG_PRESENT_FIFO;
        break;
    case VK_PRESENT_MODE_FIFO_RELAXED_KHR:
        shown->mode = ITTG_PRESENT_FIFO_RELAXED;
        break;
    default:
        shown->mode = ITTG_PRESENT_UNKNOWN;
    }
    if (series->is_overridden)
        shown->mode = ITTG_PRESENT_UNKNOWN;
    shown->interval = shown->mode >= ITTG_PRESENT_FIFO;
}

static struct ittg_vk_series *series_of(struct ittg_vk_device *device, VkSwapchainKHR swapchain)
{
    return ittg_handle_map_find(&device->swapchains, ITTG_HANDLE_KEY(swapchain));
}

void ittg_vk_frames_add_swapchains(struct ittg_vk_device *device, uint32_t count,
                                   const VkSwapchainCreateInfoKHR *infos,
                                   const VkSwapchainKHR *swapchains)
{
    static uint32_t series_count;

    struct ittg_handle_map *surfaces = &device->instance->surfaces;
    for (uint32_t i = 0; i < count; i++) {
        uint64_t surface = ITTG_HANDLE_KEY(infos[i].surface);
        struct ittg_vk_series *series = ittg_handle_map_find(surfaces, surface);
        if (!series && (series = ittg_handle_map_add(surfaces, surface, sizeof(*series)))) {
            start_series(series, "swapchain", &series_count, ITTG_NAME_PRESENTED);
            series->holders = HELD_BY_SURFACE + HELD_BY_SWAPCHAIN;
        } else if (series && __atomic_fetch_add(&series->holders, HELD_BY_SWAPCHAIN,
                                                __ATOMIC_RELAXED) == HELD_BY_SURFACE) {
            ittg_emit_window_change(series->name, true);
        }
        if (!series)
            continue;
        series->is_overridden = getenv("MESA_VK_WSI_PRESENT_MODE");
        set_mode(series, infos[i].presentMode);
        ittg_handle_map_put(&device->swapchains, ITTG_HANDLE_KEY(swapchains[i]), series);
    }
    if (__atomic_load_n(&series_count, __ATOMIC_RELAXED) > 1)
        __atomic_store_n(&device->has_several_windows, true, __ATOMIC_RELAXED);
}

uint32_t ittg_vk_frames_series_of(struct ittg_vk_device *device, VkSwapchainKHR swapchain)
{
    const struct ittg_vk_series *series = series_of(device, swapchain);
    return series ? series->name : 0;
}

/* Some programs destroy the surface first. */
static void let_go(struct ittg_vk_series *series, uint32_t holder)
{
    if (!series)
        return;
    uint32_t name = series->name;
    uint32_t left = __atomic_sub_fetch(&series->holders, holder, __ATOMIC_ACQ_REL);
    if (holder == HELD_BY_SWAPCHAIN ? left < HELD_BY_SWAPCHAIN : left)
        ittg_emit_window_change(name, false);
    if (!left)
        free(series);
}

void ittg_vk_frames_note_refresh(struct ittg_vk_device *device, VkSwapchainKHR swapchain,
                                 uint64_t refresh_ns)
{
    struct ittg_vk_series *series = series_of(device, swapchain);
    if (series)
        series->presentation.refresh_ns = refresh_ns <= UINT32_MAX ? (uint32_t)refresh_ns : 0;
}

void ittg_vk_frames_forget_swapchain(struct ittg_vk_device *device, VkSwapchainKHR swapchain)
{
    let_go(ittg_handle_map_remove(&device->swapchains, ITTG_HANDLE_KEY(swapchain)),
           HELD_BY_SWAPCHAIN);
}

/* A present that the swapchain turned down still ends the program's frame. */
void ittg_vk_frames_presented(struct ittg_vk_device *device, const VkPresentInfoKHR *info)
{
    const VkSwapchainPresentModeInfoEXT *modes =
        ittg_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_SWAPCHAIN_PRESENT_MODE_INFO_EXT);

    for (uint32_t i = 0; i < info->swapchainCount; i++) {
        struct ittg_vk_series *series = series_of(device, info->pSwapchains[i]);
        if (series && modes && i < modes->swapchainCount)
            set_mode(series, modes->pPresentModes[i]);
        if (series)
            next_frame(series);
    }
}

void ittg_vk_frames_forget_surface(struct ittg_vk_instance *instance, VkSurfaceKHR surface)
{
    let_go(ittg_handle_map_remove(&instance->surfaces, ITTG_HANDLE_KEY(surface)), HELD_BY_SURFACE);
}

void ittg_vk_frames_start_boundaries(struct ittg_vk_device *device, const VkDeviceCreateInfo *info)
{
    static uint32_t series_count;

    if (device->instance->settings &&
        ittg_vk_names_contain(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                              ITTG_VK_FRAME_BOUNDARY_EXTENSION) &&
        (device->boundaries = calloc(1, sizeof(*device->boundaries))))
        start_series(device->boundaries, "frame boundary", &series_count, 0);
}

void ittg_vk_frames_find_boundaries(const struct ittg_vk_device *device, uint32_t count,
                                    const void *infos, size_t size)
{
    for (uint32_t i = 0; device->boundaries && i < count; i++) {
        const struct ittg_vk_frame_boundary *boundary =
            ittg_vk_chain_find((const char *)infos + i * size, ITTG_VK_TYPE_FRAME_BOUNDARY);
        if (boundary && boundary->flags & ITTG_VK_FRAME_END_BIT)
            next_frame(device->boundaries);
    }
}

#include "layer/boundary.h"

#include "layer/create_info.h"
#include "layer/newer.h"

void ittg_boundaries_start(struct ittg_device *device, const VkDeviceCreateInfo *info)
{
    static uint32_t series_count;

    if (device->instance->settings &&
        ittg_names_contain(info->ppEnabledExtensionNames, info->enabledExtensionCount,
                           ITTG_FRAME_BOUNDARY_EXTENSION))
        device->boundaries = ittg_series_start("frame boundary", &series_count, 0);
}

void ittg_boundaries_follow(const struct ittg_device *device, uint32_t count, const void *infos,
                            size_t size)
{
    for (uint32_t i = 0; device->boundaries.name && i < count; i++) {
        const struct ittg_frame_boundary *boundary =
            ittg_chain_find((const char *)infos + i * size, ITTG_STRUCTURE_TYPE_FRAME_BOUNDARY);
        if (boundary && boundary->flags & ITTG_FRAME_END_BIT)
            ittg_series_next_frame(&device->boundaries);
    }
}

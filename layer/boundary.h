/* Frames that the program marks with VK_EXT_frame_boundary: a series for each device that enables
 * it. Any thread. */
#ifndef ITTG_LAYER_BOUNDARY_H
#define ITTG_LAYER_BOUNDARY_H

#include "layer/device.h"

void ittg_boundaries_start(struct ittg_device *device, const VkDeviceCreateInfo *info);

/* After a queue's call, given its `count` batches or presents of `size` bytes each. */
void ittg_boundaries_follow(const struct ittg_device *device, uint32_t count, const void *infos,
                            size_t size);

#endif

#include "layer/device.h"

struct ittg_handle_map ittg_vk_devices;

struct ittg_vk_device *ittg_vk_device_of(const void *handle)
{
    return ittg_handle_map_find(&ittg_vk_devices, ittg_vk_dispatch_key(handle));
}

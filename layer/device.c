#include "layer/device.h"

struct ittg_handle_map ittg_vk_devices;
struct ittg_vk_first_device ittg_vk_first_device;

bool ittg_vk_device_register(struct ittg_vk_device *device)
{
    uint64_t key = ittg_vk_dispatch_key(device->handle);
    struct ittg_vk_device *none = NULL;

    if (!ittg_handle_map_put(&ittg_vk_devices, key, device))
        return false;
    if (__atomic_compare_exchange_n(&ittg_vk_first_device.device, &none, device, false,
                                    __ATOMIC_ACQ_REL, __ATOMIC_RELAXED))
        __atomic_store_n(&ittg_vk_first_device.key, (uintptr_t)key, __ATOMIC_RELEASE);
    return true;
}

void ittg_vk_device_unregister(uint64_t key)
{
    if (__atomic_load_n(&ittg_vk_first_device.key, __ATOMIC_RELAXED) == key) {
        __atomic_store_n(&ittg_vk_first_device.key, 0, __ATOMIC_RELAXED);
        __atomic_store_n(&ittg_vk_first_device.device, NULL, __ATOMIC_RELEASE);
    }
    ittg_handle_map_remove(&ittg_vk_devices, key);
}

/* The layer's state for a VkInstance. Constant once made, but for `surfaces`: any thread. */
#ifndef ITTG_LAYER_INSTANCE_H
#define ITTG_LAYER_INSTANCE_H

#include "layer/handle_map.h"
#include "runtime/settings.h"
#include "tables.h"

struct ittg_instance {
    VkInstance handle;
    const struct ittg_settings *settings; /* NULL if nothing can be recorded. */
    enum ittg_detail detail;
    bool can_extend_devices; /* It has what the calibration extensions depend on. */

    PFN_vkGetInstanceProcAddr look_up;

    /* All fetched at creation: a later look-up may return a function of a layer above. */
    struct ittg_instance_table next;
    struct ittg_device_table next_for_devices; /* Only the commands of instance extensions. */

    struct ittg_handle_map surfaces; /* To their series of frames. */
};

/* Takes an instance or a physical device. */
struct ittg_instance *ittg_instance_of(const void *handle);

VKAPI_ATTR VkResult VKAPI_CALL ittg_instance_create(const VkInstanceCreateInfo *info,
                                                    const VkAllocationCallbacks *allocator,
                                                    VkInstance *handle);
VKAPI_ATTR void VKAPI_CALL ittg_instance_destroy(VkInstance handle,
                                                 const VkAllocationCallbacks *allocator);

#endif

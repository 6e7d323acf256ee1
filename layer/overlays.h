/*
 * Tells an overlay's command pools from the program's. An implicit layer lies between the program
 * and this one, so its work arrives here as the program's does.
 *
 * A layer above shows itself by looking up vkCreateCommandPool. A pool that its code then makes is
 * its own, unless it only passes the program's calls on. Any pool that other code makes rules that
 * out. Any thread may call.
 */
#ifndef ITTG_LAYER_OVERLAYS_H
#define ITTG_LAYER_OVERLAYS_H

#include <stdbool.h>
#include <stdint.h>

#define ITTG_VK_MAX_LAYERS_ABOVE 8u

/* One device's. Zero is a device with no layer above. All its members are atomic. */
struct ittg_vk_overlays {
    const void *modules[ITTG_VK_MAX_LAYERS_ABOVE];
    bool program_made_pool;
};

/* `caller` has looked that function up. `loader` is any of the loader's code. */
void ittg_vk_overlays_note_look_up(struct ittg_vk_overlays *overlays, const void *caller,
                                   const void *loader);

/* Returns the name for submissions from the pool, if a layer's code is making it; else zero. */
uint32_t ittg_vk_overlays_note_pool(struct ittg_vk_overlays *overlays, const void *caller);

/* Until this is true, every pool counts as the program's. */
static inline bool ittg_vk_overlays_are_known(const struct ittg_vk_overlays *overlays)
{
    return __atomic_load_n(&overlays->program_made_pool, __ATOMIC_RELAXED);
}

#endif

/*
 * A device's timestamp slots. A slot is a query, and with it a place in mapped memory to which the
 * GPU can copy any query. Slots are lent in blocks, from pages that last as long as the device.
 * Any thread may call; a block belongs to whoever took it.
 */
#ifndef ITTG_LAYER_SLOTS_H
#define ITTG_LAYER_SLOTS_H

#include "util/vector.h"

#include <pthread.h>
#include <vulkan/vulkan_core.h>

#define ITTG_BLOCK_SLOTS 32u /* As many as one stamp can take in a multiview pass. */
#define ITTG_PAGE_SLOTS 4096u
#define ITTG_MAX_PAGES 256u
#define ITTG_NO_SLOT UINT32_MAX

struct ittg_device;

struct ittg_result {
    uint64_t ticks;
    uint64_t available;
};

/* The first slot of each. */
typedef ITTG_VECTOR(uint32_t) ittg_blocks;

struct ittg_slots {
    pthread_mutex_t lock;
    VkPhysicalDeviceMemoryProperties memory_types;
    ittg_blocks free;
    uint32_t page_count;
    struct ittg_page {
        VkQueryPool queries;
        VkBuffer buffer;
        VkDeviceMemory memory;
        struct ittg_result *results;
    } pages[ITTG_MAX_PAGES];
};

/* Adds a block to `blocks`. False if there is none to be had. */
bool ittg_slots_take(struct ittg_device *device, ittg_blocks *blocks);

/* Empties `blocks`. */
void ittg_slots_give_back(struct ittg_device *device, ittg_blocks *blocks);

void ittg_slots_finish(struct ittg_device *device, bool destroy_objects);

/* These record a command. A range of slots lies within one page. */
void ittg_slots_reset(const struct ittg_device *device, VkCommandBuffer buffer, uint32_t first,
                      uint32_t count);
void ittg_slots_stamp(const struct ittg_device *device, VkCommandBuffer buffer, uint32_t slot,
                      bool inside_pass);
/* The GPU waits for the stamps, so every one of them must be certain to have been written. */
void ittg_slots_copy(const struct ittg_device *device, VkCommandBuffer buffer, uint32_t first,
                     uint32_t count, uint32_t first_result);

struct ittg_result *ittg_slots_result(const struct ittg_device *device, uint32_t slot);

#endif

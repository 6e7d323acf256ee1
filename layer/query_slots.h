/*
 * A device's timestamp slots. A slot is a query, and with it a place in mapped memory to which the
 * GPU can copy any query. Slots are lent in blocks, from pages that last as long as the device.
 * Any thread may call; a block belongs to whoever took it.
 */
#ifndef ITTG_LAYER_QUERY_SLOTS_H
#define ITTG_LAYER_QUERY_SLOTS_H

#include "tables.h"
#include "util/vector.h"

#include <pthread.h>

#define ITTG_VK_BLOCK_SLOTS 32u /* One stamp of a multiview pass can take this many. */
#define ITTG_VK_PAGE_SLOTS 4096u
#define ITTG_VK_MAX_PAGES 256u

struct ittg_vk_query_result {
    uint64_t ticks;
    uint64_t available;
};

/* A block is known by its first slot. */
typedef ITTG_VECTOR(uint32_t) ittg_vk_slot_blocks;

struct ittg_vk_query_slots {
    /* The owner fills in these four before any slot is taken. */
    VkDevice device;
    const struct ittg_vk_device_table *vk;
    VkPhysicalDeviceMemoryProperties memory_types;
    bool stamps_need_barrier;

    pthread_mutex_t lock;
    ittg_vk_slot_blocks free;
    uint32_t page_count;
    struct ittg_vk_slot_page {
        VkQueryPool queries;
        VkBuffer buffer;
        VkDeviceMemory memory;
        struct ittg_vk_query_result *results;
    } pages[ITTG_VK_MAX_PAGES];
};

/* Adds a block to `blocks`. False if there is none to be had. */
bool ittg_vk_slots_take_block(struct ittg_vk_query_slots *slots, ittg_vk_slot_blocks *blocks);

/* Returns all of `blocks`, which is then empty. */
void ittg_vk_slots_give_back(struct ittg_vk_query_slots *slots, ittg_vk_slot_blocks *blocks);

void ittg_vk_slots_finish(struct ittg_vk_query_slots *slots, bool destroy_objects);

/* These record a command. A range of slots lies within one page. */
void ittg_vk_slots_reset(const struct ittg_vk_query_slots *slots, VkCommandBuffer buffer,
                         uint32_t first, uint32_t count);
void ittg_vk_slots_stamp(const struct ittg_vk_query_slots *slots, VkCommandBuffer buffer,
                         uint32_t slot, bool inside_pass);
/* The GPU waits for the stamps, so every one of them must be certain to have been written. */
void ittg_vk_slots_copy(const struct ittg_vk_query_slots *slots, VkCommandBuffer buffer,
                        uint32_t first, uint32_t count, uint32_t first_result);

struct ittg_vk_query_result *ittg_vk_slots_result(const struct ittg_vk_query_slots *slots,
                                                  uint32_t slot);

#endif

#include "layer/query_slots.h"

#include <string.h>

#define PAGE_BLOCKS (ITTG_VK_PAGE_SLOTS / ITTG_VK_BLOCK_SLOTS)
#define READABLE (VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT)

/* Drivers list plainer types first, so the first match needs no optional feature. */
static uint32_t find_memory_type(const VkPhysicalDeviceMemoryProperties *types, uint32_t allowed,
                                 VkMemoryPropertyFlags flags)
{
    for (uint32_t i = 0; i < types->memoryTypeCount; i++) {
        if (allowed >> i & 1 && (types->memoryTypes[i].propertyFlags & flags) == flags)
            return i;
    }
    return UINT32_MAX;
}

static void destroy_page(const struct ittg_vk_query_slots *slots, struct ittg_vk_slot_page *page)
{
    slots->vk->DestroyQueryPool(slots->device, page->queries, NULL);
    slots->vk->DestroyBuffer(slots->device, page->buffer, NULL);
    slots->vk->FreeMemory(slots->device, page->memory, NULL);
    *page = (struct ittg_vk_slot_page){0};
}

static bool create_page(const struct ittg_vk_query_slots *slots, struct ittg_vk_slot_page *page)
{
    const struct ittg_vk_device_table *vk = slots->vk;
    VkQueryPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO,
                                       .queryType = VK_QUERY_TYPE_TIMESTAMP,
                                       .queryCount = ITTG_VK_PAGE_SLOTS};
    VkBufferCreateInfo buffer_info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                      .size =
                                          ITTG_VK_PAGE_SLOTS * sizeof(struct ittg_vk_query_result),
                                      .usage = VK_BUFFER_USAGE_TRANSFER_DST_BIT};
    /* A failed call leaves its output undefined, so each handle is kept only on success. */
    struct ittg_vk_slot_page made;
    if (vk->CreateQueryPool(slots->device, &pool_info, NULL, &made.queries) != VK_SUCCESS)
        return false;
    page->queries = made.queries;
    if (vk->CreateBuffer(slots->device, &buffer_info, NULL, &made.buffer) != VK_SUCCESS)
        return false;
    page->buffer = made.buffer;

    VkMemoryRequirements needs;
    vk->GetBufferMemoryRequirements(slots->device, page->buffer, &needs);
    const VkPhysicalDeviceMemoryProperties *types = &slots->memory_types;
    uint32_t type = find_memory_type(types, needs.memoryTypeBits,
                                     READABLE | VK_MEMORY_PROPERTY_HOST_CACHED_BIT);
    if (type == UINT32_MAX)
        type = find_memory_type(types, needs.memoryTypeBits, READABLE);
    VkMemoryAllocateInfo memory_info = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                        .allocationSize = needs.size,
                                        .memoryTypeIndex = type};
    if (type == UINT32_MAX ||
        vk->AllocateMemory(slots->device, &memory_info, NULL, &made.memory) != VK_SUCCESS)
        return false;
    page->memory = made.memory;

    void *results;
    if (vk->BindBufferMemory(slots->device, page->buffer, page->memory, 0) != VK_SUCCESS ||
        vk->MapMemory(slots->device, page->memory, 0, VK_WHOLE_SIZE, 0, &results) != VK_SUCCESS)
        return false;
    page->results = memset(results, 0, (size_t)buffer_info.size);
    return true;
}

static bool add_page_locked(struct ittg_vk_query_slots *slots, struct ittg_vk_slot_page page)
{
    uint32_t index = slots->page_count;
    /* With room for every block, giving one back cannot fail. */
    if (index == ITTG_VK_MAX_PAGES || !ITTG_VECTOR_RESERVE(&slots->free, (index + 1) * PAGE_BLOCKS))
        return false;
    slots->pages[slots->page_count++] = page;
    for (uint32_t block = PAGE_BLOCKS; block--;)
        slots->free.items[slots->free.count++] =
            index * ITTG_VK_PAGE_SLOTS + block * ITTG_VK_BLOCK_SLOTS;
    return true;
}

/* The driver is called without the lock, since a debug callback may never return. */
static bool add_page(struct ittg_vk_query_slots *slots)
{
    struct ittg_vk_slot_page page = {0};
    bool added = create_page(slots, &page);
    pthread_mutex_lock(&slots->lock);
    added = added && add_page_locked(slots, page);
    pthread_mutex_unlock(&slots->lock);
    if (!added)
        destroy_page(slots, &page);
    return added;
}

bool ittg_vk_slots_take_block(struct ittg_vk_query_slots *slots, ittg_vk_slot_blocks *blocks)
{
    if (!ITTG_VECTOR_RESERVE(blocks, blocks->count + 1))
        return false;
    for (;;) {
        pthread_mutex_lock(&slots->lock);
        bool taken = slots->free.count, may_grow = slots->page_count < ITTG_VK_MAX_PAGES;
        if (taken)
            blocks->items[blocks->count++] = slots->free.items[--slots->free.count];
        pthread_mutex_unlock(&slots->lock);
        if (taken || !may_grow || !add_page(slots))
            return taken;
    }
}

/* Last first, so that a buffer recorded anew gets the same slots, and its plan is found again. */
void ittg_vk_slots_give_back(struct ittg_vk_query_slots *slots, ittg_vk_slot_blocks *blocks)
{
    if (!blocks->count)
        return;
    pthread_mutex_lock(&slots->lock);
    while (blocks->count)
        slots->free.items[slots->free.count++] = blocks->items[--blocks->count];
    pthread_mutex_unlock(&slots->lock);
}

void ittg_vk_slots_finish(struct ittg_vk_query_slots *slots, bool destroy_objects)
{
    for (uint32_t i = 0; destroy_objects && i < slots->page_count; i++)
        destroy_page(slots, &slots->pages[i]);
    free(slots->free.items);
    slots->free = (ittg_vk_slot_blocks){0};
    slots->page_count = 0;
}

static const struct ittg_vk_slot_page *page_of(const struct ittg_vk_query_slots *slots,
                                               uint32_t slot)
{
    return &slots->pages[slot / ITTG_VK_PAGE_SLOTS];
}

void ittg_vk_slots_reset(const struct ittg_vk_query_slots *slots, VkCommandBuffer buffer,
                         uint32_t first, uint32_t count)
{
    slots->vk->CmdResetQueryPool(buffer, page_of(slots, first)->queries, first % ITTG_VK_PAGE_SLOTS,
                                 count);
}

/* Begins are stamped at the bottom of the pipe too. A span then runs from the end of the work
 * before it to its own end, and never includes a wait for a swapchain image. */
void ittg_vk_slots_stamp(const struct ittg_vk_query_slots *slots, VkCommandBuffer buffer,
                         uint32_t slot, bool inside_pass)
{
    slots->vk->CmdWriteTimestamp(buffer, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                 page_of(slots, slot)->queries, slot % ITTG_VK_PAGE_SLOTS);
    if (slots->stamps_need_barrier && !inside_pass)
        slots->vk->CmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT,
                                      VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, 0, 0, NULL, 0, NULL, 0,
                                      NULL);
}

void ittg_vk_slots_copy(const struct ittg_vk_query_slots *slots, VkCommandBuffer buffer,
                        uint32_t first, uint32_t count, uint32_t first_result)
{
    slots->vk->CmdCopyQueryPoolResults(
        buffer, page_of(slots, first)->queries, first % ITTG_VK_PAGE_SLOTS, count,
        page_of(slots, first_result)->buffer,
        first_result % ITTG_VK_PAGE_SLOTS * sizeof(struct ittg_vk_query_result),
        sizeof(struct ittg_vk_query_result),
        VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT | VK_QUERY_RESULT_WAIT_BIT);
}

struct ittg_vk_query_result *ittg_vk_slots_result(const struct ittg_vk_query_slots *slots,
                                                  uint32_t slot)
{
    return &page_of(slots, slot)->results[slot % ITTG_VK_PAGE_SLOTS];
}

#include "layer/readback.h"

#include <string.h>

struct ittg_vk_readback *ittg_vk_readback_create(struct ittg_vk_device *device, uint32_t family)
{
    const struct ittg_vk_device_table *vk = &device->next;
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                               .queueFamilyIndex = family};
    const VkEventCreateInfo event_info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};

    struct ittg_vk_readback *readback = calloc(1, sizeof(*readback));
    if (!readback)
        return NULL;
    /* A failed call leaves its output undefined. */
    if (vk->CreateCommandPool(device->handle, &pool_info, NULL, &readback->pool) != VK_SUCCESS)
        readback->pool = VK_NULL_HANDLE;
    else if (vk->CreateEvent(device->handle, &event_info, NULL, &readback->event) != VK_SUCCESS)
        readback->event = VK_NULL_HANDLE;
    else if (vk->CreateFence(device->handle, &fence_info, NULL, &readback->fence) != VK_SUCCESS)
        readback->fence = VK_NULL_HANDLE;
    else
        return readback;
    ittg_vk_readback_destroy(device, readback, true);
    return NULL;
}

void ittg_vk_readback_destroy(struct ittg_vk_device *device, struct ittg_vk_readback *readback,
                              bool destroy_objects)
{
    if (destroy_objects) {
        device->next.DestroyCommandPool(device->handle, readback->pool, NULL);
        device->next.DestroyEvent(device->handle, readback->event, NULL);
        device->next.DestroyFence(device->handle, readback->fence, NULL);
    }
    ittg_vk_slots_give_back(&device->slots, &readback->blocks);
    free(readback->blocks.items);
    free(readback->buffers.items);
    free(readback->steps.items);
    free(readback->marks.items);
    free(readback);
}

void ittg_vk_readback_give_up_slots(struct ittg_vk_device *device,
                                    struct ittg_vk_readback *readback)
{
    ittg_vk_slots_give_back(&device->slots, &readback->blocks);
    readback->steps.count = 0;
}

bool ittg_vk_readback_matches(const struct ittg_vk_readback *readback,
                              const struct ittg_vk_submit_plan *plan)
{
    return readback->steps.count == plan->steps.count &&
           memcmp(readback->steps.items, plan->steps.items,
                  plan->steps.count * sizeof(*plan->steps.items)) == 0;
}

static uint32_t own_slot(const struct ittg_vk_readback *readback, uint32_t own)
{
    return readback->blocks.items[own / ITTG_VK_BLOCK_SLOTS] + own % ITTG_VK_BLOCK_SLOTS;
}

static bool take_blocks(struct ittg_vk_device *device, struct ittg_vk_readback *readback,
                        uint32_t own_count)
{
    /* After one huge submission, the rest must get their slots back. */
    uint32_t needed = (own_count + ITTG_VK_BLOCK_SLOTS - 1) / ITTG_VK_BLOCK_SLOTS;
    if (readback->blocks.count > 2 * needed)
        ittg_vk_slots_give_back(&device->slots, &readback->blocks);
    while (readback->blocks.count < needed) {
        if (!ittg_vk_slots_take_block(&device->slots, &readback->blocks)) {
            ittg_vk_slots_give_back(&device->slots, &readback->blocks);
            return false;
        }
    }
    return true;
}

static VkCommandBuffer begin_buffer(const struct ittg_vk_device *device,
                                    struct ittg_vk_readback *readback, uint32_t index)
{
    if (index == readback->buffers.count) {
        const VkCommandBufferAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
            .commandPool = readback->pool,
            .commandBufferCount = 1};
        VkCommandBuffer buffer;
        /* Layers below find their own state through the loader's data. */
        if (device->next.AllocateCommandBuffers(device->handle, &info, &buffer) != VK_SUCCESS ||
            device->set_loader_data(device->handle, buffer) != VK_SUCCESS ||
            !ITTG_VECTOR_PUSH(&readback->buffers, buffer))
            return NULL;
    }
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer buffer = readback->buffers.items[index];
    return device->next.BeginCommandBuffer(buffer, &info) == VK_SUCCESS ? buffer : NULL;
}

static void signal_host(const struct ittg_vk_device *device,
                        const struct ittg_vk_readback *readback, VkCommandBuffer buffer)
{
    const VkMemoryBarrier copied = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    device->next.CmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                    VK_PIPELINE_STAGE_HOST_BIT |
                                        VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                    0, 1, &copied, 0, NULL, 0, NULL);
    device->next.CmdSetEvent(buffer, readback->event, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT);
}

static bool record(const struct ittg_vk_device *device, struct ittg_vk_readback *readback,
                   const ittg_vk_steps *steps)
{
    if (device->next.ResetCommandPool(device->handle, readback->pool, 0) != VK_SUCCESS)
        return false;

    VkCommandBuffer buffer = NULL;
    for (uint32_t i = 0, buffer_count = 0; i < steps->count; i++) {
        const struct ittg_vk_step *step = &steps->items[i];
        if (!buffer)
            buffer = begin_buffer(device, readback, buffer_count++);
        if (!buffer)
            return false;

        switch ((enum ittg_vk_step_action)step->action) {
        case ITTG_VK_STEP_RESET:
            ittg_vk_slots_reset(&device->slots, buffer, step->slot, step->count);
            break;
        case ITTG_VK_STEP_RESET_OWN:
            ittg_vk_slots_reset(&device->slots, buffer, own_slot(readback, step->own), step->count);
            break;
        case ITTG_VK_STEP_STAMP_OWN:
            ittg_vk_slots_stamp(&device->slots, buffer, own_slot(readback, step->own), false);
            break;
        case ITTG_VK_STEP_COPY:
            ittg_vk_slots_copy(&device->slots, buffer, step->slot, step->count,
                               own_slot(readback, step->own));
            break;
        case ITTG_VK_STEP_COPY_OWN:
            ittg_vk_slots_copy(&device->slots, buffer, own_slot(readback, step->own), step->count,
                               own_slot(readback, step->own));
            break;
        case ITTG_VK_STEP_END_BUFFER:
            if (i + 1 == steps->count)
                signal_host(device, readback, buffer);
            if (device->next.EndCommandBuffer(buffer) != VK_SUCCESS)
                return false;
            buffer = NULL;
            break;
        }
    }
    return true;
}

bool ittg_vk_readback_prepare(struct ittg_vk_device *device, struct ittg_vk_readback *readback,
                              struct ittg_vk_submit_plan *plan)
{
    if (!ittg_vk_readback_matches(readback, plan)) {
        readback->steps.count = 0;
        if (!take_blocks(device, readback, plan->own_count) ||
            !record(device, readback, &plan->steps))
            return false;
        ITTG_SWAP(readback->steps, plan->steps);
    }
    ITTG_SWAP(readback->marks, plan->marks);
    readback->own_count = plan->own_count;
    return true;
}

bool ittg_vk_readback_is_signalled(const struct ittg_vk_device *device,
                                   const struct ittg_vk_readback *readback)
{
    return device->next.GetEventStatus(device->handle, readback->event) == VK_EVENT_SET;
}

/* Results are cleared as they are taken, and the GPU may write their two halves in any order. */
bool ittg_vk_readback_has_results(const struct ittg_vk_device *device,
                                  const struct ittg_vk_readback *readback)
{
    for (uint32_t own = 0; own < readback->own_count; own++) {
        const volatile struct ittg_vk_query_result *result =
            ittg_vk_slots_result(&device->slots, own_slot(readback, own));
        if (!result->available || !result->ticks)
            return false;
    }
    return true;
}

void ittg_vk_readback_take_results(const struct ittg_vk_device *device,
                                   const struct ittg_vk_readback *readback,
                                   struct ittg_vk_query_result *results)
{
    for (uint32_t own = 0; own < readback->own_count; own += ITTG_VK_BLOCK_SLOTS) {
        uint32_t left = readback->own_count - own;
        size_t size = (left < ITTG_VK_BLOCK_SLOTS ? left : ITTG_VK_BLOCK_SLOTS) * sizeof(*results);
        struct ittg_vk_query_result *mapped =
            ittg_vk_slots_result(&device->slots, own_slot(readback, own));
        memcpy(results + own, mapped, size);
        memset(mapped, 0, size);
    }
}

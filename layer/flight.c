#include "layer/flight.h"

#include <string.h>

struct ittg_flight *ittg_flight_create(struct ittg_device *device, uint32_t family)
{
    const struct ittg_device_table *vk = &device->next;
    const VkCommandPoolCreateInfo pool_info = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                               .queueFamilyIndex = family};
    const VkEventCreateInfo event_info = {.sType = VK_STRUCTURE_TYPE_EVENT_CREATE_INFO};
    const VkFenceCreateInfo fence_info = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};

    struct ittg_flight *flight = calloc(1, sizeof(*flight));
    if (!flight)
        return NULL;
    /* A failed call leaves its output undefined. */
    if (vk->CreateCommandPool(device->handle, &pool_info, NULL, &flight->pool) != VK_SUCCESS)
        flight->pool = VK_NULL_HANDLE;
    else if (vk->CreateEvent(device->handle, &event_info, NULL, &flight->event) != VK_SUCCESS)
        flight->event = VK_NULL_HANDLE;
    else if (vk->CreateFence(device->handle, &fence_info, NULL, &flight->fence) != VK_SUCCESS)
        flight->fence = VK_NULL_HANDLE;
    else
        return flight;
    ittg_flight_destroy(device, flight, true);
    return NULL;
}

void ittg_flight_destroy(struct ittg_device *device, struct ittg_flight *flight,
                         bool destroy_objects)
{
    if (destroy_objects) {
        device->next.DestroyCommandPool(device->handle, flight->pool, NULL);
        device->next.DestroyEvent(device->handle, flight->event, NULL);
        device->next.DestroyFence(device->handle, flight->fence, NULL);
    }
    ittg_slots_give_back(device, &flight->blocks);
    free(flight->blocks.items);
    free(flight->buffers.items);
    free(flight->steps.items);
    free(flight->marks.items);
    free(flight);
}

void ittg_flight_give_up_slots(struct ittg_device *device, struct ittg_flight *flight)
{
    ittg_slots_give_back(device, &flight->blocks);
    flight->steps.count = 0;
}

bool ittg_flight_matches(const struct ittg_flight *flight, const struct ittg_plan *plan)
{
    return flight->steps.count == plan->steps.count &&
           memcmp(flight->steps.items, plan->steps.items,
                  plan->steps.count * sizeof(*plan->steps.items)) == 0;
}

static uint32_t own_slot(const struct ittg_flight *flight, uint32_t own)
{
    return flight->blocks.items[own / ITTG_BLOCK_SLOTS] + own % ITTG_BLOCK_SLOTS;
}

static bool take_blocks(struct ittg_device *device, struct ittg_flight *flight, uint32_t own_count)
{
    /* After one huge submission, the rest must get their slots back. */
    uint32_t needed = (own_count + ITTG_BLOCK_SLOTS - 1) / ITTG_BLOCK_SLOTS;
    if (flight->blocks.count > 2 * needed)
        ittg_slots_give_back(device, &flight->blocks);
    while (flight->blocks.count < needed) {
        if (!ittg_slots_take(device, &flight->blocks)) {
            ittg_slots_give_back(device, &flight->blocks);
            return false;
        }
    }
    return true;
}

static VkCommandBuffer begin_buffer(const struct ittg_device *device, struct ittg_flight *flight,
                                    uint32_t index)
{
    if (index == flight->buffers.count) {
        const VkCommandBufferAllocateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
            .commandPool = flight->pool,
            .commandBufferCount = 1};
        VkCommandBuffer buffer;
        /* Layers below find their own state through the loader's data. */
        if (device->next.AllocateCommandBuffers(device->handle, &info, &buffer) != VK_SUCCESS ||
            device->set_loader_data(device->handle, buffer) != VK_SUCCESS ||
            !ITTG_VECTOR_PUSH(&flight->buffers, buffer))
            return NULL;
    }
    const VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkCommandBuffer buffer = flight->buffers.items[index];
    return device->next.BeginCommandBuffer(buffer, &info) == VK_SUCCESS ? buffer : NULL;
}

static void signal_host(const struct ittg_device *device, const struct ittg_flight *flight,
                        VkCommandBuffer buffer)
{
    const VkMemoryBarrier copied = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                                    .srcAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                    .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    device->next.CmdPipelineBarrier(buffer, VK_PIPELINE_STAGE_TRANSFER_BIT,
                                    VK_PIPELINE_STAGE_HOST_BIT |
                                        VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT,
                                    0, 1, &copied, 0, NULL, 0, NULL);
    device->next.CmdSetEvent(buffer, flight->event, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT);
}

static bool record(const struct ittg_device *device, struct ittg_flight *flight,
                   const ittg_steps *steps)
{
    if (device->next.ResetCommandPool(device->handle, flight->pool, 0) != VK_SUCCESS)
        return false;

    VkCommandBuffer buffer = NULL;
    for (uint32_t i = 0, buffer_count = 0; i < steps->count; i++) {
        const struct ittg_step *step = &steps->items[i];
        if (!buffer)
            buffer = begin_buffer(device, flight, buffer_count++);
        if (!buffer)
            return false;

        switch ((enum ittg_action)step->action) {
        case ITTG_STEP_RESET:
            ittg_slots_reset(device, buffer, step->slot, step->count);
            break;
        case ITTG_STEP_RESET_OWN:
            ittg_slots_reset(device, buffer, own_slot(flight, step->own), step->count);
            break;
        case ITTG_STEP_STAMP_OWN:
            ittg_slots_stamp(device, buffer, own_slot(flight, step->own), false);
            break;
        case ITTG_STEP_COPY:
            ittg_slots_copy(device, buffer, step->slot, step->count, own_slot(flight, step->own));
            break;
        case ITTG_STEP_COPY_OWN:
            ittg_slots_copy(device, buffer, own_slot(flight, step->own), step->count,
                            own_slot(flight, step->own));
            break;
        case ITTG_STEP_END_BUFFER:
            if (i + 1 == steps->count)
                signal_host(device, flight, buffer);
            if (device->next.EndCommandBuffer(buffer) != VK_SUCCESS)
                return false;
            buffer = NULL;
            break;
        }
    }
    return true;
}

bool ittg_flight_prepare(struct ittg_device *device, struct ittg_flight *flight,
                         struct ittg_plan *plan)
{
    if (!ittg_flight_matches(flight, plan)) {
        flight->steps.count = 0;
        if (!take_blocks(device, flight, plan->own_count) || !record(device, flight, &plan->steps))
            return false;
        ITTG_SWAP(flight->steps, plan->steps);
    }
    ITTG_SWAP(flight->marks, plan->marks);
    flight->own_count = plan->own_count;
    return true;
}

void ittg_flight_take_results(const struct ittg_device *device, const struct ittg_flight *flight,
                              struct ittg_result *results)
{
    for (uint32_t own = 0; own < flight->own_count; own += ITTG_BLOCK_SLOTS) {
        uint32_t left = flight->own_count - own;
        size_t size = (left < ITTG_BLOCK_SLOTS ? left : ITTG_BLOCK_SLOTS) * sizeof(*results);
        struct ittg_result *mapped = ittg_slots_result(device, own_slot(flight, own));
        memcpy(results + own, mapped, size);
        memset(mapped, 0, size);
    }
}

/*
 * Notes what each command buffer does to queries, and plays that through when it is submitted:
 * only then is it known which slots have been reset, and whether a pass is suspended.
 */
#include "tests/support/vulkan/newer.h"
#include "tests/support/vulkan/quirks/quirks.h"

enum operation {
    OTHER_ACTION,
    RESET_SLOTS,
    WRITE_SLOTS,
    COPY_SLOTS,
    SET_EVENT,
    SUSPEND_PASS,
    RESUME_PASS,
};

enum slot_state {
    SLOT_UNDEFINED,
    SLOT_RESET,
    SLOT_WRITTEN,
};

struct command {
    enum operation operation;
    const char *function;
    VkQueryPool pool;
    uint32_t first;
    uint32_t count;
    bool waits;
    struct ittg_query_copy copy;
    VkEvent event;
};

struct recording {
    GArray *commands;
    bool transfer_only;
    uint32_t view_mask; /* Of the open pass, as are those below. */
    bool secondaries_only;
    bool suspending;
};

static GHashTable *recordings;     /* By VkCommandBuffer. */
static GHashTable *slot_states;    /* By VkQueryPool: a byte for each slot. */
static GHashTable *view_masks;     /* By VkRenderPass: of its first subpass. */
static GHashTable *transfer_pools; /* By VkCommandPool: whether it is of the added family. */

static void free_recording(void *data)
{
    struct recording *recording = data;
    g_array_unref(recording->commands);
    g_free(recording);
}

__attribute__((constructor)) static void start(void)
{
    recordings = g_hash_table_new_full(NULL, NULL, NULL, free_recording);
    slot_states = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    view_masks = g_hash_table_new(NULL, NULL);
    transfer_pools = g_hash_table_new(NULL, NULL);
}

static struct recording *recording_of(VkCommandBuffer buffer)
{
    ITTG_LOCK_SCOPE();
    return g_hash_table_lookup(recordings, buffer);
}

static uint32_t view_mask_of(VkRenderPass render_pass)
{
    ITTG_LOCK_SCOPE();
    return GPOINTER_TO_UINT(g_hash_table_lookup(view_masks, render_pass));
}

static const void *find_in_chain(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

static void execute_on_slots(const struct command *command)
{
    uint8_t *states = g_hash_table_lookup(slot_states, command->pool);
    if (!states) {
        ittg_quirks_report("%s on a query pool that is gone", command->function);
        return;
    }
    for (uint32_t slot = command->first; slot < command->first + command->count; slot++) {
        if (command->operation == WRITE_SLOTS && states[slot] != SLOT_RESET)
            ittg_quirks_report("a write to a slot that was not reset");
        if (command->waits && states[slot] != SLOT_WRITTEN)
            ittg_quirks_report("a waiting copy of a slot that was not written");
        if (command->operation != COPY_SLOTS)
            states[slot] = command->operation == RESET_SLOTS ? SLOT_RESET : SLOT_WRITTEN;
    }
}

void ittg_commands_execute(const VkCommandBuffer *buffers, uint32_t count)
{
    ITTG_LOCK_SCOPE();
    bool suspended = false;
    for (uint32_t i = 0; i < count; i++) {
        const GArray *commands = recording_of(buffers[i])->commands;
        for (guint j = 0; j < commands->len; j++) {
            const struct command *command = &g_array_index(commands, struct command, j);
            if (command->operation == SUSPEND_PASS || command->operation == RESUME_PASS)
                suspended = command->operation == SUSPEND_PASS;
            else if (suspended)
                ittg_quirks_report("%s while a pass is suspended", command->function);

            if (command->pool)
                execute_on_slots(command);
            if (command->operation == COPY_SLOTS)
                ittg_clock_queue_copy(command->copy);
            if (command->operation == SET_EVENT)
                ittg_clock_queue_signal(command->event);
        }
    }
    if (suspended)
        ittg_quirks_report("a batch that ends while a pass is suspended");
}

static void note(VkCommandBuffer buffer, struct command command)
{
    struct recording *recording = recording_of(buffer);
    bool needs_shader_queue = command.operation == RESET_SLOTS || command.operation == COPY_SLOTS ||
                              command.operation == SET_EVENT;
    if (needs_shader_queue && recording->transfer_only)
        ittg_quirks_report("%s on a transfer-only queue", command.function);
    if (command.operation == WRITE_SLOTS && (ittg_quirks & ITTG_NO_TIMESTAMPS))
        ittg_quirks_report("%s on a queue with no timestamps", command.function);
    if (command.operation == WRITE_SLOTS && (ittg_quirks & ITTG_TELL_STAMPS))
        g_print("stamp recorded\n");
    if (recording->secondaries_only)
        ittg_quirks_report("%s in a subpass that takes only secondaries", command.function);
    g_array_append_val(recording->commands, command);
}

/* ---- Objects. A new one replaces whatever had its handle before. ---- */

static VkResult create_command_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkCommandPool *pool)
{
    ITTG_LOCK_SCOPE();
    bool transfer_only = info->queueFamilyIndex == ittg_transfer_family;
    VkCommandPoolCreateInfo real = *info;
    if (transfer_only)
        real.queueFamilyIndex = 0;
    VkResult result = ITTG_NEXT(vkCreateCommandPool)(device, &real, allocator, pool);
    if (result == VK_SUCCESS)
        g_hash_table_insert(transfer_pools, *pool, GINT_TO_POINTER(transfer_only));
    return result;
}

static VkResult allocate_buffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                 VkCommandBuffer *buffers)
{
    ITTG_LOCK_SCOPE();
    VkResult result = ITTG_NEXT(vkAllocateCommandBuffers)(device, info, buffers);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        struct recording *recording = g_new0(struct recording, 1);
        recording->commands = g_array_new(FALSE, FALSE, sizeof(struct command));
        recording->transfer_only = g_hash_table_lookup(transfer_pools, info->commandPool);
        g_hash_table_insert(recordings, buffers[i], recording);
    }
    return result;
}

static VkResult create_query_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkQueryPool *pool)
{
    ITTG_LOCK_SCOPE();
    if ((ittg_quirks & ITTG_ONE_QUERY_POOL) && g_hash_table_size(slot_states))
        return VK_ERROR_OUT_OF_DEVICE_MEMORY;
    VkResult result = ITTG_NEXT(vkCreateQueryPool)(device, info, allocator, pool);
    if (result == VK_SUCCESS)
        g_hash_table_insert(slot_states, *pool, g_malloc0(info->queryCount));
    return result;
}

static void destroy_query_pool(VkDevice device, VkQueryPool pool,
                               const VkAllocationCallbacks *allocator)
{
    ITTG_LOCK_SCOPE();
    g_hash_table_remove(slot_states, pool);
    ITTG_NEXT(vkDestroyQueryPool)(device, pool, allocator);
}

static VkResult create_render_pass(VkDevice device, const VkRenderPassCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    ITTG_LOCK_SCOPE();
    const VkRenderPassMultiviewCreateInfo *views =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    VkResult result = ITTG_NEXT(vkCreateRenderPass)(device, info, allocator, pass);
    if (result == VK_SUCCESS)
        g_hash_table_insert(view_masks, *pass, GUINT_TO_POINTER(views ? views->pViewMasks[0] : 0));
    return result;
}

static VkResult create_render_pass_2(VkDevice device, const VkRenderPassCreateInfo2 *info,
                                     const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    ITTG_LOCK_SCOPE();
    VkResult result = ITTG_NEXT(vkCreateRenderPass2)(device, info, allocator, pass);
    if (result == VK_SUCCESS)
        g_hash_table_insert(view_masks, *pass, GUINT_TO_POINTER(info->pSubpasses[0].viewMask));
    return result;
}

/* ---- Buffers and passes ---- */

static VkResult begin_buffer(VkCommandBuffer buffer, const VkCommandBufferBeginInfo *info)
{
    struct recording *recording = recording_of(buffer);
    g_array_set_size(recording->commands, 0);
    recording->view_mask = 0;
    if (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) {
        const VkCommandBufferInheritanceInfo *inherited = info->pInheritanceInfo;
        const VkCommandBufferInheritanceRenderingInfo *rendering = find_in_chain(
            inherited->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
        recording->view_mask =
            rendering ? rendering->viewMask : view_mask_of(inherited->renderPass);
    }
    return ITTG_NEXT(vkBeginCommandBuffer)(buffer, info);
}

static void execute_secondaries(VkCommandBuffer buffer, uint32_t count,
                                const VkCommandBuffer *secondaries)
{
    for (uint32_t i = 0; i < count; i++) {
        const GArray *commands = recording_of(secondaries[i])->commands;
        g_array_append_vals(recording_of(buffer)->commands, commands->data, commands->len);
    }
    ITTG_NEXT(vkCmdExecuteCommands)(buffer, count, secondaries);
}

static void begin_render_pass(VkCommandBuffer buffer, const VkRenderPassBeginInfo *info,
                              VkSubpassContents contents)
{
    recording_of(buffer)->view_mask = view_mask_of(info->renderPass);
    recording_of(buffer)->secondaries_only = contents != VK_SUBPASS_CONTENTS_INLINE;
    ITTG_NEXT(vkCmdBeginRenderPass)(buffer, info, contents);
}

static void next_subpass(VkCommandBuffer buffer, VkSubpassContents contents)
{
    recording_of(buffer)->secondaries_only = contents != VK_SUBPASS_CONTENTS_INLINE;
    ITTG_NEXT(vkCmdNextSubpass)(buffer, contents);
}

static void end_render_pass(VkCommandBuffer buffer)
{
    recording_of(buffer)->view_mask = 0;
    recording_of(buffer)->secondaries_only = false;
    ITTG_NEXT(vkCmdEndRenderPass)(buffer);
}

static void begin_rendering(VkCommandBuffer buffer, const VkRenderingInfo *info)
{
    struct recording *recording = recording_of(buffer);
    if (info->flags & VK_RENDERING_RESUMING_BIT)
        note(buffer, (struct command){.operation = RESUME_PASS});
    recording->view_mask = info->viewMask;
    recording->secondaries_only =
        info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT &&
        !(info->flags & ITTG_RENDERING_CONTENTS_INLINE);
    recording->suspending = info->flags & VK_RENDERING_SUSPENDING_BIT;
    ITTG_NEXT(vkCmdBeginRendering)(buffer, info);
}

static void end_rendering(VkCommandBuffer buffer)
{
    struct recording *recording = recording_of(buffer);
    recording->view_mask = 0;
    recording->secondaries_only = false;
    if (recording->suspending)
        note(buffer, (struct command){.operation = SUSPEND_PASS});
    ITTG_NEXT(vkCmdEndRendering)(buffer);
}

/* ---- The commands that a tracer may add ---- */

static void reset_slots(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count)
{
    note(buffer, (struct command){RESET_SLOTS, "vkCmdResetQueryPool", pool, first, .count = count});
    ITTG_NEXT(vkCmdResetQueryPool)(buffer, pool, first, count);
}

static void write_timestamp(VkCommandBuffer buffer, VkPipelineStageFlagBits stage, VkQueryPool pool,
                            uint32_t slot)
{
    uint32_t views = MAX(__builtin_popcount(recording_of(buffer)->view_mask), 1);
    note(buffer, (struct command){WRITE_SLOTS, "vkCmdWriteTimestamp", pool, slot, .count = views});
    ITTG_NEXT(vkCmdWriteTimestamp)(buffer, stage, pool, slot);
}

static void copy_slots(VkCommandBuffer buffer, VkQueryPool pool, uint32_t first, uint32_t count,
                       VkBuffer target, VkDeviceSize offset, VkDeviceSize stride,
                       VkQueryResultFlags flags)
{
    note(buffer, (struct command){COPY_SLOTS, "vkCmdCopyQueryPoolResults", pool, first, count,
                                  .waits = flags & VK_QUERY_RESULT_WAIT_BIT,
                                  .copy = {target, offset, stride, count}});
    ITTG_NEXT(vkCmdCopyQueryPoolResults)(buffer, pool, first, count, target, offset, stride, flags);
}

static void set_event(VkCommandBuffer buffer, VkEvent event, VkPipelineStageFlags stages)
{
    note(buffer, (struct command){SET_EVENT, "vkCmdSetEvent", .event = event});
    ITTG_NEXT(vkCmdSetEvent)(buffer, event, stages);
}

static void fill_buffer(VkCommandBuffer buffer, VkBuffer target, VkDeviceSize offset,
                        VkDeviceSize size, uint32_t value)
{
    note(buffer, (struct command){OTHER_ACTION, .function = "vkCmdFillBuffer"});
    ITTG_NEXT(vkCmdFillBuffer)(buffer, target, offset, size, value);
}

static void barrier(VkCommandBuffer buffer, VkPipelineStageFlags before, VkPipelineStageFlags after,
                    VkDependencyFlags flags, uint32_t memory_count, const VkMemoryBarrier *memory,
                    uint32_t buffer_count, const VkBufferMemoryBarrier *buffers,
                    uint32_t image_count, const VkImageMemoryBarrier *images)
{
    note(buffer, (struct command){OTHER_ACTION, .function = "vkCmdPipelineBarrier"});
    PFN_vkCmdPipelineBarrier next = ITTG_NEXT(vkCmdPipelineBarrier);
    next(buffer, before, after, flags, memory_count, memory, buffer_count, buffers, image_count,
         images);
}

const struct ittg_hook ittg_command_hooks[] = {
    ITTG_HOOK(vkCreateCommandPool, create_command_pool),
    ITTG_HOOK(vkAllocateCommandBuffers, allocate_buffers),
    ITTG_HOOK(vkCreateQueryPool, create_query_pool),
    ITTG_HOOK(vkDestroyQueryPool, destroy_query_pool),
    ITTG_HOOK(vkCreateRenderPass, create_render_pass),
    ITTG_HOOK(vkCreateRenderPass2, create_render_pass_2),
    ITTG_HOOK(vkBeginCommandBuffer, begin_buffer),
    ITTG_HOOK(vkCmdExecuteCommands, execute_secondaries),
    ITTG_HOOK(vkCmdBeginRenderPass, begin_render_pass),
    ITTG_HOOK(vkCmdNextSubpass, next_subpass),
    ITTG_HOOK(vkCmdEndRenderPass, end_render_pass),
    ITTG_HOOK(vkCmdBeginRendering, begin_rendering),
    ITTG_HOOK(vkCmdBeginRenderingKHR, begin_rendering),
    ITTG_HOOK(vkCmdEndRendering, end_rendering),
    ITTG_HOOK(vkCmdEndRenderingKHR, end_rendering),
    ITTG_HOOK(vkCmdResetQueryPool, reset_slots),
    ITTG_HOOK(vkCmdWriteTimestamp, write_timestamp),
    ITTG_HOOK(vkCmdCopyQueryPoolResults, copy_slots),
    ITTG_HOOK(vkCmdSetEvent, set_event),
    ITTG_HOOK(vkCmdFillBuffer, fill_buffer),
    ITTG_HOOK(vkCmdPipelineBarrier, barrier),
    {0},
};

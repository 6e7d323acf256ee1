/* Command buffers hold only what takes time or has a result. */
#include "tests/support/vulkan/driver/driver.h"

#include <string.h>

enum operation {
    WORK,
    RESET_QUERIES,
    WRITE_TIMESTAMP,
    COPY_QUERIES,
    SET_EVENT,
};

/* A query pool is an array of these. Zero is a query that is not available. */
typedef uint64_t query;

struct copy {
    char *to;
    VkDeviceSize stride;
    VkQueryResultFlags flags;
};

struct command {
    enum operation operation;
    uint32_t count;
    query *queries;
    union {
        int64_t duration_ns;
        struct copy copy;
        struct ittg_sync *event;
    };
};

struct pool {
    GHashTable *buffers;
    bool protected;
};

struct buffer {
    VK_LOADER_DATA loader_data;
    struct pool *pool;
    GArray *commands;
    int pending_runs; /* Atomic. */
    bool is_recording, is_simultaneous, per_tile;
};

static struct buffer *buffer_of(VkCommandBuffer handle)
{
    return (struct buffer *)handle;
}

void ittg_commands_submit(VkCommandBuffer handle, bool protected)
{
    struct buffer *buffer = buffer_of(handle);
    if (buffer->pool->protected != protected)
        ittg_driver_offence("a batch that mixes protected and unprotected work");
    if (buffer->is_recording)
        ittg_driver_offence("a command buffer that is submitted before its end");
    if (g_atomic_int_add(&buffer->pending_runs, 1) && !buffer->is_simultaneous)
        ittg_driver_offence("a command buffer that is submitted while it is pending");
}

/* Every change to a buffer is also a use of its pool. */
static struct buffer *buffer_to_change(VkCommandBuffer handle)
{
    struct buffer *buffer = buffer_of(handle);
    ittg_driver_use_exclusively(buffer->pool);
    if (g_atomic_int_get(&buffer->pending_runs))
        ittg_driver_offence("a command buffer that is recorded or freed while it is pending");
    return buffer;
}

static void store(char *to, uint32_t index, uint64_t value, VkQueryResultFlags flags)
{
    if (flags & VK_QUERY_RESULT_64_BIT)
        memcpy(to + index * sizeof(value), &value, sizeof(value));
    else
        memcpy(to + index * sizeof(uint32_t), &(uint32_t){(uint32_t)value}, sizeof(uint32_t));
}

/* False if some were not available. */
static bool copy_queries(const query *queries, uint32_t count, struct copy copy)
{
    bool all = true;
    for (uint32_t i = 0; i < count; i++, copy.to += copy.stride) {
        all &= queries[i] != 0;
        if (queries[i])
            store(copy.to, 0, queries[i], copy.flags);
        if (copy.flags & VK_QUERY_RESULT_WITH_AVAILABILITY_BIT)
            store(copy.to, 1, queries[i] != 0, copy.flags);
    }
    return all;
}

void ittg_commands_run_locked(VkCommandBuffer handle, int64_t *now_ns)
{
    const GArray *commands = buffer_of(handle)->commands;
    for (guint i = 0; i < commands->len; i++) {
        const struct command *command = &g_array_index(commands, struct command, i);
        switch (command->operation) {
        case WORK:
            *now_ns += command->duration_ns;
            ittg_driver_sleep_locked(*now_ns);
            break;
        case RESET_QUERIES:
            memset(command->queries, 0, command->count * sizeof(query));
            break;
        case WRITE_TIMESTAMP:
            *command->queries = ittg_driver_ticks_at(*now_ns);
            break;
        case COPY_QUERIES:
            copy_queries(command->queries, command->count, command->copy);
            break;
        case SET_EVENT:
            ittg_sync_signal_locked(command->event, 1, *now_ns);
            break;
        }
    }
    g_atomic_int_add(&buffer_of(handle)->pending_runs, -1);
}

static VkResult create_query_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkQueryPool *pool)
{
    ittg_driver_call_back("vkCreateQueryPool");
    *pool = (VkQueryPool)g_new0(query, info->queryCount);
    return VK_SUCCESS;
}

static VkResult get_query_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
                                  size_t size, void *data, VkDeviceSize stride,
                                  VkQueryResultFlags flags)
{
    ITTG_DRIVER_LOCK_SCOPE();
    while (!copy_queries((query *)pool + first, count, (struct copy){data, stride, flags})) {
        if (!(flags & VK_QUERY_RESULT_WAIT_BIT))
            return VK_NOT_READY;
        ittg_driver_wait_locked(ITTG_NEVER);
    }
    return VK_SUCCESS;
}

static void free_buffer(void *buffer)
{
    g_array_unref(buffer_to_change(buffer)->commands);
    g_free(buffer);
}

static VkResult create_pool(VkDevice device, const VkCommandPoolCreateInfo *info,
                            const VkAllocationCallbacks *allocator, VkCommandPool *handle)
{
    ittg_driver_call_back("vkCreateCommandPool");
    struct pool pool = {g_hash_table_new_full(NULL, NULL, free_buffer, NULL),
                        info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT};
    *handle = g_memdup2(&pool, sizeof(pool));
    return VK_SUCCESS;
}

static void destroy_pool(VkDevice device, VkCommandPool pool,
                         const VkAllocationCallbacks *allocator)
{
    if (pool)
        g_hash_table_unref(((struct pool *)pool)->buffers);
    g_free(pool);
}

static VkResult allocate_buffers(VkDevice device, const VkCommandBufferAllocateInfo *info,
                                 VkCommandBuffer *handles)
{
    struct pool *pool = (struct pool *)info->commandPool;
    ittg_driver_use_exclusively(pool);
    for (uint32_t i = 0; i < info->commandBufferCount; i++) {
        struct buffer *buffer = ittg_dispatchable_new(sizeof(*buffer));
        buffer->commands = g_array_new(FALSE, FALSE, sizeof(struct command));
        buffer->pool = pool;
        g_hash_table_add(pool->buffers, buffer);
        handles[i] = (VkCommandBuffer)buffer;
    }
    return VK_SUCCESS;
}

static void free_buffers(VkDevice device, VkCommandPool pool, uint32_t count,
                         const VkCommandBuffer *handles)
{
    for (uint32_t i = 0; i < count; i++)
        g_hash_table_remove(((struct pool *)pool)->buffers, handles[i]);
}

static VkResult begin_buffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    const struct ittg_tile_info *tiles = NULL;
    if (info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT)
        tiles = ittg_driver_find(info->pInheritanceInfo, (VkStructureType)ITTG_TILE_SHADING_INFO);

    struct buffer *buffer = buffer_to_change(handle);
    buffer->is_recording = true;
    buffer->is_simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    buffer->per_tile = tiles && tiles->flags & ITTG_TILE_SHADING_PER_TILE;
    g_array_set_size(buffer->commands, 0);
    return VK_SUCCESS;
}

static VkResult end_buffer(VkCommandBuffer handle)
{
    buffer_to_change(handle)->is_recording = false;
    return VK_SUCCESS;
}

static void add(VkCommandBuffer handle, struct command command)
{
    const struct buffer *buffer = buffer_to_change(handle);
    if (command.queries && buffer->pool->protected)
        ittg_driver_offence("a query in a protected command buffer");
    if (command.queries && buffer->per_tile)
        ittg_driver_offence("a query during per-tile execution");
    g_array_append_val(buffer->commands, command);
}

/* These two stand for all kinds of draws and dispatches, and ignore their parameters. */
static void draw(VkCommandBuffer handle)
{
    if (ittg_driver.draw_us)
        add(handle, (struct command){WORK, .duration_ns = ittg_driver.draw_us * 1000});
}

static void dispatch(VkCommandBuffer handle)
{
    if (ittg_driver.dispatch_us)
        add(handle, (struct command){WORK, .duration_ns = ittg_driver.dispatch_us * 1000});
}

static void reset_queries(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count)
{
    add(handle, (struct command){RESET_QUERIES, count, .queries = (query *)pool + first});
}

static void write_timestamp(VkCommandBuffer handle, VkPipelineStageFlagBits stage, VkQueryPool pool,
                            uint32_t index)
{
    add(handle, (struct command){WRITE_TIMESTAMP, .queries = (query *)pool + index});
}

static void write_timestamp_2(VkCommandBuffer handle, VkPipelineStageFlags2 stages,
                              VkQueryPool pool, uint32_t index)
{
    write_timestamp(handle, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, pool, index);
}

static void copy_results(VkCommandBuffer handle, VkQueryPool pool, uint32_t first, uint32_t count,
                         VkBuffer target, VkDeviceSize offset, VkDeviceSize stride,
                         VkQueryResultFlags flags)
{
    struct copy copy = {((struct ittg_resource *)target)->bytes + offset, stride, flags};
    add(handle, (struct command){COPY_QUERIES, count, (query *)pool + first, .copy = copy});
}

static void set_event(VkCommandBuffer handle, VkEvent event, VkPipelineStageFlags stages)
{
    add(handle, (struct command){SET_EVENT, .event = (struct ittg_sync *)event});
}

static void execute(VkCommandBuffer handle, uint32_t count, const VkCommandBuffer *secondaries)
{
    ittg_driver_call_back("vkCmdExecuteCommands");
    for (uint32_t i = 0; i < count; i++) {
        const GArray *commands = buffer_of(secondaries[i])->commands;
        g_array_append_vals(buffer_of(handle)->commands, commands->data, commands->len);
    }
}

static void begin_tiles(VkCommandBuffer handle, const void *info)
{
    buffer_of(handle)->per_tile = true;
}

static void end_tiles(VkCommandBuffer handle, const void *info)
{
    buffer_of(handle)->per_tile = false;
}

const struct ittg_hook ittg_command_functions[] = {
    ITTG_HOOK(vkCreateQueryPool, create_query_pool),
    ITTG_HOOK(vkGetQueryPoolResults, get_query_results),
    ITTG_HOOK(vkCreateCommandPool, create_pool),
    ITTG_HOOK(vkDestroyCommandPool, destroy_pool),
    ITTG_HOOK(vkAllocateCommandBuffers, allocate_buffers),
    ITTG_HOOK(vkFreeCommandBuffers, free_buffers),
    ITTG_HOOK(vkBeginCommandBuffer, begin_buffer),
    ITTG_HOOK(vkEndCommandBuffer, end_buffer),
    ITTG_HOOK(vkCmdResetQueryPool, reset_queries),
    ITTG_HOOK(vkCmdWriteTimestamp, write_timestamp),
    ITTG_HOOK(vkCmdWriteTimestamp2, write_timestamp_2),
    ITTG_HOOK(vkCmdCopyQueryPoolResults, copy_results),
    ITTG_HOOK(vkCmdSetEvent, set_event),
    ITTG_HOOK(vkCmdExecuteCommands, execute),
    {"vkCmdDraw", (PFN_vkVoidFunction)draw},
    {"vkCmdClearAttachments", (PFN_vkVoidFunction)draw},
    {"vkCmdDrawIndexed", (PFN_vkVoidFunction)draw},
    {"vkCmdDrawIndirect", (PFN_vkVoidFunction)draw},
    {"vkCmdDrawIndexedIndirect", (PFN_vkVoidFunction)draw},
    {"vkCmdDrawMultiIndexedEXT", (PFN_vkVoidFunction)draw},
    {"vkCmdDrawMeshTasksEXT", (PFN_vkVoidFunction)draw},
    {"vkCmdExecuteGeneratedCommandsEXT", (PFN_vkVoidFunction)draw},
    {"vkCmdExecuteGeneratedCommandsNV", (PFN_vkVoidFunction)draw},
    {"vkCmdTraceRaysKHR", (PFN_vkVoidFunction)dispatch},
    {"vkCmdDispatch", (PFN_vkVoidFunction)dispatch},
    {"vkCmdDispatchBase", (PFN_vkVoidFunction)dispatch},
    {"vkCmdDispatchIndirect", (PFN_vkVoidFunction)dispatch},
    {"vkCmdBeginPerTileExecutionQCOM", (PFN_vkVoidFunction)begin_tiles},
    {"vkCmdEndPerTileExecutionQCOM", (PFN_vkVoidFunction)end_tiles},
    {0},
};

/*
 * The program's command pools and command buffers. Vulkan has the program serialise all use of a
 * pool and its buffers, which covers this state too.
 *
 * A buffer's slots are reset and copied within the same batch as the buffer. So they are free as
 * soon as the program may reset or free it, and need no reference count.
 */
#ifndef ITTG_LAYER_CMD_BUFFER_H
#define ITTG_LAYER_CMD_BUFFER_H

#include "layer/device.h"
#include "runtime/gpu_code.h"
#include "runtime/gpu_timing.h"
#include "runtime/gpu_waits.h"

/* Where a recording stands, with regard to render passes. */
enum ittg_vk_pass_state {
    ITTG_VK_PASS_UNKNOWN, /* It is outside, but another buffer's pass may be suspended. */
    ITTG_VK_PASS_OUTSIDE,
    ITTG_VK_PASS_INLINE,      /* The subpass takes commands. */
    ITTG_VK_PASS_SECONDARIES, /* The subpass takes only secondary buffers. */
    ITTG_VK_PASS_SUSPENDED,
};

/* One pipeline of each kind can be bound. The work of all but the first counts as dispatches. */
enum ittg_vk_pipeline_kind {
    ITTG_VK_GRAPHICS,
    ITTG_VK_COMPUTE,
    ITTG_VK_RAYS,
    ITTG_VK_PIPELINE_KINDS,
};

struct ittg_vk_counts {
    uint64_t draws, dispatches;
};

static inline void ittg_vk_counts_add(struct ittg_vk_counts *sum, struct ittg_vk_counts more)
{
    sum->draws += more.draws;
    sum->dispatches += more.dispatches;
}

/* Queries of one pool, or an event. It has a key and no pointer, as it may be destroyed first. */
struct ittg_vk_signalled_range {
    struct ittg_handle_map *map;
    uint64_t key;
    uint32_t first, count;
};

/* What starts anew with each vkBeginCommandBuffer. */
struct ittg_vk_recording {
    enum ittg_vk_pass_state place;
    bool starts_outside; /* It has shown that no pass is suspended when it starts. */
    bool continues_pass, simultaneous, will_suspend, per_tile;
    const char *why_no_stamps; /* If it may hold no stamp, this is the note for the user. */
    bool has_stamps;
    bool awaits_stamp; /* Its last mark has no stamp yet. */
    bool follows_draw; /* Nothing has run since the stamp that ended a draw. */
    VkRenderPass pass;
    uint32_t subpass, view_mask;
    uint32_t free_in_block;
    struct ittg_gpu_code_names bound[ITTG_VK_PIPELINE_KINDS];
    bool shaders_changed;                     /* The next draw takes its names from `shaders`. */
    uint64_t shaders[ITTG_GPU_STAGE_COMPUTE]; /* These are the shader objects for drawing. */
    ittg_aligned_u64 stamp_ticks;             /* It is atomic once the recording has ended. */
    struct ittg_vk_counts counts;             /* These include its secondaries'. */
};

struct ittg_vk_cmd_buffer {
    VkCommandBuffer handle;
    struct ittg_vk_device *device;
    struct ittg_vk_cmd_pool *pool;
    struct ittg_vk_cmd_buffer *previous, *next; /* These link the buffers of the pool. */
    uint32_t name;       /* It is atomic: one thread may name what another submits. */
    uint32_t layer_name; /* If a layer above made its pool: the name for its submissions. */
    bool secondary;
    bool untimed;      /* It holds no stamp: for its queue, protection or owner, or the detail. */
    bool single_queue; /* Its family has one queue, so it never runs twice at once. */

    struct ittg_vk_recording recording;
    ittg_gpu_marks marks; /* These include its secondaries'. */
    ittg_vk_slot_blocks blocks;
    ITTG_VECTOR(struct ittg_vk_signalled_range) signalled; /* These include its secondaries'. */
    ITTG_VECTOR(char) recent_labels; /* The texts of the open labels begun since the last pass. */
    uint64_t planned_in; /* The last segment of a submit plan to hold it, under a queue's lock. */
};

/* NULL if the layer had no memory to follow the buffer. */
static inline struct ittg_vk_cmd_buffer *ittg_vk_cmd_buffer_of(struct ittg_vk_device *device,
                                                               VkCommandBuffer handle)
{
    return ittg_handle_map_find(&device->buffers, ITTG_HANDLE_KEY(handle));
}

/* The same, but also NULL for a buffer that can hold no stamp at all. */
static inline struct ittg_vk_cmd_buffer *ittg_vk_cmd_buffer_timed(struct ittg_vk_device *device,
                                                                  VkCommandBuffer handle)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_of(device, handle);
    return buffer && !buffer->untimed ? buffer : NULL;
}

/* The name for its submissions if it is an overlay's; else zero. The buffer may be NULL. */
static inline uint32_t ittg_vk_cmd_buffer_overlay(const struct ittg_vk_cmd_buffer *buffer)
{
    return buffer && buffer->layer_name && ittg_vk_overlays_are_known(&buffer->device->overlays)
               ? buffer->layer_name
               : 0;
}

/* The time that its stamps took to record, which counts only once however often it runs. */
static inline uint64_t ittg_vk_cmd_buffer_take_stamp_ticks(struct ittg_vk_cmd_buffer *buffer)
{
    return __atomic_exchange_n(&buffer->recording.stamp_ticks, 0, __ATOMIC_RELAXED);
}

void ittg_vk_cmd_pool_add(struct ittg_vk_device *device, VkCommandPool handle,
                          const VkCommandPoolCreateInfo *info, const void *caller);
void ittg_vk_cmd_pool_reset(struct ittg_vk_device *device, VkCommandPool handle);
void ittg_vk_cmd_pool_forget(struct ittg_vk_device *device, VkCommandPool handle);

void ittg_vk_cmd_buffers_add(struct ittg_vk_device *device, const VkCommandBufferAllocateInfo *info,
                             const VkCommandBuffer *handles);
void ittg_vk_cmd_buffers_forget(struct ittg_vk_device *device, uint32_t count,
                                const VkCommandBuffer *handles);
void ittg_vk_cmd_buffers_finish(struct ittg_vk_device *device);

/* Returns what ittg_vk_cmd_buffer_timed would. */
struct ittg_vk_cmd_buffer *ittg_vk_cmd_buffer_reset(struct ittg_vk_device *device,
                                                    VkCommandBuffer handle);
void ittg_vk_cmd_buffer_set_name(struct ittg_vk_device *device, uint64_t key, const char *text);

static inline uint32_t ittg_vk_cmd_buffer_name(const struct ittg_vk_cmd_buffer *buffer)
{
    return __atomic_load_n(&buffer->name, __ATOMIC_RELAXED);
}

#endif

/*
 * The program's command pools and command buffers. Vulkan has the program serialise all use of a
 * pool and its buffers, which covers this state too.
 *
 * A buffer's slots are reset and copied within the same batch as the buffer. So they are free as
 * soon as the program may reset or free it, and need no reference count.
 */
#ifndef ITTG_LAYER_BUFFERS_H
#define ITTG_LAYER_BUFFERS_H

#include "layer/device.h"
#include "layer/marks.h"

/* Where a recording stands, with regard to render passes. */
enum ittg_place {
    ITTG_PLACE_UNKNOWN, /* Outside, but perhaps while another buffer's pass is suspended. */
    ITTG_PLACE_OUTSIDE,
    ITTG_PLACE_INLINE,      /* In a subpass that takes commands. */
    ITTG_PLACE_SECONDARIES, /* In a subpass that takes only secondary buffers. */
    ITTG_PLACE_SUSPENDED,
};

/* Each has a pipeline of its own bound. All but the first count as dispatches. */
enum ittg_shader_work {
    ITTG_GRAPHICS,
    ITTG_COMPUTE,
    ITTG_RAYS,
    ITTG_SHADER_WORK_KINDS,
};

struct ittg_counts {
    uint64_t draws, dispatches;
};

static inline void ittg_counts_add(struct ittg_counts *sum, struct ittg_counts more)
{
    sum->draws += more.draws;
    sum->dispatches += more.dispatches;
}

/* What starts anew with each vkBeginCommandBuffer. */
struct ittg_recording {
    enum ittg_place place;
    bool starts_outside; /* It has shown that no pass is suspended when it starts. */
    bool continues_pass;
    bool simultaneous;
    const char *stampless; /* If not NULL, why it may hold no stamp. */
    bool has_stamps;
    bool awaits_stamp; /* Its last mark has none yet. */
    bool will_suspend;
    bool per_tile;
    bool follows_draw; /* Nothing has run since the stamp that ended a draw. */
    VkRenderPass pass;
    uint32_t subpass, view_mask;
    uint32_t free_in_block;
    uint32_t pipeline_names[ITTG_SHADER_WORK_KINDS];
    struct ittg_counts counts; /* With those of the secondaries that it executes. */
};

struct ittg_buffer {
    VkCommandBuffer handle;
    struct ittg_pool *pool;
    struct ittg_buffer *previous, *next; /* In the pool. */
    uint32_t name;                       /* Atomic: it may be named while another thread submits. */
    bool secondary;
    bool only_counted; /* It can hold no stamp at all: it is protected, or its queue untimed. */
    bool single_queue; /* Its family has one queue, so it never runs twice at once. */

    struct ittg_recording recording;
    ittg_marks marks; /* With those of the secondaries that it executes. */
    ittg_blocks blocks;
    ITTG_VECTOR(char) fresh_labels; /* Texts of the open labels begun since the last pass. */
    uint64_t planned_in;            /* The planner's, under the queue's lock, if `has_stamps`. */
};

/* At the level of calls, every buffer has this state. */
static inline struct ittg_buffer *ittg_counted_buffer_of(struct ittg_device *device,
                                                         VkCommandBuffer handle)
{
    return ittg_handle_map_find(&device->buffers, ITTG_KEY(handle));
}

/* NULL for a buffer that can hold no stamp at all. */
static inline struct ittg_buffer *ittg_buffer_of(struct ittg_device *device, VkCommandBuffer handle)
{
    struct ittg_buffer *buffer = ittg_counted_buffer_of(device, handle);
    return buffer && !buffer->only_counted ? buffer : NULL;
}

void ittg_pool_add(struct ittg_device *device, VkCommandPool handle,
                   const VkCommandPoolCreateInfo *info);
void ittg_pool_reset(struct ittg_device *device, VkCommandPool handle);
void ittg_pool_forget(struct ittg_device *device, VkCommandPool handle);

void ittg_buffers_add(struct ittg_device *device, const VkCommandBufferAllocateInfo *info,
                      const VkCommandBuffer *handles);
void ittg_buffers_forget(struct ittg_device *device, uint32_t count,
                         const VkCommandBuffer *handles);
void ittg_buffers_finish(struct ittg_device *device);

/* Returns the buffer, as ittg_buffer_of does. */
struct ittg_buffer *ittg_buffer_reset(struct ittg_device *device, VkCommandBuffer handle);
void ittg_buffer_name(struct ittg_device *device, uint64_t key, const char *text);

static inline uint32_t ittg_buffer_span_name(const struct ittg_buffer *buffer)
{
    return __atomic_load_n(&buffer->name, __ATOMIC_RELAXED);
}

#endif

#include "layer/recording.h"

#include "layer/create_info.h"
#include "layer/newer.h"
#include "runtime/runtime.h"

#include <stdio.h>
#include <string.h>

static const char within_tile[] = "GPU times are left out inside per-tile execution";
static const char simultaneous_secondary[] =
    "GPU times are left out inside simultaneous-use secondary command buffers";
static const char simultaneous_primary[] =
    "GPU times are left out inside simultaneous-use command buffers that can run on several "
    "queues, or that resume a pass";

static void add_mark(struct ittg_buffer *buffer, enum ittg_mark_kind kind, uint32_t name)
{
    if (!ITTG_VECTOR_PUSH(&buffer->marks, (struct ittg_mark){.kind = kind, .value = name}))
        ittg_lose(1);
    buffer->recording.awaits_stamp = true;
    buffer->recording.follows_draw = false;
}

static uint32_t take_slots(struct ittg_device *device, struct ittg_buffer *buffer, uint32_t width)
{
    struct ittg_recording *recording = &buffer->recording;
    if (ittg_has_finished())
        return ITTG_NO_SLOT;
    if (recording->stampless || recording->per_tile) {
        ittg_note(recording->stampless ? recording->stampless : within_tile);
        return ITTG_NO_SLOT;
    }
    if (recording->free_in_block < width) {
        if (!ittg_slots_take(device, &buffer->blocks)) {
            ittg_note("Some GPU times are missing: the layer ran out of timestamp slots");
            ittg_lose(1);
            return ITTG_NO_SLOT;
        }
        recording->free_in_block = ITTG_BLOCK_SLOTS;
    }
    uint32_t slot = buffer->blocks.items[buffer->blocks.count - 1] + ITTG_BLOCK_SLOTS -
                    recording->free_in_block;
    recording->free_in_block -= width;
    return slot;
}

static void stamp_if_legal(struct ittg_device *device, struct ittg_buffer *buffer)
{
    struct ittg_recording *recording = &buffer->recording;
    bool inside = recording->place == ITTG_PLACE_INLINE;
    if (!recording->awaits_stamp || (!inside && recording->place != ITTG_PLACE_OUTSIDE))
        return;

    /* The mark's room comes first: a slot that is written must also be reset at each submit. */
    if (!ITTG_VECTOR_RESERVE(&buffer->marks, buffer->marks.count + 1))
        return;
    uint16_t width = inside && recording->view_mask ? __builtin_popcount(recording->view_mask) : 1;
    uint32_t slot = take_slots(device, buffer, width);
    buffer->marks.items[buffer->marks.count++] = (struct ittg_mark){ITTG_MARK_STAMP, width, slot};
    recording->awaits_stamp = false;
    if (slot != ITTG_NO_SLOT) {
        ittg_slots_stamp(device, buffer->handle, slot, inside);
        recording->has_stamps = true;
    }
}

static void add_stamped_mark(struct ittg_device *device, struct ittg_buffer *buffer,
                             enum ittg_mark_kind kind, uint32_t name)
{
    add_mark(buffer, kind, name);
    stamp_if_legal(device, buffer);
}

static void show_outside(struct ittg_recording *recording)
{
    if (recording->place == ITTG_PLACE_UNKNOWN) {
        recording->place = ITTG_PLACE_OUTSIDE;
        recording->starts_outside = true;
    }
}

/* It could run twice within one suspended pass, with no place to reset its slots in between. */
static void show_resuming(struct ittg_recording *recording)
{
    if (recording->place == ITTG_PLACE_UNKNOWN && recording->simultaneous && !recording->stampless)
        recording->stampless = simultaneous_primary;
}

static uint32_t inherited_view_mask(struct ittg_device *device,
                                    const VkCommandBufferInheritanceInfo *inherited)
{
    if (inherited->renderPass)
        return ittg_render_pass_view_mask(&device->objects, inherited->renderPass,
                                          inherited->subpass);
    const VkCommandBufferInheritanceRenderingInfo *rendering = ittg_chain_find(
        inherited->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    return rendering ? rendering->viewMask : 0;
}

void ittg_recording_begin(struct ittg_device *device, VkCommandBuffer handle,
                          const VkCommandBufferBeginInfo *info)
{
    struct ittg_buffer *buffer = ittg_buffer_reset(device, handle);
    if (!buffer)
        return;

    /* Two runs that nothing separates would write the same slots. */
    struct ittg_recording *recording = &buffer->recording;
    recording->simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    if (recording->simultaneous && (buffer->secondary || !buffer->single_queue))
        recording->stampless = buffer->secondary ? simultaneous_secondary : simultaneous_primary;

    if (buffer->secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) {
        recording->place = ITTG_PLACE_INLINE;
        recording->continues_pass = true;
        recording->view_mask = inherited_view_mask(device, info->pInheritanceInfo);
        const struct ittg_tile_shading *tiles =
            ittg_chain_find(info->pInheritanceInfo->pNext, ITTG_STRUCTURE_TYPE_TILE_SHADING);
        recording->per_tile = tiles && tiles->flags & ITTG_PER_TILE_EXECUTION_BIT;
    } else if (!device->has_dynamic_rendering) {
        show_outside(recording);
    }
    if (buffer->secondary)
        add_stamped_mark(device, buffer, ITTG_MARK_BUFFER_BEGIN, 0);
}

void ittg_recording_end(struct ittg_device *device, VkCommandBuffer handle)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (buffer && buffer->secondary)
        add_stamped_mark(device, buffer, ITTG_MARK_BUFFER_END, 0);
}

void ittg_recording_work(struct ittg_device *device, VkCommandBuffer handle, bool outside)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (!buffer)
        return;
    buffer->recording.follows_draw = false;
    if (outside && buffer->recording.place == ITTG_PLACE_UNKNOWN) {
        show_outside(&buffer->recording);
        stamp_if_legal(device, buffer);
    }
}

void ittg_recording_per_tile(struct ittg_device *device, VkCommandBuffer handle, bool per_tile)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (buffer) {
        buffer->recording.per_tile = per_tile;
        buffer->recording.follows_draw = false;
    }
}

static enum ittg_category category_of(enum ittg_shader_work kind)
{
    return kind == ITTG_GRAPHICS ? ITTG_CATEGORY_GPU_DRAW : ITTG_CATEGORY_GPU_DISPATCH;
}

void ittg_bind_pipeline(struct ittg_device *device, VkCommandBuffer handle,
                        VkPipelineBindPoint point, VkPipeline pipeline)
{
    static const VkPipelineBindPoint points[ITTG_SHADER_WORK_KINDS] = {
        VK_PIPELINE_BIND_POINT_GRAPHICS, VK_PIPELINE_BIND_POINT_COMPUTE,
        VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR};
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    for (enum ittg_shader_work kind = 0; buffer && kind < ITTG_SHADER_WORK_KINDS; kind++) {
        if (points[kind] == point)
            buffer->recording.pipeline_names[kind] =
                ittg_object_span_name(&device->objects, &device->objects.pipelines,
                                      ITTG_KEY(pipeline), category_of(kind));
    }
}

void ittg_bind_shaders(struct ittg_device *device, VkCommandBuffer handle, uint32_t count,
                       const VkShaderStageFlagBits *stages)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    for (uint32_t i = 0; buffer && i < count; i++) {
        bool computes = stages[i] == VK_SHADER_STAGE_COMPUTE_BIT;
        buffer->recording.pipeline_names[computes ? ITTG_COMPUTE : ITTG_GRAPHICS] = 0;
    }
}

static uint32_t shader_work_name(const struct ittg_recording *recording, enum ittg_shader_work kind,
                                 struct ittg_call *call)
{
    uint32_t name = recording->pipeline_names[kind];
    if (!name)
        name = __atomic_load_n(&call->gpu_name, __ATOMIC_RELAXED);
    if (!name) {
        name = ittg_name(category_of(kind), NULL, call->text);
        __atomic_store_n(&call->gpu_name, name, __ATOMIC_RELAXED);
    }
    return name;
}

struct ittg_buffer *ittg_shader_work_begin(struct ittg_device *device, VkCommandBuffer handle,
                                           enum ittg_shader_work kind, struct ittg_call *call)
{
    if (device->detail < ITTG_DETAIL_CALLS) {
        ittg_recording_work(device, handle, true);
        return NULL;
    }
    struct ittg_buffer *buffer = ittg_counted_buffer_of(device, handle);
    if (!buffer)
        return NULL;
    struct ittg_recording *recording = &buffer->recording;
    ++*(kind == ITTG_GRAPHICS ? &recording->counts.draws : &recording->counts.dispatches);
    ittg_marks *marks = &buffer->marks;
    if (buffer->only_counted || !ITTG_VECTOR_RESERVE(marks, marks->count + 1))
        return NULL;

    /* One stamp ends a draw and begins the next, which halves what the GPU has to do. */
    bool shares_stamp = recording->follows_draw;
    show_outside(recording);
    add_mark(buffer, ITTG_MARK_SHADER_WORK_BEGIN, shader_work_name(recording, kind, call));
    if (shares_stamp) {
        ITTG_SWAP(marks->items[marks->count - 2], marks->items[marks->count - 1]);
        recording->awaits_stamp = false;
    }
    stamp_if_legal(device, buffer);
    return buffer;
}

void ittg_shader_work_end(struct ittg_device *device, struct ittg_buffer *buffer)
{
    if (!buffer)
        return;
    struct ittg_recording *recording = &buffer->recording;
    add_stamped_mark(device, buffer, ITTG_MARK_SHADER_WORK_END, 0);
    recording->follows_draw = recording->place == ITTG_PLACE_INLINE && !recording->awaits_stamp;
}

static void append_secondary(struct ittg_buffer *buffer, const struct ittg_buffer *secondary)
{
    ittg_marks *marks = &buffer->marks;
    uint32_t count = secondary->marks.count;
    if (!count || !ITTG_VECTOR_RESERVE(marks, (size_t)marks->count + count)) {
        ittg_lose(count);
        return;
    }
    memcpy(marks->items + marks->count, secondary->marks.items, count * sizeof(*marks->items));
    if (marks->items[marks->count].kind == ITTG_MARK_BUFFER_BEGIN)
        marks->items[marks->count].value = ittg_buffer_span_name(secondary);
    marks->count += count;
    buffer->recording.has_stamps |= secondary->recording.has_stamps;
    buffer->recording.awaits_stamp = secondary->recording.awaits_stamp;
}

void ittg_recording_execute(struct ittg_device *device, VkCommandBuffer handle, uint32_t count,
                            const VkCommandBuffer *secondaries)
{
    struct ittg_buffer *buffer = ittg_counted_buffer_of(device, handle);
    if (!buffer)
        return;

    struct ittg_recording *recording = &buffer->recording;
    recording->follows_draw = false;
    for (uint32_t i = 0; i < count; i++) {
        const struct ittg_buffer *secondary = ittg_counted_buffer_of(device, secondaries[i]);
        if (secondary)
            ittg_counts_add(&recording->counts, secondary->recording.counts);
        if (!secondary || secondary->only_counted)
            continue;
        /* A stamp made now runs ahead of all the secondaries of this call. */
        if (secondary->recording.starts_outside) {
            show_outside(recording);
            if (i == 0)
                stamp_if_legal(device, buffer);
        }
        append_secondary(buffer, secondary);
        if (!secondary->recording.continues_pass &&
            secondary->recording.place != ITTG_PLACE_UNKNOWN) {
            show_resuming(recording);
            recording->place = secondary->recording.place;
        }
    }
}

/* Where the text of the innermost fresh label starts. There is at least one. */
static uint32_t innermost_fresh_label(const struct ittg_buffer *buffer)
{
    const char *texts = buffer->fresh_labels.items;
    const char *previous_end = memrchr(texts, '\0', buffer->fresh_labels.count - 1);
    return previous_end ? (uint32_t)(previous_end + 1 - texts) : 0;
}

/* A mere pause is no reason to go without: the buffer may be submitted after it. */
static uint32_t name_unless_finished(enum ittg_category category, const char *text)
{
    return ittg_has_finished() ? 0 : ittg_name(category, NULL, text);
}

static uint32_t pass_name(const char *text)
{
    return name_unless_finished(ITTG_CATEGORY_GPU_PASS, text);
}

/* `name` is the pass's own, or zero. An older label is about more than this pass. */
static void begin_pass(struct ittg_device *device, struct ittg_buffer *buffer, uint32_t name,
                       struct ittg_handle_map *targets, uint64_t target, VkExtent2D size)
{
    if (!name && buffer->fresh_labels.count)
        name = pass_name(buffer->fresh_labels.items + innermost_fresh_label(buffer));
    if (!name)
        name = ittg_object_span_name(&device->objects, targets, target, ITTG_CATEGORY_GPU_PASS);
    if (!name) {
        char text[48];
        snprintf(text, sizeof(text), "render pass %ux%u", size.width, size.height);
        name = pass_name(text);
    }
    show_outside(&buffer->recording);
    add_stamped_mark(device, buffer, ITTG_MARK_PASS_BEGIN, name);
}

static void enter_subpass(struct ittg_device *device, struct ittg_recording *recording,
                          VkSubpassContents contents)
{
    bool is_inline =
        contents == VK_SUBPASS_CONTENTS_INLINE || contents == ITTG_SUBPASS_CONTENTS_BOTH;
    recording->place = is_inline ? ITTG_PLACE_INLINE : ITTG_PLACE_SECONDARIES;
    recording->view_mask =
        ittg_render_pass_view_mask(&device->objects, recording->pass, recording->subpass);
}

void ittg_pass_begin(struct ittg_device *device, VkCommandBuffer handle,
                     const VkRenderPassBeginInfo *info, VkSubpassContents contents)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (!buffer)
        return;
    struct ittg_objects *objects = &device->objects;
    begin_pass(device, buffer,
               ittg_object_span_name(objects, &objects->render_passes, ITTG_KEY(info->renderPass),
                                     ITTG_CATEGORY_GPU_PASS),
               &objects->framebuffers, ITTG_KEY(info->framebuffer), info->renderArea.extent);

    struct ittg_recording *recording = &buffer->recording;
    recording->pass = info->renderPass;
    recording->subpass = 0;
    recording->will_suspend = false;
    enter_subpass(device, recording, contents);
}

void ittg_pass_next(struct ittg_device *device, VkCommandBuffer handle, VkSubpassContents contents)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (!buffer)
        return;
    buffer->recording.subpass++;
    buffer->recording.follows_draw = false;
    enter_subpass(device, &buffer->recording, contents);
    stamp_if_legal(device, buffer);
}

void ittg_pass_end(struct ittg_device *device, VkCommandBuffer handle)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (!buffer)
        return;
    bool suspends = buffer->recording.will_suspend;
    buffer->fresh_labels.count = 0;
    buffer->recording.follows_draw = false;
    buffer->recording.place = suspends ? ITTG_PLACE_SUSPENDED : ITTG_PLACE_OUTSIDE;
    if (!suspends)
        add_stamped_mark(device, buffer, ITTG_MARK_PASS_END, 0);
}

static VkImageView first_view(const VkRenderingInfo *info)
{
    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        if (info->pColorAttachments[i].imageView)
            return info->pColorAttachments[i].imageView;
    }
    return info->pDepthAttachment ? info->pDepthAttachment->imageView : VK_NULL_HANDLE;
}

void ittg_rendering_begin(struct ittg_device *device, PFN_vkCmdBeginRendering next,
                          VkCommandBuffer handle, const VkRenderingInfo *info)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (buffer && info->flags & VK_RENDERING_RESUMING_BIT) {
        /* The end of the buffer before, and the begin of this one, await a stamp too. */
        buffer->recording.awaits_stamp |= buffer->recording.place == ITTG_PLACE_UNKNOWN;
        show_resuming(&buffer->recording);
    } else if (buffer) {
        begin_pass(device, buffer, 0, &device->objects.image_views, ITTG_KEY(first_view(info)),
                   info->renderArea.extent);
    }
    next(handle, info);
    if (!buffer)
        return;

    struct ittg_recording *recording = &buffer->recording;
    bool is_inline = !(info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) ||
                     info->flags & ITTG_RENDERING_CONTENTS_INLINE_BIT;
    recording->place = is_inline ? ITTG_PLACE_INLINE : ITTG_PLACE_SECONDARIES;
    recording->view_mask = info->viewMask;
    recording->will_suspend = info->flags & VK_RENDERING_SUSPENDING_BIT;
    stamp_if_legal(device, buffer);
}

static const char *label_text(const char *text)
{
    return text && *text ? text : "(unnamed)";
}

uint32_t ittg_label_name(const char *text)
{
    return name_unless_finished(ITTG_CATEGORY_GPU_LABEL, label_text(text));
}

void ittg_label_begin(struct ittg_device *device, VkCommandBuffer handle, const char *text)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (!buffer)
        return;
    add_stamped_mark(device, buffer, ITTG_MARK_LABEL_BEGIN, ittg_label_name(text));

    size_t length = strnlen(label_text(text), ITTG_MAX_TEXT);
    if (ITTG_VECTOR_RESERVE(&buffer->fresh_labels, buffer->fresh_labels.count + length + 1)) {
        char *copy = buffer->fresh_labels.items + buffer->fresh_labels.count;
        *(char *)mempcpy(copy, label_text(text), length) = '\0';
        buffer->fresh_labels.count += length + 1;
    }
}

void ittg_label_insert(struct ittg_device *device, VkCommandBuffer handle, const char *text)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (buffer)
        add_stamped_mark(device, buffer, ITTG_MARK_LABEL_POINT, ittg_label_name(text));
}

void ittg_label_end(struct ittg_device *device, VkCommandBuffer handle)
{
    struct ittg_buffer *buffer = ittg_buffer_of(device, handle);
    if (!buffer)
        return;
    add_stamped_mark(device, buffer, ITTG_MARK_LABEL_END, 0);
    if (buffer->fresh_labels.count)
        buffer->fresh_labels.count = innermost_fresh_label(buffer);
}

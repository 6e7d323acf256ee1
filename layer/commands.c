#include "layer/commands.h"

#include "layer/create_info.h"
#include "layer/marks.h"
#include "layer/newer_extensions.h"
#include "layer/objects.h"
#include "layer/pipelines.h"
#include "layer/signals.h"

#include <string.h>

static const char within_tile[] = "GPU times are left out inside per-tile execution";
static const char simultaneous_secondary[] =
    "GPU times are left out inside simultaneous-use secondary command buffers";
static const char simultaneous_primary[] =
    "GPU times are left out inside simultaneous-use command buffers that can run on several "
    "queues, or that resume a pass";

static void add_mark(struct ittg_vk_cmd_buffer *buffer, struct ittg_gpu_mark mark)
{
    if (!ITTG_VECTOR_PUSH(&buffer->marks, mark))
        ittg_vk_marks_lose(1);
    buffer->recording.awaits_stamp = true;
    buffer->recording.follows_draw = false;
}

static uint32_t take_slots(struct ittg_vk_cmd_buffer *buffer, uint32_t width)
{
    struct ittg_vk_recording *recording = &buffer->recording;
    if (ittg_run_has_finished())
        return ITTG_GPU_NO_SLOT;
    if (recording->why_no_stamps || recording->per_tile) {
        ittg_define_note(recording->why_no_stamps ? recording->why_no_stamps : within_tile);
        return ITTG_GPU_NO_SLOT;
    }
    if (recording->free_in_block < width) {
        if (!ittg_vk_slots_take_block(&buffer->device->slots, &buffer->blocks)) {
            ittg_define_note("Some GPU times are missing: the layer ran out of timestamp slots");
            ittg_vk_marks_lose(1);
            return ITTG_GPU_NO_SLOT;
        }
        recording->free_in_block = ITTG_VK_BLOCK_SLOTS;
    }
    uint32_t slot = buffer->blocks.items[buffer->blocks.count - 1] + ITTG_VK_BLOCK_SLOTS -
                    recording->free_in_block;
    recording->free_in_block -= width;
    return slot;
}

static void stamp_if_legal(struct ittg_vk_cmd_buffer *buffer)
{
    struct ittg_vk_recording *recording = &buffer->recording;
    bool inside = recording->place == ITTG_VK_PASS_INLINE;
    if (!recording->awaits_stamp || (!inside && recording->place != ITTG_VK_PASS_OUTSIDE))
        return;

    /* The mark's room comes first: a slot that is written must also be reset at each submit. */
    if (!ITTG_VECTOR_RESERVE(&buffer->marks, buffer->marks.count + 1))
        return;
    uint16_t width = inside && recording->view_mask ? __builtin_popcount(recording->view_mask) : 1;
    uint32_t slot = take_slots(buffer, width);
    if (slot != ITTG_GPU_NO_SLOT) {
        ittg_vk_slots_stamp(&buffer->device->slots, buffer->handle, slot, inside);
        recording->has_stamps = true;
    }
    buffer->marks.items[buffer->marks.count++] =
        (struct ittg_gpu_mark){ITTG_GPU_MARK_STAMP, .slot_count = width, .slot = slot};
    recording->awaits_stamp = false;
}

static void add_stamped_mark(struct ittg_vk_cmd_buffer *buffer, struct ittg_gpu_mark mark)
{
    add_mark(buffer, mark);
    stamp_if_legal(buffer);
}

static void learn_outside_pass(struct ittg_vk_recording *recording)
{
    if (recording->place == ITTG_VK_PASS_UNKNOWN) {
        recording->place = ITTG_VK_PASS_OUTSIDE;
        recording->starts_outside = true;
    }
}

/* A buffer that starts by resuming a pass could run twice within that pass, with no place to reset
 * its slots in between. */
static void learn_resumes_pass(struct ittg_vk_recording *recording)
{
    if (recording->place == ITTG_VK_PASS_UNKNOWN && recording->simultaneous &&
        !recording->why_no_stamps)
        recording->why_no_stamps = simultaneous_primary;
}

static uint32_t inherited_view_mask(struct ittg_vk_device *device,
                                    const VkCommandBufferInheritanceInfo *inherited)
{
    if (inherited->renderPass)
        return ittg_vk_object_view_mask(device, inherited->renderPass, inherited->subpass);
    const VkCommandBufferInheritanceRenderingInfo *rendering = ittg_vk_chain_find(
        inherited->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    return rendering ? rendering->viewMask : 0;
}

void ittg_vk_commands_begin(struct ittg_vk_device *device, VkCommandBuffer handle,
                            const VkCommandBufferBeginInfo *info)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_reset(device, handle);
    if (!buffer)
        return;

    /* Two runs that nothing separates would write the same slots. */
    struct ittg_vk_recording *recording = &buffer->recording;
    recording->simultaneous = info->flags & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    if (recording->simultaneous && (buffer->secondary || !buffer->single_queue))
        recording->why_no_stamps =
            buffer->secondary ? simultaneous_secondary : simultaneous_primary;

    if (buffer->secondary && info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT) {
        recording->place = ITTG_VK_PASS_INLINE;
        recording->continues_pass = true;
        recording->view_mask = inherited_view_mask(device, info->pInheritanceInfo);
        const struct ittg_vk_tile_shading *tiles =
            ittg_vk_chain_find(info->pInheritanceInfo->pNext, ITTG_VK_TYPE_TILE_SHADING);
        recording->per_tile = tiles && tiles->flags & ITTG_VK_PER_TILE_EXECUTION_BIT;
    } else if (!device->has_dynamic_rendering) {
        learn_outside_pass(recording);
    }
    if (buffer->secondary)
        add_stamped_mark(buffer, ITTG_GPU_BEGIN(ITTG_GPU_SPAN_BUFFER, 0));
}

void ittg_vk_commands_end(struct ittg_vk_cmd_buffer *buffer)
{
    if (buffer->secondary)
        add_stamped_mark(buffer, ITTG_GPU_END(ITTG_GPU_SPAN_BUFFER, 0));
}

void ittg_vk_commands_other_work(struct ittg_vk_cmd_buffer *buffer, bool outside)
{
    buffer->recording.follows_draw = false;
    if (outside && buffer->recording.place == ITTG_VK_PASS_UNKNOWN) {
        learn_outside_pass(&buffer->recording);
        stamp_if_legal(buffer);
    }
}

void ittg_vk_commands_set_per_tile(struct ittg_vk_cmd_buffer *buffer, bool per_tile)
{
    buffer->recording.per_tile = per_tile;
    buffer->recording.follows_draw = false;
}

/* ITTG_VK_PIPELINE_KINDS for a bind point that the layer does not know. */
static enum ittg_vk_pipeline_kind kind_at(VkPipelineBindPoint point)
{
    static const VkPipelineBindPoint points[ITTG_VK_PIPELINE_KINDS] = {
        VK_PIPELINE_BIND_POINT_GRAPHICS, VK_PIPELINE_BIND_POINT_COMPUTE,
        VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR};
    enum ittg_vk_pipeline_kind kind = 0;
    while (kind < ITTG_VK_PIPELINE_KINDS && points[kind] != point)
        kind++;
    return kind;
}

static void bind(struct ittg_vk_recording *recording, enum ittg_vk_pipeline_kind kind,
                 struct ittg_gpu_code_names names)
{
    recording->bound[kind] = names;
    if (kind == ITTG_VK_GRAPHICS) {
        recording->shaders_changed = false;
        memset(recording->shaders, 0, sizeof(recording->shaders));
    }
}

void ittg_vk_commands_bind_pipeline(struct ittg_vk_cmd_buffer *buffer, VkPipelineBindPoint point,
                                    VkPipeline pipeline)
{
    enum ittg_vk_pipeline_kind kind = kind_at(point);
    if (kind < ITTG_VK_PIPELINE_KINDS)
        bind(&buffer->recording, kind,
             ittg_vk_pipeline_names(buffer->device, pipeline, kind != ITTG_VK_GRAPHICS));
}

void ittg_vk_commands_bind_shaders(struct ittg_vk_cmd_buffer *buffer, uint32_t count,
                                   const VkShaderStageFlagBits *stages, const void *shaders)
{
    struct ittg_vk_recording *recording = &buffer->recording;
    for (uint32_t i = 0; i < count; i++) {
        enum ittg_gpu_stage stage = ittg_vk_stage_of(stages[i]);
        uint64_t shader = shaders ? ittg_vk_handle_at(shaders, i) : 0;
        if (stage == ITTG_GPU_STAGE_COMPUTE) {
            bind(recording, ITTG_VK_COMPUTE,
                 ittg_vk_shader_names(buffer->device, &shader, 1, true));
        } else if (stage < ITTG_GPU_STAGE_COMPUTE) {
            recording->shaders[stage] = shader;
            recording->shaders_changed = true;
        }
    }
}

/* Commands that choose their own pipelines also leave the binding undefined. */
static void unbind(struct ittg_vk_device *device, VkCommandBuffer handle,
                   enum ittg_vk_pipeline_kind kind)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_timed(device, handle);
    if (buffer)
        bind(&buffer->recording, kind, (struct ittg_gpu_code_names){0});
}

enum ittg_vk_pipeline_kind ittg_vk_commands_generate(struct ittg_vk_device *device,
                                                     VkCommandBuffer handle, const void *info)
{
    struct ittg_vk_generated_commands commands;
    memcpy(&commands, info, sizeof(commands));
    enum ittg_vk_pipeline_kind kind =
        commands.shaderStages & VK_SHADER_STAGE_COMPUTE_BIT      ? ITTG_VK_COMPUTE
        : commands.shaderStages & VK_SHADER_STAGE_RAYGEN_BIT_KHR ? ITTG_VK_RAYS
                                                                 : ITTG_VK_GRAPHICS;
    if (commands.indirectExecutionSet)
        unbind(device, handle, kind);
    return kind;
}

enum ittg_vk_pipeline_kind ittg_vk_commands_generate_nv(struct ittg_vk_device *device,
                                                        VkCommandBuffer handle,
                                                        const VkGeneratedCommandsInfoNV *info)
{
    enum ittg_vk_pipeline_kind kind = info->pipelineBindPoint == VK_PIPELINE_BIND_POINT_GRAPHICS
                                          ? ITTG_VK_GRAPHICS
                                          : ITTG_VK_COMPUTE;
    if (!info->pipeline)
        unbind(device, handle, kind);
    return kind;
}

struct ittg_draw_facts ittg_vk_multi_draw_size(enum ittg_draw_unit unit, uint32_t count,
                                               const void *draws, uint32_t stride,
                                               uint32_t instances)
{
    size_t offset = offsetof(VkMultiDrawInfoEXT, vertexCount);
    uint64_t total = 0;

    _Static_assert(offsetof(VkMultiDrawInfoEXT, vertexCount) ==
                       offsetof(VkMultiDrawIndexedInfoEXT, indexCount),
                   "one loop reads both");
    for (uint32_t i = 0; i < count; i++, offset += stride)
        total += *(const uint32_t *)((const char *)draws + offset);
    return ittg_gpu_draw_size(unit, total, instances);
}

static uint32_t command_name(enum ittg_vk_pipeline_kind kind, struct ittg_vk_call *call)
{
    bool dispatches = kind != ITTG_VK_GRAPHICS;
    uint32_t name = __atomic_load_n(&call->gpu_names[dispatches], __ATOMIC_RELAXED);
    if (!name) {
        name = ittg_define_name(dispatches ? ITTG_CATEGORY_GPU_DISPATCH : ITTG_CATEGORY_GPU_DRAW,
                                NULL, call->text);
        __atomic_store_n(&call->gpu_names[dispatches], name, __ATOMIC_RELAXED);
    }
    return name;
}

static void stamp_draw(struct ittg_vk_cmd_buffer *buffer)
{
    uint64_t begin_ticks = ittg_clock_now();
    stamp_if_legal(buffer);
    buffer->recording.stamp_ticks += ittg_gpu_stamp_ticks_since(begin_ticks);
}

struct ittg_vk_cmd_buffer *ittg_vk_commands_begin_shaders(struct ittg_vk_device *device,
                                                          VkCommandBuffer handle,
                                                          enum ittg_vk_pipeline_kind kind)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_of(device, handle);
    if (buffer && device->detail < ITTG_DETAIL_CALLS)
        ittg_vk_commands_other_work(buffer, true);
    if (!buffer || device->detail < ITTG_DETAIL_CALLS)
        return NULL;
    struct ittg_vk_recording *recording = &buffer->recording;
    ++*(kind == ITTG_VK_GRAPHICS ? &recording->counts.draws : &recording->counts.dispatches);
    ittg_gpu_marks *marks = &buffer->marks;
    /* There must be room for its begin, a stamp and its end. */
    if (buffer->untimed ||
        !ITTG_VECTOR_RESERVE(marks, (size_t)marks->count + 2 + ITTG_GPU_DRAW_END_MARKS))
        return NULL;

    learn_outside_pass(recording);
    if (kind == ITTG_VK_GRAPHICS && recording->shaders_changed) {
        recording->shaders_changed = false;
        recording->bound[kind] =
            ittg_vk_shader_names(device, recording->shaders, ITTG_GPU_STAGE_COMPUTE, false);
    }
    /* One stamp ends a draw and begins the next, which halves what the GPU has to do. */
    if (recording->follows_draw) {
        ittg_gpu_marks_share_stamp(marks, ITTG_GPU_BEGIN(ITTG_GPU_SPAN_COMMAND, 0));
    } else {
        add_mark(buffer, ITTG_GPU_BEGIN(ITTG_GPU_SPAN_COMMAND, 0));
        stamp_draw(buffer);
    }
    recording->follows_draw = false;
    return buffer;
}

void ittg_vk_commands_end_shaders(struct ittg_vk_cmd_buffer *buffer,
                                  enum ittg_vk_pipeline_kind kind, struct ittg_vk_call *call,
                                  struct ittg_draw_facts size)
{
    struct ittg_vk_recording *recording = &buffer->recording;
    size.pipeline = recording->bound[kind].pipeline;
    size.call = ittg_vk_call_name(call);
    ittg_gpu_marks_end_draw(&buffer->marks, recording->bound[kind].span ?: command_name(kind, call),
                            &size);
    recording->awaits_stamp = true;
    stamp_draw(buffer);
    recording->follows_draw = recording->place == ITTG_VK_PASS_INLINE && !recording->awaits_stamp;
}

static void append_secondary(struct ittg_vk_cmd_buffer *buffer,
                             const struct ittg_vk_cmd_buffer *secondary)
{
    ittg_gpu_marks *marks = &buffer->marks;
    uint32_t count = secondary->marks.count;
    if (!count || !ITTG_VECTOR_RESERVE(marks, (size_t)marks->count + count)) {
        ittg_vk_marks_lose(count);
        return;
    }
    memcpy(marks->items + marks->count, secondary->marks.items, count * sizeof(*marks->items));
    struct ittg_gpu_mark *first = &marks->items[marks->count];
    if (first->kind == ITTG_GPU_MARK_BEGIN && first->span_kind == ITTG_GPU_SPAN_BUFFER)
        first->name = ittg_vk_cmd_buffer_name(secondary);
    marks->count += count;
    buffer->recording.has_stamps |= secondary->recording.has_stamps;
    buffer->recording.awaits_stamp = secondary->recording.awaits_stamp;
}

void ittg_vk_commands_execute(struct ittg_vk_device *device, PFN_vkCmdExecuteCommands next,
                              VkCommandBuffer handle, uint32_t count,
                              const VkCommandBuffer *secondaries)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_of(device, handle);
    const struct ittg_vk_cmd_buffer *first =
        count ? ittg_vk_cmd_buffer_timed(device, secondaries[0]) : NULL;
    if (buffer && first && first->recording.starts_outside) {
        learn_outside_pass(&buffer->recording);
        stamp_if_legal(buffer);
    }
    /* Their stamps are noted only if this returns: the GPU would wait for those that never run. */
    next(handle, count, secondaries);
    if (!buffer)
        return;

    struct ittg_vk_recording *recording = &buffer->recording;
    recording->follows_draw = false;
    for (uint32_t i = 0; i < count; i++) {
        struct ittg_vk_cmd_buffer *secondary = ittg_vk_cmd_buffer_of(device, secondaries[i]);
        if (!secondary)
            continue;
        ittg_vk_counts_add(&recording->counts, secondary->recording.counts);
        if (device->detail == ITTG_DETAIL_CALLS)
            recording->stamp_ticks += ittg_vk_cmd_buffer_take_stamp_ticks(secondary);
        ittg_vk_signals_record_secondary(buffer, secondary);
        if (secondary->untimed)
            continue;
        if (secondary->recording.starts_outside)
            learn_outside_pass(recording);
        append_secondary(buffer, secondary);
        if (!secondary->recording.continues_pass &&
            secondary->recording.place != ITTG_VK_PASS_UNKNOWN) {
            learn_resumes_pass(recording);
            recording->place = secondary->recording.place;
        }
    }
}

/* Where the text of the innermost recent label starts. There is at least one. */
static uint32_t innermost_recent_label(const struct ittg_vk_cmd_buffer *buffer)
{
    const char *texts = buffer->recent_labels.items;
    const char *previous_end = memrchr(texts, '\0', buffer->recent_labels.count - 1);
    return previous_end ? (uint32_t)(previous_end + 1 - texts) : 0;
}

/* Zero if there is none. Only a recent label can name a pass: an older one covers more. */
static uint32_t name_from_label(const struct ittg_vk_cmd_buffer *buffer)
{
    return buffer->recent_labels.count
               ? ittg_vk_mark_name(ITTG_CATEGORY_GPU_PASS,
                                   buffer->recent_labels.items + innermost_recent_label(buffer))
               : 0;
}

static void begin_pass(struct ittg_vk_cmd_buffer *buffer, uint32_t name)
{
    learn_outside_pass(&buffer->recording);
    add_stamped_mark(buffer, ITTG_GPU_BEGIN(ITTG_GPU_SPAN_PASS, name));
}

static void enter_subpass(struct ittg_vk_device *device, struct ittg_vk_recording *recording,
                          VkSubpassContents contents)
{
    bool is_inline =
        contents == VK_SUBPASS_CONTENTS_INLINE || contents == ITTG_VK_SUBPASS_CONTENTS_BOTH;
    recording->place = is_inline ? ITTG_VK_PASS_INLINE : ITTG_VK_PASS_SECONDARIES;
    recording->view_mask = ittg_vk_object_view_mask(device, recording->pass, recording->subpass);
}

void ittg_vk_commands_begin_pass(struct ittg_vk_cmd_buffer *buffer,
                                 const VkRenderPassBeginInfo *info)
{
    struct ittg_vk_device *device = buffer->device;
    begin_pass(buffer, ittg_vk_object_name_of_pass(device, info->renderPass)
                           ?: name_from_label(buffer) ?: ittg_vk_object_name_of_target(device, info));
}

void ittg_vk_commands_enter_pass(struct ittg_vk_cmd_buffer *buffer, VkRenderPass pass,
                                 VkSubpassContents contents)
{
    struct ittg_vk_recording *recording = &buffer->recording;
    recording->pass = pass;
    recording->subpass = 0;
    recording->will_suspend = false;
    enter_subpass(buffer->device, recording, contents);
}

void ittg_vk_commands_next_subpass(struct ittg_vk_cmd_buffer *buffer, VkSubpassContents contents)
{
    buffer->recording.subpass++;
    buffer->recording.follows_draw = false;
    enter_subpass(buffer->device, &buffer->recording, contents);
    stamp_if_legal(buffer);
}

void ittg_vk_commands_end_pass(struct ittg_vk_cmd_buffer *buffer)
{
    bool suspends = buffer->recording.will_suspend;
    buffer->recent_labels.count = 0;
    buffer->recording.follows_draw = false;
    buffer->recording.place = suspends ? ITTG_VK_PASS_SUSPENDED : ITTG_VK_PASS_OUTSIDE;
    if (!suspends)
        add_stamped_mark(buffer, ITTG_GPU_END(ITTG_GPU_SPAN_PASS, 0));
}

void ittg_vk_commands_begin_rendering(struct ittg_vk_device *device, PFN_vkCmdBeginRendering next,
                                      VkCommandBuffer handle, const VkRenderingInfo *info)
{
    struct ittg_vk_cmd_buffer *buffer = ittg_vk_cmd_buffer_timed(device, handle);
    if (buffer && info->flags & VK_RENDERING_RESUMING_BIT) {
        /* The end of the buffer before, and the begin of this one, await a stamp too. */
        buffer->recording.awaits_stamp |= buffer->recording.place == ITTG_VK_PASS_UNKNOWN;
        learn_resumes_pass(&buffer->recording);
    } else if (buffer) {
        begin_pass(buffer, name_from_label(buffer) ?: ittg_vk_object_name_of_views(device, info));
    }
    next(handle, info);
    if (!buffer)
        return;

    struct ittg_vk_recording *recording = &buffer->recording;
    bool is_inline = !(info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT) ||
                     info->flags & ITTG_VK_RENDERING_CONTENTS_INLINE_BIT;
    recording->place = is_inline ? ITTG_VK_PASS_INLINE : ITTG_VK_PASS_SECONDARIES;
    recording->view_mask = info->viewMask;
    recording->will_suspend = info->flags & VK_RENDERING_SUSPENDING_BIT;
    stamp_if_legal(buffer);
}

void ittg_vk_commands_begin_label(struct ittg_vk_cmd_buffer *buffer, const char *text)
{
    text = ittg_vk_mark_label_text(text);
    uint32_t name = ittg_vk_mark_name(ITTG_CATEGORY_GPU_LABEL, text);
    add_stamped_mark(buffer, ITTG_GPU_BEGIN(ITTG_GPU_SPAN_LABEL, name));

    size_t length = strnlen(text, ITTG_MAX_TEXT);
    if (ITTG_VECTOR_RESERVE(&buffer->recent_labels, buffer->recent_labels.count + length + 1)) {
        char *copy = buffer->recent_labels.items + buffer->recent_labels.count;
        *(char *)mempcpy(copy, text, length) = '\0';
        buffer->recent_labels.count += length + 1;
    }
}

void ittg_vk_commands_insert_label(struct ittg_vk_cmd_buffer *buffer, const char *text)
{
    uint32_t name = ittg_vk_mark_name(ITTG_CATEGORY_GPU_LABEL, ittg_vk_mark_label_text(text));
    add_stamped_mark(buffer, ITTG_GPU_POINT(name));
}

void ittg_vk_commands_end_label(struct ittg_vk_cmd_buffer *buffer)
{
    add_stamped_mark(buffer, ITTG_GPU_END(ITTG_GPU_SPAN_LABEL, 0));
    if (buffer->recent_labels.count)
        buffer->recent_labels.count = innermost_recent_label(buffer);
}

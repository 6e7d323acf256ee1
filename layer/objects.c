#include "layer/objects.h"

#include "layer/create_info.h"
#include "layer/hook.h"
#include "layer/newer_extensions.h"
#include "layer/pipelines.h"
#include "layer/queue.h"
#include "runtime/gpu_pass_name.h"

#include <string.h>
#include <sys/param.h>

#define NAMELESS UINT32_MAX /* As a span's name, it saves taking the lock to look again. */

#define TARGET_USAGE \
    (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_DEPTH_STENCIL_ATTACHMENT_BIT)

struct named_object {
    /* It is kept as text, since engines name thousands of views and few ever name a pass. */
    char *name;
    uint32_t span_name; /* It is set atomically, when first needed. */

    /* The rest is constant. An image or a view counts as one attachment. */
    struct ittg_gpu_attachments attachments;
    uint32_t subpass_count; /* Zero unless it is a multiview pass. */
    uint32_t view_masks[];
};

static void free_object(void *object)
{
    if (object)
        free(((struct named_object *)object)->name);
    free(object);
}

static struct named_object *add(struct ittg_handle_map *map, uint64_t key, uint32_t subpass_count)
{
    /* A driver may give equal objects one handle. */
    if (ittg_handle_map_find(map, key))
        return NULL;
    struct named_object *object =
        ittg_handle_map_add(map, key, sizeof(*object) + subpass_count * sizeof(uint32_t));
    if (object)
        object->subpass_count = subpass_count;
    return object;
}

static void name_in(struct ittg_vk_device *device, struct ittg_handle_map *map, uint64_t key,
                    const char *text)
{
    char *name = text ? strndup(text, ITTG_MAX_TEXT) : NULL;
    pthread_mutex_lock(&device->names_lock);
    struct named_object *object = ittg_handle_map_find(map, key);
    if (object) {
        ITTG_SWAP(object->name, name);
        __atomic_store_n(&object->span_name, 0, __ATOMIC_RELAXED);
    }
    pthread_mutex_unlock(&device->names_lock);
    free(name);
}

void ittg_vk_object_set_name(struct ittg_vk_device *device, VkObjectType type, uint64_t key,
                             const char *text)
{
    if (text && !*text)
        text = NULL;

    if (type == VK_OBJECT_TYPE_QUEUE)
        ittg_vk_queue_set_name(device, key, text);
    else if (device->detail < ITTG_DETAIL_PASSES)
        return;
    else if (type == VK_OBJECT_TYPE_COMMAND_BUFFER)
        ittg_vk_cmd_buffer_set_name(device, key, text);
    else if (type == VK_OBJECT_TYPE_RENDER_PASS)
        name_in(device, &device->render_passes, key, text);
    else if (type == VK_OBJECT_TYPE_FRAMEBUFFER)
        name_in(device, &device->framebuffers, key, text);
    else if (type == VK_OBJECT_TYPE_IMAGE_VIEW)
        name_in(device, &device->image_views, key, text);
    else if (type == VK_OBJECT_TYPE_PIPELINE)
        ittg_vk_code_set_name(device, &device->pipelines, key, text);
    else if (type == VK_OBJECT_TYPE_SHADER_MODULE)
        ittg_vk_code_set_name(device, &device->modules, key, text);
    else if (type == ITTG_VK_OBJECT_TYPE_SHADER)
        ittg_vk_code_set_name(device, &device->shaders, key, text);
}

void ittg_vk_object_forget(struct ittg_handle_map *map, uint64_t key)
{
    free_object(ittg_handle_map_remove(map, key));
}

/* The object may be NULL. Zero if it has no name and is not to be described. */
static uint32_t span_name_of(struct ittg_vk_device *device, struct named_object *object,
                             bool may_describe)
{
    uint32_t name = object ? __atomic_load_n(&object->span_name, __ATOMIC_RELAXED) : NAMELESS;
    if (!name) {
        pthread_mutex_lock(&device->names_lock);
        name = object->name   ? ittg_define_name(ITTG_CATEGORY_GPU_PASS, NULL, object->name)
               : may_describe ? ittg_gpu_pass_name(&object->attachments, NULL, 0)
                              : NAMELESS;
        __atomic_store_n(&object->span_name, name, __ATOMIC_RELAXED);
        pthread_mutex_unlock(&device->names_lock);
    }
    return name == NAMELESS ? 0 : name;
}

uint32_t ittg_vk_object_name_of_pass(struct ittg_vk_device *device, VkRenderPass pass)
{
    return span_name_of(device, ittg_handle_map_find(&device->render_passes, ITTG_HANDLE_KEY(pass)),
                        false);
}

uint32_t ittg_vk_object_name_of_target(struct ittg_vk_device *device,
                                       const VkRenderPassBeginInfo *info)
{
    struct named_object *framebuffer =
        ittg_handle_map_find(&device->framebuffers, ITTG_HANDLE_KEY(info->framebuffer));
    return framebuffer ? span_name_of(device, framebuffer, true)
                       : ittg_gpu_pass_name_of_text("render pass", NULL, 0);
}

/* Returns the attachment's view; NULL if it has none. */
static struct named_object *fit_view(struct ittg_vk_device *device,
                                     const VkRenderingAttachmentInfo *attachment,
                                     struct ittg_gpu_attachments *all)
{
    struct named_object *view =
        attachment
            ? ittg_handle_map_find(&device->image_views, ITTG_HANDLE_KEY(attachment->imageView))
            : NULL;
    if (view)
        ittg_gpu_attachments_fit(all, &view->attachments);
    return view;
}

/* The size is the attachments' own, since the render area changes with dynamic resolution. */
uint32_t ittg_vk_object_name_of_views(struct ittg_vk_device *device, const VkRenderingInfo *info)
{
    struct ittg_gpu_attachments all = {0};
    struct named_object *first = NULL;

    for (uint32_t i = 0; i < info->colorAttachmentCount; i++) {
        struct named_object *view = fit_view(device, &info->pColorAttachments[i], &all);
        if (view)
            ittg_gpu_attachments_add_colour(&all, view->attachments.colours[0]);
        first = first ?: view;
    }
    struct named_object *depth = fit_view(device, info->pDepthAttachment, &all);
    struct named_object *stencil = fit_view(device, info->pStencilAttachment, &all);
    all.has_depth = depth;
    all.has_stencil = stencil;
    /* The layer does not follow a swapchain's images. */
    if (!all.width) {
        all.width = (uint32_t)info->renderArea.offset.x + info->renderArea.extent.width;
        all.height = (uint32_t)info->renderArea.offset.y + info->renderArea.extent.height;
    }
    return span_name_of(device, first ?: depth ?: stencil, false)
               ?: ittg_gpu_pass_name(&all, NULL, 0);
}

void ittg_vk_object_add_image(struct ittg_vk_device *device, VkImage image,
                              const VkImageCreateInfo *info)
{
    struct named_object *object =
        info->usage & TARGET_USAGE ? add(&device->images, ITTG_HANDLE_KEY(image), 0) : NULL;
    if (object)
        object->attachments = (struct ittg_gpu_attachments){info->extent.width, info->extent.height,
                                                            .samples = info->samples};
}

void ittg_vk_object_add_view(struct ittg_vk_device *device, VkImageView view,
                             const VkImageViewCreateInfo *info)
{
    const struct named_object *image =
        ittg_handle_map_find(&device->images, ITTG_HANDLE_KEY(info->image));
    struct named_object *object = add(&device->image_views, ITTG_HANDLE_KEY(view), 0);
    if (object && image) {
        object->attachments = image->attachments;
        ittg_gpu_attachments_set_level(&object->attachments, info->subresourceRange.baseMipLevel);
    }
    if (object)
        ittg_gpu_attachments_add_colour(&object->attachments, ittg_vk_format_name(info->format));
}

/* It can be used only with passes that have the same attachments as the one that it names. */
void ittg_vk_object_add_framebuffer(struct ittg_vk_device *device, VkFramebuffer framebuffer,
                                    const VkFramebufferCreateInfo *info)
{
    const struct named_object *pass =
        ittg_handle_map_find(&device->render_passes, ITTG_HANDLE_KEY(info->renderPass));
    struct named_object *object =
        pass ? add(&device->framebuffers, ITTG_HANDLE_KEY(framebuffer), 0) : NULL;
    if (object) {
        object->attachments = pass->attachments;
        object->attachments.width = info->width;
        object->attachments.height = info->height;
    }
}

/* The attachments that a pass's subpasses draw to, each once. Resolves and inputs are left out. */
struct attachment_survey {
    struct ittg_gpu_attachments all;
    uint64_t seen;
};

static void survey_attachment(struct attachment_survey *survey, uint32_t index, bool is_colour,
                              VkFormat format, uint32_t samples)
{
    uint64_t bit = UINT64_C(1) << MIN(index, 63);
    if (is_colour && !(survey->seen & bit))
        ittg_gpu_attachments_add_colour(&survey->all, ittg_vk_format_name(format));
    else if (!is_colour)
        *(format == VK_FORMAT_S8_UINT ? &survey->all.has_stencil : &survey->all.has_depth) = true;
    survey->all.samples = MAX(survey->all.samples, samples);
    survey->seen |= bit;
}

/* Both kinds of create info have these members, but their types differ. */
#define ATTACHMENTS_OF(info)                                                                    \
    ({                                                                                          \
        struct attachment_survey survey = {0};                                                  \
        for (uint32_t s = 0; s < (info)->subpassCount; s++) {                                   \
            uint32_t colours = (info)->pSubpasses[s].colorAttachmentCount;                      \
            for (uint32_t c = 0; c <= colours; c++) {                                           \
                __auto_type used = c < colours ? &(info)->pSubpasses[s].pColorAttachments[c]    \
                                               : (info)->pSubpasses[s].pDepthStencilAttachment; \
                if (used && used->attachment < (info)->attachmentCount)                         \
                    survey_attachment(&survey, used->attachment, c < colours,                   \
                                      (info)->pAttachments[used->attachment].format,            \
                                      (info)->pAttachments[used->attachment].samples);          \
            }                                                                                   \
        }                                                                                       \
        survey.all;                                                                             \
    })

void ittg_vk_object_add_pass(struct ittg_vk_device *device, VkRenderPass pass,
                             const VkRenderPassCreateInfo *info)
{
    const VkRenderPassMultiviewCreateInfo *multiview =
        ittg_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    uint32_t masks = multiview ? multiview->subpassCount : 0;
    struct named_object *object = add(&device->render_passes, ITTG_HANDLE_KEY(pass), masks);
    if (!object)
        return;
    object->attachments = ATTACHMENTS_OF(info);
    for (uint32_t i = 0; i < masks; i++)
        object->view_masks[i] = multiview->pViewMasks[i];
}

void ittg_vk_object_add_pass2(struct ittg_vk_device *device, VkRenderPass pass,
                              const VkRenderPassCreateInfo2 *info)
{
    /* Either every subpass has a view mask or none has. */
    uint32_t masks = info->subpassCount && info->pSubpasses[0].viewMask ? info->subpassCount : 0;
    struct named_object *object = add(&device->render_passes, ITTG_HANDLE_KEY(pass), masks);
    if (!object)
        return;
    object->attachments = ATTACHMENTS_OF(info);
    for (uint32_t i = 0; i < masks; i++)
        object->view_masks[i] = info->pSubpasses[i].viewMask;
}

uint32_t ittg_vk_object_view_mask(struct ittg_vk_device *device, VkRenderPass pass,
                                  uint32_t subpass)
{
    const struct named_object *object =
        ittg_handle_map_find(&device->render_passes, ITTG_HANDLE_KEY(pass));
    return object && subpass < object->subpass_count ? object->view_masks[subpass] : 0;
}

void ittg_vk_objects_finish(struct ittg_vk_device *device)
{
    ittg_handle_map_finish(&device->render_passes, free_object);
    ittg_handle_map_finish(&device->framebuffers, free_object);
    ittg_handle_map_finish(&device->image_views, free_object);
    ittg_handle_map_finish(&device->images, free_object);
}

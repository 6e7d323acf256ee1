#include "hooks/images.h"

#include <stdlib.h>
#include <string.h>

#define NEVER 9999

struct image_storage {
    uint32_t width, height, samples;
    GLenum format;
};

static const char *format_name(GLenum format)
{
#define NAMED(name) \
    case GL_##name: \
        return #name;
#define INTEGERS(layout) \
    NAMED(layout##8I)    \
    NAMED(layout##8UI) NAMED(layout##16I) NAMED(layout##16UI) NAMED(layout##32I) NAMED(layout##32UI)
#define SIZES(layout)      \
    NAMED(layout##8)       \
    NAMED(layout##16)      \
    NAMED(layout##8_SNORM) \
    NAMED(layout##16_SNORM) NAMED(layout##16F) NAMED(layout##32F) INTEGERS(layout)

    /* clang-format off */
    switch (format) {
    SIZES(R) SIZES(RG) SIZES(RGB) SIZES(RGBA)
    NAMED(RED) NAMED(RG) NAMED(RGB) NAMED(RGBA) NAMED(BGRA) NAMED(SRGB) NAMED(SRGB_ALPHA)
    NAMED(RGB565) NAMED(RGBA4) NAMED(RGB5_A1) NAMED(RGB10) NAMED(RGB10_A2) NAMED(RGB10_A2UI)
    NAMED(R11F_G11F_B10F) NAMED(RGB9_E5) NAMED(SRGB8) NAMED(SRGB8_ALPHA8)
    default: return NULL;
    }
    /* clang-format on */
}

ittg_gl_image ittg_gl_image_bound_to(const struct ittg_gl_driver *driver, GLenum target)
{
    /* A program that allocates a renderbuffer has them, whatever its version. */
    static const struct {
        GLenum target, binding;
        long since, embedded_since;
    } targets[] = {
        {GL_TEXTURE_2D, GL_TEXTURE_BINDING_2D, 101, 101},
        {GL_RENDERBUFFER, GL_RENDERBUFFER_BINDING, 101, 101},
        {GL_TEXTURE_CUBE_MAP, GL_TEXTURE_BINDING_CUBE_MAP, 103, 200},
        {GL_TEXTURE_3D, GL_TEXTURE_BINDING_3D, 102, 300},
        {GL_TEXTURE_2D_ARRAY, GL_TEXTURE_BINDING_2D_ARRAY, 300, 300},
        {GL_TEXTURE_RECTANGLE, GL_TEXTURE_BINDING_RECTANGLE, 301, NEVER},
        {GL_TEXTURE_2D_MULTISAMPLE, GL_TEXTURE_BINDING_2D_MULTISAMPLE, 302, 301},
        {GL_TEXTURE_2D_MULTISAMPLE_ARRAY, GL_TEXTURE_BINDING_2D_MULTISAMPLE_ARRAY, 302, 302},
        {GL_TEXTURE_CUBE_MAP_ARRAY, GL_TEXTURE_BINDING_CUBE_MAP_ARRAY, 400, 302},
    };
    GLint name = 0;

    ITTG_AS_GUEST;
    if (target >= GL_TEXTURE_CUBE_MAP_POSITIVE_X && target <= GL_TEXTURE_CUBE_MAP_NEGATIVE_Z)
        target = GL_TEXTURE_CUBE_MAP;
    for (size_t i = 0; i < sizeof(targets) / sizeof(targets[0]); i++) {
        if (targets[i].target == target &&
            driver->version >= (driver->embedded ? targets[i].embedded_since : targets[i].since))
            driver->GetIntegerv(targets[i].binding, &name);
    }
    return (target == GL_RENDERBUFFER ? ittg_gl_renderbuffer : ittg_gl_texture)((GLuint)name);
}

static void store(struct ittg_gl_share_group *group, ittg_gl_image image,
                  struct image_storage storage)
{
    ITTG_GL_LOCK_GROUP(group);
    struct image_storage *kept = ittg_handle_map_find(&group->images, image)
                                     ?: ittg_handle_map_add(&group->images, image, sizeof(*kept));
    if (kept && memcmp(kept, &storage, sizeof(storage)) != 0) {
        *kept = storage;
        __atomic_add_fetch(&group->image_version, 1, __ATOMIC_RELAXED);
    }
}

void ittg_gl_images_allocate(struct ittg_gl_share_group *group, ittg_gl_image image, GLenum format,
                             GLsizei width, GLsizei height, GLsizei samples)
{
    if (image && width >= 0 && height >= 0 && samples >= 0)
        store(group, image, (struct image_storage){width, height, samples, format});
}

void ittg_gl_images_add_view(struct ittg_gl_share_group *group, GLuint view, GLuint texture,
                             GLenum format, GLuint level)
{
    struct ittg_gpu_attachments seen =
        ittg_gl_images_describe(group, ittg_gl_texture(texture), level);
    store(group, ittg_gl_texture(view),
          (struct image_storage){seen.width, seen.height, seen.samples, format});
}

void ittg_gl_images_delete(struct ittg_gl_share_group *group, ittg_gl_image (*kind)(GLuint name),
                           GLsizei count, const GLuint *names)
{
    ITTG_GL_LOCK_GROUP(group);
    for (GLsizei i = 0; names && i < count; i++)
        free(ittg_handle_map_remove(&group->images, kind(names[i])));
}

struct ittg_gpu_attachments ittg_gl_images_describe(struct ittg_gl_share_group *group,
                                                    ittg_gl_image image, GLuint level)
{
    ITTG_GL_LOCK_GROUP(group);
    const struct image_storage *storage = ittg_handle_map_find(&group->images, image);
    struct ittg_gpu_attachments described = {0};

    if (storage) {
        described = (struct ittg_gpu_attachments){storage->width, storage->height,
                                                  .samples = storage->samples};
        ittg_gpu_attachments_set_level(&described, level);
        ittg_gpu_attachments_add_colour(&described, format_name(storage->format));
    }
    return described;
}

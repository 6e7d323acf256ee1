/* What the preload knows of the objects that some contexts share. They own it together, and any
 * thread may use its maps under the lock. */
#ifndef ITTG_HOOKS_SHARE_GROUP_H
#define ITTG_HOOKS_SHARE_GROUP_H

#include "util/guest.h"
#include "util/handle_map.h"

struct ittg_gl_share_group {
    uint32_t references; /* It is atomic. */
    pthread_mutex_t lock;

    /* Each version is atomic, and goes up when what a context has cached may be out of date. */
    struct ittg_handle_map code_objects, combinations; /* These belong to hooks/code_objects.h. */
    uint32_t code_version;
    struct ittg_handle_map images; /* This belongs to hooks/images.h. */
    uint32_t image_version;
};

static inline void ittg_gl_share_group_unlock(struct ittg_gl_share_group *const *group)
{
    pthread_mutex_unlock(&(*group)->lock);
}

/* Holds the lock until the end of the block, as a guest. */
#define ITTG_GL_LOCK_GROUP(group)                                                                 \
    ITTG_AS_GUEST;                                                                                \
    __attribute__((                                                                               \
        cleanup(ittg_gl_share_group_unlock))) struct ittg_gl_share_group *const locked = (group); \
    pthread_mutex_lock(&locked->lock)

#endif

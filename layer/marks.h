/* How the layer names the marks that it lists, and counts those that it drops. Any thread. */
#ifndef ITTG_LAYER_MARKS_H
#define ITTG_LAYER_MARKS_H

#include "runtime/gpu_timing.h"
#include "runtime/runtime.h"

/* A name is made even in a pause, because its command buffer may be submitted afterwards. */
static inline uint32_t ittg_vk_mark_name(enum ittg_category category, const char *text)
{
    return ittg_run_has_finished() ? 0 : ittg_define_name(category, NULL, text);
}

static inline const char *ittg_vk_mark_label_text(const char *text)
{
    return text && *text ? text : "(unnamed)";
}

/* What is dropped during a pause is no loss, since nobody asked for it. */
static inline void ittg_vk_marks_lose(uint64_t count)
{
    if (!ittg_run_is_paused())
        ittg_emit_lost(count);
}

#endif

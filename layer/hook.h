/* What the generated hooks are made of, and the table of them. Any thread. */
#ifndef ITTG_LAYER_HOOK_H
#define ITTG_LAYER_HOOK_H

#include "itt/foreign_collector.h"
#include "layer/unwinding.h"
#include "runtime/runtime.h"
#include "tables.h"

/* When a hook is needed below its own level of detail. */
enum ittg_vk_hook_need {
    ITTG_VK_NEED_NONE,
    ITTG_VK_NEED_DYNAMIC_RENDERING, /* This applies from the level of passes on. */
    ITTG_VK_NEED_FRAME_BOUNDARIES,
};

/* Describes one member of the dispatch tables. The array is sorted by name. */
struct ittg_vk_entry {
    const char *name;
    size_t offset; /* It lies in the instance's table if `of_instance`, else in the device's. */
    bool of_instance, of_instance_extension;
    PFN_vkVoidFunction hook; /* NULL if entry.c has one written by hand. */
    enum ittg_detail detail;
    enum ittg_vk_hook_need needed_earlier;
};

extern const struct ittg_vk_entry ittg_vk_entries[];
extern const size_t ittg_vk_entry_count;

static inline PFN_vkVoidFunction *ittg_vk_entry_in(void *table, const struct ittg_vk_entry *entry)
{
    return (PFN_vkVoidFunction *)((char *)table + entry->offset);
}

/* A colour format's short name, as "RGBA16F"; or NULL. */
const char *ittg_vk_format_name(VkFormat format);

/* A timed function. Its name is written to the capture when it is first called. */
struct ittg_vk_call {
    const char *text;
    enum ittg_role role;
    uint32_t name_flags;
    /* These are caches, filled in atomically. */
    uint32_t name;
    uint32_t gpu_names[2]; /* They name a draw and a dispatch whose pipeline is not known. */
    __itt_string_handle *foreign_name;
};

static inline uint32_t ittg_vk_call_name(struct ittg_vk_call *call)
{
    uint32_t name = __atomic_load_n(&call->name, __ATOMIC_RELAXED);
    if (!name) {
        struct ittg_name_facts facts = {ITTG_CATEGORY_API, call->role, call->name_flags,
                                        ITTG_API_LEVEL_EXPLICIT};
        name = ittg_define_name_with(facts, "vulkan", call->text);
        __atomic_store_n(&call->name, name, __ATOMIC_RELAXED);
    }
    return name;
}

/* The span belongs to the frame of the function that calls this. */
__attribute__((always_inline)) static inline void ittg_vk_call_begin(struct ittg_vk_call *call)
{
    ITTG_VK_WATCH_UNWINDING();
    if (ittg_vk_thread.call.address)
        ittg_vk_abandon_call_unless_around(ITTG_GPU_FRAME_ADDRESS);
    ittg_vk_thread.call = ITTG_GPU_FRAME;

    uint32_t name = ittg_vk_call_name(call);
    if (call->role == ITTG_ROLE_SUBMIT) {
        ittg_foreign_begin(call->text, &call->foreign_name);
        ittg_vk_thread.has_foreign_task = true;
    }
    ittg_emit_begin(name);
}

static inline void ittg_vk_call_end(const struct ittg_vk_call *call)
{
    ittg_emit_end();
    ittg_vk_thread.call.address = 0;
    if (call->role == ITTG_ROLE_SUBMIT) {
        ittg_foreign_end();
        ittg_vk_thread.has_foreign_task = false;
    }
}

static inline void ittg_vk_call_end_scope(struct ittg_vk_call *const *call)
{
    if (*call)
        ittg_vk_call_end(*call);
}

/* For a hook that is written by hand: times the rest of the block, at the level of calls. */
#define ITTG_VK_TIME_SCOPE(settings, function)                                               \
    static struct ittg_vk_call call = {.text = #function};                                   \
    __attribute__((cleanup(ittg_vk_call_end_scope))) struct ittg_vk_call *const timed_call = \
        (settings) && (settings)->detail == ITTG_DETAIL_CALLS ? &call : NULL;                \
    if (timed_call)                                                                          \
    ittg_vk_call_begin(timed_call)

#endif

/* What the generated hooks are made of, and the table of them. Any thread. */
#ifndef ITTG_LAYER_HOOK_H
#define ITTG_LAYER_HOOK_H

#include "device_table.h"
#include "itt/mirror/mirror.h"
#include "runtime/runtime.h"

/* One for each member of struct ittg_device_table, sorted by name. */
struct ittg_entry {
    const char *name;
    size_t offset;
    PFN_vkVoidFunction hook; /* NULL if the layer only calls it. hooks.py explains the rest. */
    enum ittg_detail detail;
    bool only_with_dynamic_rendering;
    bool of_instance_extension;
};

extern const struct ittg_entry ittg_entries[];
extern const size_t ittg_entry_count;

static inline PFN_vkVoidFunction *ittg_entry_in(struct ittg_device_table *table,
                                                const struct ittg_entry *entry)
{
    return (PFN_vkVoidFunction *)((char *)table + entry->offset);
}

/* A timed function. Its name is written to the capture when it is first called. */
struct ittg_call {
    const char *text;
    enum ittg_role role;
    uint32_t name;
    __itt_string_handle *mirrored_name;
};

static inline void ittg_call_begin(struct ittg_call *call)
{
    uint32_t name = __atomic_load_n(&call->name, __ATOMIC_RELAXED);
    if (!name) {
        name = ittg_name(ITTG_CATEGORY_API, call->role, "vulkan", call->text);
        __atomic_store_n(&call->name, name, __ATOMIC_RELAXED);
    }
    if (call->role == ITTG_ROLE_SUBMIT)
        ittg_mirror_begin(call->text, &call->mirrored_name);
    ittg_begin(name);
}

static inline void ittg_call_end(const struct ittg_call *call)
{
    ittg_end();
    if (call->role == ITTG_ROLE_SUBMIT)
        ittg_mirror_end();
}

#endif

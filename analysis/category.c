#include "analysis/category.h"

const struct ittg_category_traits ittg_categories[ITTG_CATEGORY_COUNT] = {
    [ITTG_CATEGORY_TASK] = {ITTG_LOCATION_THREAD_STACK, "task", "task", "task"},
    [ITTG_CATEGORY_API] = {ITTG_LOCATION_THREAD_STACK, "call", "api", "API call"},
    [ITTG_CATEGORY_FUNCTION] = {ITTG_LOCATION_THREAD_STACK, "function", "function", "function"},
    [ITTG_CATEGORY_MARKER] = {ITTG_LOCATION_OTHER, "marker", "marker", "marker"},
    [ITTG_CATEGORY_REGION] = {ITTG_LOCATION_OTHER, "region", "region", "region"},
    [ITTG_CATEGORY_EVENT] = {ITTG_LOCATION_OTHER, "event", "event", "event"},
    [ITTG_CATEGORY_SYNC] = {ITTG_LOCATION_OTHER, "wait", "wait", "wait"},
    [ITTG_CATEGORY_COUNTER] = {ITTG_LOCATION_OTHER, "counter", "counter", "counter"},
    [ITTG_CATEGORY_GROUP] = {ITTG_LOCATION_OTHER, "group", "group", "group"},
    [ITTG_CATEGORY_GPU_SUBMIT] = {ITTG_LOCATION_GPU, "submit", "gpu,submit", "GPU submission"},
    [ITTG_CATEGORY_GPU_COMMAND_BUFFER] = {ITTG_LOCATION_GPU, "command_buffer", "gpu,command_buffer",
                                          "GPU command buffer"},
    [ITTG_CATEGORY_GPU_LABEL] = {ITTG_LOCATION_GPU, "label", "gpu,label", "GPU label"},
    [ITTG_CATEGORY_GPU_PASS] = {ITTG_LOCATION_GPU, "pass", "gpu,pass", "GPU pass"},
    [ITTG_CATEGORY_GPU_DRAW] = {ITTG_LOCATION_GPU, "draw", "gpu,draw", "GPU draw"},
    [ITTG_CATEGORY_GPU_DISPATCH] = {ITTG_LOCATION_GPU, "dispatch", "gpu,dispatch", "GPU dispatch"},
};

uint32_t ittg_categories_at(enum ittg_category_location location)
{
    uint32_t set = 0;

    for (enum ittg_category category = 0; category < ITTG_CATEGORY_COUNT; category++) {
        if (ittg_categories[category].location == location)
            set |= ITTG_CATEGORY_BIT(category);
    }
    return set;
}

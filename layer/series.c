#include "layer/series.h"

#include "runtime/runtime.h"

#include <stdio.h>

struct ittg_series ittg_series_start(const char *stem, uint32_t *counter, uint32_t flags)
{
    char text[48];
    snprintf(text, sizeof(text), "%s %u", stem, __atomic_fetch_add(counter, 1, __ATOMIC_RELAXED));
    struct ittg_name_facts facts = {ITTG_CATEGORY_SERIES, .flags = flags,
                                    .number = ITTG_API_LEVEL_EXPLICIT};
    struct ittg_series series = {ittg_name_with_facts(facts, "vulkan", text),
                                 ittg_mirror_open_series(text)};
    ittg_frame_edge(series.name, ITTG_FRAME_BEGIN, NULL);
    return series;
}

void ittg_series_next_frame(const struct ittg_series *series)
{
    ittg_frame_edge(series->name, ITTG_FRAME_NEXT, NULL);
    ittg_mirror_next_frame(series->mirror);
}

#include "analysis/code.h"

#include "analysis/code_map.h"
#include "util/order.h"

struct ittg_code_map *ittg_code_map_new(void)
{
    struct ittg_code_map *map = g_new0(struct ittg_code_map, 1);

    map->ranges = g_array_new(false, false, sizeof(struct ittg_code_range));
    map->details = g_array_new(false, false, sizeof(struct detail));
    map->lines = g_array_new(false, false, sizeof(struct ittg_code_line));
    map->filed = g_array_new(false, false, sizeof(struct filed));
    map->spaces = g_array_new(false, false, sizeof(struct space));
    map->owners = g_array_new(false, false, sizeof(uint32_t));
    return map;
}

void ittg_code_map_free(struct ittg_code_map *map)
{
    GArray *arrays[] = {map->ranges, map->details, map->lines,
                        map->filed,  map->spaces,  map->owners};

    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(map);
}

static int compare_blocks(const struct filed *a, const struct filed *b)
{
    return ITTG_COMPARE(a->writer, b->writer) ?: ITTG_COMPARE(a->level, b->level) ?: ITTG_COMPARE(a->block, b->block);
}

static int compare_filed(const void *left, const void *right)
{
    const struct filed *a = left, *b = right;
    return compare_blocks(a, b) ?: ITTG_COMPARE(a->load_ns, b->load_ns) ?: ITTG_COMPARE(a->range, b->range);
}

static int compare_spaces(const void *left, const void *right)
{
    const struct space *a = left, *b = right;
    return ITTG_COMPARE(a->process, b->process) ?: ITTG_COMPARE(a->begin_ns, b->begin_ns);
}

void ittg_code_map_finish(struct ittg_code_map *map)
{
    g_array_sort(map->filed, compare_filed);
    g_array_sort(map->spaces, compare_spaces);
    for (guint i = 0; i < map->ranges->len; i++) {
        if (DETAIL(map, i)->parent != ITTG_NO_INDEX)
            RANGE(map, i)->parent = RANGE(map, DETAIL(map, i)->parent);
    }
}

const struct ittg_code_range *ittg_code_ranges(const struct ittg_timeline *timeline, size_t *count)
{
    *count = timeline->code->ranges->len;
    return (const struct ittg_code_range *)timeline->code->ranges->data;
}

static bool was_there(const struct ittg_code_range *range, uint64_t address, int64_t ns)
{
    return holds(range, address) && range->load_ns <= ns &&
           (range->unload_ns == ITTG_NO_TIME || ns < range->unload_ns);
}

static uint32_t find_root(const struct ittg_code_map *map, uint32_t writer, uint64_t address,
                          int64_t ns)
{
    const struct filed *all = (const struct filed *)map->filed->data;

    for (uint32_t level = 0; level <= 64; level++) {
        if (level && !(map->levels >> (level - 1) & 1))
            continue;
        struct filed key = {writer, level, block_of(address, level), ns, ITTG_NO_INDEX};
        size_t next = ittg_lower_bound(all, map->filed->len, sizeof(key), &key, compare_filed);
        if (next && compare_blocks(&all[next - 1], &key) == 0 &&
            was_there(RANGE(map, all[next - 1].range), address, ns))
            return all[next - 1].range;
    }
    return ITTG_NO_INDEX;
}

/* Tables need not be in order: the line is the one that ends first after the address. */
static uint32_t line_at(const struct ittg_code_map *map, uint32_t index, uint64_t address)
{
    const struct detail *detail = DETAIL(map, index);
    const struct ittg_code_line *best = NULL;

    for (uint32_t i = 0; i < detail->line_count; i++) {
        const struct ittg_code_line *line =
            &g_array_index(map->lines, struct ittg_code_line, detail->first_line + i);
        if (line->end > address - RANGE(map, index)->address && (!best || line->end < best->end))
            best = line;
    }
    return best ? best->line : 0;
}

uint32_t ittg_code_line_at(const struct ittg_timeline *timeline,
                           const struct ittg_code_range *range, uint64_t address)
{
    return line_at(timeline->code, (uint32_t)(range - RANGE(timeline->code, 0)), address);
}

static struct ittg_code_hit find_in(const struct ittg_code_map *map, uint32_t writer,
                                    uint64_t address, int64_t ns)
{
    uint32_t best = find_root(map, writer, address, ns);
    if (best == ITTG_NO_INDEX)
        return (struct ittg_code_hit){0};

    for (uint32_t i = DETAIL(map, best)->next_inline; i != ITTG_NO_INDEX;
         i = DETAIL(map, i)->next_inline) {
        if (DETAIL(map, i)->depth > DETAIL(map, best)->depth &&
            was_there(RANGE(map, i), address, ns))
            best = i;
    }
    return (struct ittg_code_hit){RANGE(map, best), line_at(map, best, address)};
}

/* The last that had begun by then, or else the process's first. */
static const struct space *space_at(const struct ittg_code_map *map, uint32_t process, int64_t ns)
{
    const struct space *all = (const struct space *)map->spaces->data;
    struct space key = {.process = process, .begin_ns = ittg_clamp_ns(ns) + 1};
    size_t next = ittg_lower_bound(all, map->spaces->len, sizeof(key), &key, compare_spaces);

    if (next && all[next - 1].process == process)
        return &all[next - 1];
    return next < map->spaces->len && all[next].process == process ? &all[next] : NULL;
}

struct ittg_code_hit ittg_find_code(const struct ittg_timeline *timeline, uint32_t process,
                                    uint64_t address, int64_t time_ns)
{
    const struct ittg_code_map *map = timeline->code;
    const struct space *space = map->ranges->len ? space_at(map, process, time_ns) : NULL;
    if (!space)
        return (struct ittg_code_hit){0};

    /* What an ancestor did after the fork is not this process's. */
    struct ittg_code_hit hit = find_in(map, space->writer, address, time_ns);
    for (uint32_t i = space->owner_count; !hit.range && i-- > 0;)
        hit = find_in(map, g_array_index(map->owners, uint32_t, space->first_owner + i), address,
                      MIN(time_ns, space->begin_ns));
    return hit;
}

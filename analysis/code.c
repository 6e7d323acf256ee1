/*
 * A range is filed under the smallest aligned block of 2^N addresses that holds it. The ranges of
 * one block all cover its middle, so no two were there at once, and one binary search for each N
 * finds the range at an address and a time, however often the address was reused.
 */
#include "analysis/code.h"

#include "util/order.h"

/* Bounds the work for a crafted file. No compiler inlines as deep. */
#define MAX_INLINE_DEPTH 256

#define RANGE(map, index) (&g_array_index((map)->ranges, struct ittg_code_range, index))
#define DETAIL(map, index) (&g_array_index((map)->details, struct range_links, index))

/* What the map knows of a range beside its public part. Indexes are ITTG_NO_INDEX for none. */
struct range_links {
    uint64_t method;
    uint32_t parent, root, depth;
    uint32_t next_of_method; /* The method's range that was loaded before it. */
    uint32_t next_inline;    /* From a root through all that is inlined in it, newest first. */
    uint32_t first_line, line_count;
};

struct block_entry {
    uint32_t writer, level;
    uint64_t block;
    int64_t load_ns;
    uint32_t range;
};

/* A writer's address space. */
struct address_space {
    uint32_t process, writer;
    int64_t begin_ns;
    uint32_t first_owner, owner_count; /* The writers whose code it has, oldest first. */
};

struct ittg_code_map {
    GArray *ranges, *details; /* Side by side. */
    GArray *lines, *filed, *spaces, *owners;
    uint64_t levels; /* Bit N - 1 is set if level N has a range. Level 0 is always searched. */
};

static bool holds(const struct ittg_code_range *range, uint64_t address)
{
    return address - range->address < range->size;
}

static uint64_t block_of(uint64_t address, uint32_t level)
{
    return level < 64 ? address >> level : 0;
}

/* The state of one address space while its events are applied. */
struct map_builder {
    struct ittg_code_map *map;
    struct address_space space;
    GTree *live;    /* An address to the index of the root range that starts there. */
    GTree *methods; /* A method to the index of its newest range. */
};

struct ittg_code_map *ittg_code_map_new(void)
{
    struct ittg_code_map *map = g_new0(struct ittg_code_map, 1);

    map->ranges = g_array_new(false, false, sizeof(struct ittg_code_range));
    map->details = g_array_new(false, false, sizeof(struct range_links));
    map->lines = g_array_new(false, false, sizeof(struct ittg_code_line));
    map->filed = g_array_new(false, false, sizeof(struct block_entry));
    map->spaces = g_array_new(false, false, sizeof(struct address_space));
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

/* ---- Building ---- */

static int compare_numbers(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return ITTG_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static void put_index(GTree *tree, uint64_t key, uint32_t index)
{
    g_tree_insert(tree, g_memdup2(&key, sizeof(key)), GUINT_TO_POINTER(index + 1));
}

static uint32_t find_index(GTree *tree, uint64_t key)
{
    return GPOINTER_TO_UINT(g_tree_lookup(tree, &key)) - 1;
}

static uint64_t method_key(const struct ittg_code_record *record, uint32_t method)
{
    return (uint64_t)record->compiler << 32 | method;
}

static bool is_live(const struct ittg_code_map *map, uint32_t index)
{
    return index != ITTG_NO_INDEX && RANGE(map, index)->unload_ns == ITTG_NO_TIME;
}

static void unload_range(struct map_builder *builder, uint32_t index, int64_t ns)
{
    struct ittg_code_map *map = builder->map;
    bool is_root = DETAIL(map, index)->root == index;

    if (!is_live(map, index))
        return;
    if (is_root)
        g_tree_remove(builder->live, &RANGE(map, index)->address);
    for (uint32_t i = index; i != ITTG_NO_INDEX;
         i = is_root ? DETAIL(map, i)->next_inline : ITTG_NO_INDEX) {
        if (is_live(map, i))
            RANGE(map, i)->unload_ns = ns;
    }
}

static void unload_method(struct map_builder *builder, uint64_t method, int64_t ns)
{
    for (uint32_t i = find_index(builder->methods, method); i != ITTG_NO_INDEX;
         i = DETAIL(builder->map, i)->next_of_method)
        unload_range(builder, i, ns);
    g_tree_remove(builder->methods, &method);
}

/* The live root range with the highest address that starts at or below `last`. */
static uint32_t root_below(const struct map_builder *builder, uint64_t last)
{
    GTreeNode *above = g_tree_upper_bound(builder->live, &last);
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(builder->live);
    return node ? GPOINTER_TO_UINT(g_tree_node_value(node)) - 1 : ITTG_NO_INDEX;
}

/* A method's new code replaces only those of its own ranges that it overlaps. */
static void clear_addresses(struct map_builder *builder, const struct ittg_code_event *event)
{
    const struct ittg_code_record *record = &event->record;

    for (uint32_t i;
         (i = root_below(builder, record->address + record->size - 1)) != ITTG_NO_INDEX;) {
        const struct ittg_code_range *old = RANGE(builder->map, i);
        uint64_t method = DETAIL(builder->map, i)->method;
        if (old->address < record->address && !holds(old, record->address))
            return;
        unload_range(builder, i, event->ns);
        if (method != method_key(record, record->method))
            unload_method(builder, method, event->ns);
    }
}

static uint32_t add_range(struct map_builder *builder, const struct ittg_code_event *event,
                          uint32_t parent)
{
    struct ittg_code_map *map = builder->map;
    const struct ittg_code_record *record = &event->record;
    uint32_t index = map->ranges->len;
    struct ittg_code_range range = {record->address, record->size,  builder->space.process,
                                    event->ns,       ITTG_NO_TIME,  event->name,
                                    event->module,   event->source, NULL};
    struct range_links detail = {method_key(record, record->method),
                                 parent,
                                 index,
                                 .next_inline = ITTG_NO_INDEX,
                                 .first_line = map->lines->len,
                                 .line_count = event->lines ? event->lines->len : 0};

    if (event->lines)
        g_array_append_vals(map->lines, event->lines->data, event->lines->len);
    detail.next_of_method = find_index(builder->methods, detail.method);
    if (detail.next_of_method != ITTG_NO_INDEX) {
        const struct ittg_code_range *earlier = RANGE(map, detail.next_of_method);
        range.name = earlier->name;
        range.module = earlier->module;
        range.source = *range.source ? range.source : earlier->source;
    }
    if (parent != ITTG_NO_INDEX) {
        range.module = RANGE(map, parent)->module;
        detail.root = DETAIL(map, parent)->root;
        detail.depth = DETAIL(map, parent)->depth + 1;
        detail.next_inline = DETAIL(map, detail.root)->next_inline;
        DETAIL(map, detail.root)->next_inline = index;
    }
    range.name = *range.name ? range.name : ITTG_UNKNOWN_TEXT;
    g_array_append_val(map->ranges, range);
    g_array_append_val(map->details, detail);
    put_index(builder->methods, detail.method, index);
    return index;
}

static void load(struct map_builder *builder, const struct ittg_code_event *event)
{
    uint64_t address = event->record.address;
    uint64_t differing = address ^ (address + event->record.size - 1);
    uint32_t level = differing ? 64 - (uint32_t)__builtin_clzll(differing) : 0;

    clear_addresses(builder, event);
    struct block_entry filed = {builder->space.writer, level, block_of(address, level), event->ns,
                                add_range(builder, event, ITTG_NO_INDEX)};
    g_array_append_val(builder->map->filed, filed);
    put_index(builder->live, address, filed.range);
    if (level)
        builder->map->levels |= UINT64_C(1) << (level - 1);
}

/* One whose parent has no code at its address is left out. */
static void load_inline(struct map_builder *builder, const struct ittg_code_event *event)
{
    const struct ittg_code_map *map = builder->map;
    uint32_t parent =
        find_index(builder->methods, method_key(&event->record, event->record.parent));

    while (parent != ITTG_NO_INDEX &&
           !(is_live(map, parent) && holds(RANGE(map, parent), event->record.address)))
        parent = DETAIL(map, parent)->next_of_method;
    if (parent != ITTG_NO_INDEX && DETAIL(map, parent)->depth < MAX_INLINE_DEPTH)
        add_range(builder, event, parent);
}

static void apply(struct map_builder *builder, const struct ittg_code_event *event)
{
    switch (event->record.action) {
    case ITTG_CODE_INLINE:
        load_inline(builder, event);
        break;
    case ITTG_CODE_UNLOAD:
        unload_method(builder, method_key(&event->record, event->record.method), event->ns);
        break;
    case ITTG_CODE_UNLOAD_ALL:
        for (uint32_t i; (i = root_below(builder, UINT64_MAX)) != ITTG_NO_INDEX;)
            unload_range(builder, i, event->ns);
        g_tree_remove_all(builder->methods);
        break;
    default:
        load(builder, event);
    }
}

ITTG_DEFINE_ORDER(compare_events, struct ittg_code_event, ITTG_BY(ns))

void ittg_code_map_add_writer(struct ittg_code_map *map, struct ittg_code_writer writer)
{
    struct address_space space = {writer.process, writer.number, writer.begin_ns, map->owners->len,
                                  writer.owners->len};

    g_array_append_vals(map->owners, writer.owners->data, writer.owners->len);
    g_array_append_val(map->spaces, space);
    if (!writer.events)
        return;

    g_autoptr(GTree) live = g_tree_new_full(compare_numbers, NULL, g_free, NULL);
    g_autoptr(GTree) methods = g_tree_new_full(compare_numbers, NULL, g_free, NULL);
    struct map_builder builder = {map, space, live, methods};

    g_array_sort(writer.events, compare_events);
    for (guint i = 0; i < writer.events->len; i++)
        apply(&builder, &g_array_index(writer.events, struct ittg_code_event, i));
}

static int compare_blocks(const struct block_entry *a, const struct block_entry *b)
{
    return ITTG_COMPARE(a->writer, b->writer) ?: ITTG_COMPARE(a->level, b->level) ?: ITTG_COMPARE(a->block, b->block);
}

ITTG_DEFINE_ORDER(compare_filed, struct block_entry, compare_blocks(a, b) ?: ITTG_BY(load_ns) ?: ITTG_BY(range))
ITTG_DEFINE_ORDER(compare_spaces, struct address_space, ITTG_BY(process) ?: ITTG_BY(begin_ns))

void ittg_code_map_finish(struct ittg_code_map *map)
{
    g_array_sort(map->filed, compare_filed);
    g_array_sort(map->spaces, compare_spaces);
    for (guint i = 0; i < map->ranges->len; i++) {
        if (DETAIL(map, i)->parent != ITTG_NO_INDEX)
            RANGE(map, i)->parent = RANGE(map, DETAIL(map, i)->parent);
    }
}

/* ---- Searching ---- */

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
    const struct block_entry *all = (const struct block_entry *)map->filed->data;

    for (uint32_t level = 0; level <= 64; level++) {
        if (level && !(map->levels >> (level - 1) & 1))
            continue;
        struct block_entry key = {writer, level, block_of(address, level), ns, ITTG_NO_INDEX};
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
    const struct range_links *detail = DETAIL(map, index);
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
static const struct address_space *space_at(const struct ittg_code_map *map, uint32_t process,
                                            int64_t ns)
{
    const struct address_space *all = (const struct address_space *)map->spaces->data;
    struct address_space key = {.process = process, .begin_ns = ittg_clamp_ns(ns) + 1};
    size_t next = ittg_lower_bound(all, map->spaces->len, sizeof(key), &key, compare_spaces);

    if (next && all[next - 1].process == process)
        return &all[next - 1];
    return next < map->spaces->len && all[next].process == process ? &all[next] : NULL;
}

struct ittg_code_hit ittg_code_find(const struct ittg_timeline *timeline, uint32_t process,
                                    uint64_t address, int64_t time_ns)
{
    const struct ittg_code_map *map = timeline->code;
    const struct address_space *space = map->ranges->len ? space_at(map, process, time_ns) : NULL;
    if (!space)
        return (struct ittg_code_hit){0};

    /* What an ancestor did after the fork is not this process's. */
    struct ittg_code_hit hit = find_in(map, space->writer, address, time_ns);
    for (uint32_t i = space->owner_count; !hit.range && i-- > 0;)
        hit = find_in(map, g_array_index(map->owners, uint32_t, space->first_owner + i), address,
                      MIN(time_ns, space->begin_ns));
    return hit;
}

/* Each writer's CODE records are played in time order, which gives every range its lifetime. */
#include "analysis/code_map.h"
#include "analysis/load/loader.h"
#include "util/order.h"

/* Bounds the work for a crafted file. No compiler inlines as deep. */
#define MAX_INLINE_DEPTH 256

struct code_event {
    struct ittg_code_record record;
    int64_t ns;
    const char *name, *module, *source;
    GArray *lines; /* Of struct ittg_code_line, or NULL. */
};

struct player {
    struct ittg_code_map *map;
    struct space space;
    GTree *live;    /* An address to the index of the root range that starts there. */
    GTree *methods; /* A method to the index of its newest range. */
};

/* ---- Reading ---- */

static void clear_event(void *event)
{
    g_clear_pointer(&((struct code_event *)event)->lines, g_array_unref);
}

/* A table's parts come in order, but other threads' records may come between them. */
static void add_lines(GArray *events, const struct ittg_code_record *record,
                      struct ittg_event *event)
{
    enum {
        LOOK_BACK = 1024
    };

    for (guint i = events->len; i-- > 0 && events->len - i < LOOK_BACK;) {
        struct code_event *load = &g_array_index(events, struct code_event, i);
        if (load->record.ticks != record->ticks || load->record.address != record->address ||
            load->record.method != record->method)
            continue;

        if (!load->lines)
            load->lines = g_array_new(false, false, sizeof(struct ittg_code_line));
        g_array_append_vals(load->lines, event->payload,
                            event->payload_size / sizeof(struct ittg_code_line));
        return;
    }
}

bool ittg_read_code(struct ittg_loader *loader, struct ittg_writer *writer,
                    struct ittg_event *event)
{
    struct code_event code = {0};
    const struct ittg_code_record *record = &code.record;

    if (!ittg_event_take(event, &code.record, sizeof(code.record)))
        return false;
    if (record->action > ITTG_CODE_UNLOAD_ALL)
        return true;
    if (!writer->code_events) {
        writer->code_events = g_array_new(false, false, sizeof(code));
        g_array_set_clear_func(writer->code_events, clear_event);
    }
    if (record->action == ITTG_CODE_LINES) {
        add_lines(writer->code_events, record, event);
        return true;
    }

    if (record->action <= ITTG_CODE_UPDATE) {
        const char **texts[] = {&code.name, &code.module, &code.source};
        for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
            const char *text = ittg_event_take_text(event);
            if (!text)
                return false;
            *texts[i] = ittg_keep_text(loader, text);
        }
        if (!record->size || record->address + record->size - 1 < record->address)
            return true;
    }
    g_array_append_val(writer->code_events, code);
    return true;
}

/* ---- Playing ---- */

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

static void unload_range(struct player *player, uint32_t index, int64_t ns)
{
    struct ittg_code_map *map = player->map;
    bool is_root = DETAIL(map, index)->root == index;

    if (!is_live(map, index))
        return;
    if (is_root)
        g_tree_remove(player->live, &RANGE(map, index)->address);
    for (uint32_t i = index; i != ITTG_NO_INDEX;
         i = is_root ? DETAIL(map, i)->next_inline : ITTG_NO_INDEX) {
        if (is_live(map, i))
            RANGE(map, i)->unload_ns = ns;
    }
}

static void unload_method(struct player *player, uint64_t method, int64_t ns)
{
    for (uint32_t i = find_index(player->methods, method); i != ITTG_NO_INDEX;
         i = DETAIL(player->map, i)->next_of_method)
        unload_range(player, i, ns);
    g_tree_remove(player->methods, &method);
}

/* The live root range with the highest address that starts at or below `last`. */
static uint32_t root_below(const struct player *player, uint64_t last)
{
    GTreeNode *above = g_tree_upper_bound(player->live, &last);
    GTreeNode *node = above ? g_tree_node_previous(above) : g_tree_node_last(player->live);
    return node ? GPOINTER_TO_UINT(g_tree_node_value(node)) - 1 : ITTG_NO_INDEX;
}

/* A method's new code replaces only those of its own ranges that it overlaps. */
static void clear_addresses(struct player *player, const struct code_event *event)
{
    const struct ittg_code_record *record = &event->record;

    for (uint32_t i;
         (i = root_below(player, record->address + record->size - 1)) != ITTG_NO_INDEX;) {
        const struct ittg_code_range *old = RANGE(player->map, i);
        uint64_t method = DETAIL(player->map, i)->method;
        if (old->address < record->address && !holds(old, record->address))
            return;
        unload_range(player, i, event->ns);
        if (method != method_key(record, record->method))
            unload_method(player, method, event->ns);
    }
}

static uint32_t add_range(struct player *player, const struct code_event *event, uint32_t parent)
{
    struct ittg_code_map *map = player->map;
    const struct ittg_code_record *record = &event->record;
    uint32_t index = map->ranges->len;
    struct ittg_code_range range = {record->address, record->size,  player->space.process,
                                    event->ns,       ITTG_NO_TIME,  event->name,
                                    event->module,   event->source, NULL};
    struct detail detail = {method_key(record, record->method),
                            parent,
                            index,
                            .next_inline = ITTG_NO_INDEX,
                            .first_line = map->lines->len,
                            .line_count = event->lines ? event->lines->len : 0};

    if (event->lines)
        g_array_append_vals(map->lines, event->lines->data, event->lines->len);
    detail.next_of_method = find_index(player->methods, detail.method);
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
    put_index(player->methods, detail.method, index);
    return index;
}

static void load(struct player *player, const struct code_event *event)
{
    uint64_t address = event->record.address;
    uint64_t differing = address ^ (address + event->record.size - 1);
    uint32_t level = differing ? 64 - (uint32_t)__builtin_clzll(differing) : 0;

    clear_addresses(player, event);
    struct filed filed = {player->space.writer, level, block_of(address, level), event->ns,
                          add_range(player, event, ITTG_NO_INDEX)};
    g_array_append_val(player->map->filed, filed);
    put_index(player->live, address, filed.range);
    if (level)
        player->map->levels |= UINT64_C(1) << (level - 1);
}

/* One whose parent has no code at its address is left out. */
static void load_inline(struct player *player, const struct code_event *event)
{
    const struct ittg_code_map *map = player->map;
    uint32_t parent = find_index(player->methods, method_key(&event->record, event->record.parent));

    while (parent != ITTG_NO_INDEX &&
           !(is_live(map, parent) && holds(RANGE(map, parent), event->record.address)))
        parent = DETAIL(map, parent)->next_of_method;
    if (parent != ITTG_NO_INDEX && DETAIL(map, parent)->depth < MAX_INLINE_DEPTH)
        add_range(player, event, parent);
}

static void play(struct player *player, const struct code_event *event)
{
    switch (event->record.action) {
    case ITTG_CODE_INLINE:
        load_inline(player, event);
        break;
    case ITTG_CODE_UNLOAD:
        unload_method(player, method_key(&event->record, event->record.method), event->ns);
        break;
    case ITTG_CODE_UNLOAD_ALL:
        for (uint32_t i; (i = root_below(player, UINT64_MAX)) != ITTG_NO_INDEX;)
            unload_range(player, i, event->ns);
        g_tree_remove_all(player->methods);
        break;
    default:
        load(player, event);
    }
}

static int compare_events(const void *left, const void *right)
{
    const struct code_event *a = left, *b = right;
    return ITTG_COMPARE(a->ns, b->ns);
}

static struct space add_space(struct ittg_loader *loader, const struct ittg_writer *writer)
{
    struct ittg_code_map *map = loader->timeline->code;
    const struct ittg_chunk_header *first = &writer->chunks[0].header;
    struct space space = {writer->process, first->writer, ittg_stored_ns(first->base_ns),
                          map->owners->len, 0};

    for (guint i = 0; i < writer->bindings->len; i++) {
        uint32_t index = g_array_index(writer->bindings, struct ittg_name_binding, i).name;
        const struct ittg_name *name = &g_array_index(loader->names, struct ittg_name, index);
        uint32_t owner = name->category == ITTG_CATEGORY_CODE_OWNER ? (uint32_t)name->number : 0;
        if (owner && owner != space.writer)
            g_array_append_val(map->owners, owner);
    }
    space.owner_count = map->owners->len - space.first_owner;
    g_array_append_val(map->spaces, space);
    return space;
}

void ittg_map_code(struct ittg_loader *loader, struct ittg_writer *writer)
{
    struct space space = add_space(loader, writer);
    g_autoptr(GArray) events = g_steal_pointer(&writer->code_events);
    if (!events)
        return;

    g_autoptr(GTree) live = g_tree_new_full(compare_numbers, NULL, g_free, NULL);
    g_autoptr(GTree) methods = g_tree_new_full(compare_numbers, NULL, g_free, NULL);
    struct player player = {loader->timeline->code, space, live, methods};

    for (guint i = 0; i < events->len; i++) {
        struct code_event *event = &g_array_index(events, struct code_event, i);
        event->ns = ittg_clock_ns(&writer->cpu_clock, event->record.ticks);
    }
    g_array_sort(events, compare_events);
    for (guint i = 0; i < events->len; i++)
        play(&player, &g_array_index(events, struct code_event, i));
}

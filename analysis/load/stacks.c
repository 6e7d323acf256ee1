#include "analysis/load/stacks.h"

#include "analysis/code.h"
#include "analysis/load/steps.h"
#include "util/order.h"

#define JIT_MODULE "(jit)"
#define SHARED_CALLERS 64

struct sampled_place {
    uint64_t address;
    uint32_t function; /* Into names; ITTG_NO_INDEX for code in no file. */
    struct ittg_source_position position;
    const GArray *frames; /* If not NULL, these take the place of the last two. */
};

struct ittg_known_caller {
    uint32_t place; /* Its id. */
    uint32_t frame;
};

struct defined_stack {
    guint first_id; /* Into stack_places. */
    guint depth;
    uint32_t frame; /* ITTG_NO_INDEX until it is used. */
};

struct ittg_stack_reading {
    struct ittg_loader *loader;
    const struct ittg_loaded_symbols *symbols;
    GArray *frames;
    GTree *frame_index; /* A struct ittg_stack_frame to its index plus one. */

    /* Of the writer being read. Its ids count from 1 in the arrays. */
    const struct ittg_writer *writer;
    GArray *places;
    GArray *stacks;
    GArray *stack_places;
    GTree *generated; /* A struct ittg_generated_place_record to an index into names. */
};

static int compare_frames(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct ittg_stack_frame *a = left, *b = right;
    return ITTG_COMPARE(a->caller, b->caller)
               ?: ITTG_COMPARE(a->function, b->function)
                  ?: ITTG_COMPARE(a->is_inlined, b->is_inlined) ?: ITTG_COMPARE(a->position.line, b->position.line)
                     ?: g_strcmp0(a->position.file, b->position.file);
}

static int compare_generated_addresses(const struct ittg_generated_place_record *a,
                                       const struct ittg_generated_place_record *b)
{
    return ITTG_COMPARE(a->address, b->address) ?: ITTG_COMPARE(a->pid, b->pid)
               ?: ITTG_COMPARE(a->pid_namespace, b->pid_namespace);
}

/* The latest comes first, so that a lower bound is the name of a time. */
static int compare_generated(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct ittg_generated_place_record *a = left, *b = right;
    return compare_generated_addresses(a, b) ?: ITTG_COMPARE(b->ns, a->ns);
}

struct ittg_stack_reading *ittg_stack_reading_new(struct ittg_loader *loader,
                                                  const struct ittg_loaded_symbols *symbols)
{
    struct ittg_stack_reading *reading = g_new(struct ittg_stack_reading, 1);

    *reading = (struct ittg_stack_reading){
        .loader = loader,
        .symbols = symbols,
        .frames = g_array_new(false, false, sizeof(struct ittg_stack_frame)),
        .frame_index = g_tree_new_full(compare_frames, NULL, g_free, NULL),
        .places = g_array_new(false, false, sizeof(struct sampled_place)),
        .stacks = g_array_new(false, false, sizeof(struct defined_stack)),
        .stack_places = g_array_new(false, false, sizeof(uint32_t)),
        .generated = g_tree_new_full(compare_generated, NULL, g_free, NULL),
    };
    return reading;
}

void ittg_stack_reading_finish(struct ittg_stack_reading *reading, struct ittg_profile *profile)
{
    profile->frame_count = reading->frames->len;
    profile->frames = (struct ittg_stack_frame *)g_array_free(reading->frames, false);
    g_array_unref(reading->places);
    g_array_unref(reading->stacks);
    g_array_unref(reading->stack_places);
    g_tree_unref(reading->frame_index);
    g_tree_unref(reading->generated);
    g_free(reading);
}

void ittg_stack_reading_enter(struct ittg_stack_reading *reading, const struct ittg_writer *writer)
{
    reading->writer = writer;
    g_array_set_size(reading->places, 0);
    g_array_set_size(reading->stacks, 0);
    g_array_set_size(reading->stack_places, 0);
    g_tree_remove_all(reading->generated);
}

/* ---- Definitions ---- */

/* After a damaged chunk the ids no longer follow on, and the rest stay unknown. */
static bool read_place(struct ittg_stack_reading *reading, struct ittg_event *event)
{
    struct ittg_place_record record;
    const char *file = ittg_event_take_with_text(event, &record, sizeof(record));

    if (file && record.id == reading->places->len + 1) {
        uint32_t function =
            ittg_loader_find_name(reading->loader, record.function, ITTG_CATEGORY_FUNCTION);
        struct sampled_place place = {
            record.address, function, ittg_source_position_keep(reading->loader, file, record.line),
            ittg_loaded_symbols_frames(reading->symbols, function, record.address)};
        if (!place.frames) /* A symbol that came later may tell the origin better. */
            ittg_loaded_function_find(reading->loader, record.function, record.origin);
        g_array_append_val(reading->places, place);
    }
    return file;
}

static bool read_generated_place(struct ittg_stack_reading *reading, struct ittg_event *event)
{
    struct ittg_generated_place_record record;

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    uint32_t function = ittg_loaded_function_find(reading->loader, record.function, record.origin);
    if (function != ITTG_NO_INDEX)
        g_tree_insert(reading->generated, g_memdup2(&record, sizeof(record)),
                      GUINT_TO_POINTER(function));
    return true;
}

static size_t take_places(struct ittg_event *event, uint32_t ids[ITTG_MAX_SAMPLE_DEPTH])
{
    size_t depth = MIN(event->payload_size / sizeof(*ids), ITTG_MAX_SAMPLE_DEPTH);

    ittg_event_take(event, ids, depth * sizeof(*ids));
    return depth;
}

static bool read_stack(struct ittg_stack_reading *reading, struct ittg_event *event)
{
    struct ittg_stack_record record;
    uint32_t ids[ITTG_MAX_SAMPLE_DEPTH];

    if (!ittg_event_take(event, &record, sizeof(record)))
        return false;
    if (record.id == reading->stacks->len + 1) {
        struct defined_stack stack = {reading->stack_places->len, (guint)take_places(event, ids),
                                      ITTG_NO_INDEX};
        g_array_append_vals(reading->stack_places, ids, stack.depth);
        g_array_append_val(reading->stacks, stack);
    }
    return true;
}

bool ittg_stack_reading_define(struct ittg_stack_reading *reading, struct ittg_event *event)
{
    switch (event->kind) {
    case ITTG_RECORD_PLACE:
        return read_place(reading, event);
    case ITTG_RECORD_GENERATED_PLACE:
        return read_generated_place(reading, event);
    case ITTG_RECORD_STACK:
        return read_stack(reading, event);
    default:
        return true;
    }
}

/* ---- Frames ---- */

static uint32_t add_any_frame(struct ittg_stack_reading *reading, struct ittg_stack_frame frame)
{
    uint32_t found = GPOINTER_TO_UINT(g_tree_lookup(reading->frame_index, &frame));

    if (found)
        return found - 1;
    g_array_append_val(reading->frames, frame);
    g_tree_insert(reading->frame_index, g_memdup2(&frame, sizeof(frame)),
                  GUINT_TO_POINTER(reading->frames->len));
    return reading->frames->len - 1;
}

static uint32_t add_frame(struct ittg_stack_reading *reading, uint32_t caller, uint32_t function,
                          struct ittg_source_position position)
{
    return add_any_frame(reading,
                         (struct ittg_stack_frame){caller, function, .position = position});
}

/* `text` is NULL for code that has no name. */
static uint32_t name_function(struct ittg_stack_reading *reading, const char *module,
                              const char *text)
{
    struct ittg_name name = {.category = ITTG_CATEGORY_FUNCTION,
                             .lacks_symbol = !text,
                             .is_generated = !text,
                             .domain = module,
                             .text = text ?: ITTG_NO_SYMBOL_TEXT};
    return ittg_loader_add_name(reading->loader, name);
}

/* What a perf map or a jitdump called it. */
static uint32_t find_generated(struct ittg_stack_reading *reading,
                               const struct ittg_stack_owner *owner, uint64_t address, int64_t ns)
{
    struct ittg_generated_place_record key = {address, (uint64_t)ns, owner->pid,
                                              .pid_namespace = owner->pid_namespace};
    GTreeNode *node = g_tree_lower_bound(reading->generated, &key);

    return node && compare_generated_addresses(g_tree_node_key(node), &key) == 0
               ? GPOINTER_TO_UINT(g_tree_node_value(node))
               : name_function(reading, JIT_MODULE, NULL);
}

/* A method of the JIT API comes with those that it is inlined into. */
static uint32_t add_generated_frames(struct ittg_stack_reading *reading, uint32_t caller,
                                     const struct ittg_stack_owner *owner, uint64_t address,
                                     int64_t ns)
{
    const struct ittg_timeline *timeline = reading->loader->timeline;
    const struct ittg_code_range *chain[ITTG_MAX_SAMPLE_DEPTH];
    size_t count = 0;

    for (const struct ittg_code_range *range =
             ittg_code_find(timeline, owner->process, address, ns).range;
         range && count < G_N_ELEMENTS(chain); range = range->parent)
        chain[count++] = range;
    if (!count) {
        uint32_t function = find_generated(reading, owner, address, ns);
        return add_frame(reading, caller, function,
                         ittg_loaded_symbols_position(reading->symbols, function));
    }

    while (count--) {
        const struct ittg_code_range *range = chain[count];
        uint32_t function =
            name_function(reading, *range->module ? range->module : JIT_MODULE, range->name);
        struct ittg_source_position position = {*range->source ? range->source : NULL,
                                                ittg_code_line_at(timeline, range, address)};
        caller = add_frame(reading, caller, function, position);
    }
    return caller;
}

/* NULL if the file does not define it. */
static const struct sampled_place *place_of(const struct ittg_stack_reading *reading, uint32_t id)
{
    return id >= 1 && id <= reading->places->len
               ? &g_array_index(reading->places, struct sampled_place, id - 1)
               : NULL;
}

static uint32_t add_place(struct ittg_stack_reading *reading, uint32_t caller,
                          const struct sampled_place *place, const struct ittg_stack_owner *owner,
                          int64_t ns)
{
    if (!place) {
        ittg_loader_note_undefined(reading->loader, reading->writer);
        return add_frame(reading, caller,
                         name_function(reading, ITTG_UNKNOWN_TEXT, ITTG_UNKNOWN_TEXT),
                         (struct ittg_source_position){0});
    }
    if (place->function == ITTG_NO_INDEX)
        return add_generated_frames(reading, caller, owner, place->address, ns);
    if (!place->frames)
        return add_frame(reading, caller, place->function, place->position);

    for (guint i = 0; i < place->frames->len; i++) {
        struct ittg_stack_frame frame = g_array_index(place->frames, struct ittg_stack_frame, i);
        frame.caller = caller;
        caller = add_any_frame(reading, frame);
    }
    return caller;
}

/* The ids begin with the innermost. Inlined calls count towards the limit on depth. */
static uint32_t add_stack(struct ittg_stack_reading *reading, struct ittg_stack_owner *owner,
                          const uint32_t *ids, size_t depth, int64_t ns)
{
    uint32_t frame = ITTG_NO_INDEX;
    size_t kept = 0;

    for (size_t levels = 0; kept < depth; kept++) {
        const struct sampled_place *place = place_of(reading, ids[kept]);
        levels += place && place->frames ? place->frames->len : 1;
        if (levels > ITTG_MAX_SAMPLE_DEPTH)
            break;
    }
    if (!owner->last_stack)
        owner->last_stack = g_new0(struct ittg_known_caller, SHARED_CALLERS);
    for (size_t level = 0; level < kept; level++) {
        uint32_t id = ids[kept - 1 - level];
        if (level < owner->last_depth && owner->last_stack[level].place == id) {
            frame = owner->last_stack[level].frame;
            continue;
        }
        const struct sampled_place *place = place_of(reading, id);
        frame = add_place(reading, frame, place, owner, ns);
        owner->last_depth = MIN(owner->last_depth, level);
        /* Generated code may have another name at another time. */
        if (level == owner->last_depth && level < SHARED_CALLERS && place &&
            place->function != ITTG_NO_INDEX)
            owner->last_stack[owner->last_depth++] = (struct ittg_known_caller){id, frame};
    }
    return frame;
}

uint32_t ittg_stack_reading_take(struct ittg_stack_reading *reading, struct ittg_stack_owner *owner,
                                 struct ittg_event *event, int64_t ns)
{
    uint32_t ids[ITTG_MAX_SAMPLE_DEPTH];
    size_t depth = take_places(event, ids);

    return add_stack(reading, owner, ids, depth, ns);
}

uint32_t ittg_stack_reading_find(struct ittg_stack_reading *reading, struct ittg_stack_owner *owner,
                                 uint32_t stack_id, int64_t ns)
{
    if (stack_id < 1 || stack_id > reading->stacks->len)
        return ITTG_NO_INDEX;

    struct defined_stack *stack =
        &g_array_index(reading->stacks, struct defined_stack, stack_id - 1);
    if (stack->frame == ITTG_NO_INDEX && stack->depth)
        stack->frame = add_stack(reading, owner,
                                 &g_array_index(reading->stack_places, uint32_t, stack->first_id),
                                 stack->depth, ns);
    return stack->frame;
}

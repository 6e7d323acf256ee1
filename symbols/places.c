#include "symbols/places.h"

#include <string.h>

/* All generated code, when there is no room to tell its addresses apart. */
#define ANY_GENERATED_ADDRESS 1

struct ittg_places {
    GHashTable *ids;    /* By struct ittg_code_address. */
    GHashTable *stacks; /* By GBytes of places' ids. */
    struct ittg_function_names *names;
    struct ittg_definition_room *room;
    uint32_t count;
};

static guint hash_address(const void *key)
{
    const struct ittg_code_address *place = key;
    return g_int64_hash(&place->address) * 31 + g_direct_hash(place->module);
}

static gboolean equal_addresses(const void *left, const void *right)
{
    const struct ittg_code_address *a = left, *b = right;
    return a->module == b->module && a->address == b->address;
}

struct ittg_places *ittg_places_new(struct ittg_function_names *names,
                                    struct ittg_definition_room *room)
{
    struct ittg_places *places = g_new(struct ittg_places, 1);

    *places = (struct ittg_places){
        .ids = g_hash_table_new_full(hash_address, equal_addresses, g_free, NULL),
        .names = names,
        .stacks =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .room = room,
    };
    return places;
}

void ittg_places_free(struct ittg_places *places)
{
    g_hash_table_unref(places->ids);
    g_hash_table_unref(places->stacks);
    g_free(places);
}

static uint32_t write_place(struct ittg_places *places, struct ittg_place_record record,
                            const char *file)
{
    record.id = ++places->count;
    ittg_definition_room_write(places->room,
                               ITTG_RECORD_OF(ITTG_RECORD_PLACE, record, {file, strlen(file) + 1}));
    return record.id;
}

uint32_t ittg_places_define_named(struct ittg_places *places, const char *module, const char *text)
{
    struct ittg_place_record record = {.function =
                                           ittg_define_name(ITTG_CATEGORY_FUNCTION, module, text),
                                       .origin = ITTG_FUNCTION_OF_RUNTIME};
    return write_place(places, record, "");
}

static uint32_t write_place_in_module(struct ittg_places *places, struct ittg_code_address code)
{
    struct ittg_named_module module = {code.module, ittg_module_path(code.module),
                                       ittg_module_build_id(code.module)};
    struct ittg_named_function function = ittg_function_names_of_symbol(
        places->names, module, ittg_module_find_function(code.module, code.address), NULL);
    g_autoptr(GArray) frames = ittg_module_find_frames(code.module, code.address);
    struct ittg_source_line at = g_array_index(frames, struct ittg_source_frame, 0).at;

    if (frames->len > 1 && !ittg_definition_room_is_short(places->room))
        ittg_function_names_define_frames(
            places->names, module.path,
            (struct ittg_source_frame_record){code.address, .place_function = function.id},
            function, frames);
    return write_place(places,
                       (struct ittg_place_record){code.address, .function = function.id,
                                                  .line = at.line, .origin = function.origin},
                       at.file);
}

static uint32_t find(const struct ittg_places *places, struct ittg_code_address code)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(places->ids, &code));
}

static struct ittg_code_address coarsen(const struct ittg_places *places,
                                        struct ittg_code_address code)
{
    if (!code.module)
        return (struct ittg_code_address){NULL, MIN(code.address, ANY_GENERATED_ADDRESS)};

    const struct ittg_symbol *function = ittg_module_find_function(code.module, code.address);
    bool has_room = function && (function->name || !ittg_definition_room_is_full(places->room));
    return (struct ittg_code_address){code.module, has_room ? function->address : 0};
}

uint32_t ittg_places_define(struct ittg_places *places, struct ittg_code_address code)
{
    uint32_t id = find(places, code);
    if (!id && ittg_definition_room_is_short(places->room)) {
        code = coarsen(places, code);
        id = find(places, code);
    }
    if (id)
        return id;

    if (code.module)
        id = write_place_in_module(places, code);
    else if (code.address)
        id = write_place(places, (struct ittg_place_record){.address = code.address}, "");
    else
        id = ittg_places_define_named(places, "(unknown)", "");
    g_hash_table_insert(places->ids, g_memdup2(&code, sizeof(code)), GUINT_TO_POINTER(id));
    return id;
}

void ittg_places_define_all(struct ittg_places *places, const struct ittg_unwound_stack *stack,
                            uint32_t ids[ITTG_MAX_SAMPLE_DEPTH])
{
    for (size_t i = 0; i < stack->depth; i++)
        ids[i] = ittg_places_define(places, stack->frames[i]);
}

uint32_t ittg_places_define_stack(struct ittg_places *places, const uint32_t *ids, size_t depth)
{
    g_autoptr(GBytes) stack = g_bytes_new(ids, depth * sizeof(*ids));
    struct ittg_stack_record record = {
        GPOINTER_TO_UINT(g_hash_table_lookup(places->stacks, stack))};

    if (record.id || ittg_definition_room_is_full(places->room))
        return record.id;
    record.id = g_hash_table_size(places->stacks) + 1;
    g_hash_table_insert(places->stacks, g_steal_pointer(&stack), GUINT_TO_POINTER(record.id));
    ittg_definition_room_write(
        places->room, ITTG_RECORD_OF(ITTG_RECORD_STACK, record, {ids, depth * sizeof(*ids)}));
    return record.id;
}

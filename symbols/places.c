#include "symbols/places.h"

#include "symbols/code_origin.h"

#include <string.h>

/* About what a function's name and symbol take, besides its text and its paths. */
#define FUNCTION_BYTES 80

/* All generated code, when there is no room to tell its addresses apart. */
#define ANY_GENERATED_ADDRESS 1

struct ittg_places {
    GHashTable *ids;     /* By struct ittg_code_address. */
    GHashTable *origins; /* By the id of a function's name. */
    GHashTable *stacks;  /* By GBytes of places' ids. */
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

struct ittg_places *ittg_places_new(struct ittg_definition_room *room)
{
    struct ittg_places *places = g_new(struct ittg_places, 1);

    *places = (struct ittg_places){
        .ids = g_hash_table_new_full(hash_address, equal_addresses, g_free, NULL),
        .origins = g_hash_table_new(NULL, NULL),
        .stacks =
            g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL),
        .room = room,
    };
    return places;
}

void ittg_places_free(struct ittg_places *places)
{
    g_hash_table_unref(places->ids);
    g_hash_table_unref(places->origins);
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

/* It goes by the symbol and not the source file, so that it holds for all of a function. */
static enum ittg_function_origin origin_of(const char *path, const char *symbol)
{
    enum ittg_code_origin origin = ittg_code_origin_of(path, symbol, "");

    return origin == ITTG_ORIGIN_PROGRAM   ? ITTG_FUNCTION_OF_PROGRAM
           : origin == ITTG_ORIGIN_LIBRARY ? ITTG_FUNCTION_OF_LIBRARY
                                           : ITTG_FUNCTION_OF_RUNTIME;
}

static uint32_t write_place_in_module(struct ittg_places *places, struct ittg_code_address code)
{
    const char *path = ittg_module_path(code.module);
    struct ittg_symbol *function = ittg_module_find_function(code.module, code.address);
    struct ittg_place_record record = {
        .address = code.address, .function = ittg_module_define_function(code.module, function)};
    struct ittg_source_line source;
    void *name = GUINT_TO_POINTER(record.function), *origin;

    ittg_source_lines_find(ittg_module_lines(code.module), code.address, &source);
    if (!g_hash_table_lookup_extended(places->origins, name, NULL, &origin)) {
        const char *text = function ? function->text : "";
        origin =
            GUINT_TO_POINTER(ittg_module_starts_in(code.module, function) ? ITTG_FUNCTION_OF_RUNTIME
                                                                          : origin_of(path, text));
        g_hash_table_insert(places->origins, name, origin);
        places->room->used += FUNCTION_BYTES + strlen(path) + strlen(text) + strlen(source.file);
    }
    record.line = source.line;
    record.origin = GPOINTER_TO_UINT(origin);
    return write_place(places, record, source.file);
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

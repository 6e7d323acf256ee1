#include "symbols/function_names.h"

#include "symbols/code_origin.h"
#include "symbols/demangle.h"

#include <string.h>

/* About what a name's record takes, besides its texts. */
#define NAME_BYTES 40

struct ittg_function_names {
    GHashTable *origins; /* By the id of a name that has been written. */
    GHashTable *faults;  /* A set of what has been told. */
    struct ittg_definition_room *room;
};

struct ittg_function_names *ittg_function_names_new(struct ittg_definition_room *room)
{
    struct ittg_function_names *names = g_new(struct ittg_function_names, 1);

    *names = (struct ittg_function_names){
        g_hash_table_new(NULL, NULL), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        room};
    return names;
}

void ittg_function_names_free(struct ittg_function_names *names)
{
    g_hash_table_unref(names->origins);
    g_hash_table_unref(names->faults);
    g_free(names);
}

void ittg_function_names_tell_of_fault(struct ittg_function_names *names, const char *path,
                                       const char *build_id, enum ittg_module_fault fault)
{
    struct ittg_module_fault_record record = {fault};
    g_autofree char *cut_path = g_strndup(path, MIN(strlen(path), ITTG_MAX_TEXT));

    if (g_hash_table_add(names->faults, g_strdup_printf("%d %s %s", fault, build_id, path)))
        ittg_definition_room_write(names->room, ITTG_RECORD_OF(ITTG_RECORD_MODULE_FAULT, record,
                                                               {cut_path, strlen(cut_path) + 1},
                                                               {build_id, strlen(build_id) + 1}));
}

static bool is_written(const struct ittg_function_names *names, struct ittg_named_function *named)
{
    void *origin = NULL;
    bool found =
        g_hash_table_lookup_extended(names->origins, GUINT_TO_POINTER(named->id), NULL, &origin);

    named->origin = GPOINTER_TO_UINT(origin);
    return found;
}

/* It goes by the symbol and not the source file, so that it holds for all of a function. */
static enum ittg_function_origin origin_of(const char *path, const char *symbol)
{
    enum ittg_code_origin origin = ittg_code_origin_of(path, symbol, "");

    return origin == ITTG_ORIGIN_PROGRAM   ? ITTG_FUNCTION_OF_PROGRAM
           : origin == ITTG_ORIGIN_LIBRARY ? ITTG_FUNCTION_OF_LIBRARY
                                           : ITTG_FUNCTION_OF_RUNTIME;
}

static void write_symbol(struct ittg_function_names *names, struct ittg_named_function named,
                         const char *symbol, struct ittg_source_line begins)
{
    struct ittg_symbol_record record = {named.id, begins.line};
    g_autofree char *text = ittg_demangle(symbol);

    g_hash_table_insert(names->origins, GUINT_TO_POINTER(named.id), GUINT_TO_POINTER(named.origin));
    if (*text)
        ittg_definition_room_write(
            names->room, ITTG_RECORD_OF(ITTG_RECORD_SYMBOL, record, {text, strlen(text) + 1},
                                        {begins.file, strlen(begins.file) + 1}));
}

struct ittg_named_function ittg_function_names_of_symbol(struct ittg_function_names *names,
                                                         struct ittg_named_module module,
                                                         struct ittg_symbol *function,
                                                         const struct ittg_source_line *begins)
{
    struct ittg_named_function named = {
        .id = ittg_function_name_define(module.path, module.build_id,
                                        function ? function->address : 0)};
    enum ittg_module_fault fault = ittg_module_fault(module.module);

    if (fault && !(function && *function->text))
        ittg_function_names_tell_of_fault(names, module.path, module.build_id, fault);
    if (is_written(names, &named))
        return named;

    const char *symbol = function ? function->text : "";
    named.origin = ittg_module_starts_in(module.module, function) ? ITTG_FUNCTION_OF_RUNTIME
                                                                  : origin_of(module.path, symbol);
    names->room->used += NAME_BYTES + strlen(module.path) + strlen(module.build_id);
    if (function)
        function->name = named.id;
    write_symbol(names, named, symbol,
                 begins    ? *begins
                 : *symbol ? ittg_module_find_first_line(module.module, function)
                           : ITTG_UNKNOWN_LINE);
    return named;
}

struct ittg_named_function ittg_function_names_of_text(struct ittg_function_names *names,
                                                       const char *module_path, const char *text,
                                                       struct ittg_source_line begins)
{
    /* Functions of one name in different places are different functions. */
    g_autofree char *identity = *begins.file
                                    ? g_strdup_printf("%s at %s:%u", text, begins.file, begins.line)
                                    : g_strdup(text);
    struct ittg_named_function named = {
        .id = ittg_define_name(ITTG_CATEGORY_FUNCTION, module_path, identity)};

    if (!is_written(names, &named)) {
        named.origin = origin_of(module_path, text);
        names->room->used += NAME_BYTES + strlen(module_path) + strlen(identity);
        write_symbol(names, named, text, begins);
    }
    return named;
}

void ittg_function_names_define_frames(struct ittg_function_names *names, const char *module_path,
                                       struct ittg_source_frame_record place,
                                       struct ittg_named_function function, const GArray *frames)
{
    for (place.level = 0; place.level < frames->len; place.level++) {
        const struct ittg_source_frame *frame =
            &g_array_index(frames, struct ittg_source_frame, place.level);
        if (*frame->function)
            function =
                ittg_function_names_of_text(names, module_path, frame->function, frame->begins);
        place.function = function.id;
        place.origin = (uint16_t)function.origin;
        place.line = frame->at.line;
        ittg_definition_room_write(names->room,
                                   ITTG_RECORD_OF(ITTG_RECORD_SOURCE_FRAME, place,
                                                  {frame->at.file, strlen(frame->at.file) + 1}));
    }
}

#include "analysis/load/symbols.h"

#include "analysis/load/steps.h"
#include "util/order.h"

#include <string.h>

struct place_key {
    uint64_t address;
    uint32_t function;
};

struct module_key {
    const char *path, *build_id;
};

struct ittg_loaded_symbols {
    struct ittg_loader *loader;
    GArray *definitions; /* Of struct ittg_source_position, by name. */
    GTree *frames;       /* A struct place_key to a GArray of struct ittg_stack_frame. */
    GTree *faults;       /* A struct module_key to its enum ittg_module_fault. */
};

static int compare_places(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct place_key *a = left, *b = right;
    return ITTG_COMPARE(a->function, b->function) ?: ITTG_COMPARE(a->address, b->address);
}

static int compare_modules(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    const struct module_key *a = left, *b = right;
    return strcmp(a->path, b->path) ?: strcmp(a->build_id, b->build_id);
}

struct ittg_source_position ittg_source_position_keep(struct ittg_loader *loader, const char *file,
                                                      uint32_t line)
{
    return (struct ittg_source_position){*file ? ittg_loader_keep_text(loader, file) : NULL, line};
}

uint32_t ittg_loaded_function_find(struct ittg_loader *loader, uint32_t id, uint32_t origin)
{
    uint32_t function = ittg_loader_find_name(loader, id, ITTG_CATEGORY_FUNCTION);

    if (function != ITTG_NO_INDEX && origin <= ITTG_FUNCTION_OF_RUNTIME)
        ittg_loader_name(loader, function)->origin = (uint8_t)origin;
    return function;
}

static bool read_symbol(struct ittg_loaded_symbols *symbols, struct ittg_event *event)
{
    struct ittg_loader *loader = symbols->loader;
    struct ittg_symbol_record record;
    const char *text = ittg_event_take_with_text(event, &record, sizeof(record));
    const char *file = text ? ittg_event_take_text(event) : NULL;
    uint32_t name = file ? ittg_loader_find_name(loader, record.function, ITTG_CATEGORY_FUNCTION)
                         : ITTG_NO_INDEX;

    if (name != ITTG_NO_INDEX) {
        ittg_loader_name(loader, name)->text = ittg_loader_keep_text(loader, text);
        ittg_loader_name(loader, name)->lacks_symbol = false;
        g_array_set_size(symbols->definitions, MAX(symbols->definitions->len, name + 1));
        g_array_index(symbols->definitions, struct ittg_source_position, name) =
            ittg_source_position_keep(loader, file, record.line);
    }
    return file;
}

static bool read_frame(struct ittg_loaded_symbols *symbols, struct ittg_event *event)
{
    struct ittg_loader *loader = symbols->loader;
    struct ittg_source_frame_record record;
    const char *file = ittg_event_take_with_text(event, &record, sizeof(record));
    if (!file)
        return false;

    struct place_key key = {record.address, ittg_loader_find_name(loader, record.place_function,
                                                                  ITTG_CATEGORY_FUNCTION)};
    struct ittg_stack_frame frame = {
        ITTG_NO_INDEX, ittg_loaded_function_find(loader, record.function, record.origin),
        ittg_source_position_keep(loader, file, record.line), .is_inlined = record.level};
    if (key.function == ITTG_NO_INDEX || frame.function == ITTG_NO_INDEX)
        return true;
    if (!record.level)
        g_tree_insert(symbols->frames, g_memdup2(&key, sizeof(key)),
                      g_array_sized_new(false, false, sizeof(frame), 1));
    GArray *frames = g_tree_lookup(symbols->frames, &key);
    if (frames && frames->len == record.level && frames->len < ITTG_MAX_SAMPLE_DEPTH)
        g_array_append_val(frames, frame);
    return true;
}

static bool read_fault(struct ittg_loaded_symbols *symbols, struct ittg_event *event)
{
    struct ittg_module_fault_record record;
    const char *path = ittg_event_take_with_text(event, &record, sizeof(record));
    const char *build_id = path ? ittg_event_take_text(event) : NULL;

    if (build_id && record.fault < ITTG_MODULE_FAULTS) {
        struct module_key key = {ittg_loader_keep_text(symbols->loader, path),
                                 ittg_loader_keep_text(symbols->loader, build_id)};
        g_tree_insert(symbols->faults, g_memdup2(&key, sizeof(key)),
                      GUINT_TO_POINTER(record.fault));
    }
    return build_id;
}

static bool read_record(void *symbols, struct ittg_event *event)
{
    switch (event->kind) {
    case ITTG_RECORD_SYMBOL:
        return read_symbol(symbols, event);
    case ITTG_RECORD_SOURCE_FRAME:
        return read_frame(symbols, event);
    case ITTG_RECORD_MODULE_FAULT:
        return read_fault(symbols, event);
    default:
        return true;
    }
}

static gboolean warn_of_fault(void *key, void *fault, void *loader)
{
    static const char *const headings[ITTG_MODULE_FAULTS] = {
        [ITTG_MODULE_LOST] =
            "Functions may show as addresses in a file that was removed or rebuilt "
            "before it could be read. `itt-trace symbolize` can name them from a copy of",
        [ITTG_MODULE_BROKEN] = "Functions have no names where they come from a damaged file",
        [ITTG_MODULE_FOREIGN_DEBUG_FILE] =
            "Debug information that is damaged or of another build is not used. It was found for",
        [ITTG_MODULE_NEEDS_LLVM] = "Install llvm-symbolizer, from the package llvm, and run "
                                   "`itt-trace symbolize` to read the debug information of",
        [ITTG_MODULE_STRIPPED] =
            "Instrumented functions show as addresses in a file that lacks "
            "symbols. `itt-trace symbolize` can name them from the debug file of",
    };

    if (fault)
        ittg_load_note(loader, headings[GPOINTER_TO_UINT(fault)], ((struct module_key *)key)->path);
    return false;
}

/* ---- A function that is inlined in one place and called in another is one function. ---- */

struct ittg_source_position ittg_loaded_symbols_position(const struct ittg_loaded_symbols *symbols,
                                                         uint32_t function)
{
    return function < symbols->definitions->len
               ? g_array_index(symbols->definitions, struct ittg_source_position, function)
               : (struct ittg_source_position){0};
}

static int compare_functions(const void *left, const void *right, void *data)
{
    const struct ittg_loaded_symbols *symbols = data;
    uint32_t one = GPOINTER_TO_UINT(left) - 1, other = GPOINTER_TO_UINT(right) - 1;
    const struct ittg_name *a = ittg_loader_name(symbols->loader, one);
    const struct ittg_name *b = ittg_loader_name(symbols->loader, other);

    return strcmp(a->text, b->text) ?: strcmp(a->domain, b->domain)
               ?: g_strcmp0(ittg_loaded_symbols_position(symbols, one).file,
                            ittg_loaded_symbols_position(symbols, other).file);
}

static void merge_inlined_functions(struct ittg_loaded_symbols *symbols)
{
    g_autoptr(GTree) called = g_tree_new_with_data(compare_functions, symbols);

    for (guint i = 0; i < symbols->definitions->len; i++) {
        const struct ittg_name *name = ittg_loader_name(symbols->loader, i);
        if (name->number && ittg_loaded_symbols_position(symbols, i).file)
            g_tree_insert(called, GUINT_TO_POINTER(i + 1), GUINT_TO_POINTER(i + 1));
    }
    for (GTreeNode *node = g_tree_node_first(symbols->frames); node;
         node = g_tree_node_next(node)) {
        GArray *frames = g_tree_node_value(node);
        for (guint level = 1; level < frames->len; level++) {
            uint32_t *function = &g_array_index(frames, struct ittg_stack_frame, level).function;
            *function = (GPOINTER_TO_UINT(g_tree_lookup(called, GUINT_TO_POINTER(*function + 1)))
                             ?: *function + 1) -
                        1;
        }
    }
}

struct ittg_loaded_symbols *ittg_loaded_symbols_read(struct ittg_loader *loader)
{
    struct ittg_loaded_symbols *symbols = g_new(struct ittg_loaded_symbols, 1);

    *symbols = (struct ittg_loaded_symbols){
        .loader = loader,
        .definitions = g_array_new(false, true, sizeof(struct ittg_source_position)),
        .frames = g_tree_new_full(compare_places, NULL, g_free, (GDestroyNotify)g_array_unref),
        .faults = g_tree_new_full(compare_modules, NULL, g_free, NULL),
    };
    for (guint i = 0; i < loader->writers->len; i++) {
        const struct ittg_writer *writer = &g_array_index(loader->writers, struct ittg_writer, i);
        if (!writer->observes)
            continue;
        ittg_loader_bind_names(loader, writer, true);
        ittg_load_observations(loader, writer, true, read_record, symbols);
        ittg_loader_bind_names(loader, writer, false);
    }
    if (g_tree_nnodes(symbols->frames))
        merge_inlined_functions(symbols);
    g_tree_foreach(symbols->faults, warn_of_fault, loader);
    return symbols;
}

const GArray *ittg_loaded_symbols_frames(const struct ittg_loaded_symbols *symbols,
                                         uint32_t function, uint64_t address)
{
    return g_tree_lookup(symbols->frames, &(struct place_key){address, function});
}

void ittg_loaded_symbols_finish(struct ittg_loaded_symbols *symbols, struct ittg_profile *profile)
{
    profile->definition_count = symbols->definitions->len;
    profile->definitions = (struct ittg_source_position *)g_array_free(symbols->definitions, false);
    g_tree_unref(symbols->frames);
    g_tree_unref(symbols->faults);
    g_free(symbols);
}

#include "symbols/late_names.h"

#include "symbols/function_names.h"
#include "util/order.h"

#include <string.h>

struct function_in_module {
    struct ittg_recorded_module *module;
    uint64_t address;
};

struct listing {
    GPtrArray *modules;
    GTree *by_build;

    /* Of the writer being read. */
    GTree *functions; /* Of struct function_in_module, by the ids of their names. */
    bool observes;
};

static int compare_builds(const void *left, const void *right)
{
    const struct ittg_recorded_module *a = left, *b = right;
    return strcmp(a->path, b->path) ?: strcmp(a->build_id, b->build_id);
}

static int compare_ids(const void *left, const void *right, G_GNUC_UNUSED void *unused)
{
    return ITTG_COMPARE((uintptr_t)left, (uintptr_t)right);
}

static void free_module(void *data)
{
    struct ittg_recorded_module *module = data;

    g_array_unref(module->calls);
    g_array_unref(module->addresses);
    g_array_unref(module->functions);
    g_free(module->build_id);
    g_free(module->path);
    g_free(module);
}

static struct ittg_recorded_module *module_of(struct listing *listing, const char *path,
                                              const char *build_id)
{
    struct ittg_recorded_module key = {(char *)path, .build_id = (char *)build_id};
    struct ittg_recorded_module *module = g_tree_lookup(listing->by_build, &key);

    if (!module) {
        module = g_new(struct ittg_recorded_module, 1);
        *module = (struct ittg_recorded_module){
            .path = g_strdup(path),
            .build_id = g_strdup(build_id),
            .calls = g_array_new(false, false, sizeof(uint64_t)),
            .addresses = g_array_new(false, false, sizeof(uint64_t)),
            .functions = g_array_new(false, false, sizeof(uint64_t)),
        };
        g_tree_insert(listing->by_build, module, module);
        g_ptr_array_add(listing->modules, module);
    }
    return module;
}

static void read_name(struct listing *listing, struct ittg_event *event)
{
    struct ittg_name_record name;
    const char *path = ittg_event_take_with_text(event, &name, sizeof(name));
    const char *build_id = path ? ittg_event_take_text(event) : NULL;
    if (!build_id || !*path || strlen(build_id) >= sizeof(struct ittg_build_id) ||
        name.facts.category != ITTG_CATEGORY_FUNCTION ||
        !(name.facts.number || name.facts.flags & ITTG_NAME_REST_OF_MODULE))
        return;

    struct function_in_module function = {module_of(listing, path, build_id), name.facts.number};
    if (listing->observes)
        g_tree_insert(listing->functions, GUINT_TO_POINTER(name.id),
                      g_memdup2(&function, sizeof(function)));
    else
        g_array_append_val(function.module->calls, function.address);
}

static void read_place(struct listing *listing, struct ittg_event *event)
{
    struct ittg_place_record place;
    const struct function_in_module *function =
        ittg_event_take(event, &place, sizeof(place))
            ? g_tree_lookup(listing->functions, GUINT_TO_POINTER(place.function))
            : NULL;

    if (function && place.address) {
        g_array_append_val(function->module->addresses, place.address);
        g_array_append_val(function->module->functions, function->address);
    }
}

GPtrArray *ittg_late_names_list_modules(struct ittg_reader *reader,
                                        bool (*upgrade)(struct ittg_event *event, GString *buffer))
{
    struct listing listing = {.modules = g_ptr_array_new_with_free_func(free_module),
                              .by_build = g_tree_new(compare_builds),
                              .functions = g_tree_new_full(compare_ids, NULL, NULL, g_free)};
    g_autoptr(GString) upgraded = g_string_new(NULL);

    for (size_t i = 0; i < reader->chunk_count; i++) {
        const struct ittg_chunk_entry *entry = &reader->chunks[i];
        struct ittg_chunk chunk;
        struct ittg_event event;
        if (i && entry->header.writer != entry[-1].header.writer) {
            g_tree_remove_all(listing.functions);
            listing.observes = false;
        }
        if (entry->header.thread != ITTG_DEFINITIONS_THREAD ||
            !ittg_reader_read_chunk(reader, entry, &chunk))
            continue;
        while (ittg_chunk_next_event(&chunk, &event)) {
            if (upgrade && !upgrade(&event, upgraded))
                continue;
            listing.observes |= event.kind == ITTG_RECORD_OBSERVER;
            if (event.kind == ITTG_RECORD_NAME)
                read_name(&listing, &event);
            else if (event.kind == ITTG_RECORD_PLACE)
                read_place(&listing, &event);
        }
    }
    g_tree_unref(listing.functions);
    g_tree_unref(listing.by_build);
    return listing.modules;
}

static size_t add_calls(struct ittg_function_names *names, struct ittg_named_module module,
                        const GArray *calls)
{
    size_t count = 0;

    for (guint i = 0; i < calls->len; i++) {
        uint64_t address = g_array_index(calls, uint64_t, i);
        struct ittg_symbol *function = ittg_module_find_function(module.module, address);
        if (function && *function->text && function->address == address) {
            ittg_function_names_of_symbol(names, module, function, NULL);
            count++;
        }
    }
    return count;
}

static size_t add_places(struct ittg_function_names *names, struct ittg_named_module module,
                         const struct ittg_recorded_module *recorded)
{
    g_autoptr(GPtrArray) all = ittg_module_find_late_frames(module.module, recorded->addresses);
    size_t count = 0;

    for (guint i = 0; i < all->len; i++) {
        const GArray *frames = all->pdata[i];
        const struct ittg_source_frame *outermost = (const struct ittg_source_frame *)frames->data;
        uint64_t address = g_array_index(recorded->addresses, uint64_t, i);
        struct ittg_symbol *symbol = ittg_module_find_function(module.module, address);
        if (!*outermost->function && !(symbol && *symbol->text))
            continue;

        uint64_t recorded_function = g_array_index(recorded->functions, uint64_t, i);
        struct ittg_source_frame_record place = {
            address, .place_function = ittg_function_name_define(module.path, module.build_id,
                                                                 recorded_function)};
        struct ittg_named_function function = {0};
        if (!*outermost->function)
            function = ittg_function_names_of_symbol(
                names, module, symbol, *outermost->begins.file ? &outermost->begins : NULL);
        ittg_function_names_define_frames(names, module.path, place, function, frames);
        count++;
    }
    return count;
}

size_t ittg_late_names_add(const struct ittg_recorded_module *recorded, struct ittg_module *module,
                           enum ittg_late_parts parts)
{
    struct ittg_definition_room room = {.size = UINT64_MAX};
    struct ittg_function_names *names = ittg_function_names_new(&room);
    struct ittg_named_module named = {module, recorded->path, recorded->build_id};
    size_t calls = module && parts & ITTG_LATE_CALLS ? add_calls(names, named, recorded->calls) : 0;
    size_t places = module && parts & ITTG_LATE_PLACES ? add_places(names, named, recorded) : 0;
    enum ittg_module_fault fault = module ? ittg_module_fault(module) : ITTG_MODULE_LOST;

    if (!fault && parts & ITTG_LATE_CALLS && calls < recorded->calls->len)
        fault = ITTG_MODULE_STRIPPED;
    if (parts & ITTG_LATE_PLACES || calls < recorded->calls->len)
        ittg_function_names_tell_of_fault(names, recorded->path, recorded->build_id, fault);
    ittg_function_names_free(names);
    return calls + places;
}

size_t ittg_late_names_finish_run(const char *capture_path, struct ittg_module_set *modules)
{
    struct ittg_reader reader;
    char error[ITTG_READER_ERROR_SIZE];
    size_t count = 0;

    if (!ittg_reader_open(&reader, capture_path, error))
        return 0;
    g_autoptr(GPtrArray) all = ittg_late_names_list_modules(&reader, NULL);
    ittg_reader_close(&reader);

    for (guint i = 0; i < all->len; i++) {
        const struct ittg_recorded_module *recorded = all->pdata[i];
        struct ittg_module *late =
            ittg_module_set_find_late(modules, recorded->path, recorded->build_id);
        if (late)
            ittg_late_names_add(recorded, late, ITTG_LATE_PLACES);
        if (recorded->calls->len)
            ittg_late_names_add(
                recorded, ittg_module_set_find_build(modules, recorded->path, recorded->build_id),
                ITTG_LATE_CALLS);
        count += recorded->calls->len;
    }
    return count;
}

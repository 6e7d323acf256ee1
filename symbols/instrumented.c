#include "symbols/instrumented.h"

#include "capture/reader.h"
#include "symbols/module.h"

#include <glib.h>
#include <string.h>

/* False unless a symbol begins at the address. */
static bool define_function(struct ittg_module *module, uint64_t address)
{
    struct ittg_symbol *function = ittg_module_find_function(module, address);

    if (!function || !*function->text)
        return false;
    ittg_module_define_function(module, function);
    return function->address == address;
}

static void add_symbol(GHashTable *modules, const char *path, const char *build_id,
                       uint64_t address)
{
    struct ittg_module *module = g_hash_table_lookup(modules, path);
    const char *fault = NULL;

    if (!module) {
        module = ittg_module_open(path, 0);
        g_hash_table_insert(modules, g_strdup(path), module);
    }
    if (strcmp(ittg_module_build_id(module).text, build_id) != 0)
        fault = "was removed or rebuilt during the run";
    else if (!define_function(module, address))
        fault = "lacks symbols";
    if (fault) {
        g_autofree char *note =
            g_strdup_printf("%s %s, so functions in it show as addresses.", path, fault);
        ittg_define_note(note);
    }
}

static size_t add_symbols(GHashTable *modules, struct ittg_chunk *chunk)
{
    struct ittg_event event;
    struct ittg_name_record name;
    size_t count = 0;

    while (ittg_chunk_next_event(chunk, &event)) {
        if (event.tag != ITTG_TAG_RECORD || event.kind != ITTG_RECORD_NAME ||
            !ittg_event_take(&event, &name, sizeof(name)) ||
            name.facts.category != ITTG_CATEGORY_FUNCTION)
            continue;
        const char *path = ittg_event_take_text(&event);
        const char *build_id = path ? ittg_event_take_text(&event) : NULL;
        if (build_id && *path)
            add_symbol(modules, path, build_id, name.facts.number);
        count++;
    }
    return count;
}

size_t ittg_instrumented_add_symbols(const char *capture_path)
{
    g_autoptr(GHashTable) modules =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ittg_module_free);
    uint32_t own_writer = ittg_define_writer();
    struct ittg_reader reader;
    char error[ITTG_READER_ERROR_SIZE];
    size_t count = 0;

    if (!ittg_reader_open(&reader, capture_path, error))
        return 0;
    for (size_t i = 0; i < reader.chunk_count; i++) {
        const struct ittg_chunk_entry *entry = &reader.chunks[i];
        struct ittg_chunk chunk;
        if (entry->header.thread == ITTG_DEFINITIONS_THREAD && entry->header.writer != own_writer &&
            ittg_reader_read_chunk(&reader, entry, &chunk))
            count += add_symbols(modules, &chunk);
    }
    ittg_reader_close(&reader);
    return count;
}

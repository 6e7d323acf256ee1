/* The CODE records of JIT compilers, gathered for the timeline's map of generated code. */
#include "analysis/code.h"

#include "analysis/load/steps.h"

/* How many records back a line table's load may be. It bounds the work for a crafted file. */
#define LOOK_BACK 1024

static void clear_event(void *event)
{
    g_clear_pointer(&((struct ittg_code_event *)event)->lines, g_array_unref);
}

/* A table's parts come in order, but other threads' records may come between them. */
static void add_lines(GArray *events, const struct ittg_code_record *record,
                      struct ittg_event *event)
{
    for (guint i = events->len; i-- > 0 && events->len - i < LOOK_BACK;) {
        struct ittg_code_event *load = &g_array_index(events, struct ittg_code_event, i);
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

bool ittg_load_code_record(struct ittg_loader *loader, struct ittg_writer *writer,
                           struct ittg_event *event)
{
    struct ittg_code_event code = {0};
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
            *texts[i] = ittg_loader_keep_text(loader, text);
        }
        if (!record->size || record->address + record->size - 1 < record->address)
            return true;
    }
    g_array_append_val(writer->code_events, code);
    return true;
}

void ittg_load_code_map(struct ittg_loader *loader, struct ittg_writer *writer)
{
    const struct ittg_chunk_header *first = &writer->chunks[0].header;
    g_autoptr(GArray) events = g_steal_pointer(&writer->code_events);
    g_autoptr(GArray) owners = g_array_new(false, false, sizeof(uint32_t));

    for (guint i = 0; i < writer->bindings->len; i++) {
        const struct ittg_name *name = ittg_loader_name(
            loader, g_array_index(writer->bindings, struct ittg_name_binding, i).name);
        uint32_t owner = name->category == ITTG_CATEGORY_CODE_OWNER ? (uint32_t)name->number : 0;
        if (owner && owner != first->writer)
            g_array_append_val(owners, owner);
    }
    for (guint i = 0; events && i < events->len; i++) {
        struct ittg_code_event *event = &g_array_index(events, struct ittg_code_event, i);
        event->ns = ittg_clock_ns(&writer->cpu_clock, event->record.ticks);
    }
    struct ittg_code_writer code = {writer->process, first->writer, ittg_stored_ns(first->base_ns),
                                    owners, events};
    ittg_code_map_add_writer(loader->timeline->code, code);
}

/*
 * Chrome's trace JSON, an event to a line.
 *
 * A span is a begin and an end, not one event with a duration. Readers add durations in floating
 * point, and cannot tell from times alone which span holds an empty one, or an arrow's end.
 */
#include "analysis/export/trace.h"
#include "analysis/tables/print.h"
#include "analysis/text.h"

#include <inttypes.h>
#include <stdlib.h>

struct chrome {
    FILE *out;
    const char *separator;
    char **labels;             /* By key, once used: the name and the category, as JSON. */
    GHashTable *counter_names; /* "PID NAME" of each counter so far. */
    const char *unit;          /* These two describe the counter being written. */
    bool name_repeats;         /* An earlier counter of its process has its name. */
};

static void print_label(FILE *out, const struct ittg_trace_event *event)
{
    fputs(",\"name\":", out);
    ittg_print_json_text(out, event->name);
    fputs(",\"cat\":", out);
    ittg_print_json_text(out, event->category);
}

static void print_cached_label(struct chrome *chrome, const struct ittg_trace_event *event)
{
    char **label = event->key == ITTG_NO_INDEX ? NULL : &chrome->labels[event->key];
    size_t size;
    FILE *memory = label && !*label ? open_memstream(label, &size) : NULL;

    if (memory) {
        print_label(memory, event);
        fclose(memory);
    }
    if (label && *label)
        fputs_unlocked(*label, chrome->out);
    else
        print_label(chrome->out, event);
}

static void open_event(struct chrome *chrome, char phase, const struct ittg_trace_event *event)
{
    fprintf(chrome->out, "%s{\"ph\":\"%c\",\"pid\":%u,\"tid\":%u,\"ts\":%" PRId64 ".%03d",
            chrome->separator, phase, event->pid, event->tid, event->time_ns / 1000,
            (int)(event->time_ns % 1000));
    chrome->separator = ",\n";
}

static void write_row(void *data, const struct ittg_trace_row *row)
{
    struct chrome *chrome = data;

    if (row->kind == ITTG_TRACE_COUNTER) {
        chrome->unit = *row->unit ? row->unit : "value";
        chrome->name_repeats =
            !g_hash_table_add(chrome->counter_names, g_strdup_printf("%u %s", row->pid, row->name));
        return;
    }
    open_event(chrome, 'M',
               &(struct ittg_trace_event){.pid = row->pid, .tid = row->tid ?: row->pid});
    fprintf(chrome->out, ",\"name\":\"%s_name\",\"args\":{\"name\":",
            row->kind == ITTG_TRACE_PROCESS ? "process" : "thread");
    ittg_print_json_text(chrome->out, row->name);
    fputs("}}", chrome->out);
}

static void print_arguments(FILE *out, const GArray *arguments)
{
    for (guint i = 0; i < arguments->len; i++) {
        const struct ittg_trace_argument *argument =
            &g_array_index(arguments, struct ittg_trace_argument, i);
        fputs(i ? "," : ",\"args\":{", out);
        ittg_print_json_text(out, argument->name);
        fputc(':', out);
        if (argument->text)
            ittg_print_json_text(out, argument->text);
        else
            fprintf(out, "%" PRId64, argument->number);
    }
    if (arguments->len)
        fputc('}', out);
}

/* Counters are told apart by name and id, and not by their tid. */
static void print_value(const struct chrome *chrome, const struct ittg_trace_event *event)
{
    const struct ittg_sample *sample = event->sample;
    char real[G_ASCII_DTOSTR_BUF_SIZE];

    if (chrome->name_repeats)
        fprintf(chrome->out, ",\"id\":\"%u\"", event->tid);
    fputs(",\"args\":{", chrome->out);
    ittg_print_json_text(chrome->out, chrome->unit);
    if (sample->type == ITTG_VALUE_REAL)
        fprintf(chrome->out, ":%s}", g_ascii_dtostr(real, sizeof(real), sample->value.real));
    else
        fprintf(chrome->out, ":%s}", ittg_format_exactly(sample->type, sample->value).text);
}

/* Each end binds to the innermost slice that is open where it stands. */
static void write_flows(struct chrome *chrome, const struct ittg_trace_event *event)
{
    for (int starts = 0; starts <= 1; starts++) {
        const GArray *ids = starts ? event->flows->starting : event->flows->ending;
        for (guint i = 0; i < ids->len; i++) {
            open_event(chrome, starts ? 's' : 'f', event);
            fprintf(chrome->out, ",\"name\":\"flow\",\"cat\":\"flow\",\"id\":%" PRIu64 "%s}",
                    g_array_index(ids, uint64_t, i), starts ? "" : ",\"bp\":\"e\"");
        }
    }
}

static void write_event(void *data, const struct ittg_trace_event *event)
{
    static const char phases[] = {
        [ITTG_TRACE_BEGIN] = 'B',
        [ITTG_TRACE_END] = 'E',
        [ITTG_TRACE_INSTANT] = 'i',
        [ITTG_TRACE_VALUE] = 'C',
    };
    struct chrome *chrome = data;

    if (event->type == ITTG_TRACE_END)
        write_flows(chrome, event);
    open_event(chrome, phases[event->type], event);
    print_cached_label(chrome, event);
    if (event->type == ITTG_TRACE_INSTANT)
        fputs(",\"s\":\"t\"", chrome->out);
    if (event->type == ITTG_TRACE_VALUE)
        print_value(chrome, event);
    print_arguments(chrome->out, event->arguments);
    fputc_unlocked('}', chrome->out);
    if (event->type != ITTG_TRACE_END)
        write_flows(chrome, event);
}

bool ittg_export_chrome(const struct ittg_export *export, G_GNUC_UNUSED GError **error)
{
    struct chrome chrome = {
        .out = export->out,
        .separator = "\n",
        .labels = g_new0(char *, export->timeline->name_count),
        .counter_names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
    };

    fputs("{\"traceEvents\":[", chrome.out);
    ittg_trace_write(export, &(struct ittg_trace_sink){write_row, write_event, &chrome});
    fputs("\n],\"displayTimeUnit\":\"ms\"}\n", chrome.out);
    for (uint32_t i = 0; i < export->timeline->name_count; i++)
        free(chrome.labels[i]);
    g_free(chrome.labels);
    g_hash_table_unref(chrome.counter_names);
    return true;
}

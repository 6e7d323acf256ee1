/* Metadata, as arguments. Values go into the thread's stream, so they may differ without end. */
#include "itt/collector/calls.h"
#include "itt/collector/formatted.h"
#include "itt/collector/names.h"
#include "itt/collector/tasks.h"
#include "runtime/thread.h"
#include "util/guest.h"

#include <string.h>

#define MAX_NUMBERS 256u
#define FORMATTED_KEY "formatted"

/* This is where the thread's stream stood when it last bound a module. */
static __thread struct {
    bool ever;
    const uint32_t *at;
} binding __attribute__((tls_model("initial-exec")));

static struct ittg_itt_subject by_id(__itt_id id)
{
    return ittg_itt_id_is_null(id) ? ittg_itt_current_task() : ittg_itt_by_id(id);
}

static struct ittg_itt_subject by_scope(__itt_scope scope)
{
    switch (scope) {
    case __itt_scope_global:
    case __itt_scope_track_group:
        return (struct ittg_itt_subject){.kind = ITTG_SUBJECT_PROCESS};
    case __itt_scope_track:
        return (struct ittg_itt_subject){.kind = ITTG_SUBJECT_THREAD};
    case __itt_scope_marker:
        return (struct ittg_itt_subject){.kind = ITTG_SUBJECT_INSTANT};
    default:
        return ittg_itt_current_task();
    }
}

static void add_numbers(const __itt_domain *domain, struct ittg_itt_subject subject,
                        const __itt_string_handle *key, __itt_metadata_type type, size_t count,
                        const char *data)
{
    union ittg_number numbers[MAX_NUMBERS];

    if (!ittg_itt_thread_records(domain) || !count || !data)
        return;
    if (type == __itt_metadata_unknown || (unsigned)type > __itt_metadata_double) {
        ittg_define_note("ITT metadata of an unknown type is left out.");
        return;
    }
    if (count > MAX_NUMBERS) {
        ittg_define_note("Arrays of ITT metadata are cut to their first 256 numbers.");
        count = MAX_NUMBERS;
    }
    for (size_t i = 0; i < count; i++)
        data += ittg_itt_read_number(type, data, &numbers[i]);
    ittg_itt_put_argument(subject, ittg_itt_name(domain, ITTG_CATEGORY_ARGUMENT, key),
                          ittg_itt_value_type(type), numbers, count * sizeof(numbers[0]));
}

/* Intel's own samples pass a length of 0 for a text that ends with a zero. */
static void add_text(const __itt_domain *domain, struct ittg_itt_subject subject,
                     const __itt_string_handle *key, const char *text, size_t length)
{
    if (ittg_itt_thread_records(domain) && text)
        ittg_itt_put_argument(
            subject, ittg_itt_name(domain, ITTG_CATEGORY_ARGUMENT, key), ITTG_VALUE_TEXT, text,
            strnlen(text, length && length < ITTG_MAX_TEXT ? length : ITTG_MAX_TEXT));
}

static void metadata_add(const __itt_domain *domain, __itt_id id, __itt_string_handle *key,
                         __itt_metadata_type type, size_t count, void *data)
{
    add_numbers(domain, by_id(id), key, type, count, data);
}

static void metadata_add_with_scope(const __itt_domain *domain, __itt_scope scope,
                                    __itt_string_handle *key, __itt_metadata_type type,
                                    size_t count, void *data)
{
    add_numbers(domain, by_scope(scope), key, type, count, data);
}

static void metadata_str_add(const __itt_domain *domain, __itt_id id, __itt_string_handle *key,
                             const char *text, size_t length)
{
    add_text(domain, by_id(id), key, text, length);
}

static void metadata_str_add_with_scope(const __itt_domain *domain, __itt_scope scope,
                                        __itt_string_handle *key, const char *text, size_t length)
{
    add_text(domain, by_scope(scope), key, text, length);
}

void ittg_itt_metadata_bind(void)
{
    binding.ever = true;
    binding.at = ittg_thread_self()->stream.writer.next;
}

static void add_formatted(const __itt_domain *domain, struct ittg_itt_subject subject,
                          const __itt_string_handle *format, va_list *values)
{
    /* If this is the call that bound its module, Intel's stub has not passed the values on. A call
     * that has a task to describe comes after that task's begin. */
    if (!ittg_itt_thread_records(domain) || !format || !format->strA ||
        (binding.ever && binding.at == ittg_thread_self()->stream.writer.next) ||
        ittg_run_is_paused())
        return;

    ITTG_AS_GUEST;
    struct ittg_itt_line line;
    ittg_itt_format_line(&line, format->strA, values);
    ittg_itt_put_argument(subject,
                          ittg_define_name(ITTG_CATEGORY_ARGUMENT, domain->nameA, FORMATTED_KEY),
                          ITTG_VALUE_TEXT, line.text, line.length);
}

static void formatted_add(const __itt_domain *domain, __itt_string_handle *format, ...)
{
    va_list values;
    va_start(values, format);
    add_formatted(domain, ittg_itt_current_task(), format, &values);
    va_end(values);
}

static void formatted_add_overlapped(const __itt_domain *domain, __itt_id id,
                                     __itt_string_handle *format, ...)
{
    va_list values;
    va_start(values, format);
    add_formatted(domain, by_id(id), format, &values);
    va_end(values);
}

const struct ittg_itt_call ittg_itt_metadata_calls[] = {
    ITTG_ITT_CALL(metadata_add, metadata_add),
    ITTG_ITT_CALL(metadata_add_with_scope, metadata_add_with_scope),
    ITTG_ITT_CALL(metadata_str_add, metadata_str_add),
    ITTG_ITT_CALL(metadata_str_add_with_scope, metadata_str_add_with_scope),
    ITTG_ITT_CALL(formatted_metadata_add, formatted_add),
    ITTG_ITT_CALL(formatted_metadata_add_overlapped, formatted_add_overlapped),
    {0},
};

/* Metadata, as arguments. Values go into the thread's stream, so they may differ without end. */
#include "itt/collector/calls.h"
#include "itt/collector/names.h"
#include "itt/collector/tasks.h"
#include "runtime/guest.h"
#include "runtime/thread.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

#define MAX_NUMBERS 256u
#define MAX_FORMATTED_STRING 256
#define FORMATTED_KEY "formatted"

/* Where the thread's stream stood when it last bound a module. */
static __thread struct {
    bool ever;
    const uint32_t *at;
} binding __attribute__((tls_model("initial-exec")));

static struct ittg_itt_subject by_id(__itt_id id)
{
    return ittg_itt_is_null(id) ? ittg_itt_current_task() : ittg_itt_by_id(id);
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

    if (!ittg_itt_admits(domain) || !count || !data)
        return;
    if (type == __itt_metadata_unknown || (unsigned)type > __itt_metadata_double) {
        ittg_note("ITT metadata of an unknown type is left out.");
        return;
    }
    if (count > MAX_NUMBERS) {
        ittg_note("Arrays of ITT metadata are cut to their first 256 numbers.");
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
    if (ittg_itt_admits(domain) && text)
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

/* ---- Formatted metadata. The format is parsed here, as printf would obey %n. ---- */

struct line {
    size_t length;
    char text[ITTG_MAX_TEXT + 1];
};

__attribute__((format(printf, 2, 3))) static void append(struct line *line, const char *format, ...)
{
    size_t room = sizeof(line->text) - line->length;
    va_list values;
    va_start(values, format);
    int length = vsnprintf(line->text + line->length, room, format, values);
    va_end(values);
    if (length > 0)
        line->length += (size_t)length < room ? (size_t)length : room - 1;
}

/* As UTF-8, whatever the program's locale. */
static void append_wide(struct line *line, const wchar_t *text)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};

    for (size_t i = 0; i < MAX_FORMATTED_STRING && text[i]; i++) {
        uint32_t code = (uint32_t)text[i] < 0x110000 ? (uint32_t)text[i] : 0xfffd;
        int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        append(line, "%c", (int)(leads[trailing] | code >> 6 * trailing));
        while (trailing--)
            append(line, "%c", (int)(0x80 | (code >> 6 * trailing & 0x3f)));
    }
}

static void append_string(struct line *line, const void *text, bool wide)
{
    if (text && wide)
        append_wide(line, text);
    else
        append(line, "%.*s", MAX_FORMATTED_STRING, text ? (const char *)text : "(null)");
}

static void append_integer(struct line *line, int longs, bool is_short, bool is_signed,
                           va_list *values)
{
    // NOLINTNEXTLINE(bugprone-branch-clone): the branches differ in their types.
    long long value = longs > 1 ? va_arg(*values, long long)
                      : longs   ? va_arg(*values, long)
                                : va_arg(*values, int);
    unsigned long long bits = is_short    ? (unsigned short)value
                              : longs > 1 ? (unsigned long long)value
                              : longs     ? (unsigned long)value
                                          : (unsigned)value;
    if (is_signed)
        append(line, "%lld", is_short ? (short)value : value);
    else
        append(line, "%llu", bits);
}

/* `format` follows a '%'. Returns what follows the conversion, or NULL if ITT does not allow it. */
static const char *convert(struct line *line, const char *format, va_list *values)
{
    bool is_short = *format == 'h';
    int longs = *format == 'l' ? 1 + (format[1] == 'l') : 0;

    format += is_short + longs;
    if (*format == '%')
        append(line, "%%");
    else if (*format == 's')
        append_string(line, va_arg(*values, const void *), longs);
    else if (*format == 'f')
        append(line, "%f", va_arg(*values, double));
    else if (*format == 'd' || *format == 'u')
        append_integer(line, longs, is_short, *format == 'd', values);
    else
        return NULL;
    return format + 1;
}

/* After a conversion that is not allowed, no value can be found, and the rest stays as it is. */
static void fill_in(struct line *line, const char *format, va_list *values)
{
    for (const char *percent; (percent = strchr(format, '%'));) {
        append(line, "%.*s", (int)(percent - format), format);
        format = convert(line, percent + 1, values);
        if (!format) {
            format = percent;
            break;
        }
    }
    append(line, "%s", format);
}

void ittg_itt_note_binding(void)
{
    binding.ever = true;
    binding.at = ittg_self->stream.writer.next;
}

static void add_formatted(const __itt_domain *domain, struct ittg_itt_subject subject,
                          const __itt_string_handle *format, va_list *values)
{
    /* If this is the call that bound its module, Intel's stub has not passed the values on. A call
     * that has a task to describe comes after that task's begin. */
    if (!ittg_itt_admits(domain) || !format || !format->strA ||
        (binding.ever && binding.at == ittg_self->stream.writer.next) || ittg_is_paused())
        return;

    ITTG_AS_GUEST;
    struct line line;
    line.length = 0;
    fill_in(&line, format->strA, values);
    ittg_itt_put_argument(
        subject, ittg_name(ITTG_CATEGORY_ARGUMENT, ITTG_ROLE_NONE, domain->nameA, FORMATTED_KEY),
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

#include "itt/collector/formatted.h"

#include <stdio.h>
#include <string.h>
#include <wchar.h>

__attribute__((format(printf, 2, 3))) static void append(struct ittg_itt_line *line,
                                                         const char *format, ...)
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
static void append_wide(struct ittg_itt_line *line, const wchar_t *text)
{
    static const unsigned char leads[] = {0x00, 0xc0, 0xe0, 0xf0};

    for (size_t i = 0; i < ITTG_ITT_MAX_FORMATTED_STRING && text[i]; i++) {
        uint32_t code = (uint32_t)text[i] < 0x110000 ? (uint32_t)text[i] : 0xfffd;
        int trailing = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
        append(line, "%c", (int)(leads[trailing] | code >> 6 * trailing));
        while (trailing--)
            append(line, "%c", (int)(0x80 | (code >> 6 * trailing & 0x3f)));
    }
}

static void append_string(struct ittg_itt_line *line, const void *text, bool wide)
{
    if (text && wide)
        append_wide(line, text);
    else
        append(line, "%.*s", ITTG_ITT_MAX_FORMATTED_STRING, text ? (const char *)text : "(null)");
}

static void append_integer(struct ittg_itt_line *line, int longs, bool is_short, bool is_signed,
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
static const char *convert(struct ittg_itt_line *line, const char *format, va_list *values)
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

void ittg_itt_format_line(struct ittg_itt_line *line, const char *format, va_list *values)
{
    line->length = 0;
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

#include "analysis/text.h"

#include "analysis/timeline.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

struct ittg_short_text ittg_format_duration(int64_t ns)
{
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    struct ittg_short_text result = {"-"};
    double value = (double)ns;
    size_t unit = 0;

    if (ns == ITTG_NO_TIME)
        return result;
    for (; fabs(value) >= 999.5 && unit + 1 < G_N_ELEMENTS(units); unit++)
        value /= 1000;

    const char *format = "%.2f";
    if (unit == 0 || fabs(value) >= 99.95)
        format = "%.0f";
    else if (fabs(value) >= 9.995)
        format = "%.1f";
    g_ascii_formatd(result.text, sizeof(result.text), format, value);
    g_strlcat(result.text, " ", sizeof(result.text));
    g_strlcat(result.text, units[unit], sizeof(result.text));
    return result;
}

struct ittg_short_text ittg_format_count(uint64_t count)
{
    struct ittg_short_text result = {""};
    char digits[24];
    int length = g_snprintf(digits, sizeof(digits), "%" PRIu64, count);
    char *out = result.text;

    for (int i = 0; i < length; i++) {
        if (i && (length - i) % 3 == 0)
            *out++ = ',';
        *out++ = digits[i];
    }
    return result;
}

struct ittg_short_text ittg_format_plural(uint64_t count, const char *noun)
{
    struct ittg_short_text result;

    g_snprintf(result.text, sizeof(result.text), "%s %s%s", ittg_format_count(count).text, noun,
               count == 1 ? "" : "s");
    return result;
}

struct ittg_short_text ittg_format_exactly(enum ittg_value_type type, union ittg_number number)
{
    static const char *const formats[] = {"%.15g", "%.16g", "%.17g"};
    struct ittg_short_text result;

    if (type == ITTG_VALUE_SIGNED)
        g_snprintf(result.text, sizeof(result.text), "%" G_GINT64_FORMAT, number.integer);
    else
        g_snprintf(result.text, sizeof(result.text), "%" G_GUINT64_FORMAT, number.bits);
    for (size_t i = 0; type == ITTG_VALUE_REAL && i < G_N_ELEMENTS(formats); i++) {
        g_ascii_formatd(result.text, sizeof(result.text), formats[i], number.real);
        if (g_ascii_strtod(result.text, NULL) == number.real)
            break;
    }
    return result;
}

struct ittg_short_text ittg_format_number(long double number)
{
    long double size = number < 0 ? -number : number;
    struct ittg_short_text result;

    if (size < 0x1p64L && (size >= 1e5L || size == (long double)(uint64_t)size))
        g_snprintf(result.text, sizeof(result.text), "%s%s", number < 0 ? "-" : "",
                   ittg_format_count((uint64_t)(size < 0x1p63L ? size + 0.5L : size)).text);
    else
        g_ascii_formatd(result.text, sizeof(result.text), "%.6g", (double)number);
    return result;
}

bool ittg_text_char_is_unsafe(gunichar c)
{
    GUnicodeType type = g_unichar_type(c);
    bool changes_direction = c == 0x061c || c == 0x200e || c == 0x200f ||
                             (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);

    return changes_direction || type == G_UNICODE_CONTROL || type == G_UNICODE_LINE_SEPARATOR ||
           type == G_UNICODE_PARAGRAPH_SEPARATOR;
}

char *ittg_text_escape(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *safe = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (ittg_text_char_is_unsafe(c))
            g_string_append_printf(safe, c <= 0xff ? "\\x%02x" : "\\u%04x", c);
        else
            g_string_append_unichar(safe, c);
    }
    return g_string_free(safe, false);
}

static size_t character_width(const char *at)
{
    gunichar c = g_utf8_get_char(at);

    if (g_unichar_iszerowidth(c))
        return 0;
    return g_unichar_iswide(c) ? 2 : 1;
}

size_t ittg_text_width(const char *safe)
{
    size_t width = 0;

    for (const char *at = safe; *at; at = g_utf8_next_char(at))
        width += character_width(at);
    return width;
}

void ittg_text_shorten(GString *safe, size_t width)
{
    if (ittg_text_width(safe->str) <= width)
        return;

    const char *at = safe->str;
    for (size_t used = 0; (used += character_width(at)) < width;)
        at = g_utf8_next_char(at);
    g_string_truncate(safe, (size_t)(at - safe->str));
    g_string_append(safe, "…");
}

GString *ittg_text_append_name(GString *text, const char *name, size_t width)
{
    g_autofree char *safe = ittg_text_escape(name);
    g_autoptr(GString) shown = g_string_new(safe);

    ittg_text_shorten(shown, width);
    return g_string_append(text, shown->str);
}

static char *fold_word(const char *word)
{
    g_autofree char *valid = g_utf8_make_valid(word, -1);
    g_autofree char *folded = g_utf8_casefold(valid, -1);
    GString *kept = g_string_new(NULL);

    for (const char *at = folded; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);
        if (!g_unichar_isspace(c) && c != '-' && c != '_')
            g_string_append_unichar(kept, c);
    }
    return g_string_free(kept, false);
}

bool ittg_text_same_word(const char *a, const char *b)
{
    g_autofree char *folded_a = fold_word(a);
    g_autofree char *folded_b = fold_word(b);
    return strcmp(folded_a, folded_b) == 0;
}

int ittg_text_choose_word(const char *typed, const char *const *choices, const char *what,
                          GError **error)
{
    for (int i = 0; choices[i]; i++) {
        if (ittg_text_same_word(typed, choices[i]))
            return i;
    }
    g_autofree char *list = g_strjoinv(", ", (char **)choices);
    g_set_error(error, ITTG_ERROR, 0, "unknown %s '%s'; choose from: %s", what, typed, list);
    return -1;
}

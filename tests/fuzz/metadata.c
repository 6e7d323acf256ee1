/* A format and a string for it. Where ITT allows the format, printf is the judge. */
#include "itt/collector/formatted.h"
#include "tests/fuzz/fuzzer.h"

#include <stdio.h>
#include <wchar.h>

#define MAX_CONVERSIONS 32
#define EIGHT(value) value, value, value, value, value, value, value, value

static GRegex *plain_format;

int LLVMFuzzerInitialize(G_GNUC_UNUSED int *argc, G_GNUC_UNUSED char ***argv)
{
    plain_format =
        g_regex_new("^(?:[^%]++|%%|%(?:h|l|ll)?[du]|%l?f|%s)*+\\z", G_REGEX_RAW, 0, NULL);
    return 0;
}

static void check(bool as_printf, const char *format, ...)
{
    struct ittg_itt_line line;
    char expected[sizeof(line.text)];
    va_list values;

    va_start(values, format);
    ittg_itt_format_line(&line, format, &values);
    va_end(values);
    g_assert_cmpuint(line.length, ==, strnlen(line.text, sizeof(line.text)));
    g_assert_cmpuint(line.length, <=, ITTG_MAX_TEXT);
    if (!as_printf)
        return;
    va_start(values, format);
    vsnprintf(expected, sizeof(expected), format, values);
    va_end(values);
    g_assert_cmpstr(line.text, ==, expected);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *format = NULL, *text = NULL;
    size_t conversions = 0;
    double real = 0;

    split_input(data, size, &format, &text);
    for (const char *at = format; (at = strchr(at, '%')); at++)
        conversions++;
    if (conversions > MAX_CONVERSIONS)
        return 0;

    /* Its bytes are a string of either width, and its address serves as any integer. */
    size_t length = strlen(text);
    g_autofree wchar_t *any = length ? g_new0(wchar_t, length / sizeof(wchar_t) + 2) : NULL;
    if (any) {
        memcpy(any, text, length);
        memcpy(&real, text, MIN(length, sizeof(real)));
    }
    bool as_printf = any && length <= ITTG_ITT_MAX_FORMATTED_STRING &&
                     g_regex_match(plain_format, format, 0, NULL);
    check(as_printf, format, EIGHT(real), EIGHT(any), EIGHT(any), EIGHT(any), EIGHT(any));
    return 0;
}

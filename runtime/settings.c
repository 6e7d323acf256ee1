#include "runtime/settings.h"

#include <string.h>

#define SPACES " \t\r\n"
#define SMALLEST_MAX_SIZE (64 << 10)

/* The traced program's locale must not change what a value means, so no <ctype.h> or strtod. */
static char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, SPACES);
}

static bool is_word(const char *text, const char *word)
{
    for (text = skip_spaces(text); *word; text++, word++) {
        if (lower(*text) != *word)
            return false;
    }
    return !*skip_spaces(text);
}

/* Returns what follows the number, or NULL if there is none. */
static const char *parse_decimal(const char *text, double *value)
{
    double scale = 1;
    bool in_fraction = false, has_digit = false;

    *value = 0;
    for (text = skip_spaces(text);; text++) {
        if (*text == '.' && !in_fraction) {
            in_fraction = true;
        } else if (*text >= '0' && *text <= '9') {
            *value = *value * 10 + (*text - '0');
            scale *= in_fraction ? 10 : 1;
            has_digit = true;
        } else {
            *value /= scale;
            return has_digit ? text : NULL;
        }
    }
}

static bool parse_size(const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "kmgt";
    double value;

    text = parse_decimal(text, &value);
    if (!text)
        return false;
    text = skip_spaces(text);
    const char *prefix = *text ? strchr(prefixes, lower(*text)) : NULL;
    if (prefix) {
        value *= (double)(UINT64_C(1) << 10 * (prefix - prefixes + 1));
        text += lower(text[1]) == 'i' ? 2 : 1;
    }
    if (!(is_word(text, "") || is_word(text, "b")) || !(value < 0x1p62))
        return false;
    *bytes = (uint64_t)value;
    return true;
}

static bool parse_output(struct ittg_settings *settings, const char *text)
{
    if (!*text)
        return false;
    settings->output = text;
    return true;
}

static bool parse_detail(struct ittg_settings *settings, const char *text)
{
    static const char *const levels[] = {"frames", "submits", "passes", "calls"};
    for (unsigned i = 0; i < sizeof(levels) / sizeof(levels[0]); i++) {
        if (is_word(text, levels[i])) {
            settings->detail = (enum ittg_detail)i;
            return true;
        }
    }
    return false;
}

static bool parse_max_size(struct ittg_settings *settings, const char *text)
{
    uint64_t bytes;
    if (!parse_size(text, &bytes) || bytes < SMALLEST_MAX_SIZE)
        return false;
    settings->max_size = bytes;
    return true;
}

static bool parse_clock(struct ittg_settings *settings, const char *text)
{
    bool monotonic = is_word(text, "monotonic");
    if (!monotonic && !is_word(text, "auto"))
        return false;
    settings->monotonic_clock = monotonic;
    return true;
}

const struct ittg_option ittg_options[ITTG_OPTION_COUNT] = {
    [ITTG_OPTION_OUTPUT] = {"output", 'o', "ITT_TRACE_OUTPUT", "FILE",
                            "Where to write (default capture.bin)", "a file name", parse_output},
    [ITTG_OPTION_DETAIL] = {"detail", 0, "ITT_TRACE_DETAIL", "LEVEL",
                            "frames, submits, passes (the default) or calls",
                            "frames, submits, passes or calls", parse_detail},
    [ITTG_OPTION_MAX_SIZE] = {"max-size", 0, "ITT_TRACE_MAX_SIZE", "SIZE",
                              "Stop recording at this size (default 4G)",
                              "a size of at least 64K, such as 500M or 1.5 GiB", parse_max_size},
    [ITTG_OPTION_CLOCK] = {"clock", 0, "ITT_TRACE_CLOCK", "CLOCK",
                           "auto (the default) or monotonic, which is slower", "auto or monotonic",
                           parse_clock},
};

const struct ittg_settings ittg_default_settings = {
    .output = "capture.bin",
    .detail = ITTG_DETAIL_PASSES,
    .max_size = UINT64_C(4) << 30,
};

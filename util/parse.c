#include "util/parse.h"

#include <string.h>

static char lower(char c)
{
    return c >= 'A' && c <= 'Z' ? (char)(c - 'A' + 'a') : c;
}

static const char *skip_spaces(const char *text)
{
    return text + strspn(text, ITTG_SPACES);
}

bool ittg_parse_is_word(const char *text, const char *word)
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

bool ittg_parse_size(const char *text, uint64_t *bytes)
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
    if (!(ittg_parse_is_word(text, "") || ittg_parse_is_word(text, "b")) || !(value < 0x1p62))
        return false;
    *bytes = (uint64_t)value;
    return true;
}

static bool is_one_of(const char *text, const char *const *words)
{
    while (*words && !ittg_parse_is_word(text, *words))
        words++;
    return *words;
}

#define IS_ONE_OF(text, ...) is_one_of(text, (const char *const[]){__VA_ARGS__, NULL})

bool ittg_parse_switch(const char *text, bool *on)
{
    bool yes = IS_ONE_OF(text, "1", "on", "true", "yes", "y");
    if (!yes && !IS_ONE_OF(text, "0", "off", "false", "no", "n"))
        return false;
    *on = yes;
    return true;
}

static double ns_per_unit(const char *unit)
{
    if (IS_ONE_OF(unit, "ns"))
        return 1;
    if (IS_ONE_OF(unit, "us", "\u00b5s", "\u03bcs", "usec"))
        return 1e3;
    if (IS_ONE_OF(unit, "ms", "msec"))
        return 1e6;
    if (IS_ONE_OF(unit, "s", "sec", "secs", "second", "seconds"))
        return 1e9;
    if (IS_ONE_OF(unit, "m", "min", "mins", "minute", "minutes"))
        return 60e9;
    return IS_ONE_OF(unit, "h", "hr", "hour", "hours") ? 3600e9 : 0;
}

bool ittg_parse_time(const char *text, uint64_t *ns)
{
    double value;
    const char *unit = parse_decimal(text, &value);
    if (!unit || (ns_per_unit(unit) == 0 && !(value == 0 && ittg_parse_is_word(unit, ""))))
        return false;
    value = value * ns_per_unit(unit) + 0.5;
    if (!(value < 0x1p61))
        return false;
    *ns = (uint64_t)value;
    return true;
}

bool ittg_parse_rate(const char *text, uint64_t *hz)
{
    double value;
    const char *unit = parse_decimal(text, &value);
    if (!unit || !IS_ONE_OF(unit, "", "hz", "k", "khz"))
        return false;
    value *= IS_ONE_OF(unit, "k", "khz") ? 1000 : 1;
    if (!(value < 0x1p61))
        return false;
    *hz = (uint64_t)(value + 0.5);
    return true;
}

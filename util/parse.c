#include "util/parse.h"

#include <math.h>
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

/* Returns what follows a number and its unit, or NULL if those are not there. */
static const char *parse_term(const char *text, double *value, double *unit_ns)
{
    char unit[16] = "";

    text = parse_decimal(text, value);
    if (!text)
        return NULL;
    const char *word = skip_spaces(text);
    size_t letters = strcspn(word, "0123456789." ITTG_SPACES);
    if (letters >= sizeof(unit))
        return NULL;
    memcpy(unit, word, letters);
    *unit_ns = ns_per_unit(unit);
    return *unit_ns > 0 ? skip_spaces(word + letters) : NULL;
}

static bool round_time(double value, uint64_t *ns)
{
    if (!(value + 0.5 < 0x1p61))
        return false;
    *ns = (uint64_t)(value + 0.5);
    return true;
}

bool ittg_parse_time(const char *text, uint64_t *ns)
{
    double value, unit_ns, last_unit_ns = INFINITY, sum = 0;
    const char *rest = parse_decimal(text, &value);

    if (rest && value == 0 && ittg_parse_is_word(rest, ""))
        return round_time(0, ns);
    /* The units of 1m30s must fall, so that a slip such as 1s30s is not added up. */
    do {
        text = parse_term(text, &value, &unit_ns);
        if (!text || unit_ns >= last_unit_ns)
            return false;
        sum += value * unit_ns;
        last_unit_ns = unit_ns;
    } while (*text);
    return round_time(sum, ns);
}

bool ittg_parse_frame_time(const char *text, uint64_t *ns)
{
    double rate;
    const char *unit = parse_decimal(text, &rate);

    if (unit && IS_ONE_OF(unit, "fps", "hz"))
        return rate > 0 && round_time(1e9 / rate, ns);
    return ittg_parse_time(text, ns);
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

#include "viewer/picture_size.h"

#include "analysis/timeline.h"

static bool parse_side(const GMatchInfo *match, int group, int least, int *side)
{
    g_autofree char *digits = g_match_info_fetch(match, group);
    guint64 value = 0;
    if (!g_ascii_string_to_unsigned(digits, 10, least, ITTG_MAX_SIDE, &value, NULL))
        return false;
    *side = (int)value;
    return true;
}

bool ittg_picture_size_parse(const char *typed, int *width, int *height, GError **error)
{
    g_autoptr(GRegex) pattern = g_regex_new("^\\s*(\\d+)\\s*[xX×]\\s*(\\d+)\\s*$", 0, 0, NULL);
    g_autofree char *size = g_utf8_make_valid(typed, -1);
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(pattern, size, 0, &match) && parse_side(match, 1, ITTG_MIN_WIDTH, width) &&
        parse_side(match, 2, ITTG_MIN_HEIGHT, height))
        return true;

    g_set_error(error, ITTG_ERROR, 0,
                "--size '%s' is not WIDTHxHEIGHT from %dx%d to %dx%d, such as 1920x1080", size,
                ITTG_MIN_WIDTH, ITTG_MIN_HEIGHT, ITTG_MAX_SIDE, ITTG_MAX_SIDE);
    return false;
}

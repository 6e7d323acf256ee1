#include "viewer/budget.h"

#include "analysis/text.h"
#include "analysis/timeline.h"
#include "util/parse.h"

#include <math.h>

#define LEAST_NS 1e3
#define MOST_NS 3600e9

bool ittg_budget_parse(const char *typed, int64_t *budget_ns, GError **error)
{
    g_autofree char *text = g_strstrip(g_utf8_make_valid(typed, -1));
    char *unit = NULL;
    double rate = g_ascii_strtod(text, &unit), ns = 0;
    uint64_t time_ns = 0;

    if (rate > 0 && (ittg_text_same_word(unit, "fps") || ittg_text_same_word(unit, "hz")))
        ns = 1e9 / rate;
    else if (ittg_parse_time(text, &time_ns))
        ns = (double)time_ns;
    if (ns >= LEAST_NS && ns <= MOST_NS) {
        *budget_ns = llround(ns);
        return true;
    }
    g_set_error(error, ITTG_ERROR, 0,
                "--budget '%s' is not a time from 1us to 1h, such as 8.3ms, or a rate, such as "
                "120fps",
                text);
    return false;
}

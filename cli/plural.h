/* A count with its noun. Any thread may call it. */
#ifndef ITTG_CLI_PLURAL_H
#define ITTG_CLI_PLURAL_H

#include "analysis/text.h"

/* Gives "1 frame" or "1,234 frames". The noun must be short, and take a plain "s". */
static inline struct ittg_short_text ittg_plural(uint64_t count, const char *noun)
{
    struct ittg_short_text result;

    g_snprintf(result.text, sizeof(result.text), "%s %s%s", ittg_format_count(count).text, noun,
               count == 1 ? "" : "s");
    return result;
}

#endif

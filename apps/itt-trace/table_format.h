/* The option --format of report and compare. */
#ifndef ITTG_APPS_ITT_TRACE_TABLE_FORMAT_H
#define ITTG_APPS_ITT_TRACE_TABLE_FORMAT_H

#include "analysis/tables/print.h"
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"

#include <unistd.h>

enum ittg_table_format {
    ITTG_TABLE_AS_TEXT,
    ITTG_TABLE_AS_CSV,
    ITTG_TABLE_AS_JSON,
};

#define ITTG_TABLE_FORMAT_OPTION(value) \
    ITTG_TEXT_OPTION("format", 0, value, "FORMAT", "One of text (the default), csv, json")

/* Returns a value of the enum, or -1 with an error. `typed` may be NULL. */
static inline int ittg_table_format_parse(const char *typed, GError **error)
{
    static const char *const names[] = {"text", "csv", "json", NULL};
    return ittg_text_choose_word(typed ?: "text", names, "format", error);
}

static inline void ittg_table_format_print(enum ittg_table_format format,
                                           const struct ittg_table *table)
{
    if (format == ITTG_TABLE_AS_TEXT)
        ittg_print_text(stdout, table, (struct ittg_text_layout){0});
    else if (format == ITTG_TABLE_AS_CSV)
        ittg_print_csv(stdout, table, isatty(STDOUT_FILENO));
    else
        ittg_print_json(stdout, table);
}

#endif

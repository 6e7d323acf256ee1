/* The options that record and causal share: one for each entry of ittg_options, and then the
 * program to run. */
#ifndef ITTG_APPS_ITT_TRACE_RUN_OPTIONS_H
#define ITTG_APPS_ITT_TRACE_RUN_OPTIONS_H

#include "apps/itt-trace/commands.h"
#include "runtime/settings.h"

struct ittg_run_options {
    char *flags[ITTG_OPTION_COUNT]; /* Each is as typed, "on" for a switch, or NULL if not given. */
    char **command;                 /* This points into argv, and may be empty. */
    struct ittg_settings settings;  /* A flag overrides its variable. */
};

/* `usage` gives the summary, the description and at most one array of the subcommand's own entries.
 * `left_out` has a bit for each of ittg_options that gets no flag. `options` must start zeroed, and
 * needs clearing whatever the result. */
bool ittg_run_options_parse(struct ittg_run_options *options, struct ittg_command_usage usage,
                            uint32_t left_out, int argc, char **argv, GError **error);
void ittg_run_options_clear(struct ittg_run_options *options);

/* Returns the entry of ittg_options for a word such as "-o" or "--output", or NULL. */
const struct ittg_option *ittg_run_options_find(const char *word);

#endif

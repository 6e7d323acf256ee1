/* The subcommands of itt-trace, which main.c lists, and how they read options and talk to the user.
 * A process runs one subcommand, so each may keep its options in static variables. */
#ifndef ITTG_APPS_ITT_TRACE_COMMANDS_H
#define ITTG_APPS_ITT_TRACE_COMMANDS_H

#include "analysis/timeline.h"

#include <glib.h>
#include <stdbool.h>

/* The exit status for bad usage, input that cannot be read, or output that cannot be written. */
#define ITTG_STATUS_ERROR 2

/* Takes the subcommand's name as argv[0], and returns the exit status. The caller prints `error`,
 * which stays unset if the user has already been told the cause. */
typedef int ittg_command_function(int argc, char **argv, GError **error);

ittg_command_function ittg_causal_main, ittg_compare_main, ittg_control_main, ittg_doctor_main,
    ittg_export_main, ittg_import_main, ittg_record_main, ittg_report_main, ittg_symbolize_main;

/* Sets the error and is false, as in `return ITTG_COMMAND_FAIL(error, "...")`. */
#define ITTG_COMMAND_FAIL(error, ...) (g_set_error(error, ITTG_ERROR, 0, __VA_ARGS__), false)

/* An option whose value is stored as typed. GLib converts all but file names from the locale. */
#define ITTG_TEXT_OPTION(flag, letter, value, placeholder, help) \
    ((GOptionEntry){flag, letter, 0, G_OPTION_ARG_FILENAME, value, help, placeholder})

/* A subcommand's options and help. All but the summary may be left out. */
struct ittg_command_usage {
    const char *arguments;          /* This ends the help's first line. */
    const char *summary;            /* This stands above the options. */
    const char *description;        /* This stands below them. */
    const GOptionEntry *entries[2]; /* The help lists the first array before the second. */
    bool options_end_at_argument;   /* Later words are arguments even if they start with "-". */
};

/* Takes the options out of argv. It exits after --help. */
bool ittg_command_parse(const struct ittg_command_usage *usage, int *argc, char ***argv,
                        GError **error);

/* Writes "itt-trace: " and one line to stderr, made safe for a terminal. Any thread may call it. */
void ittg_command_say(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif

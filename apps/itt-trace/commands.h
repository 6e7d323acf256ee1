/* The subcommands of itt-trace. Each takes its own name as argv[0] and returns the exit status. */
#ifndef ITTG_APPS_ITT_TRACE_COMMANDS_H
#define ITTG_APPS_ITT_TRACE_COMMANDS_H

#include <glib.h>
#include <stdbool.h>

/* Bad usage, input that cannot be read, or output that cannot be written. */
#define ITTG_STATUS_ERROR 2

int ittg_causal_main(int argc, char **argv);
int ittg_compare_main(int argc, char **argv);
int ittg_control_main(int argc, char **argv);
int ittg_export_main(int argc, char **argv);
int ittg_doctor_main(int argc, char **argv);
int ittg_import_main(int argc, char **argv);
int ittg_record_main(int argc, char **argv);
int ittg_report_main(int argc, char **argv);

/* As g_option_context_parse, with an error that points to the command's help. */
bool ittg_parse_options(GOptionContext *context, int *argc, char ***argv, GError **error);

/* Writes "itt-trace: " and one line to stderr, made safe for a terminal. */
void ittg_complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif

/* The subcommands of itt-trace. Each takes its own name as argv[0] and returns the exit status. */
#ifndef ITTG_APPS_ITT_TRACE_COMMANDS_H
#define ITTG_APPS_ITT_TRACE_COMMANDS_H

#include <glib.h>

/* Bad usage, input that cannot be read, or output that cannot be written. */
#define ITTG_STATUS_ERROR 2

int ittg_report_main(int argc, char **argv);

/* Writes "itt-trace: " and one line to stderr, made safe for a terminal. */
void ittg_complain(const char *format, ...) G_GNUC_PRINTF(1, 2);

#endif

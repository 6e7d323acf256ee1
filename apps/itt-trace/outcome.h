/* What comes of running a program: its capture, the exit status, and the few closing lines. */
#ifndef ITTG_APPS_ITT_TRACE_OUTCOME_H
#define ITTG_APPS_ITT_TRACE_OUTCOME_H

#include "apps/itt-trace/program.h"
#include "capture/run_file.h"
#include "runtime/settings.h"

/* False, and the user has been told, if the program must run untraced. */
bool ittg_open_capture(struct ittg_run_file *file, const struct ittg_settings *settings);

void ittg_note_end(const struct ittg_run_file *file, const struct ittg_program_end *end);

/* As a shell would report it. */
int ittg_status_of(const struct ittg_program_end *end);

/* Says on stderr what was captured and how to open it, or why nothing was. `shown_path` is the file
 * as the user knows it. Takes a moment at most, however large the capture. */
void ittg_tell_outcome(const struct ittg_run_file *file, const char *shown_path,
                       const struct ittg_settings *settings, const struct ittg_program_end *end);

/* As it would be typed in a command, for g_free. */
char *ittg_path_as_word(const char *path);

#endif

/* The options of the commands that run a program. */
#ifndef ITTG_APPS_ITT_TRACE_REQUEST_H
#define ITTG_APPS_ITT_TRACE_REQUEST_H

#include "runtime/settings.h"

#include <glib.h>

struct ittg_usage {
    const char *summary; /* Above and below the options in the help. */
    const char *description;
    const GOptionEntry *own_entries; /* May be NULL. */
    uint32_t left_out;               /* A bit for each of ittg_options that has no flag here. */
};

struct ittg_request {
    char *flags[ITTG_OPTION_COUNT]; /* As typed, or "on" for a switch; NULL where not given. */
    char **command;                 /* Points into argv. */
    struct ittg_settings settings;
};

/* Takes a zeroed request, to be cleared whatever the result. */
bool ittg_read_request(struct ittg_request *request, const struct ittg_usage *usage, int argc,
                       char **argv, GError **error);
void ittg_request_clear(struct ittg_request *request);

#endif

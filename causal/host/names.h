/* Matches what people type after --target with the names of targets. Any thread. */
#ifndef ITTG_CAUSAL_HOST_NAMES_H
#define ITTG_CAUSAL_HOST_NAMES_H

#include "capture/format.h"

#include <glib.h>

struct ittg_target {
    char *name;
    enum ittg_recorded_target kind;
    unsigned experiments; /* The conductor's to count. */
};

/* Letter case never matters. */
enum ittg_name_match {
    ITTG_MATCH_NONE,
    ITTG_MATCH_END,   /* A function without its outer scopes. */
    ITTG_MATCH_WHOLE, /* It may lack a return type, template arguments, parameters or folders. */
};

enum ittg_name_match ittg_match_name(enum ittg_recorded_target kind, const char *name,
                                     const char *typed);

/* Sentences, for g_free. The arrays point to struct ittg_target, the busiest first: all that were
 * seen to run, and those that match. */
char *ittg_explain_unknown_name(const char *typed, const GPtrArray *seen);
char *ittg_explain_ambiguous_name(const char *typed, const GPtrArray *matches);

#endif

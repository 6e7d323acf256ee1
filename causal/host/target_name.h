/* Matches what people type after --target with the names of targets. Any thread. */
#ifndef ITTG_CAUSAL_HOST_TARGET_NAME_H
#define ITTG_CAUSAL_HOST_TARGET_NAME_H

#include "capture/format.h"

#include <limits.h>

/* Letter case never matters. */
enum ittg_name_match {
    ITTG_MATCH_NONE,
    ITTG_MATCH_END,   /* A function without its outer scopes. */
    ITTG_MATCH_WHOLE, /* It may lack a return type, template arguments, parameters or folders. */
};

enum ittg_name_match ittg_target_name_match(enum ittg_recorded_target kind, const char *name,
                                            const char *typed);

#define ITTG_TOO_DISTANT UINT_MAX

/* How many letters of `typed` are amiss, or how many lines away it is in the same file. */
unsigned ittg_target_name_distance(enum ittg_recorded_target kind, const char *name,
                                   const char *typed);

#endif

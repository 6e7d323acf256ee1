/* Tells the user's own code, which is worth an experiment, from the system's and from ours. Call it
 * on the thread that uses the address's module. */
#ifndef ITTG_CAUSAL_HOST_CODE_ORIGIN_H
#define ITTG_CAUSAL_HOST_CODE_ORIGIN_H

#include "cpu_perf/host/address_space.h"

enum ittg_code_origin {
    ITTG_ORIGIN_SYSTEM, /* The user cannot change it, so its time counts for its caller. */
    ITTG_ORIGIN_USER,
    ITTG_ORIGIN_ITT_TRACE,
};

/* Also gives the function's name and "file:line", each for g_free, or NULL if it is not known. */
enum ittg_code_origin ittg_code_origin_of(const struct ittg_code_address *code, char **function,
                                          char **line);

#endif

/* CAP_PERFMON is for this process's samplers, and never for code that the user names. */
#ifndef ITTG_APPS_ITT_TRACE_CAPABILITIES_H
#define ITTG_APPS_ITT_TRACE_CAPABILITIES_H

/* Keeps programs that are started later from inheriting CAP_PERFMON. Call it before any thread or
 * child starts. If our executable has capabilities, this drops them all, with a warning. */
void ittg_capabilities_confine(void);

/* Call it in a forked child that is about to load someone else's library. */
void ittg_capabilities_drop_perfmon(void);

#endif

/* CAP_PERFMON is for this process's samplers, and never for code that the user names. */
#ifndef ITTG_APPS_ITT_TRACE_PRIVILEGE_H
#define ITTG_APPS_ITT_TRACE_PRIVILEGE_H

/* Before any thread or child. Programs that are started later do not inherit the capability. If
 * the file itself has capabilities, this gives up all of them, with a warning. */
void ittg_confine_privilege(void);

/* For a forked child that is about to load someone else's library. */
void ittg_drop_perfmon(void);

#endif

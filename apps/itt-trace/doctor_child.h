/* The doctor's child processes, which load drivers and so may crash or hang. Main thread only. */
#ifndef ITTG_APPS_ITT_TRACE_DOCTOR_CHILD_H
#define ITTG_APPS_ITT_TRACE_DOCTOR_CHILD_H

#include <sys/types.h>

#define ITTG_DOCTOR_HUNG (-1)
#define ITTG_DOCTOR_DRIVER_ADVICE \
    "Update the GPU's driver, and remove layers and preloads that you do not need."

/* Returns its status as waitpid gives it; or kills it after a time, and returns ITTG_DOCTOR_HUNG.
 */
int ittg_doctor_wait_for(pid_t child);

#endif

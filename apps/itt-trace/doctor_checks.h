/* The checks that doctor.c runs from other files, a file for each. */
#ifndef ITTG_APPS_ITT_TRACE_DOCTOR_CHECKS_H
#define ITTG_APPS_ITT_TRACE_DOCTOR_CHECKS_H

#include "apps/itt-trace/doctor_log.h"
#include "runtime/settings.h"

struct ittg_doctor {
    struct ittg_run_file file; /* Checks may write to this scratch capture. */
    char **environment;        /* `record` would give this to a program that writes there. */
};

/* Each runs in a process of its own, so it may load drivers and need not unload them. */
void ittg_doctor_check_vulkan(const struct ittg_doctor *doctor);
void ittg_doctor_check_gl(const struct ittg_doctor *doctor);
void ittg_doctor_check_gpus(const struct ittg_doctor *doctor);
void ittg_doctor_check_counter_ratios(const struct ittg_doctor *doctor);

/* This one starts processes of its own. It leaves a capture at that path. */
void ittg_doctor_check_loads(const char *capture);

#endif

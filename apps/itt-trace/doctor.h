/* What the checks of `itt-trace doctor` share. */
#ifndef ITTG_APPS_ITT_TRACE_DOCTOR_H
#define ITTG_APPS_ITT_TRACE_DOCTOR_H

#include "runtime/settings.h"

#include <glib.h>

enum ittg_finding {
    ITTG_FINDING_OK,
    ITTG_FINDING_NOTE, /* Tracing works, but without something. */
    ITTG_FINDING_FAIL,
};

struct ittg_doctor {
    bool self_check;
    struct ittg_run_file file; /* A capture to try things on. */
    char **environment;        /* What `record` would give a program that writes to it. */
};

/* Prints one finding. Any but ITTG_FINDING_OK says what to do. */
void ittg_doctor_say(enum ittg_finding finding, const char *topic, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

/* Each runs in a process of its own, so it may load drivers and need not unload them. */
void ittg_doctor_check_vulkan(const struct ittg_doctor *doctor);
void ittg_doctor_check_gl(const struct ittg_doctor *doctor);
void ittg_doctor_check_gpus(const struct ittg_doctor *doctor);

#endif

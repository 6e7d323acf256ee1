/* The lines that `itt-trace doctor` prints, one for each result of a check. */
#ifndef ITTG_APPS_ITT_TRACE_DOCTOR_LOG_H
#define ITTG_APPS_ITT_TRACE_DOCTOR_LOG_H

#include <glib.h>
#include <stdbool.h>

enum ittg_doctor_result {
    ITTG_DOCTOR_OK,
    ITTG_DOCTOR_NOTE, /* Tracing works, but without something. */
    ITTG_DOCTOR_INCONCLUSIVE,
    ITTG_DOCTOR_FAIL,
};

/* Logging ITTG_DOCTOR_FAIL sets this. */
extern bool ittg_doctor_has_failed;

/* Unless the result is ITTG_DOCTOR_OK, the text must say what to do. */
void ittg_doctor_log(enum ittg_doctor_result result, const char *topic, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

#endif

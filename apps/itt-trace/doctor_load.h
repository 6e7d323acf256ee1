/* Runs the self-check's load, and reads what it printed. apps/self_check/load.h has the form. */
#ifndef ITTG_APPS_ITT_TRACE_DOCTOR_LOAD_H
#define ITTG_APPS_ITT_TRACE_DOCTOR_LOAD_H

#include "apps/self_check/load.h"

struct ittg_load_request {
    const char *program; /* Its name among the installed helpers. */
    int device;          /* Negative to count them. */
    unsigned work;       /* Zero to find it. */
    bool is_traced;
    const char *capture;
};

struct ittg_load_frame {
    int64_t begin_ns, end_ns, empty_ns;
};

enum ittg_load_end {
    ITTG_LOAD_FINISHED,
    ITTG_LOAD_UNUSABLE,
    ITTG_LOAD_FAILED,
    ITTG_LOAD_CRASHED, /* Or it hung. */
};

/* What it did not print is zero. No text holds a path. */
struct ittg_load_result {
    enum ittg_load_end end;
    char problem[256];
    char device[256], driver[512];
    unsigned device_count, has_timestamps, work, frame_count;
    struct ittg_load_frame frames[ITTG_LOAD_FRAMES];
};

struct ittg_load_result ittg_doctor_run_load(const struct ittg_load_request *request);

#endif

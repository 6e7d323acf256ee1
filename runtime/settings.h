/* The recording options: one table behind the flags of `itt-trace record` and the variables that a
 * traced program reads. The data is constant and the functions are pure, so any thread may call. */
#ifndef ITTG_RUNTIME_SETTINGS_H
#define ITTG_RUNTIME_SETTINGS_H

#include "capture/run_file.h"

#include <stdbool.h>
#include <stdint.h>

enum ittg_detail {
    ITTG_DETAIL_FRAMES,
    ITTG_DETAIL_SUBMITS,
    ITTG_DETAIL_PASSES,
    ITTG_DETAIL_CALLS,
};

struct ittg_settings {
    const char *output; /* These three point into the text that was parsed. */
    const char *domains;
    const char *gpu_metrics; /* This is NULL if none is asked for. */
    enum ittg_detail detail;
    bool sync;
    bool causes;
    bool monotonic_clock;
    bool paused;
    bool functions;
    uint64_t gpu_period_ns;
    uint32_t sample_hz; /* In this and the members below, zero means that the option is off. */
    uint64_t delay_ns;
    uint64_t duration_ns;
    uint64_t max_size;
    uint64_t ring_size;
    uint64_t hitch_ns;
};

struct ittg_option {
    const char *flag;
    char letter;            /* This is zero if the option has no short flag. */
    bool value_is_optional; /* If so, the bare flag means "on". */
    const char *variable;
    const char *placeholder; /* This is NULL for a switch, whose flag takes no value. */
    const char *help;
    const char *valid_forms; /* This completes the message "expected ...". */
    /* Returns false for a bad value, and leaves `settings` unchanged. */
    bool (*parse)(struct ittg_settings *settings, const char *text);
};

enum ittg_option_index {
    ITTG_OPTION_OUTPUT,
    ITTG_OPTION_DETAIL,
    ITTG_OPTION_DOMAINS,
    ITTG_OPTION_SYNC,
    ITTG_OPTION_CAUSES,
    ITTG_OPTION_SAMPLE,
    ITTG_OPTION_FUNCTIONS,
    ITTG_OPTION_GPU_METRICS,
    ITTG_OPTION_GPU_PERIOD,
    ITTG_OPTION_PAUSED,
    ITTG_OPTION_DELAY,
    ITTG_OPTION_DURATION,
    ITTG_OPTION_MAX_SIZE,
    ITTG_OPTION_RING,
    ITTG_OPTION_ON_HITCH,
    ITTG_OPTION_CLOCK,
    ITTG_OPTION_COUNT,
};

extern const struct ittg_option ittg_options[ITTG_OPTION_COUNT];
extern const struct ittg_settings ittg_default_settings;

/* Tells whether --domains keeps an ITT domain. */
bool ittg_settings_keep_domain(const struct ittg_settings *settings, const char *name);

/* Does the same for "vulkan" or "gl", which only an entry of their own drops. */
bool ittg_settings_keep_api(const struct ittg_settings *settings, const char *api);

/* Returns what the settings ask of the capture file. */
struct ittg_run_request ittg_settings_request(const struct ittg_settings *settings);

#endif

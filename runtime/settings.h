/* The recording options: one table behind the flags of `itt-trace record` and the variables that
 * a traced program reads. Constant data and pure functions: any thread. */
#ifndef ITTG_RUNTIME_SETTINGS_H
#define ITTG_RUNTIME_SETTINGS_H

#include <stdbool.h>
#include <stdint.h>

enum ittg_detail {
    ITTG_DETAIL_FRAMES,
    ITTG_DETAIL_SUBMITS,
    ITTG_DETAIL_PASSES,
    ITTG_DETAIL_CALLS,
};

struct ittg_settings {
    const char *output; /* Points into the text that was parsed. */
    enum ittg_detail detail;
    uint64_t max_size;
    bool monotonic_clock;
};

struct ittg_option {
    const char *flag;
    char letter; /* Zero if it has no short flag. */
    const char *variable;
    const char *placeholder;
    const char *help;
    const char *valid_forms; /* Completes "expected ...". */
    /* False, with `settings` unchanged, for a bad value. */
    bool (*parse)(struct ittg_settings *settings, const char *text);
};

enum ittg_option_index {
    ITTG_OPTION_OUTPUT,
    ITTG_OPTION_DETAIL,
    ITTG_OPTION_MAX_SIZE,
    ITTG_OPTION_CLOCK,
    ITTG_OPTION_COUNT,
};

extern const struct ittg_option ittg_options[ITTG_OPTION_COUNT];
extern const struct ittg_settings ittg_default_settings;

#endif

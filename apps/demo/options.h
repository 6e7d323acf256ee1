/* The demo's command line, and how it gives up. */
#ifndef ITTG_APPS_DEMO_OPTIONS_H
#define ITTG_APPS_DEMO_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#define ITTG_EXIT_USAGE 2
#define ITTG_CPU_LOAD_TASK "Busy work"
#define ITTG_HITCH_TASK "Load level on main thread"
#define ITTG_HITCH_LOCK "Asset cache"
#define ITTG_SLEEP_TASK "Frame limiter"
#define ITTG_HITCH_MS 300
#define ITTG_NEVER UINT64_MAX

enum ittg_hitch_kind {
    ITTG_HITCH_IN_TASK,
    ITTG_HITCH_IN_PIPELINE,
    ITTG_HITCH_IN_PASS,
    ITTG_HITCH_IN_LOCK,
};

struct ittg_options {
    bool offscreen;
    uint64_t frames; /* ITTG_NEVER runs until the window is closed. */
    uint32_t width;
    uint32_t height;
    double cpu_load_ms;
    double sleep_ms;
    uint32_t gpu_load;
    uint32_t mist_draws;
    bool take_turns;
    enum ittg_hitch_kind hitch_kind;
    uint64_t hitch_frame; /* Or ITTG_NEVER. */
    char *screenshot;     /* Or NULL. The caller frees it with g_free. */
};

/* Exits after --help, and after a message on bad usage. */
struct ittg_options ittg_options_parse(int argc, char **argv);

/* Prints a line on stderr and exits. */
_Noreturn void ittg_fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif

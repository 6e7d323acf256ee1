/* The demo's command line, and how it gives up. */
#ifndef ITTG_APPS_DEMO_OPTIONS_H
#define ITTG_APPS_DEMO_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#define DEMO_EXIT_USAGE 2
#define DEMO_CPU_LOAD_TASK "Busy work"
#define DEMO_HITCH_TASK "Load level on main thread"
#define DEMO_HITCH_LOCK "Asset cache"
#define DEMO_SLEEP_TASK "Frame limiter"
#define DEMO_HITCH_MS 300
#define DEMO_NEVER UINT64_MAX

enum demo_hitch_kind {
    DEMO_HITCH_IN_TASK,
    DEMO_HITCH_IN_PIPELINE,
    DEMO_HITCH_IN_PASS,
    DEMO_HITCH_IN_LOCK,
};

struct demo_options {
    bool offscreen;
    uint64_t frames; /* DEMO_NEVER runs until the window is closed. */
    uint32_t width;
    uint32_t height;
    double cpu_load_ms;
    double sleep_ms;
    uint32_t gpu_load;
    uint32_t mist_draws;
    bool take_turns;
    enum demo_hitch_kind hitch_kind;
    uint64_t hitch_frame;   /* This is DEMO_NEVER for no hitch. */
    uint64_t collect_frame; /* Likewise. */
    char *screenshot;       /* It may be NULL. The caller frees it with g_free. */
};

/* Exits after --help, and after a message on bad usage. */
struct demo_options demo_options_parse(int argc, char **argv);

/* Prints a line on stderr and exits. */
_Noreturn void demo_fail(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif

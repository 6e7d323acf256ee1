#include "apps/demo/options.h"

#include <glib.h>
#include <stdio.h>
#include <stdlib.h>

#define OFFSCREEN_FRAMES 300
#define MAX_FRAMES 1000000000
#define MAX_SIDE 16384
#define MAX_MIST_DRAWS 1000
#define MAX_LOAD_MS 10000
#define MAX_GPU_LOAD 5000 /* lavapipe cuts a shader's loop short after 65535 turns. */

void demo_fail(int status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("itt-trace-demo: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    exit(status);
}

static _Noreturn void reject(const char *flag, const char *text, const char *wanted)
{
    demo_fail(DEMO_EXIT_USAGE, "%s takes %s, not \"%s\"", flag, wanted, g_strescape(text, NULL));
}

static bool read_whole(char *text, uint64_t min, uint64_t max, guint64 *value)
{
    return g_ascii_string_to_unsigned(g_strstrip(text), 10, min, max, value, NULL);
}

static uint64_t parse_whole(const char *flag, char *text, unsigned min, unsigned max)
{
    guint64 value;
    if (!read_whole(text, min, max, &value))
        reject(flag, text, g_strdup_printf("a whole number from %u to %u", min, max));
    return value;
}

static double parse_ms(const char *flag, char *text)
{
    char *unit;
    double ms = g_ascii_strtod(g_strstrip(text), &unit);
    if (unit == text || !g_regex_match_simple("^ *(ms)?$", unit, G_REGEX_CASELESS, 0) ||
        !(ms >= 0 && ms <= MAX_LOAD_MS))
        reject(flag, text, "milliseconds from 0 to " G_STRINGIFY(MAX_LOAD_MS) ", such as 2.5");
    return ms;
}

static enum demo_hitch_kind parse_hitch_kind(char *text)
{
    static const char *const kinds[] = {"task", "pipeline", "pass", "lock"};

    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (g_ascii_strcasecmp(g_strstrip(text), kinds[i]) == 0)
            return i;
    }
    reject("--hitch-kind", text, "task, pipeline, pass or lock");
}

static void parse_size(const char *text, struct demo_options *options)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_auto(GStrv) sides = g_regex_split_simple("[xX×]", valid, 0, 0);
    guint64 width, height;
    if (g_strv_length(sides) != 2 || !read_whole(sides[0], 1, MAX_SIDE, &width) ||
        !read_whole(sides[1], 1, MAX_SIDE, &height))
        reject("--size", text,
               "WIDTHxHEIGHT, each from 1 to " G_STRINGIFY(MAX_SIDE) ", such as 1280x720");
    options->width = width;
    options->height = height;
}

struct demo_options demo_options_parse(int argc, char **argv)
{
    struct demo_options options = {.width = 640,
                                   .height = 360,
                                   .gpu_load = 1,
                                   .mist_draws = 1,
                                   .hitch_frame = DEMO_NEVER,
                                   .collect_frame = DEMO_NEVER};
    gboolean offscreen = FALSE, take_turns = FALSE;
    g_autofree char *frames = NULL, *size = NULL, *cpu_load = NULL, *gpu_load = NULL, *hitch = NULL;
    g_autofree char *sleep_time = NULL, *hitch_kind = NULL, *mist_draws = NULL, *collect = NULL;

    /* As file names, values arrive as typed, whatever the locale. */
    const GOptionArg text = G_OPTION_ARG_FILENAME;
    const GOptionEntry entries[] = {
        {"offscreen", 0, 0, G_OPTION_ARG_NONE, &offscreen,
         "Open no window, and mark frames through the ITT API", NULL},
        {"frames", 0, 0, text, &frames,
         "Exit after N frames (offscreen default: " G_STRINGIFY(OFFSCREEN_FRAMES) ")", "N"},
        {"size", 0, 0, text, &size, "Size in pixels (default: 640x360)", "WxH"},
        {"cpu-load", 0, 0, text, &cpu_load,
         "Spend MS milliseconds of each frame in the task \"" DEMO_CPU_LOAD_TASK "\"", "MS"},
        {"gpu-load", 0, 0, text, &gpu_load,
         "Do N times the work in \"Mist pass\" (1 to " G_STRINGIFY(MAX_GPU_LOAD) ")", "N"},
        {"mist-draws", 0, 0, text, &mist_draws,
         "Draw \"Mist pass\" N times over (1 to " G_STRINGIFY(MAX_MIST_DRAWS) ")", "N"},
        {"sleep", 0, 0, text, &sleep_time,
         "Sleep for MS milliseconds of each frame in the task \"" DEMO_SLEEP_TASK "\"", "MS"},
        {"take-turns", 0, 0, G_OPTION_ARG_NONE, &take_turns,
         "Wait for the GPU to finish each frame before starting the next", NULL},
        {"hitch", 0, 0, text, &hitch,
         "Stall one frame, counted from 0, in the task \"" DEMO_HITCH_TASK "\"", "FRAME"},
        {"hitch-kind", 0, 0, text, &hitch_kind,
         "Stall it in a task (the default), a pipeline compile, a GPU pass, or the lock "
         "\"" DEMO_HITCH_LOCK "\"",
         "task|pipeline|pass|lock"},
        {"collect", 0, 0, text, &collect,
         "Stall one frame in the function collect_garbage, which no task marks", "FRAME"},
        {"screenshot", 0, 0, text, &options.screenshot, "Save the last frame", "OUT.png"},
        {0},
    };
    g_autoptr(GOptionContext) context = g_option_context_new(NULL);
    g_option_context_set_summary(context, "A small Vulkan program to try itt-trace on:\n"
                                          "  itt-trace record -- itt-trace-demo --hitch 100");
    g_option_context_add_main_entries(context, entries, NULL);
    g_autoptr(GError) error = NULL;
    if (!g_option_context_parse(context, &argc, &argv, &error))
        demo_fail(DEMO_EXIT_USAGE, "%s; see --help", g_strescape(error->message, NULL));
    if (argc > 1)
        demo_fail(DEMO_EXIT_USAGE, "unexpected argument \"%s\"; see --help",
                  g_strescape(argv[1], NULL));

    options.offscreen = offscreen;
    options.take_turns = take_turns;
    options.frames = offscreen ? OFFSCREEN_FRAMES : DEMO_NEVER;
    if (frames)
        options.frames = parse_whole("--frames", frames, 1, MAX_FRAMES);
    if (size)
        parse_size(size, &options);
    if (cpu_load)
        options.cpu_load_ms = parse_ms("--cpu-load", cpu_load);
    if (sleep_time)
        options.sleep_ms = parse_ms("--sleep", sleep_time);
    if (gpu_load)
        options.gpu_load = parse_whole("--gpu-load", gpu_load, 1, MAX_GPU_LOAD);
    if (mist_draws)
        options.mist_draws = parse_whole("--mist-draws", mist_draws, 1, MAX_MIST_DRAWS);
    const unsigned last_frame = MIN(options.frames, MAX_FRAMES) - 1;
    if (hitch)
        options.hitch_frame = parse_whole("--hitch", hitch, 0, last_frame);
    if (collect)
        options.collect_frame = parse_whole("--collect", collect, 0, last_frame);
    if (hitch_kind)
        options.hitch_kind = parse_hitch_kind(hitch_kind);
    if (hitch_kind && !hitch)
        demo_fail(DEMO_EXIT_USAGE, "--hitch-kind needs --hitch FRAME");
    return options;
}

#include "runtime/settings.h"

#include "util/parse.h"

#include <fnmatch.h>
#include <string.h>

#define SMALLEST_MAX_SIZE (64 << 10)
#define UNLIMITED_SIZE (UINT64_C(1) << 61)
#define SMALLEST_RING_SIZE (256 << 10)
#define RING_SIZE_FOR_HITCHES (256 << 20)

#define USUAL_SAMPLE_HZ 1000
#define HIGHEST_SAMPLE_HZ 20000
#define LONGEST_SET_NAME 255

#define LIST_SEPARATORS ",;\n"
#define LONGEST_DOMAIN_LIST 4095

struct domain_entry {
    bool drops;
    char pattern[LONGEST_DOMAIN_LIST + 1];
};

/* Returns the rest of the list, or NULL if it had no more entries. */
static const char *next_entry(const char *list, struct domain_entry *entry)
{
    list += strspn(list, LIST_SEPARATORS ITTG_SPACES);
    if (!*list)
        return NULL;
    entry->drops = *list == '-';
    list += entry->drops;
    list += strspn(list, " \t");

    size_t whole = strcspn(list, LIST_SEPARATORS), length = whole;
    while (length && strchr(ITTG_SPACES, list[length - 1]))
        length--;
    *(char *)mempcpy(entry->pattern, list, length) = '\0';
    return list + whole;
}

bool ittg_settings_keep_domain(const struct ittg_settings *settings, const char *name)
{
    struct domain_entry entry;
    bool has_kept_entries = false, kept = false;

    for (const char *rest = settings->domains; (rest = next_entry(rest, &entry));) {
        bool matches = strcmp(entry.pattern, name) == 0 ||
                       fnmatch(entry.pattern, name, FNM_CASEFOLD | FNM_NOESCAPE) == 0;
        if (matches && entry.drops)
            return false;
        has_kept_entries |= !entry.drops;
        kept |= matches;
    }
    return kept || !has_kept_entries;
}

bool ittg_settings_keep_api(const struct ittg_settings *settings, const char *api)
{
    struct domain_entry entry;

    for (const char *rest = settings->domains; (rest = next_entry(rest, &entry));) {
        if (entry.drops && ittg_parse_is_word(entry.pattern, api))
            return false;
    }
    return true;
}

struct ittg_run_request ittg_settings_request(const struct ittg_settings *settings)
{
    uint64_t ring_size = settings->ring_size ?: settings->hitch_ns ? RING_SIZE_FOR_HITCHES : 0;
    bool ring = ring_size && settings->max_size >= SMALLEST_RING_SIZE;

    /* The default limit is no reason to shrink a ring that the user has sized. */
    bool limited = settings->max_size != ittg_default_settings.max_size;
    return (struct ittg_run_request){
        .path = settings->output,
        .size_limit =
            ring && !(limited && settings->max_size < ring_size) ? ring_size : settings->max_size,
        .ring = ring,
        .paused = settings->paused || settings->delay_ns,
        .delay_ns = settings->delay_ns,
        .duration_ns = settings->duration_ns,
    };
}

static bool parse_output(struct ittg_settings *settings, const char *text)
{
    if (!*text || strcmp(text, "-") == 0)
        return false;
    settings->output = text;
    return true;
}

static bool parse_detail(struct ittg_settings *settings, const char *text)
{
    static const char *const levels[] = {"frames", "submits", "passes", "calls"};
    for (unsigned i = 0; i < sizeof(levels) / sizeof(levels[0]); i++) {
        if (ittg_parse_is_word(text, levels[i])) {
            settings->detail = (enum ittg_detail)i;
            return true;
        }
    }
    return false;
}

static bool parse_domains(struct ittg_settings *settings, const char *text)
{
    struct domain_entry entry;

    if (strlen(text) > LONGEST_DOMAIN_LIST || !next_entry(text, &entry))
        return false;
    for (const char *rest = text; (rest = next_entry(rest, &entry));) {
        if (!*entry.pattern)
            return false;
    }
    settings->domains = text;
    return true;
}

static bool parse_sync(struct ittg_settings *settings, const char *text)
{
    return ittg_parse_switch(text, &settings->sync);
}

static bool parse_causes(struct ittg_settings *settings, const char *text)
{
    return ittg_parse_switch(text, &settings->causes);
}

static bool parse_paused(struct ittg_settings *settings, const char *text)
{
    return ittg_parse_switch(text, &settings->paused);
}

static bool parse_delay(struct ittg_settings *settings, const char *text)
{
    return ittg_parse_time(text, &settings->delay_ns);
}

static bool parse_at_least(bool (*parse)(const char *, uint64_t *), const char *text,
                           uint64_t least, uint64_t *setting)
{
    uint64_t value;
    if (!parse(text, &value) || value < least)
        return false;
    *setting = value;
    return true;
}

static bool parse_duration(struct ittg_settings *settings, const char *text)
{
    return parse_at_least(ittg_parse_time, text, 1, &settings->duration_ns);
}

static bool parse_max_size(struct ittg_settings *settings, const char *text)
{
    if (ittg_parse_is_word(text, "unlimited") || ittg_parse_is_word(text, "none")) {
        settings->max_size = UNLIMITED_SIZE;
        return true;
    }
    return parse_at_least(ittg_parse_size, text, SMALLEST_MAX_SIZE, &settings->max_size);
}

static bool parse_ring(struct ittg_settings *settings, const char *text)
{
    return parse_at_least(ittg_parse_size, text, SMALLEST_RING_SIZE, &settings->ring_size);
}

static bool parse_on_hitch(struct ittg_settings *settings, const char *text)
{
    return parse_at_least(ittg_parse_frame_time, text, 1, &settings->hitch_ns);
}

static bool parse_sample(struct ittg_settings *settings, const char *text)
{
    bool on;
    uint64_t hz;
    if (ittg_parse_switch(text, &on))
        hz = on ? USUAL_SAMPLE_HZ : 0;
    else if (!parse_at_least(ittg_parse_rate, text, 2, &hz) || hz > HIGHEST_SAMPLE_HZ)
        return false;
    settings->sample_hz = (uint32_t)hz;
    return true;
}

static bool parse_functions(struct ittg_settings *settings, const char *text)
{
    return ittg_parse_switch(text, &settings->functions);
}

static bool parse_gpu_metrics(struct ittg_settings *settings, const char *text)
{
    if (ittg_parse_is_word(text, "") || strlen(text) > LONGEST_SET_NAME)
        return false;
    settings->gpu_metrics = text;
    return true;
}

static bool parse_gpu_period(struct ittg_settings *settings, const char *text)
{
    return parse_at_least(ittg_parse_time, text, 1, &settings->gpu_period_ns);
}

static bool parse_clock(struct ittg_settings *settings, const char *text)
{
    bool monotonic = ittg_parse_is_word(text, "monotonic");
    if (!monotonic && !ittg_parse_is_word(text, "auto"))
        return false;
    settings->monotonic_clock = monotonic;
    return true;
}

#define SWITCH_FORMS "on or off"
#define TIME_FORMS "a time with its unit, such as 500ms, 1.5s or 1m30s"

const struct ittg_option ittg_options[ITTG_OPTION_COUNT] = {
    [ITTG_OPTION_OUTPUT] =
        {.flag = "output",
         .letter = 'o',
         .variable = "ITT_TRACE_OUTPUT",
         .placeholder = "FILE",
         .help = "Where to write (default capture.bin)",
         .valid_forms = "a file name; a capture is mapped, so it cannot go to standard output",
         .parse = parse_output},
    [ITTG_OPTION_DETAIL] = {.flag = "detail",
                            .variable = "ITT_TRACE_DETAIL",
                            .placeholder = "LEVEL",
                            .help = "One of frames, submits, passes (the default), calls",
                            .valid_forms = "frames, submits, passes or calls",
                            .parse = parse_detail},
    [ITTG_OPTION_DOMAINS] = {.flag = "domains",
                             .variable = "ITT_TRACE_DOMAINS",
                             .placeholder = "LIST",
                             .help = "ITT domains to keep or, with -, to drop",
                             .valid_forms =
                                 "names with commas between them, such as game,audio or -tbb*",
                             .parse = parse_domains},
    [ITTG_OPTION_SYNC] = {.flag = "sync",
                          .variable = "ITT_TRACE_SYNC",
                          .help = "Also record ITT synchronisation objects",
                          .valid_forms = SWITCH_FORMS,
                          .parse = parse_sync},
    [ITTG_OPTION_CAUSES] = {.flag = "causes",
                            .variable = "ITT_TRACE_CAUSES",
                            .placeholder = "on|off",
                            .help = "Record waits, wakes and light samples (default: on)",
                            .valid_forms = SWITCH_FORMS,
                            .parse = parse_causes},
    [ITTG_OPTION_SAMPLE] =
        {.flag = "sample",
         .variable = "ITT_TRACE_SAMPLE",
         .placeholder = "HZ",
         .help = "Sample stacks (1000 times a second, or --sample=HZ) and context switches",
         .valid_forms = "on, off or a rate from 2 to 20000, such as 500 or 2kHz",
         .parse = parse_sample,
         .value_is_optional = true},
    [ITTG_OPTION_FUNCTIONS] = {.flag = "functions",
                               .variable = "ITT_TRACE_FUNCTIONS",
                               .help = "Time the functions built with -finstrument-functions",
                               .valid_forms = SWITCH_FORMS,
                               .parse = parse_functions},
    [ITTG_OPTION_GPU_METRICS] = {.flag = "gpu-metrics",
                                 .variable = "ITT_TRACE_GPU_METRICS",
                                 .placeholder = "SET",
                                 .help = "Sample Intel GPU counters; `list` prints the sets",
                                 .valid_forms = "the name of a metric set, such as RenderBasic",
                                 .parse = parse_gpu_metrics},
    [ITTG_OPTION_GPU_PERIOD] = {.flag = "gpu-period",
                                .variable = "ITT_TRACE_GPU_PERIOD",
                                .placeholder = "TIME",
                                .help = "How often to sample them (default 1ms)",
                                .valid_forms = TIME_FORMS,
                                .parse = parse_gpu_period},
    [ITTG_OPTION_PAUSED] = {.flag = "paused",
                            .variable = "ITT_TRACE_PAUSED",
                            .help = "Start paused",
                            .valid_forms = SWITCH_FORMS,
                            .parse = parse_paused},
    [ITTG_OPTION_DELAY] = {.flag = "delay",
                           .variable = "ITT_TRACE_DELAY",
                           .placeholder = "TIME",
                           .help = "Start paused, and resume after this long",
                           .valid_forms = TIME_FORMS,
                           .parse = parse_delay},
    [ITTG_OPTION_DURATION] = {.flag = "duration",
                              .variable = "ITT_TRACE_DURATION",
                              .placeholder = "TIME",
                              .help = "Stop recording this long after it began",
                              .valid_forms = TIME_FORMS,
                              .parse = parse_duration},
    [ITTG_OPTION_MAX_SIZE] = {.flag = "max-size",
                              .variable = "ITT_TRACE_MAX_SIZE",
                              .placeholder = "SIZE",
                              .help = "Stop recording at this size (default 4G)",
                              .valid_forms =
                                  "a size of at least 64K, such as 500M or 1.5 GiB, or unlimited",
                              .parse = parse_max_size},
    [ITTG_OPTION_RING] = {.flag = "ring",
                          .variable = "ITT_TRACE_RING",
                          .placeholder = "SIZE",
                          .help = "Keep only the newest data, in a file of this size",
                          .valid_forms = "a size of at least 256K, such as 64M or 1.5 GiB",
                          .parse = parse_ring},
    [ITTG_OPTION_ON_HITCH] =
        {.flag = "on-hitch",
         .variable = "ITT_TRACE_ON_HITCH",
         .placeholder = "TIME",
         .help = "Also keep the seconds around longer frames (implies --ring 256M)",
         .valid_forms = "a time with its unit or a frame rate, such as 50ms or 30fps",
         .parse = parse_on_hitch},
    [ITTG_OPTION_CLOCK] = {.flag = "clock",
                           .variable = "ITT_TRACE_CLOCK",
                           .placeholder = "CLOCK",
                           .help = "One of auto (the default), monotonic (slower)",
                           .valid_forms = "auto or monotonic",
                           .parse = parse_clock},
};

const struct ittg_settings ittg_default_settings = {
    .output = "capture.bin",
    .domains = "",
    .detail = ITTG_DETAIL_PASSES,
    .causes = true,
    .gpu_period_ns = 1000000,
    .max_size = UINT64_C(4) << 30,
};

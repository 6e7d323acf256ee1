#include "gpu_perf/i915_recording.h"

#include <i915_drm.h>
#include <string.h>
#include <strings.h>

#define KNOWN_VERSION 1
#define SLOWEST_CLOCK_HZ 1000000
#define FASTEST_CLOCK_HZ 1000000000
#define STREAMER_TICKS_MASK ((UINT64_C(1) << 36) - 1)

enum {
    RECORD_VERSION = 1 << 16,
    RECORD_DEVICE,
    RECORD_TOPOLOGY,
    RECORD_CORRELATION,
};

struct version_record {
    uint32_t version;
    uint32_t padding;
};

struct device_record {
    uint64_t timestamp_hz;
    uint32_t device_id;
    uint32_t revision;
    uint32_t min_hz;
    uint32_t max_hz;
    uint32_t engine_class;
    uint32_t engine_instance;
    uint32_t format;
    char set[256];
    char guid[40];
    uint32_t padding;
};

_Static_assert(sizeof(struct device_record) == 336, "the recorder's layout");

/* What a first pass over the file finds. */
struct i915_survey {
    struct device_record device;
    struct ittg_oa_gpu gpu;
    bool has_device;
    size_t reports;
    size_t correlations;
    struct ittg_oa_correlation first, last;
    uint64_t streamer_ticks; /* They pass between the first and the last correlation. */
};

static struct ittg_oa_correlation correlation_of(const struct ittg_oa_record *record)
{
    struct ittg_oa_correlation correlation;
    memcpy(&correlation, record->payload, sizeof(correlation));
    return correlation;
}

static bool check_version(const struct ittg_i915_recording *recording, struct ittg_problem *problem)
{
    static const struct drm_i915_perf_record_header head = {
        .type = RECORD_VERSION, .size = sizeof(head) + sizeof(struct version_record)};
    size_t size = (size_t)(recording->end - recording->begin);
    struct version_record version = {KNOWN_VERSION, 0};

    if (!size)
        return ITTG_REFUSE(problem, "it is empty.");
    if (memcmp(recording->begin, &head, size < sizeof(head) ? size : sizeof(head)) != 0)
        return ITTG_REFUSE(problem, "it is not a recording of i915-perf-recorder.");
    if (size >= head.size)
        memcpy(&version, recording->begin + sizeof(head), sizeof(version));
    if (version.version != KNOWN_VERSION)
        return ITTG_REFUSE(problem, "it is of version %u, and only version %d can be read.",
                           version.version, KNOWN_VERSION);
    return true;
}

/* Returns what is wrong with the record, or NULL. */
static const char *survey_record(struct i915_survey *survey, const struct ittg_oa_record *record)
{
    switch (record->type) {
    case DRM_I915_PERF_RECORD_SAMPLE:
        survey->reports++;
        return record->size == ITTG_OA_REPORT_SIZE ? NULL : "a report has the wrong size";
    case RECORD_DEVICE:
        if (record->size != sizeof(survey->device))
            return "the device's record has the wrong size";
        if (survey->has_device)
            return "a second recording starts";
        memcpy(&survey->device, record->payload, record->size);
        survey->device.set[sizeof(survey->device.set) - 1] = '\0';
        survey->has_device = true;
        return NULL;
    case RECORD_TOPOLOGY:
        if (record->size > sizeof(survey->gpu.topology))
            return "the topology is too large";
        memcpy(survey->gpu.topology, record->payload, record->size);
        survey->gpu.topology_size = record->size;
        return NULL;
    case RECORD_CORRELATION:
        if (record->size != sizeof(struct ittg_oa_correlation))
            return "a clock correlation has the wrong size";
        struct ittg_oa_correlation next = correlation_of(record);
        if (survey->correlations++)
            survey->streamer_ticks +=
                (next.streamer_ticks - survey->last.streamer_ticks) & STREAMER_TICKS_MASK;
        else
            survey->first = next;
        survey->last = next;
        return NULL;
    default:
        return NULL;
    }
}

static bool survey_records(const struct ittg_i915_recording *recording, struct i915_survey *survey,
                           struct ittg_problem *problem)
{
    for (const uint8_t *cursor = recording->begin; cursor < recording->end;) {
        size_t offset = (size_t)(cursor - recording->begin);
        struct ittg_oa_record record;
        enum ittg_oa_framing framing = ittg_oa_next_record(&cursor, recording->end, &record);

        if (framing == ITTG_OA_CUT_OFF)
            return ITTG_REFUSE(problem,
                               "it is cut off, in the record at byte %zu. To import what comes "
                               "before, shorten a copy with `truncate -s %zu`.",
                               offset, offset);
        const char *damage = framing == ITTG_OA_RECORD_READ ? survey_record(survey, &record)
                                                            : "a record is shorter than its header";
        if (damage)
            return ITTG_REFUSE(problem, "it is damaged: at byte %zu, %s.", offset, damage);
    }

    const char *missing = !survey->has_device          ? "no record of the device"
                          : !survey->gpu.topology_size ? "no topology"
                          : !survey->correlations      ? "no clock correlation"
                          : survey->reports < 2        ? "fewer than two reports"
                                                       : NULL;
    if (missing)
        return ITTG_REFUSE(problem, "it is cut off or damaged: it has %s.", missing);
    return true;
}

/* DG2's reports tick twice as fast as the command streamer, and recorders have stored either
 * frequency, depending on the kernel. The correlations tell which this is. */
static bool choose_clock(const struct i915_survey *survey, struct ittg_oa_clock *clock,
                         struct ittg_problem *problem)
{
    uint64_t stored_hz = survey->device.timestamp_hz;

    if (stored_hz < SLOWEST_CLOCK_HZ || stored_hz > FASTEST_CLOCK_HZ)
        return ITTG_REFUSE(problem, "it is damaged: no GPU has its timestamp frequency.");
    *clock = (struct ittg_oa_clock){.hz = stored_hz, .ticks_per_streamer_tick = 1};
    if (survey->device.format != ITTG_OA_FORMAT_DG2)
        return true;

    if (survey->last.cpu_ns <= survey->first.cpu_ns)
        return ITTG_REFUSE(problem, "it is cut off or damaged: this GPU's clock takes two "
                                    "correlations to work out.");
    double streamer_hz =
        1e9 * (double)survey->streamer_ticks / (double)(survey->last.cpu_ns - survey->first.cpu_ns);
    clock->ticks_per_streamer_tick = 2;
    if (streamer_hz > 0.75 * (double)stored_hz)
        clock->hz *= 2;
    return true;
}

static bool read_correlations(struct ittg_i915_recording *recording, struct ittg_problem *problem)
{
    const uint8_t *cursor = recording->begin, *start = cursor;
    struct ittg_oa_record record;

    for (; ittg_oa_next_record(&cursor, recording->end, &record) == ITTG_OA_RECORD_READ;
         start = cursor) {
        if (record.type == RECORD_CORRELATION &&
            !ittg_oa_clock_add(&recording->decoder.clock, correlation_of(&record)))
            return ITTG_REFUSE(problem,
                               "it is damaged: at byte %zu, the GPU's clock and the CPU's disagree "
                               "on how much time has passed.",
                               (size_t)(start - recording->begin));
    }
    return true;
}

static bool find_set(struct ittg_i915_recording *recording, struct i915_survey *survey,
                     struct ittg_problem *problem)
{
    const struct device_record *device = &survey->device;
    struct ittg_oa_gpu *gpu = &survey->gpu;

    gpu->device_id = device->device_id;
    gpu->revision = device->revision;
    gpu->timestamp_hz = recording->decoder.clock.hz;
    gpu->min_hz = device->min_hz;
    gpu->max_hz = device->max_hz;
    if (!ittg_metrics_open(&recording->metrics, gpu, problem))
        return false;

    const struct igt_set *set = ittg_metrics_find_set(&recording->metrics, device->set);
    if (!set)
        return ITTG_REFUSE(problem,
                           "libi915_perf has no metric set \"%s\" for its GPU. Install the "
                           "version of intel-gpu-tools that made it.",
                           device->set);
    if ((uint32_t)set->format != device->format)
        return ITTG_REFUSE(problem, "it is damaged: its reports are of format %u, where %s has %d.",
                           device->format, set->symbol, set->format);
    recording->set = set;
    recording->set_has_changed = strncasecmp(set->guid, device->guid, sizeof(device->guid)) != 0;
    recording->decoder.format = set->format;
    return true;
}

bool ittg_i915_recording_open(struct ittg_i915_recording *recording, const void *bytes, size_t size,
                              struct ittg_problem *problem)
{
    struct i915_survey survey = {0};

    *recording = (struct ittg_i915_recording){.begin = bytes, .end = (const uint8_t *)bytes + size};
    return check_version(recording, problem) && survey_records(recording, &survey, problem) &&
           choose_clock(&survey, &recording->decoder.clock, problem) &&
           read_correlations(recording, problem) && find_set(recording, &survey, problem);
}

void ittg_i915_recording_close(struct ittg_i915_recording *recording)
{
    ittg_metrics_close(&recording->metrics);
    ittg_oa_clock_reset(&recording->decoder.clock);
}

/* The file does not store the period. It is the mean of the timer's steps of the commonest bit
 * length, which leaves out those across a loss. */
static uint64_t find_period_ticks(const struct ittg_i915_recording *recording)
{
    struct {
        uint64_t count, ticks;
    } steps[32] = {0}, *commonest = steps;
    const uint8_t *cursor = recording->begin, *previous = NULL;
    struct ittg_oa_record record;

    while (ittg_oa_next_record(&cursor, recording->end, &record) == ITTG_OA_RECORD_READ) {
        if (record.type != DRM_I915_PERF_RECORD_SAMPLE ||
            !ittg_oa_is_periodic(recording->decoder.format, record.payload))
            continue;
        uint32_t step =
            previous ? ittg_oa_timestamp(record.payload) - ittg_oa_timestamp(previous) : 0;
        previous = record.payload;
        if (step) {
            int top_bit = 31 - __builtin_clz(step);
            steps[top_bit].count++;
            steps[top_bit].ticks += step;
        }
    }
    for (size_t i = 1; i < sizeof(steps) / sizeof(steps[0]); i++) {
        if (steps[i].count > commonest->count)
            commonest = &steps[i];
    }
    return commonest->count ? commonest->ticks / commonest->count : 0;
}

void ittg_i915_recording_decode(struct ittg_i915_recording *recording,
                                ittg_oa_interval_function *take_interval, void *context)
{
    struct ittg_oa_decoder *decoder = &recording->decoder;
    const struct ittg_oa_point *point = decoder->clock.points;
    const struct ittg_oa_point *last = point + decoder->clock.count - 1;
    const uint8_t *cursor = recording->begin;
    struct ittg_oa_record record;

    decoder->period_ticks = find_period_ticks(recording);
    decoder->least_ticks = 1;
    decoder->take_interval = take_interval;
    decoder->context = context;
    while (ittg_oa_next_record(&cursor, recording->end, &record) == ITTG_OA_RECORD_READ) {
        while (record.type == RECORD_CORRELATION && point < last &&
               (uint64_t)point[1].ns <= correlation_of(&record).cpu_ns)
            point++;
        decoder->near_ticks = point->ticks;
        ittg_oa_decoder_add(decoder, &record);
    }
    ittg_oa_decoder_break(decoder);
}

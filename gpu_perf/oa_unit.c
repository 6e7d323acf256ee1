#include "gpu_perf/oa_unit.h"

#include "gpu_perf/descriptor.h"
#include "gpu_perf/oa_errors.h"
#include "util/time.h"

#include <errno.h>
#include <i915_drm.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#define NS_PER_S UINT64_C(1000000000)
#define PARAM_OA_TIMESTAMP_FREQUENCY 57 /* Older headers lack it. */
#define RENDER_TIMESTAMP_REGISTER 0x2358
#define CORRELATION_TRIES 3

/* The kernel looks for new reports this often, unless it is told otherwise. */
#define KERNEL_POLL_NS 5000000

/* Longer periods are sums of reports, so that no counter wraps twice between two of them. */
#define LONGEST_REPORT_PERIOD_NS 30000000

/* This many empty the kernel's 16 MiB. The limit is in case reports come faster than we decode. */
#define MOST_READS 512

size_t ittg_oa_count_units(const struct ittg_drm_devices *devices, struct ittg_problem *problem)
{
    const struct ittg_drm_device *other = devices->each;
    size_t count = 0;

    for (const struct ittg_drm_device *each = other; each < devices->each + devices->count;
         each++) {
        count += ittg_drm_device_is_i915(each);
        if (strcmp(each->driver, "xe") == 0)
            other = each;
    }
    if (!devices->count)
        ittg_problem_set(problem, "there is no GPU in /dev/dri. In a container, pass that "
                                  "folder in.");
    else if (!count)
        ittg_problem_set(problem,
                         "they need an Intel GPU under the i915 driver, and %s has the %s "
                         "driver. Engine load and memory are recorded without --gpu-metrics, "
                         "if the driver reports them.",
                         other->node, other->driver);
    return count;
}

/* Returns `otherwise` if the kernel does not know the parameter. */
static int get_parameter(const struct ittg_oa_unit *unit, int parameter, int otherwise)
{
    int value = 0;
    struct drm_i915_getparam request = {.param = parameter, .value = &value};
    return drmIoctl(unit->node, DRM_IOCTL_I915_GETPARAM, &request) == 0 ? value : otherwise;
}

static uint64_t read_limit_hz(const struct ittg_drm_device *device, const char *file,
                              const char *older_file)
{
    uint64_t mhz;
    return ittg_drm_device_read_number(device, file, &mhz) ||
                   ittg_drm_device_read_number(device, older_file, &mhz)
               ? mhz * 1000000
               : 0;
}

static bool describe_gpu(struct ittg_oa_unit *unit, struct ittg_problem *problem)
{
    struct ittg_oa_gpu *gpu = &unit->gpu;
    struct drm_i915_query_item item = {.query_id = DRM_I915_QUERY_TOPOLOGY_INFO,
                                       .length = sizeof(gpu->topology),
                                       .data_ptr = (uintptr_t)gpu->topology};
    struct drm_i915_query query = {.num_items = 1, .items_ptr = (uintptr_t)&item};
    int streamer_hz = get_parameter(unit, I915_PARAM_CS_TIMESTAMP_FREQUENCY, 0);
    int report_hz = get_parameter(unit, PARAM_OA_TIMESTAMP_FREQUENCY, streamer_hz);

    if (streamer_hz <= 0 || report_hz < streamer_hz ||
        drmIoctl(unit->node, DRM_IOCTL_I915_QUERY, &query) != 0 || item.length <= 0)
        return ITTG_REFUSE(problem,
                           "the kernel does not give the topology and timestamp frequency of %s. "
                           "That takes Haswell or later, and Linux 4.17 or later.",
                           unit->device.node);

    gpu->topology_size = (size_t)item.length;
    gpu->device_id = (uint32_t)get_parameter(unit, I915_PARAM_CHIPSET_ID, 0);
    gpu->revision = (uint32_t)get_parameter(unit, I915_PARAM_REVISION, 0);
    gpu->timestamp_hz = (uint64_t)report_hz;
    gpu->min_hz = read_limit_hz(&unit->device, "gt/gt0/rps_min_freq_mhz", "gt_min_freq_mhz");
    gpu->max_hz = read_limit_hz(&unit->device, "gt/gt0/rps_max_freq_mhz", "gt_max_freq_mhz");
    unit->decoder.clock = (struct ittg_oa_clock){
        .hz = gpu->timestamp_hz, .ticks_per_streamer_tick = (uint32_t)(report_hz / streamer_hz)};
    return true;
}

struct ittg_oa_unit *ittg_oa_unit_open(const struct ittg_drm_device *device,
                                       struct ittg_problem *problem)
{
    struct ittg_oa_unit *unit = calloc(1, sizeof(*unit));
    if (!unit) {
        ittg_problem_set(problem, "there is not enough memory.");
        return NULL;
    }

    unit->device = *device;
    unit->stream = -1;
    unit->node = ittg_descriptor_mark(open(device->node, O_RDWR | O_CLOEXEC));
    if (unit->node < 0)
        ittg_drm_device_explain_error(device, errno, problem);
    else if (describe_gpu(unit, problem) && ittg_metrics_open(&unit->metrics, &unit->gpu, problem))
        return unit;
    ittg_oa_unit_close(unit);
    return NULL;
}

void ittg_oa_unit_close(struct ittg_oa_unit *unit)
{
    if (!unit)
        return;
    ittg_descriptor_close(&unit->stream);
    ittg_descriptor_close(&unit->node);
    ittg_metrics_close(&unit->metrics);
    ittg_oa_clock_reset(&unit->decoder.clock);
    free(unit);
}

/* A loaded set belongs to the device and outlives us, so it is shared and never removed. */
static bool load_set(const struct ittg_oa_unit *unit, uint64_t *id, struct ittg_problem *problem)
{
    const struct igt_set *set = unit->set;
    struct drm_i915_perf_oa_config config = {.n_mux_regs = set->mux_registers.count,
                                             .n_boolean_regs = set->boolean_registers.count,
                                             .n_flex_regs = set->flex_registers.count,
                                             .mux_regs_ptr = (uintptr_t)set->mux_registers.pairs,
                                             .boolean_regs_ptr =
                                                 (uintptr_t)set->boolean_registers.pairs,
                                             .flex_regs_ptr = (uintptr_t)set->flex_registers.pairs};
    char id_file[64];

    snprintf(id_file, sizeof(id_file), "metrics/%s/id", set->guid);
    if (ittg_drm_device_read_number(&unit->device, id_file, id))
        return true;

    memcpy(config.uuid, set->guid, strnlen(set->guid, sizeof(config.uuid)));
    int added = drmIoctl(unit->node, DRM_IOCTL_I915_PERF_ADD_CONFIG, &config), error = errno;
    *id = (uint64_t)added;
    if (added > 0 ||
        (error == EADDRINUSE && ittg_drm_device_read_number(&unit->device, id_file, id)))
        return true;
    ittg_oa_explain_config_error(unit->device.card, set->symbol, error, problem);
    return false;
}

/* Reports come every 2^(exponent + 1) ticks. Takes the longest period within the one asked for. */
static uint64_t choose_exponent(struct ittg_oa_unit *unit, uint64_t period_ns)
{
    uint64_t hz = unit->gpu.timestamp_hz, exponent = 0;
    uint64_t longest_ns =
        period_ns < LONGEST_REPORT_PERIOD_NS ? period_ns : LONGEST_REPORT_PERIOD_NS;

    while ((UINT64_C(4) << exponent) * NS_PER_S <= longest_ns * hz)
        exponent++;
    uint64_t report_ticks = UINT64_C(2) << exponent;
    uint64_t reports = period_ns * hz / NS_PER_S / report_ticks ?: 1;

    /* Context switches add reports at any time. Summing them keeps the intervals even. */
    unit->decoder.least_ticks = reports * report_ticks - report_ticks / 16;
    unit->decoder.period_ticks = report_ticks;
    unit->report_period_ns = report_ticks * NS_PER_S / hz;
    return exponent;
}

/* Of a few tries, the narrowest is one that no interrupt fell into. */
static int read_correlation(const struct ittg_oa_unit *unit,
                            struct ittg_oa_correlation *correlation)
{
    uint64_t narrowest_ns = UINT64_MAX;

    for (int i = 0; i < CORRELATION_TRIES; i++) {
        struct drm_i915_reg_read request = {.offset =
                                                RENDER_TIMESTAMP_REGISTER | I915_REG_READ_8B_WA};
        uint64_t before_ns = ittg_monotonic_ns();
        if (drmIoctl(unit->node, DRM_IOCTL_I915_REG_READ, &request) != 0)
            return errno;
        uint64_t width_ns = ittg_monotonic_ns() - before_ns;
        if (width_ns < narrowest_ns) {
            narrowest_ns = width_ns;
            *correlation = (struct ittg_oa_correlation){before_ns + width_ns / 2, request.val};
        }
    }
    return 0;
}

static bool correlate(struct ittg_oa_unit *unit, struct ittg_problem *problem)
{
    struct ittg_oa_decoder *decoder = &unit->decoder;
    struct ittg_oa_correlation correlation = {0};
    int error = read_correlation(unit, &correlation);

    if (!error && !ittg_oa_clock_add(&decoder->clock, correlation)) {
        /* The GPU's clock has jumped, as it does in a suspend. The reports that the kernel still
         * holds have times of the old clock, so they are thrown away. */
        decoder->time_jumps++;
        ittg_oa_decoder_break(decoder);
        for (int i = 0; i < MOST_READS; i++) {
            if (read(unit->stream, unit->buffer, sizeof(unit->buffer)) <= 0)
                break;
        }
        ittg_oa_clock_reset(&decoder->clock);
        error = ittg_oa_clock_add(&decoder->clock, correlation) ? 0 : ENOMEM;
    }
    if (error)
        return ITTG_REFUSE(problem, "the GPU's clock cannot be read: %s. See `dmesg`.",
                           strerror(error));
    return true;
}

bool ittg_oa_unit_start(struct ittg_oa_unit *unit, const struct ittg_oa_request *request,
                        struct ittg_problem *problem)
{
    uint64_t id;

    unit->set = ittg_metrics_find_set(&unit->metrics, request->set);
    if (!unit->set)
        return ITTG_REFUSE(problem,
                           "this GPU has no metric set \"%s\". Try RenderBasic; `itt-trace record "
                           "--gpu-metrics list` prints them all.",
                           request->set);
    if (!load_set(unit, &id, problem))
        return false;

    uint64_t properties[][2] = {
        {DRM_I915_PERF_PROP_SAMPLE_OA, true},
        {DRM_I915_PERF_PROP_OA_METRICS_SET, id},
        {DRM_I915_PERF_PROP_OA_FORMAT, (uint64_t)unit->set->format},
        {DRM_I915_PERF_PROP_OA_EXPONENT, choose_exponent(unit, request->period_ns)},
    };
    struct drm_i915_perf_open_param parameters = {
        .flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK,
        .num_properties = sizeof(properties) / sizeof(properties[0]),
        .properties_ptr = (uintptr_t)properties};
    unit->stream =
        ittg_descriptor_mark(drmIoctl(unit->node, DRM_IOCTL_I915_PERF_OPEN, &parameters));
    if (unit->stream < 0) {
        ittg_oa_explain_open_error(unit->set->symbol, unit->report_period_ns, errno, problem);
        return false;
    }

    unit->decoder.format = unit->set->format;
    unit->decoder.take_interval = request->take_interval;
    unit->decoder.context = request->context;
    return correlate(unit, problem);
}

static void decode_buffer(struct ittg_oa_unit *unit, size_t size)
{
    struct ittg_oa_decoder *decoder = &unit->decoder;
    const uint8_t *cursor = unit->buffer;
    struct ittg_oa_record record;

    while (ittg_oa_next_record(&cursor, unit->buffer + size, &record) == ITTG_OA_RECORD_READ) {
        /* The kernel restarts the unit when a read finds the overflow. Other reports may have
         * waited until their timestamps wrapped around, if this process was stopped. */
        if (record.type == DRM_I915_PERF_RECORD_OA_BUFFER_LOST)
            decoder->near_ticks = decoder->clock.points[decoder->clock.count - 1].ticks;
        ittg_oa_decoder_add(decoder, &record);
        if (decoder->has_previous)
            decoder->near_ticks = decoder->previous_ticks;
    }
}

bool ittg_oa_unit_read(struct ittg_oa_unit *unit, struct ittg_problem *problem)
{
    struct ittg_oa_decoder *decoder = &unit->decoder;

    if (!ittg_descriptor_is_ours(unit->stream) || !ittg_descriptor_is_ours(unit->node)) {
        ittg_oa_explain_read_error(EBADF, problem);
        return false;
    }
    if (!correlate(unit, problem))
        return false;
    if (!decoder->has_previous)
        decoder->near_ticks = decoder->clock.points[0].ticks;

    for (int i = 0; i < MOST_READS; i++) {
        ssize_t size = read(unit->stream, unit->buffer, sizeof(unit->buffer));
        if (size > 0) {
            decode_buffer(unit, (size_t)size);
        } else if (!size || errno == EAGAIN) {
            break;
        } else if (errno != EINTR) {
            ittg_oa_explain_read_error(errno, problem);
            return false;
        }
    }
    ittg_oa_clock_forget_before(&decoder->clock,
                                decoder->has_previous
                                    ? decoder->previous_ticks
                                    : decoder->clock.points[decoder->clock.count - 1].ticks);
    return true;
}

bool ittg_oa_unit_drain(struct ittg_oa_unit *unit, struct ittg_problem *problem)
{
    struct timespec wait = {.tv_nsec = (long)(unit->report_period_ns + 2 * KERNEL_POLL_NS)};

    while (nanosleep(&wait, &wait) != 0 && errno == EINTR)
        continue;
    bool was_read = ittg_oa_unit_read(unit, problem);
    ittg_oa_decoder_break(&unit->decoder);
    return was_read;
}

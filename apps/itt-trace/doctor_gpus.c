/* The doctor's checks of what the kernel tells about each GPU: fdinfo and Intel's counters. */
#include "apps/itt-trace/doctor_checks.h"
#include "gpu_perf/fdinfo.h"
#include "gpu_perf/kernel_file.h"
#include "gpu_perf/oa_unit.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#define TRIAL_US 50000

/* The set TestOa routes these fractions of the GPU's clock to the B counters. */
static const double test_fractions[ITTG_OA_B_COUNTERS] = {0,       1,       1,       1.0 / 2,
                                                          1.0 / 3, 1.0 / 3, 1.0 / 6, 2.0 / 3};

struct oa_trial {
    bool has_started;
    uint64_t intervals;
    uint64_t clocks;
    int wrong_counter; /* The first B counter that strayed from its fraction, or -1. */
    struct ittg_oa_deltas wrong;
};

static void take_interval(void *context, const struct ittg_oa_interval *interval)
{
    const struct ittg_oa_deltas *deltas = &interval->deltas;
    struct oa_trial *trial = context;

    trial->intervals++;
    trial->clocks += deltas->clocks;
    for (int i = 0; i < ITTG_OA_B_COUNTERS && trial->wrong_counter < 0; i++) {
        /* A count may be off by 1 from a quotient that was rounded down. */
        if (fabs((double)deltas->b[i] - test_fractions[i] * (double)deltas->clocks) >= 2) {
            trial->wrong_counter = i;
            trial->wrong = *deltas;
        }
    }
}

static bool try_set(const struct ittg_drm_device *device, const char *set, struct oa_trial *trial,
                    struct ittg_problem *problem)
{
    struct ittg_oa_request request = {set, ittg_default_settings.gpu_period_ns, take_interval,
                                      trial};
    struct ittg_oa_unit *unit = ittg_oa_unit_open(device, problem);
    bool works = unit && ittg_oa_unit_start(unit, &request, problem);

    *trial = (struct oa_trial){.has_started = works, .wrong_counter = -1};
    if (works) {
        g_usleep(TRIAL_US);
        works = ittg_oa_unit_drain(unit, problem);
    }
    ittg_oa_unit_close(unit);
    if (works && !trial->intervals)
        return ITTG_REFUSE(problem, "the stream opens, but gives no reports. Try a newer kernel.");
    return works;
}

static void check_ratios(const struct ittg_drm_device *device)
{
    struct ittg_problem problem;
    struct oa_trial trial;
    bool works = try_set(device, "TestOa", &trial, &problem);

    /* The reason is left out of the block, as it may hold a path. */
    if (!trial.has_started)
        ittg_doctor_log(ITTG_DOCTOR_INCONCLUSIVE, "Intel ratios",
                        "%s: the set TestOa cannot be sampled. It needs Broadwell or later, and "
                        "what the line on Intel counters asks for.",
                        device->card);
    else if (!works)
        ittg_doctor_log(ITTG_DOCTOR_FAIL, "Intel ratios", "%s: %s", device->card, problem.text);
    else if (!trial.clocks)
        ittg_doctor_log(ITTG_DOCTOR_FAIL, "Intel ratios",
                        "%s: the GPU's clock counter stands still. Try a newer kernel.",
                        device->card);
    else if (trial.wrong_counter >= 0)
        ittg_doctor_log(ITTG_DOCTOR_FAIL, "Intel ratios",
                        "%s: B%d counted %" PRIu64 " in %" PRIu64 " clocks, and should count %.0f. "
                        "Do not trust this GPU's counters; try a newer kernel and intel-gpu-tools.",
                        device->card, trial.wrong_counter, trial.wrong.b[trial.wrong_counter],
                        trial.wrong.clocks,
                        test_fractions[trial.wrong_counter] * (double)trial.wrong.clocks);
    else
        ittg_doctor_log(ITTG_DOCTOR_OK, "Intel ratios",
                        "%s: all %" PRIu64 " samples of TestOa have the right ratios", device->card,
                        trial.intervals);
}

static void check_counters(const struct ittg_drm_device *device)
{
    struct ittg_problem problem;
    struct oa_trial trial;

    if (try_set(device, "RenderBasic", &trial, &problem))
        ittg_doctor_log(ITTG_DOCTOR_OK, "Intel counters", "%s: RenderBasic can be sampled",
                        device->card);
    else
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "Intel counters", "%s: %s", device->card, problem.text);
}

static void check_usage(const struct ittg_drm_device *device)
{
    struct ittg_problem problem;
    struct ittg_fdinfo info;
    char text[8192];
    uint64_t hz;

    int node = open(device->node, O_RDWR | O_CLOEXEC);
    if (node < 0) {
        ittg_drm_device_explain_error(device, errno, &problem);
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "GPU usage", "%s", problem.text);
        return;
    }
    g_autofree char *path = g_strdup_printf("/proc/self/fdinfo/%d", node);
    ittg_kernel_file_read(path, text, sizeof(text));
    bool has_frequency = ittg_drm_device_read_frequency(device, &hz);
    close(node);

    if (!ittg_fdinfo_parse(&info, text, &problem))
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "GPU usage", "%s (%s) has odd fdinfo: %s", device->card,
                        device->driver, problem.text);
    else if (!info.is_client)
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "GPU usage",
                        "%s (%s) does not report each process's load and memory. A newer kernel "
                        "may.",
                        device->card, device->driver);
    else
        ittg_doctor_log(ITTG_DOCTOR_OK, "GPU usage", "%s (%s) reports each process's use%s",
                        device->card, device->driver, has_frequency ? ", and its frequency" : "");
}

void ittg_doctor_check_gpus(G_GNUC_UNUSED const struct ittg_doctor *doctor)
{
    struct ittg_drm_devices devices;
    struct ittg_problem problem;

    ittg_drm_devices_find(&devices);
    for (const struct ittg_drm_device *each = devices.each; each < devices.each + devices.count;
         each++) {
        check_usage(each);
        if (ittg_drm_device_is_i915(each))
            check_counters(each);
    }
    if (!ittg_oa_count_units(&devices, &problem))
        ittg_doctor_log(ITTG_DOCTOR_NOTE, "Intel counters", "%s", problem.text);
}

void ittg_doctor_check_counter_ratios(G_GNUC_UNUSED const struct ittg_doctor *doctor)
{
    struct ittg_drm_devices devices;

    ittg_drm_devices_find(&devices);
    for (size_t i = 0; i < devices.count; i++) {
        if (ittg_drm_device_is_i915(&devices.each[i]))
            check_ratios(&devices.each[i]);
    }
}

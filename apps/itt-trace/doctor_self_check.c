/* The self-check: it records a known load on each device, and judges the capture by the load's own
 * clock. Whatever else runs can only make a frame longer, so each verdict rests on the best frames,
 * and nothing fails that the other frames' delays could explain. docs/doctor.md gives the rules. */
#include "analysis/answers/verdict.h"
#include "analysis/load/load.h"
#include "analysis/tables/event_reports.h"
#include "analysis/tables/reports.h"
#include "analysis/text.h"
#include "apps/itt-trace/doctor_checks.h"
#include "apps/itt-trace/doctor_child.h"
#include "apps/itt-trace/doctor_load.h"
#include "util/order.h"

#include <gnu/libc-version.h>
#include <stdlib.h>
#include <sys/utsname.h>

#define TOLERANCE 0.1 /* Of a frame's time. */
#define CLOCK_RATE_TOLERANCE 0.02
#define DELAY_MARGIN 4        /* A frame may be held up this much longer than the empty ones. */
#define LEAST_HEAVY_SHARE 0.6 /* The heavy pass has 80% of the draws. */
#define STEADY_SPREAD 1.25    /* On a quiet machine the median frame is within this of the best. */
#define MOST_ROUNDS 5
#define LAST_ROUND_US (45 * G_TIME_SPAN_SECOND)
#define BUSY_ADVICE "Close other programs, and try again."
#define REPORT_ADVICE "Please report this."

#define TIME(ns) ittg_format_duration(ns).text

/* Times of a run's frames, in rising order. */
struct sorted_times {
    int64_t ns[ITTG_LOAD_FRAMES];
};

enum {
    BEST = 0,
    MEDIAN = ITTG_LOAD_FRAMES / 2,
    UPPER_QUARTILE = ITTG_LOAD_FRAMES * 3 / 4,
};

struct trial {
    struct ittg_load_request request;
    const char *topic;
    bool in_software; /* The capture tells this. */
    gint64 began_us;  /* The whole self-check. */
};

static struct sorted_times sorted(struct sorted_times times)
{
    qsort(times.ns, ITTG_LOAD_FRAMES, sizeof(*times.ns), ittg_compare_times);
    return times;
}

static int64_t length_of(const struct ittg_load_frame *frame)
{
    return frame->end_ns - frame->begin_ns;
}

static struct sorted_times wall_times(const struct ittg_load_result *run, bool of_empty_frames)
{
    struct sorted_times times;

    for (int i = 0; i < ITTG_LOAD_FRAMES; i++)
        times.ns[i] = of_empty_frames ? run->frames[i].empty_ns : length_of(&run->frames[i]);
    return sorted(times);
}

/* Says why, if it did not finish. */
static bool run_load(struct trial *trial, bool is_traced, struct ittg_load_result *run)
{
    trial->request.is_traced = is_traced;
    *run = ittg_doctor_run_load(&trial->request);
    if (!trial->request.work && *run->device)
        ittg_doctor_log(ITTG_DOCTOR_OK, trial->topic, "%s; %s", run->device, run->driver);
    if (run->end == ITTG_LOAD_UNUSABLE)
        ittg_doctor_log(ITTG_DOCTOR_NOTE, trial->topic, "not checked, as %s.", run->problem);
    else if (run->end != ITTG_LOAD_FINISHED)
        ittg_doctor_log(ITTG_DOCTOR_FAIL, trial->topic, "the load failed %s: %s. %s",
                        is_traced ? "when traced" : "by itself", run->problem,
                        is_traced ? REPORT_ADVICE : ITTG_DOCTOR_DRIVER_ADVICE);
    return run->end == ITTG_LOAD_FINISHED;
}

/* ---- GPU times ---- */

static void check_times(const char *topic, const struct ittg_load_result *run,
                        const struct ittg_frame *frames, bool is_calibrated)
{
    struct sorted_times excess;
    int closest = 0;

    for (int i = 0; i < ITTG_LOAD_FRAMES; i++) {
        excess.ns[i] = frames[i].gpu_busy_ns - length_of(&run->frames[i]);
        if (excess.ns[i] > excess.ns[closest])
            closest = i;
    }

    int64_t wall_ns = length_of(&run->frames[closest]), missing_ns = -excess.ns[closest];
    struct sorted_times empty = wall_times(run, true);
    g_autofree char *figures =
        g_strdup_printf("GPU time %s in %s by the wall clock, where an empty frame takes %s",
                        TIME(frames[closest].gpu_busy_ns), TIME(wall_ns), TIME(empty.ns[MEDIAN]));

    if (sorted(excess).ns[MEDIAN] > CLOCK_RATE_TOLERANCE * wall_ns)
        ittg_doctor_log(ITTG_DOCTOR_FAIL, topic, "%s: too long. " REPORT_ADVICE, figures);
    else if (missing_ns > TOLERANCE * wall_ns + DELAY_MARGIN * empty.ns[UPPER_QUARTILE])
        ittg_doctor_log(ITTG_DOCTOR_FAIL, topic, "%s: too short. " REPORT_ADVICE, figures);
    else if (missing_ns > TOLERANCE * wall_ns + empty.ns[BEST] || missing_ns > wall_ns / 2)
        ittg_doctor_log(ITTG_DOCTOR_INCONCLUSIVE, topic, "%s. " BUSY_ADVICE, figures);
    else
        ittg_doctor_log(ITTG_DOCTOR_OK, topic, "%s%s", figures,
                        is_calibrated ? "" : "; not calibrated");
}

/* ---- Blame ---- */

/* The shortest of a pass's times, or ITTG_NO_TIME. */
static int64_t best_time_of(const struct ittg_table *gpu, const char *pass)
{
    int name = ittg_column_named(gpu->columns, gpu->column_count, "name");
    int least = ittg_column_named(gpu->columns, gpu->column_count, "min_ns");

    for (size_t row = 0; row < gpu->rows->len; row++) {
        if (g_str_equal(ittg_table_row(gpu, row)[name].text, pass))
            return ittg_table_row(gpu, row)[least].number;
    }
    return ITTG_NO_TIME;
}

static void check_blame(const char *topic, const struct ittg_timeline *timeline,
                        const struct ittg_selection *selection)
{
    struct ittg_explainer explainer = ittg_explainer_new(timeline);
    struct ittg_verdict verdict = ittg_verdict_of(&explainer, selection);
    struct ittg_table *gpu = ittg_report_table(&ittg_gpu_report, timeline, selection);
    const char *blamed = verdict.costs.on_gpu.name ? verdict.costs.on_gpu.name : "nothing";
    g_autoptr(GString) figures = g_string_new(NULL);
    int64_t heavy_ns = 0, light_ns = 0, total_ns = 0;
    bool has_all = true;

    g_string_printf(figures, "it blames %s, of the passes", blamed);
    for (int i = 0; i < ITTG_LOAD_PASSES; i++) {
        const char *name = ittg_load_passes[i].name;
        int64_t ns = best_time_of(gpu, name);
        g_string_append_printf(figures, "%s %s %s", i ? "," : "", name, TIME(ns));
        has_all &= ns != ITTG_NO_TIME;
        total_ns += MAX(ns, 0);
        if (g_str_equal(name, ITTG_LOAD_HEAVY_PASS))
            heavy_ns = ns;
        else
            light_ns = MAX(light_ns, ns);
    }

    if (!has_all || heavy_ns <= light_ns || !verdict.costs.on_gpu.name)
        ittg_doctor_log(ITTG_DOCTOR_FAIL, topic, "%s. " REPORT_ADVICE, figures->str);
    else if (!g_str_equal(blamed, ITTG_LOAD_HEAVY_PASS) || heavy_ns < LEAST_HEAVY_SHARE * total_ns)
        ittg_doctor_log(ITTG_DOCTOR_INCONCLUSIVE, topic, "%s. " BUSY_ADVICE, figures->str);
    else
        ittg_doctor_log(ITTG_DOCTOR_OK, topic, "%s", figures->str);
    ittg_table_free(gpu);
    ittg_pacing_clear(&verdict.pacing);
    ittg_explainer_clear(&explainer);
}

static void check_capture(struct trial *trial, const struct ittg_load_result *run)
{
    g_autofree char *times = g_strconcat(trial->topic, " times", NULL);
    g_autofree char *blame = g_strconcat(trial->topic, " blame", NULL);
    struct ittg_timeline *timeline = ittg_timeline_load(trial->request.capture, NULL);
    struct ittg_selection selection = {0};
    unsigned timed = 0;
    bool is_calibrated = true;

    if (timeline && ittg_selection_init(&selection, timeline, NULL, NULL, NULL) &&
        selection.series && selection.series->frame_count == ITTG_LOAD_FRAMES) {
        for (int i = 0; i < ITTG_LOAD_FRAMES; i++)
            timed += selection.series->frames[i].gpu_busy_ns != ITTG_NO_TIME;
        for (uint32_t i = 0; i < timeline->track_count; i++) {
            is_calibrated &= !timeline->tracks[i].approximate;
            trial->in_software |= timeline->tracks[i].in_software;
        }
    }

    if (timed == ITTG_LOAD_FRAMES) {
        check_times(times, run, selection.series->frames, is_calibrated);
        check_blame(blame, timeline, &selection);
    } else if (!run->has_timestamps) {
        ittg_doctor_log(ITTG_DOCTOR_NOTE, times, "it has no timestamps. Try a newer driver.");
    } else {
        ittg_doctor_log(ITTG_DOCTOR_FAIL, times, "%u of %d frames have a GPU time. " REPORT_ADVICE,
                        timed, ITTG_LOAD_FRAMES);
    }
    if (timeline)
        ittg_timeline_free(timeline);
}

/* ---- Cost ---- */

/* Of all the runs on one side. */
struct speeds {
    int64_t best_ns, best_empty_ns;
    int64_t least_median_ns, greatest_median_ns;
};

static void add_run(struct speeds *speeds, const struct ittg_load_result *run)
{
    struct sorted_times times = wall_times(run, false), empty = wall_times(run, true);

    speeds->best_ns = MIN(speeds->best_ns, times.ns[BEST]);
    speeds->best_empty_ns = MIN(speeds->best_empty_ns, empty.ns[BEST]);
    speeds->least_median_ns = MIN(speeds->least_median_ns, times.ns[MEDIAN]);
    speeds->greatest_median_ns = MAX(speeds->greatest_median_ns, times.ns[MEDIAN]);
}

static bool is_cheap(const struct speeds *plain, const struct speeds *traced)
{
    return llabs(traced->best_ns - plain->best_ns) <= TOLERANCE * plain->best_ns &&
           plain->least_median_ns <= STEADY_SPREAD * plain->best_ns;
}

/* Runs take turns, since a machine's speed drifts, until they agree or time is up. */
static void check_cost(struct trial *trial, const struct ittg_load_result *first_traced)
{
    g_autofree char *topic = g_strconcat(trial->topic, " cost", NULL);
    struct speeds plain = {INT64_MAX, INT64_MAX, INT64_MAX, 0}, traced = plain;
    struct ittg_load_result run = *first_traced;
    int rounds = 0;

    do {
        if (rounds && !run_load(trial, true, &run))
            return;
        add_run(&traced, &run);
        if (!run_load(trial, false, &run))
            return;
        add_run(&plain, &run);
    } while (++rounds < MOST_ROUNDS && !is_cheap(&plain, &traced) &&
             g_get_monotonic_time() - trial->began_us < LAST_ROUND_US);

    g_autofree char *figures =
        g_strdup_printf("a frame takes %s traced and %s untraced (%+.1f%%), an empty one %s and %s",
                        TIME(traced.best_ns), TIME(plain.best_ns),
                        100.0 * (traced.best_ns - plain.best_ns) / plain.best_ns,
                        TIME(traced.best_empty_ns), TIME(plain.best_empty_ns));
    if (is_cheap(&plain, &traced))
        ittg_doctor_log(ITTG_DOCTOR_OK, topic, "%s", figures);
    else if (trial->in_software)
        ittg_doctor_log(ITTG_DOCTOR_INCONCLUSIVE, topic,
                        "%s. A software renderer shares its cores with all else.", figures);
    else if (rounds == MOST_ROUNDS && traced.best_ns > (1 + TOLERANCE) * plain.greatest_median_ns)
        ittg_doctor_log(ITTG_DOCTOR_FAIL, topic, "%s: too costly. " REPORT_ADVICE, figures);
    else
        ittg_doctor_log(ITTG_DOCTOR_INCONCLUSIVE, topic, "%s. " BUSY_ADVICE, figures);
}

/* ---- The whole ---- */

static void check_device(struct trial trial)
{
    struct ittg_load_result run;

    if (!run_load(&trial, false, &run))
        return;
    if (!run.work) {
        ittg_doctor_log(ITTG_DOCTOR_INCONCLUSIVE, trial.topic,
                        "no load keeps it busy. Check that the driver is one that draws.");
        return;
    }
    trial.request.work = run.work;
    if (!run_load(&trial, true, &run))
        return;
    check_capture(&trial, &run);
    check_cost(&trial, &run);
}

static void check_api(struct trial trial, const char *api, const char *program)
{
    trial.request.program = program;
    trial.request.device = -1;
    struct ittg_load_result listed = ittg_doctor_run_load(&trial.request);

    if (listed.end == ITTG_LOAD_CRASHED)
        ittg_doctor_log(ITTG_DOCTOR_FAIL, api, "the load cannot list the devices: %s. %s",
                        listed.problem, ITTG_DOCTOR_DRIVER_ADVICE);
    else if (!listed.device_count)
        ittg_doctor_log(ITTG_DOCTOR_INCONCLUSIVE, api,
                        "the load finds no device. The lines above the block say why.");
    for (unsigned i = 0; i < listed.device_count; i++) {
        g_autofree char *topic = g_strdup_printf("%s %u", api, i);
        trial.topic = topic;
        trial.request.device = (int)i;
        check_device(trial);
    }
}

static void describe_system(void)
{
    g_autofree char *distribution = g_get_os_info(G_OS_INFO_KEY_PRETTY_NAME);
    struct utsname system;

    uname(&system);
    ittg_doctor_log(ITTG_DOCTOR_OK, "System",
                    "itt-trace " ITT_TRACE_VERSION ", %s, Linux %s on %s, glibc %s, %s",
                    distribution ? distribution : "an unknown distribution", system.release,
                    system.machine, gnu_get_libc_version(),
                    ittg_format_plural(g_get_num_processors(), "core").text);
}

void ittg_doctor_check_loads(const char *capture)
{
    struct trial trial = {.request.capture = capture, .began_us = g_get_monotonic_time()};

    describe_system();
    check_api(trial, "Vulkan", "vulkan-load");
    check_api(trial, "GL", "gl-load");
}

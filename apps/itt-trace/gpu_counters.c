#include "apps/itt-trace/gpu_counters.h"

#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "gpu_perf/oa_unit.h"
#include "gpu_perf/sampler.h"

static const struct ittg_run *sampled_run;
static struct ittg_gpu_sampler *sampler;
static bool has_written;

static bool start_writing(void)
{
    has_written = ittg_companion_join(sampled_run);
    return has_written;
}

static const char *own_events(void)
{
    return has_written ? "what the GPU's sampler saw" : NULL;
}

static void warn(const char *text)
{
    ittg_complain("warning: %s", text);
}

static void start(const struct ittg_run *run, G_GNUC_UNUSED pid_t program)
{
    sampled_run = run;
    sampler = ittg_gpu_sampler_start(&(struct ittg_gpu_sampling){
        .set = run->settings->gpu_metrics,
        .period_ns = run->settings->gpu_period_ns,
        .start_writing = start_writing,
        .warn = warn,
    });
}

static void stop(G_GNUC_UNUSED const struct ittg_run *run)
{
    ittg_gpu_sampler_stop(g_steal_pointer(&sampler));
}

const struct ittg_companion ittg_gpu_companion = {
    .start = start, .stop = stop, .own_events = own_events};

bool ittg_asks_for_gpu_metrics(const char *value)
{
    return value && ittg_same_word(value, "list");
}

static void print_sets(const struct ittg_oa_unit *unit)
{
    printf("%s (%s, device id 0x%04x):\n", unit->device.card, unit->device.node,
           unit->gpu.device_id);
    for (const struct igt_set *set = NULL; (set = ittg_metrics_next_set(&unit->metrics, set));)
        printf("  %-28s %3d counters  %s\n", set->symbol, set->counter_count, set->name);
}

int ittg_list_gpu_metrics(void)
{
    struct ittg_devices devices;
    struct ittg_problem problem;
    int status = 0;

    ittg_find_devices(&devices);
    if (!ittg_oa_count_units(&devices, &problem)) {
        ittg_complain("no Intel GPU counters: %s", problem.text);
        return ITTG_STATUS_ERROR;
    }
    for (size_t i = 0; i < devices.count; i++) {
        if (!ittg_device_is_i915(&devices.each[i]))
            continue;
        struct ittg_oa_unit *unit = ittg_oa_unit_open(&devices.each[i], &problem);
        if (unit) {
            print_sets(unit);
        } else {
            ittg_complain("no Intel GPU counters on %s: %s", devices.each[i].card, problem.text);
            status = ITTG_STATUS_ERROR;
        }
        ittg_oa_unit_close(unit);
    }
    return status;
}

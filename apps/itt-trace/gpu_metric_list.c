#include "apps/itt-trace/gpu_metric_list.h"

#include "apps/itt-trace/commands.h"
#include "gpu_perf/oa_unit.h"

static void print_sets(const struct ittg_oa_unit *unit)
{
    printf("%s (%s, device id 0x%04x):\n", unit->device.card, unit->device.node,
           unit->gpu.device_id);
    for (const struct igt_set *set = NULL; (set = ittg_metrics_next_set(&unit->metrics, set));)
        printf("  %-28s %3d counters  %s\n", set->symbol, set->counter_count, set->name);
}

int ittg_gpu_metric_list_print(void)
{
    struct ittg_drm_devices devices;
    struct ittg_problem problem;
    int status = 0;

    ittg_drm_devices_find(&devices);
    if (!ittg_oa_count_units(&devices, &problem)) {
        ittg_command_say("no Intel GPU counters: %s", problem.text);
        return ITTG_STATUS_ERROR;
    }
    for (size_t i = 0; i < devices.count; i++) {
        if (!ittg_drm_device_is_i915(&devices.each[i]))
            continue;
        struct ittg_oa_unit *unit = ittg_oa_unit_open(&devices.each[i], &problem);
        if (unit) {
            print_sets(unit);
        } else {
            ittg_command_say("no Intel GPU counters on %s: %s", devices.each[i].card, problem.text);
            status = ITTG_STATUS_ERROR;
        }
        ittg_oa_unit_close(unit);
    }
    return status;
}

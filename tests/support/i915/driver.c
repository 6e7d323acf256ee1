/* The ioctls of the i915 driver that profilers use, with the kernel's checks in its order. */
#include "tests/support/i915/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PARAM_OA_TIMESTAMP_FREQUENCY 57
#define TIMESTAMP_REGISTER_IN_HALVES 0x2359
#define LAST_PROPERTY DRM_I915_PERF_PROP_POLL_OA_PERIOD
#define PERF_REVISION 5
#define LARGEST_EXPONENT 31
#define FIRST_CONFIG_ID 2

static int64_t read_sysctl(const char *name)
{
    char text[32];
    read_and_close(open_in_machine(O_RDONLY, "proc/sys/dev/i915/%s", name), text, sizeof(text));
    return strtoll(text, NULL, 10);
}

static int get_parameter(int gpu, const struct drm_i915_getparam *request)
{
    switch (request->param) {
    case I915_PARAM_CHIPSET_ID:
        *request->value = (int)setting(gpu, "device_id");
        return 0;
    case I915_PARAM_REVISION:
        *request->value = 1;
        return 0;
    case I915_PARAM_PERF_REVISION:
        *request->value = PERF_REVISION;
        return 0;
    case I915_PARAM_CS_TIMESTAMP_FREQUENCY:
        *request->value = (int)setting(gpu, "streamer_hz");
        return 0;
    case PARAM_OA_TIMESTAMP_FREQUENCY: /* It came with DG2, so the others get an older kernel. */
        *request->value = (int)(setting(gpu, "streamer_hz") * setting(gpu, "clock_ratio"));
        return setting(gpu, "clock_ratio") > 1 ? 0 : fail_with(EINVAL);
    default:
        return fail_with(EINVAL);
    }
}

static int query(int gpu, const struct drm_i915_query *request)
{
    struct drm_i915_query_item *items = (void *)(uintptr_t)request->items_ptr;
    char topology[512];
    int size = (int)read_and_close(open_in_machine(O_RDONLY, "gpu%d/topology", gpu), topology,
                                   sizeof(topology));

    for (struct drm_i915_query_item *item = items; item < items + request->num_items; item++) {
        if (item->query_id != DRM_I915_QUERY_TOPOLOGY_INFO || !size ||
            (item->length && item->length < size)) {
            item->length = -EINVAL;
            continue;
        }
        if (item->length)
            memcpy((void *)(uintptr_t)item->data_ptr, topology, (size_t)size);
        item->length = size;
    }
    return 0;
}

static int read_register(int gpu, struct drm_i915_reg_read *request)
{
    if (request->offset != TIMESTAMP_REGISTER_IN_HALVES)
        return fail_with(EINVAL);
    request->val = streamer_ticks(gpu, now_ns());
    return 0;
}

void log_call(int gpu, const char *call, const char *detail)
{
    int log = open_in_machine(O_WRONLY | O_CREAT | O_APPEND, "gpu%d/calls", gpu);
    dprintf(log, "%s %d %s\n", call, getpid(), detail);
    close(log);
}

static int add_config(int gpu, const struct drm_i915_perf_oa_config *config)
{
    char guid[sizeof(config->uuid) + 1] = "";
    int id = FIRST_CONFIG_ID, error = (int)setting(gpu, "config_errno");

    memcpy(guid, config->uuid, sizeof(config->uuid));
    if (error)
        return fail_with(error);
    if (read_sysctl("perf_stream_paranoid"))
        return fail_with(EACCES);
    if (strspn(guid, "0123456789abcdef-") != sizeof(config->uuid) ||
        !(config->n_mux_regs || config->n_boolean_regs || config->n_flex_regs))
        return fail_with(EINVAL);
    if (make_folder_in_machine("sys/class/drm/card%d/metrics/%s", gpu, guid) != 0)
        return fail_with(EADDRINUSE);

    while (make_folder_in_machine("gpu%d/config%d", gpu, id) != 0)
        id++;
    int file = open_in_machine(O_WRONLY | O_CREAT, "sys/class/drm/card%d/metrics/%s/id", gpu, guid);
    dprintf(file, "%d\n", id);
    close(file);
    log_call(gpu, "add_config", guid);
    return setting(gpu, "loses_config_race") ? fail_with(EADDRINUSE) : id;
}

static bool has_config(int gpu, uint64_t id)
{
    int folder = open_in_machine(O_RDONLY, "gpu%d/config%d", gpu, (int)id);
    return folder >= 0 && close(folder) == 0;
}

static int open_perf(int gpu, const struct drm_i915_perf_open_param *request)
{
    const uint64_t(*pairs)[2] = (void *)(uintptr_t)request->properties_ptr;
    uint64_t values[LAST_PROPERTY + 1] = {0};
    int error = (int)setting(gpu, "open_errno");
    char detail[32];

    if (error)
        return fail_with(error);
    for (uint32_t i = 0; i < request->num_properties; i++) {
        if (!pairs[i][0] || pairs[i][0] > LAST_PROPERTY)
            return fail_with(EINVAL);
        values[pairs[i][0]] = pairs[i][1];
    }

    uint64_t exponent = values[DRM_I915_PERF_PROP_OA_EXPONENT];
    int64_t hz = setting(gpu, "streamer_hz") * setting(gpu, "clock_ratio");
    if (request->flags != (I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK) ||
        exponent > LARGEST_EXPONENT || !values[DRM_I915_PERF_PROP_SAMPLE_OA] ||
        (int64_t)values[DRM_I915_PERF_PROP_OA_FORMAT] != setting(gpu, "format"))
        return fail_with(EINVAL);
    if (hz >> (exponent + 1) > read_sysctl("oa_max_sample_rate") ||
        read_sysctl("perf_stream_paranoid"))
        return fail_with(EACCES);
    if (!has_config(gpu, values[DRM_I915_PERF_PROP_OA_METRICS_SET]))
        return fail_with(EINVAL);

    int stream = open_stream(gpu, (unsigned)exponent);
    if (stream >= 0) {
        snprintf(detail, sizeof(detail), "%u", (unsigned)exponent);
        log_call(gpu, "open", detail);
    }
    return stream;
}

int driver_ioctl(int gpu, unsigned long request, void *argument)
{
    switch (request) {
    case DRM_IOCTL_I915_GETPARAM:
        return get_parameter(gpu, argument);
    case DRM_IOCTL_I915_QUERY:
        return query(gpu, argument);
    case DRM_IOCTL_I915_REG_READ:
        return read_register(gpu, argument);
    case DRM_IOCTL_I915_PERF_ADD_CONFIG:
        return add_config(gpu, argument);
    case DRM_IOCTL_I915_PERF_OPEN:
        return open_perf(gpu, argument);
    default:
        return fail_with(EINVAL);
    }
}

#include "gpu_perf/drm_devices.h"
#include "gpu_perf/kernel_file.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#define DRM_CLASS "/sys/class/drm/"

static void describe(struct ittg_drm_device *device, const drmDevice *found)
{
    /* The card has the metrics and the frequencies, but a container may have no node for it. */
    const char *render = basename(found->nodes[DRM_NODE_RENDER]);
    char path[PATH_MAX], target[PATH_MAX] = "";

    *device = (struct ittg_drm_device){0};
    snprintf(device->node, sizeof(device->node), "%s", found->nodes[DRM_NODE_RENDER]);
    snprintf(path, sizeof(path), DRM_CLASS "%s/device/driver", render);
    bool is_bound = readlink(path, target, sizeof(target) - 1) > 0;
    snprintf(device->driver, sizeof(device->driver), "%.31s",
             is_bound ? basename(target) : "unknown");

    snprintf(path, sizeof(path), DRM_CLASS "%s/device/drm", render);
    DIR *siblings = opendir(path);
    for (struct dirent *entry; siblings && (entry = readdir(siblings));) {
        if (strncmp(entry->d_name, DRM_PRIMARY_MINOR_NAME, strlen(DRM_PRIMARY_MINOR_NAME)) == 0)
            snprintf(device->card, sizeof(device->card), "%.31s", entry->d_name);
    }
    if (siblings)
        closedir(siblings);

    if (found->bustype == DRM_BUS_PCI) {
        const drmPciBusInfo *bus = found->businfo.pci;
        snprintf(device->address, sizeof(device->address), "%04x:%02x:%02x.%u", bus->domain,
                 bus->bus, bus->dev, bus->func);
    }
}

static int compare_nodes(const void *left, const void *right)
{
    return strcmp(((const struct ittg_drm_device *)left)->node,
                  ((const struct ittg_drm_device *)right)->node);
}

void ittg_drm_devices_find(struct ittg_drm_devices *devices)
{
    drmDevicePtr found[ITTG_DRM_MAX_DEVICES];
    int count = drmGetDevices2(0, found, ITTG_DRM_MAX_DEVICES);

    devices->count = 0;
    for (int i = 0; i < count && i < ITTG_DRM_MAX_DEVICES; i++) {
        if (found[i]->available_nodes & 1 << DRM_NODE_RENDER)
            describe(&devices->each[devices->count++], found[i]);
        drmFreeDevice(&found[i]);
    }
    qsort(devices->each, devices->count, sizeof(*devices->each), compare_nodes);
}

bool ittg_drm_device_is_i915(const struct ittg_drm_device *device)
{
    return strcmp(device->driver, "i915") == 0;
}

bool ittg_drm_device_read_number(const struct ittg_drm_device *device, const char *file,
                                 uint64_t *number)
{
    char path[PATH_MAX], text[32], *end;

    snprintf(path, sizeof(path), DRM_CLASS "%s/%s", device->card, file);
    ittg_kernel_file_read(path, text, sizeof(text));
    *number = strtoull(text, &end, 10);
    return end != text && *text != '-' && (*end == '\n' || !*end);
}

bool ittg_drm_device_sleeps(const struct ittg_drm_device *device)
{
    char path[PATH_MAX], status[32];

    snprintf(path, sizeof(path), DRM_CLASS "%s/device/power/runtime_status", device->card);
    ittg_kernel_file_read(path, status, sizeof(status));
    return strcmp(status, "suspended\n") == 0 || strcmp(status, "suspending\n") == 0;
}

/* Drivers put some files in a folder with a name of its own, such as hwmon3. */
static bool read_in_any_folder(const struct ittg_drm_device *device, const char *parent,
                               const char *file, uint64_t *number)
{
    char path[PATH_MAX];
    bool found = false;

    snprintf(path, sizeof(path), DRM_CLASS "%s/%s", device->card, parent);
    DIR *folders = opendir(path);
    for (struct dirent *entry; folders && !found && (entry = readdir(folders));) {
        snprintf(path, sizeof(path), "%s/%s/%s", parent, entry->d_name, file);
        found = *entry->d_name != '.' && ittg_drm_device_read_number(device, path, number);
    }
    if (folders)
        closedir(folders);
    return found;
}

bool ittg_drm_device_read_frequency(const struct ittg_drm_device *device, uint64_t *hz)
{
    static const char *const in_mhz[] = {
        "gt/gt0/rps_act_freq_mhz",         /* i915 */
        "gt_act_freq_mhz",                 /* i915 on older kernels */
        "device/tile0/gt0/freq0/act_freq", /* xe */
    };

    for (size_t i = 0; i < sizeof(in_mhz) / sizeof(in_mhz[0]); i++) {
        if (ittg_drm_device_read_number(device, in_mhz[i], hz)) {
            *hz *= 1000000;
            return true;
        }
    }
    return read_in_any_folder(device, "device/hwmon", "freq1_input", hz) || /* amdgpu */
           read_in_any_folder(device, "device/devfreq", "cur_freq", hz);    /* Most ARM GPUs */
}

/* amdgpu lists its levels, the highest last, as in "2: 2475Mhz *". */
static uint64_t read_top_level_mhz(const struct ittg_drm_device *device)
{
    char path[PATH_MAX], text[512];

    snprintf(path, sizeof(path), DRM_CLASS "%s/device/pp_dpm_sclk", device->card);
    ittg_kernel_file_read(path, text, sizeof(text));
    const char *last = strrchr(text, ':');
    return last ? strtoull(last + 1, NULL, 10) : 0;
}

uint64_t ittg_drm_device_top_frequency(const struct ittg_drm_device *device)
{
    static const char *const in_mhz[] = {
        "gt/gt0/rps_max_freq_mhz",
        "gt_max_freq_mhz",
        "device/tile0/gt0/freq0/max_freq",
    };
    uint64_t top;

    for (size_t i = 0; i < sizeof(in_mhz) / sizeof(in_mhz[0]); i++) {
        if (ittg_drm_device_read_number(device, in_mhz[i], &top))
            return top * 1000000;
    }
    return read_in_any_folder(device, "device/devfreq", "max_freq", &top)
               ? top
               : read_top_level_mhz(device) * 1000000;
}

void ittg_drm_device_explain_error(const struct ittg_drm_device *device, int error,
                                   struct ittg_problem *problem)
{
    ittg_problem_set(problem, "%s cannot be opened: %s. %s", device->node, strerror(error),
                     error == EACCES
                         ? "Join the group that owns it, usually `render`, and log in again."
                         : "In a container, pass /dev/dri in.");
}

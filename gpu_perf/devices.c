#include "gpu_perf/devices.h"

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xf86drm.h>

#define DRM_CLASS "/sys/class/drm/"

size_t ittg_read_text(const char *path, char *text, size_t size)
{
    size_t length = 0;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);

    if (descriptor >= 0) {
        ssize_t got;
        while (length + 1 < size && (got = read(descriptor, text + length, size - 1 - length)) > 0)
            length += (size_t)got;
        close(descriptor);
    }
    text[length] = '\0';
    return length;
}

static void describe(struct ittg_device *device, const drmDevice *found)
{
    /* The card has the metrics and the frequencies, but a container may have no node for it. */
    const char *render = basename(found->nodes[DRM_NODE_RENDER]);
    char path[PATH_MAX], target[PATH_MAX] = "";

    *device = (struct ittg_device){0};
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
    return strcmp(((const struct ittg_device *)left)->node,
                  ((const struct ittg_device *)right)->node);
}

void ittg_find_devices(struct ittg_devices *devices)
{
    drmDevicePtr found[ITTG_MAX_DEVICES];
    int count = drmGetDevices2(0, found, ITTG_MAX_DEVICES);

    devices->count = 0;
    for (int i = 0; i < count && i < ITTG_MAX_DEVICES; i++) {
        if (found[i]->available_nodes & 1 << DRM_NODE_RENDER)
            describe(&devices->each[devices->count++], found[i]);
        drmFreeDevice(&found[i]);
    }
    qsort(devices->each, devices->count, sizeof(*devices->each), compare_nodes);
}

bool ittg_device_is_i915(const struct ittg_device *device)
{
    return strcmp(device->driver, "i915") == 0;
}

bool ittg_device_read_number(const struct ittg_device *device, const char *file, uint64_t *number)
{
    char path[PATH_MAX], text[32], *end;

    snprintf(path, sizeof(path), DRM_CLASS "%s/%s", device->card, file);
    ittg_read_text(path, text, sizeof(text));
    *number = strtoull(text, &end, 10);
    return end != text && *text != '-' && (*end == '\n' || !*end);
}

/* Drivers put some files in a folder with a name of its own, such as hwmon3. */
static bool read_in_any_folder(const struct ittg_device *device, const char *parent,
                               const char *file, uint64_t *number)
{
    char path[PATH_MAX];
    bool found = false;

    snprintf(path, sizeof(path), DRM_CLASS "%s/%s", device->card, parent);
    DIR *folders = opendir(path);
    for (struct dirent *entry; folders && !found && (entry = readdir(folders));) {
        snprintf(path, sizeof(path), "%s/%s/%s", parent, entry->d_name, file);
        found = *entry->d_name != '.' && ittg_device_read_number(device, path, number);
    }
    if (folders)
        closedir(folders);
    return found;
}

bool ittg_device_read_frequency(const struct ittg_device *device, uint64_t *hz)
{
    static const char *const in_mhz[] = {
        "gt/gt0/rps_act_freq_mhz",         /* i915 */
        "gt_act_freq_mhz",                 /* i915 on older kernels */
        "device/tile0/gt0/freq0/act_freq", /* xe */
    };

    for (size_t i = 0; i < sizeof(in_mhz) / sizeof(in_mhz[0]); i++) {
        if (ittg_device_read_number(device, in_mhz[i], hz)) {
            *hz *= 1000000;
            return true;
        }
    }
    return read_in_any_folder(device, "device/hwmon", "freq1_input", hz) || /* amdgpu */
           read_in_any_folder(device, "device/devfreq", "cur_freq", hz);    /* Most ARM GPUs */
}

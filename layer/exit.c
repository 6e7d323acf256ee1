#include "layer/exit.h"

#include "layer/queue.h"
#include "util/guest.h"

#include <stdlib.h>
#include <unistd.h>

static struct ittg_handle_map watched;
static pid_t watcher; /* It is atomic. In a forked child, nobody might ever unlock the map. */

static bool collect(void *pointer, void *unused)
{
    struct ittg_vk_device *device = pointer;
    (void)unused;
    if (ittg_gpu_exit_is_orderly(device->exit_baseline))
        ittg_vk_queues_collect_from_memory(device);
    return true;
}

static void collect_at_exit(void)
{
    ITTG_AS_GUEST;
    if (__atomic_load_n(&watcher, __ATOMIC_RELAXED) == getpid())
        ittg_handle_map_remove_if(&watched, collect, NULL);
}

/* Handlers run newest first. So ours comes before any of this device's driver, while the results
 * are still mapped. */
void ittg_vk_exit_watch(struct ittg_vk_device *device)
{
    device->exit_baseline = ittg_gpu_exit_take_baseline();
    __atomic_store_n(&watcher, device->exit_baseline.pid, __ATOMIC_RELAXED);
    if (ittg_handle_map_put(&watched, (uintptr_t)device, device))
        atexit(collect_at_exit);
}

void ittg_vk_exit_forget(struct ittg_vk_device *device)
{
    ittg_handle_map_remove(&watched, (uintptr_t)device);
}

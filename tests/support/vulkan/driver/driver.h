/*
 * A Vulkan driver that draws nothing. VK_ICD_FILENAMES=tests/lib/drivers/test_driver.json selects
 * it.
 *
 * It has what software drivers lack: a group of two GPUs; three queue families (graphics, compute,
 * transfer) whose queues run side by side; protected memory; surfaces that need no window system;
 * and the extensions of newer.h. It carries out timestamps, their copies, and synchronisation.
 *
 * VULKAN_TEST_DRIVER is a list such as "draw-us=2000,refresh-hz=60". Each setting is 0 by default:
 *
 *   draw-us, dispatch-us   the GPU time of each draw or clear within a pass, and of each dispatch
 *   refresh-hz             a FIFO swapchain shows one image per refresh
 *   late-images            1 lets an acquire return before its image is free, so that the work that
 *                          needs the image waits, and the program blocks on that work's fence
 *   blocking-present       1 makes a present wait until the one before it is on the screen
 *   drift-ppm              the GPU's clock runs this much faster than it claims; or slower
 *   khr-calibration        1 offers VK_KHR_calibrated_timestamps in place of the EXT form
 *   rising-deviation       1 makes each calibration after the first claim to be 100 times worse
 *
 * With no time set it is a null driver: work that waits for nothing is done within the submit.
 * Otherwise a thread for each queue sleeps through the work. Timestamps follow the schedule and not
 * the thread, so spans have exactly the stated length however late the thread wakes.
 *
 * A misuse that it notices is a line on stderr that starts with "driver: offence: ".
 *
 * ThreadSanitizer sees neither its memory nor its one lock. That lock would order every call after
 * all earlier ones, and so hide the races of a layer.
 */
#ifndef ITTG_TESTS_SUPPORT_VULKAN_DRIVER_DRIVER_H
#define ITTG_TESTS_SUPPORT_VULKAN_DRIVER_DRIVER_H

#include "tests/support/vulkan/function_table.h"
#include "tests/support/vulkan/newer.h"

#include <glib.h>
#include <stdbool.h>
#include <vulkan/vk_icd.h>

/* ---- entry.c: the loader's contract, and the settings ---- */

extern struct ittg_driver_settings {
    int64_t draw_us, dispatch_us, refresh_hz, drift_ppm;
    int64_t late_images, blocking_present;
    int64_t khr_calibration, rising_deviation;
} ittg_driver;

void ittg_driver_offence(const char *text);

/* Calls the program's ittg_driver_callback, if it exports one. That stands in for a debug callback,
 * and need not return. */
void ittg_driver_call_back(const char *function);

/* For an object that Vulkan lets one thread use at a time. Under ThreadSanitizer, two uses that
 * nothing orders are reported as a race. */
void ittg_driver_use_exclusively(void *object);

/* A zeroed object whose first member is a VK_LOADER_DATA. */
void *ittg_dispatchable_new(size_t size);

const void *ittg_driver_find(const void *chain, VkStructureType type);

/* Vulkan's two-call way of returning a list. */
VkResult ittg_driver_list(const void *items, uint32_t total, size_t size, uint32_t *count,
                          void *out);
#define ITTG_LIST(array, count, out) \
    ittg_driver_list(array, G_N_ELEMENTS(array), sizeof((array)[0]), count, out)

/* ---- gpus.c: instances, physical devices and their clock ---- */

extern const struct ittg_hook ittg_gpu_functions[];

int64_t ittg_driver_now_ns(void);
uint64_t ittg_driver_ticks_at(int64_t ns);

/* ---- objects.c: memory, and objects that do nothing ---- */

extern const struct ittg_hook ittg_object_functions[];

/* NULL if the name is not that of such an object's function. */
PFN_vkVoidFunction ittg_idle_function(const char *name);

/* Buffers and images are alike. */
struct ittg_resource {
    VkDeviceSize size, row_size;
    uint32_t memory_types;
    char *bytes;
};

/* ---- sync.c ---- */

extern const struct ittg_hook ittg_sync_functions[];

/* One lock guards all that queues share. Every change wakes every waiter. */
#define ITTG_DRIVER_LOCK_SCOPE() \
    g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&ittg_driver_lock)
extern GMutex ittg_driver_lock;
void ittg_driver_wake_all(void);

#define ITTG_NEVER INT64_MAX
int64_t ittg_driver_deadline(uint64_t timeout_ns);

/* Releases the lock until something changes. False once the deadline has passed. */
bool ittg_driver_wait_locked(int64_t deadline_ns);
void ittg_driver_sleep_locked(int64_t until_ns);

/* A fence, an event or a semaphore. All but a timeline are signalled at 1. */
struct ittg_sync {
    uint64_t value;
    int64_t signalled_ns;
    bool timeline;
};

/* `sync` may be NULL. */
void ittg_sync_signal_locked(struct ittg_sync *sync, uint64_t value, int64_t at_ns);

/* ---- commands.c ---- */

extern const struct ittg_hook ittg_command_functions[];

/* Checks that the buffer may be submitted so. It is pending until it has been run. */
void ittg_commands_submit(VkCommandBuffer handle, bool protected);

/* Carries out the buffer from `*now_ns` on, and moves that to its end. It may sleep. */
void ittg_commands_run_locked(VkCommandBuffer handle, int64_t *now_ns);

/* ---- queues.c: devices and queues ---- */

extern const struct ittg_hook ittg_queue_functions[];

bool ittg_device_presents(VkDevice handle);

/* ---- swapchain.c ---- */

extern const struct ittg_hook ittg_swapchain_functions[];

/* A swapchain lives until each present that was queued has been carried out. */
void ittg_swapchain_hold_locked(VkSwapchainKHR handle);
void ittg_swapchain_show_locked(VkSwapchainKHR handle, uint32_t image, int64_t ready_ns);

/* Waits until all but the last of the presents that were queued are on the screen. */
void ittg_swapchain_throttle(VkSwapchainKHR handle);

#endif

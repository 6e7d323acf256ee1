/*
 * VK_LAYER_TEST_quirks goes below the tracer. It fakes what software drivers hide, and checks
 * rules that they and Khronos validation let pass. VULKAN_QUIRKS lists what it does:
 *
 *   no-calibration      no VK_EXT_calibrated_timestamps
 *   raw-host-clock      CLOCK_MONOTONIC_RAW is the only host time domain
 *   calibration-ahead   the calibrated GPU time is 12 s ahead of the timestamps
 *   calibration-behind  or behind them
 *   wrapping-clock      36 bits of 52.083 ns, which wrap 0.2 s after they are first read
 *   no-timestamps       timestampValidBits is 0
 *   transfer-family     one more queue family, transfer-only, served by the first queue
 *   second-queue        a family has at least two queues; the first serves the second
 *   failing-submit      the fifth submit that has work runs out of memory
 *   failing-fences      so does every submit that has none
 *   device-loss         the device is lost at the fifth submit that has work
 *   refused-extensions  no instance or device can be made with what calibration needs
 *   one-query-pool      creating a second runs out of memory
 *   late-events         no event is ever seen to be set
 *   no-execution        vkQueueSubmit passes down its fence alone, so faulty work cannot hang a GPU
 *   tell-stamps         prints "stamp recorded" to stdout for each
 *   police              reports each offence, and at exit their number
 *
 * It writes lines that start with "quirks: " to stderr. It serves one driver, and takes all
 * submissions to run in the order in which they were made.
 */
#ifndef ITTG_TESTS_SUPPORT_VULKAN_QUIRKS_QUIRKS_H
#define ITTG_TESTS_SUPPORT_VULKAN_QUIRKS_QUIRKS_H

#include "tests/support/vulkan/function_table.h"

#include <glib.h>
#include <stdbool.h>

enum ittg_quirk {
    ITTG_NO_CALIBRATION = 1 << 0,
    ITTG_RAW_HOST_CLOCK = 1 << 1,
    ITTG_CALIBRATION_AHEAD = 1 << 2,
    ITTG_CALIBRATION_BEHIND = 1 << 3,
    ITTG_WRAPPING_CLOCK = 1 << 4,
    ITTG_NO_TIMESTAMPS = 1 << 5,
    ITTG_TRANSFER_FAMILY = 1 << 6,
    ITTG_FAILING_SUBMIT = 1 << 7,
    ITTG_FAILING_FENCES = 1 << 8,
    ITTG_DEVICE_LOSS = 1 << 9,
    ITTG_REFUSED_EXTENSIONS = 1 << 10,
    ITTG_ONE_QUERY_POOL = 1 << 11,
    ITTG_LATE_EVENTS = 1 << 12,
    ITTG_NO_EXECUTION = 1 << 13,
    ITTG_SECOND_QUEUE = 1 << 14,
    ITTG_POLICE = 1 << 15,
    ITTG_TELL_STAMPS = 1 << 16,
};

#define ITTG_WRAPPING_BITS 36

extern unsigned ittg_quirks;

/* ---- layer.c ---- */

/* The next layer's function. */
#define ITTG_NEXT(name) ((PFN_##name)ittg_quirks_next(#name))
PFN_vkVoidFunction ittg_quirks_next(const char *name);

/* One lock guards all of the layer's state, and is never held across a wait. */
#define ITTG_LOCK_SCOPE() \
    g_autoptr(GRecMutexLocker) locker G_GNUC_UNUSED = g_rec_mutex_locker_new(&ittg_quirks_lock)
extern GRecMutex ittg_quirks_lock;

void ittg_quirks_report(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* ---- queues.c: families, submits and waits ---- */

extern const struct ittg_hook ittg_queue_hooks[];

/* The added family, or UINT32_MAX. */
extern uint32_t ittg_transfer_family;

/* ---- commands.c: what command buffers do to queries ---- */

extern const struct ittg_hook ittg_command_hooks[];

/* Checks one batch, and tells the clock of its copies and events. */
void ittg_commands_execute(const VkCommandBuffer *buffers, uint32_t count);

/* ---- clock.c ---- */

extern const struct ittg_hook ittg_clock_hooks[];

struct ittg_query_copy {
    VkBuffer buffer;
    VkDeviceSize offset;
    VkDeviceSize stride;
    uint32_t count;
};

/* Results are put on the faked clock once an event or fence behind them is seen signalled. */
void ittg_clock_queue_copy(struct ittg_query_copy copy);
void ittg_clock_queue_signal(const void *event_or_fence);
void ittg_clock_saw_signal(const void *event_or_fence);

#endif

/*
 * What the Vulkan test programs share: a device with one queue, and short ways to record and
 * submit. Any failure ends the program with a message and status 1.
 *
 * A program tells its test what it did, a line each on stdout:
 *     device NAME         it opened this device
 *     call NAME           it called this Vulkan function
 *     window FROM TO      a submit began after FROM, and the wait for it ended before TO
 * Times are nanoseconds on CLOCK_MONOTONIC.
 */
#ifndef ITTG_TESTS_SUPPORT_VULKAN_RIG_H
#define ITTG_TESTS_SUPPORT_VULKAN_RIG_H

#include <stdbool.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

#define ITTG_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Logs a call and makes it. ITTG_TRY gives its result; ITTG_MUST insists on VK_SUCCESS. */
#define ITTG_TRY(function, ...) (ittg_rig_enter(#function), ittg_rig_leave(function(__VA_ARGS__)))
#define ITTG_MUST(function, ...) \
    ittg_rig_require(ITTG_TRY(function, __VA_ARGS__) == VK_SUCCESS, #function " to succeed")

/* Declares an extension's function under its own name. */
#define ITTG_LOAD(rig, function) \
    PFN_##function function = (PFN_##function)vkGetDeviceProcAddr((rig)->device, #function)

#define ITTG_RIG_BUFFER_FLOATS 32768

struct ittg_rig_options {
    bool bare;           /* Vulkan 1.0, no extension and no feature: so no names or labels. */
    bool transfer_queue; /* Also a queue of a transfer-only family. */
    bool second_queue;   /* Or a second of the main family. */
    bool all_gpus; /* The device is made of the first group of GPUs, which must have several. */
    bool module_identifiers;
    VkDeviceQueueCreateFlags queue_flags;
    const char *instance_extension, *extension; /* One more of each, or null. */
    VkInstance instance;                        /* Borrowed; else the rig makes its own. */
    const char **surface_extensions;            /* With any, the device can make swapchains. */
    uint32_t surface_extension_count;
};

/* A rig's queue, pool and fence belong to one thread at a time. */
struct ittg_rig {
    struct ittg_rig_options options;
    VkInstance instance;
    VkPhysicalDevice physical_device;
    VkDevice device;
    uint32_t family;
    uint32_t transfer_family;
    VkQueue queue;
    VkCommandPool pool;
    VkFence fence;
    VkSemaphore timeline;
    uint64_t timeline_value;
    VkBuffer buffer;
    VkDeviceMemory buffer_memory;

    /* Looked up once, since benchmarks call them. */
    PFN_vkCmdBeginDebugUtilsLabelEXT begin_label;
    PFN_vkCmdEndDebugUtilsLabelEXT end_label;
};

struct ittg_rig ittg_rig_open(struct ittg_rig_options options);
void ittg_rig_close(struct ittg_rig *rig);

void ittg_rig_require(bool condition, const char *expectation);
void ittg_rig_enter(const char *function);
VkResult ittg_rig_leave(VkResult result);
uint64_t ittg_rig_now_ns(void);

/* For the quirks layer: whether a call that reached it is the one that this thread is making. */
__attribute__((visibility("default"))) bool ittg_rig_made_call(const char *function);

VkDeviceMemory ittg_rig_allocate_memory(const struct ittg_rig *rig, VkMemoryRequirements needs);
VkCommandPool ittg_rig_create_pool(const struct ittg_rig *rig, uint32_t family);
VkCommandBuffer ittg_rig_allocate(const struct ittg_rig *rig, VkCommandPool pool,
                                  VkCommandBufferLevel level);

/* A null name leaves the object as it is. */
void ittg_rig_name(const struct ittg_rig *rig, VkObjectType type, uint64_t handle,
                   const char *name);

void ittg_rig_restart(VkCommandBuffer commands, VkCommandBufferUsageFlags usage);

/* A new buffer from the rig's pool, being recorded. The name may be null. */
VkCommandBuffer ittg_rig_begin(const struct ittg_rig *rig, const char *name,
                               VkCommandBufferUsageFlags usage);
VkCommandBuffer ittg_rig_begin_secondary(const struct ittg_rig *rig, const char *name,
                                         VkCommandBufferUsageFlags usage,
                                         VkCommandBufferInheritanceInfo inheritance);
VkCommandBuffer ittg_rig_end(VkCommandBuffer commands);

void ittg_rig_push_label(const struct ittg_rig *rig, VkCommandBuffer commands, const char *text);
void ittg_rig_pop_label(const struct ittg_rig *rig, VkCommandBuffer commands);
void ittg_rig_barrier(VkCommandBuffer commands);

/* A little work that any queue can do, inside a label unless that is null. */
void ittg_rig_fill(const struct ittg_rig *rig, VkCommandBuffer commands, const char *label);

/* A finished buffer that holds one such fill. */
VkCommandBuffer ittg_rig_record_fill(const struct ittg_rig *rig, const char *name,
                                     const char *label);

VkSubmitInfo ittg_rig_batch(uint32_t count, const VkCommandBuffer *buffers);
void ittg_rig_submit(const struct ittg_rig *rig, VkCommandBuffer commands);

/* Waits for the rig's fence and resets it. */
void ittg_rig_wait(const struct ittg_rig *rig);

void ittg_rig_wait_for_timeline(const struct ittg_rig *rig, uint64_t value);
void ittg_rig_signal_timeline(const struct ittg_rig *rig, uint64_t value);

/* Makes the batch wait for one value of the rig's timeline and signal another; zero for neither. */
struct ittg_timeline_use {
    uint64_t wait, signal;
    VkTimelineSemaphoreSubmitInfo values;
};
void ittg_rig_use_timeline(const struct ittg_rig *rig, VkSubmitInfo *batch,
                           struct ittg_timeline_use *use);

/* Submits one batch, waits for it and logs its window. */
VkResult ittg_rig_try_run(const struct ittg_rig *rig, VkSubmitInfo batch);
void ittg_rig_run_batch(const struct ittg_rig *rig, VkSubmitInfo batch);
void ittg_rig_run(const struct ittg_rig *rig, VkCommandBuffer commands);

/* Submits with no fence, and polls a semaphore until the work is done. */
void ittg_rig_run_quietly(struct ittg_rig *rig, VkCommandBuffer commands);

#endif

#include "layer/semaphores.h"

#include "layer/create_info.h"
#include "util/vector.h"

#include <string.h>

/* At this many signals the older half is forgotten. */
#define MAX_SIGNALS 1024u
#define MAX_OPEN_WAITS 256u

struct point {
    uint64_t value;
    ittg_submission submission;
};

struct timeline {
    pthread_mutex_t lock;
    bool shared;
    uint64_t forgotten; /* No submission is known for the values up to this. */
    uint64_t reached;
    ITTG_VECTOR(struct point) signals; /* By value. */
    /* A wait may be submitted before its signal, and signals in any order. So a wait for a value
     * that nothing signals exactly stays open until the timeline is known to have passed it. */
    ITTG_VECTOR(struct point) open_waits;
};

struct semaphore {
    bool is_timeline;
    ittg_submission signaller; /* A binary semaphore has this, atomically. */
    uint32_t window; /* The same. It is the series of an acquire that signals it, or zero. */
    struct timeline timeline[];
};

static struct semaphore *find(struct ittg_vk_device *device, VkSemaphore handle)
{
    return ittg_handle_map_find(&device->semaphores, ITTG_HANDLE_KEY(handle));
}

void ittg_vk_semaphore_add(struct ittg_vk_device *device, VkSemaphore handle,
                           const VkSemaphoreCreateInfo *info)
{
    const VkSemaphoreTypeCreateInfo *type =
        ittg_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
    const VkExportSemaphoreCreateInfo *export =
        ittg_vk_chain_find(info->pNext, VK_STRUCTURE_TYPE_EXPORT_SEMAPHORE_CREATE_INFO);
    bool is_timeline = type && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
    struct semaphore *semaphore =
        ittg_handle_map_add(&device->semaphores, ITTG_HANDLE_KEY(handle),
                            sizeof(*semaphore) + is_timeline * sizeof(struct timeline));
    if (!semaphore || !is_timeline)
        return;
    semaphore->is_timeline = true;
    *semaphore->timeline = (struct timeline){.lock = PTHREAD_MUTEX_INITIALIZER,
                                             .shared = export && export->handleTypes,
                                             .forgotten = type->initialValue,
                                             .reached = type->initialValue};
}

/* The first signal of at least the value, or the count. Programs mostly want one of the last. */
static uint32_t place_of(const struct timeline *timeline, uint64_t value)
{
    uint32_t place = timeline->signals.count;
    while (place && timeline->signals.items[place - 1].value >= value)
        place--;
    return place;
}

static bool is_exact(const struct timeline *timeline, uint32_t place, uint64_t value)
{
    return place < timeline->signals.count && timeline->signals.items[place].value == value;
}

/* Someone else may have taken a shared timeline past the value before our next signal does. */
static ittg_submission signaller_of(const struct timeline *timeline, uint64_t value)
{
    uint32_t place = value > timeline->forgotten ? place_of(timeline, value) : UINT32_MAX;
    if (place >= timeline->signals.count || (timeline->shared && !is_exact(timeline, place, value)))
        return 0;
    return timeline->signals.items[place].submission;
}

static void close_waits(struct timeline *timeline, uint64_t least, uint64_t greatest)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < timeline->open_waits.count; i++) {
        struct point wait = timeline->open_waits.items[i];
        if (wait.value >= least && wait.value <= greatest)
            ittg_submission_write_wait(wait.submission, signaller_of(timeline, wait.value));
        else
            timeline->open_waits.items[kept++] = wait;
    }
    timeline->open_waits.count = kept;
}

static void free_semaphore(void *pointer)
{
    struct semaphore *semaphore = pointer;
    if (semaphore && semaphore->is_timeline) {
        close_waits(semaphore->timeline, 0, UINT64_MAX);
        free(semaphore->timeline->signals.items);
        free(semaphore->timeline->open_waits.items);
    }
    free(semaphore);
}

void ittg_vk_semaphore_forget(struct ittg_vk_device *device, VkSemaphore handle)
{
    free_semaphore(ittg_handle_map_remove(&device->semaphores, ITTG_HANDLE_KEY(handle)));
}

void ittg_vk_semaphores_finish(struct ittg_vk_device *device)
{
    ittg_handle_map_finish(&device->semaphores, free_semaphore);
}

/* NULL, with no lock taken, unless it is a timeline. */
static struct timeline *lock_timeline(struct semaphore *semaphore)
{
    if (!semaphore || !semaphore->is_timeline)
        return NULL;
    pthread_mutex_lock(&semaphore->timeline->lock);
    return semaphore->timeline;
}

static ittg_submission take_signal(struct semaphore *semaphore)
{
    if (!semaphore)
        return 0;
    ittg_submission signaller = __atomic_load_n(&semaphore->signaller, __ATOMIC_RELAXED);
    __atomic_store_n(&semaphore->signaller, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&semaphore->window, 0, __ATOMIC_RELAXED);
    return signaller;
}

void ittg_vk_semaphore_acquire(struct ittg_vk_device *device, VkSemaphore handle, uint32_t series)
{
    struct semaphore *semaphore = find(device, handle);
    if (semaphore)
        __atomic_store_n(&semaphore->window, series, __ATOMIC_RELAXED);
}

ittg_submission ittg_vk_semaphore_take(struct ittg_vk_device *device, VkSemaphore handle)
{
    return take_signal(find(device, handle));
}

void ittg_vk_semaphore_share(struct ittg_vk_device *device, VkSemaphore handle)
{
    struct semaphore *semaphore = find(device, handle);
    struct timeline *timeline = lock_timeline(semaphore);
    if (timeline) {
        timeline->shared = true;
        pthread_mutex_unlock(&timeline->lock);
    }
    take_signal(semaphore);
}

static void forget_older_half(struct timeline *timeline)
{
    struct point *signals = timeline->signals.items;
    uint32_t half = timeline->signals.count / 2;
    close_waits(timeline, 0, signals[half - 1].value);
    timeline->forgotten = signals[half - 1].value;
    timeline->signals.count -= half;
    memmove(signals, signals + half, timeline->signals.count * sizeof(*signals));
}

/* A value comes again if its first submit failed. */
static void add_signal(struct timeline *timeline, struct point signal)
{
    if (timeline->signals.count == MAX_SIGNALS)
        forget_older_half(timeline);
    uint32_t place = place_of(timeline, signal.value);
    if (!is_exact(timeline, place, signal.value)) {
        if (!ITTG_VECTOR_PUSH(&timeline->signals, signal)) {
            timeline->forgotten = signal.value;
            return;
        }
        for (uint32_t i = timeline->signals.count - 1; i > place; i--)
            timeline->signals.items[i] = timeline->signals.items[i - 1];
    }
    timeline->signals.items[place] = signal;
    close_waits(timeline, signal.value, signal.value);
}

void ittg_vk_semaphore_signal(struct ittg_vk_device *device, VkSemaphore handle, uint64_t value,
                              ittg_submission submission)
{
    struct semaphore *semaphore = find(device, handle);
    struct timeline *timeline = lock_timeline(semaphore);
    if (timeline) {
        add_signal(timeline, (struct point){value, submission});
        pthread_mutex_unlock(&timeline->lock);
    } else if (semaphore) {
        __atomic_store_n(&semaphore->signaller, submission, __ATOMIC_RELAXED);
    }
}

static bool add_wait(struct timeline *timeline, struct point wait)
{
    if (wait.value <= timeline->reached || wait.value <= timeline->forgotten ||
        is_exact(timeline, place_of(timeline, wait.value), wait.value))
        return ittg_submission_write_wait(wait.submission, signaller_of(timeline, wait.value));

    if (timeline->open_waits.count == MAX_OPEN_WAITS)
        close_waits(timeline, 0, timeline->open_waits.items[MAX_OPEN_WAITS / 2].value);
    return ITTG_VECTOR_PUSH(&timeline->open_waits, wait);
}

bool ittg_vk_semaphore_wait(struct ittg_vk_device *device, VkSemaphore handle, uint64_t value,
                            ittg_submission waiter)
{
    struct semaphore *semaphore = find(device, handle);
    struct timeline *timeline = lock_timeline(semaphore);
    if (!timeline) {
        uint32_t window = semaphore ? __atomic_load_n(&semaphore->window, __ATOMIC_RELAXED) : 0;
        if (window)
            ittg_emit_submit_target(window);
        return ittg_submission_write_wait(waiter, take_signal(semaphore));
    }
    bool is_foreign = add_wait(timeline, (struct point){value, waiter});
    pthread_mutex_unlock(&timeline->lock);
    return is_foreign;
}

ittg_submission ittg_vk_semaphore_reached(struct ittg_vk_device *device, VkSemaphore handle,
                                          uint64_t value)
{
    struct timeline *timeline = lock_timeline(find(device, handle));
    if (!timeline)
        return 0;
    if (value > timeline->reached) {
        timeline->reached = value;
        close_waits(timeline, 0, value);
    }
    ittg_submission signaller = signaller_of(timeline, value);
    pthread_mutex_unlock(&timeline->lock);
    return signaller;
}

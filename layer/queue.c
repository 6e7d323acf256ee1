#include "layer/queue.h"

#include "layer/marks.h"

#include <stdio.h>
#include <string.h>

/* Our fence is cheap in a submit that has none, and costs a submit of its own otherwise. */
#define SUBMITS_PER_FREE_FENCE 4u
#define SUBMITS_PER_EXTRA_SUBMIT 16u
#define MAX_UNREAD 4096u
#define MAX_IDLE_SEARCHED 32u
#define MAX_WAITING_LABELS 1024u
#define DESTROY_WAIT_NS 1000000000u

void ittg_vk_queue_abandon(void *pointer)
{
    struct ittg_vk_queue *queue = pointer;
    if (queue->submitting) {
        queue->submitting->next = queue->abandoned;
        queue->abandoned = queue->submitting;
        queue->submitting = NULL;
    }
    pthread_mutex_unlock(&queue->lock);
}

/* The lock is refused to a debug callback that uses the queue within a submit to it. */
static struct ittg_vk_queue *find_and_lock(struct ittg_vk_device *device, uint64_t key)
{
    struct ittg_vk_queue *queue = ittg_handle_map_find(&device->queues, key);
    return queue && pthread_mutex_lock(&queue->lock) == 0 ? queue : NULL;
}

void ittg_vk_queue_add(struct ittg_vk_device *device, VkQueue handle, uint32_t family,
                       uint32_t index)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    bool is_new = handle && !ittg_handle_map_find(&device->queues, ITTG_HANDLE_KEY(handle));
    struct ittg_vk_queue *queue = is_new ? calloc(1, sizeof(*queue)) : NULL;
    if (queue) {
        queue->device = device;
        queue->handle = handle;
        queue->lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
        queue->family = family;
        queue->index = index;
        queue->next = device->first_queue;
        __atomic_store_n(&device->first_queue, queue, __ATOMIC_RELEASE);
        ittg_handle_map_put(&device->queues, ITTG_HANDLE_KEY(handle), queue);
    }
    pthread_mutex_unlock(&lock);
}

static void define_track(struct ittg_vk_queue *queue)
{
    const struct ittg_vk_queue_family *family = &queue->device->families[queue->family];
    char numbered[32];
    snprintf(numbered, sizeof(numbered), "queue %u.%u", queue->family, queue->index);
    const char *name = queue->debug_name ? queue->debug_name : numbered;

    queue->track.kind = ITTG_QUEUE_EXPLICIT;
    queue->track.clock = family->valid_bits ? queue->device->calibration.clock.id : 0;
    queue->track.valid_bits = family->valid_bits;
    ittg_define_queue(&queue->track, name);
    queue->span_name = ittg_define_name(ITTG_CATEGORY_GPU_SUBMIT, NULL, name);
    if (family->why_untimed)
        ittg_define_note(family->why_untimed);
}

void ittg_vk_queue_set_name(struct ittg_vk_device *device, uint64_t key, const char *text)
{
    struct ittg_vk_queue *queue = find_and_lock(device, key);
    if (!queue)
        return;
    free(queue->debug_name);
    queue->debug_name = text ? strndup(text, ITTG_MAX_TEXT) : NULL;
    if (queue->span_name)
        define_track(queue);
    pthread_mutex_unlock(&queue->lock);
}

bool ittg_vk_queue_is_timed(const struct ittg_vk_queue *queue)
{
    return queue->track.id && queue->track.clock && !ittg_vk_device_is_lost(queue->device);
}

/* The mark belongs behind all that has been submitted. */
static void add_late_mark(struct ittg_vk_queue *queue, struct ittg_gpu_mark mark)
{
    if (!queue->unread)
        ittg_gpu_timing_add_late_mark(&queue->timing, mark);
    else if (!ITTG_VECTOR_PUSH(&queue->newest->marks, mark))
        ittg_vk_marks_lose(1);
}

static bool ends_in_gap(const struct ittg_vk_queue *queue)
{
    if (!queue->unread)
        return false;
    const ittg_gpu_marks *marks = &queue->newest->marks;
    return marks->items[marks->count - 1].kind == ITTG_GPU_MARK_GAP;
}

/* Work has gone down with no readback, so a queue label that begins or ends at it has no time. */
static void add_gap(struct ittg_vk_queue *queue)
{
    if (!ends_in_gap(queue))
        add_late_mark(queue, (struct ittg_gpu_mark){.kind = ITTG_GPU_MARK_GAP});
    for (uint32_t i = 0; i < queue->labels.count; i++)
        add_late_mark(queue, queue->labels.items[i]);
    queue->labels.count = 0;
}

/* A label around no submission has no GPU time, and is dropped. */
static void end_label(struct ittg_vk_queue *queue)
{
    for (uint32_t i = queue->labels.count; i--;) {
        struct ittg_gpu_mark *mark = &queue->labels.items[i];
        if (mark->kind == ITTG_GPU_MARK_BEGIN) {
            memmove(mark, mark + 1, (--queue->labels.count - i) * sizeof(*mark));
            return;
        }
    }
    add_late_mark(queue, ITTG_GPU_END(ITTG_GPU_SPAN_QUEUE_LABEL, 0));
}

static bool hold_label(struct ittg_vk_queue *queue, enum ittg_gpu_mark_kind kind, const char *text)
{
    if (queue->labels.count == MAX_WAITING_LABELS)
        return false;
    uint32_t name = ittg_vk_mark_name(ITTG_CATEGORY_GPU_LABEL, ittg_vk_mark_label_text(text));
    return ITTG_VECTOR_PUSH(&queue->labels,
                            (struct ittg_gpu_mark){kind, ITTG_GPU_SPAN_QUEUE_LABEL, .name = name});
}

void ittg_vk_queue_add_label(struct ittg_vk_device *device, VkQueue handle,
                             enum ittg_gpu_mark_kind kind, const char *text)
{
    struct ittg_vk_queue *queue = find_and_lock(device, ITTG_HANDLE_KEY(handle));
    if (!queue)
        return;
    if (kind == ITTG_GPU_MARK_END)
        end_label(queue);
    else if (device->families[queue->family].valid_bits && !hold_label(queue, kind, text))
        ittg_vk_marks_lose(1);
    pthread_mutex_unlock(&queue->lock);
}

static bool read_stamp(void *results, uint32_t slot, uint64_t *ticks)
{
    const struct ittg_vk_query_result *result = (struct ittg_vk_query_result *)results + slot;
    *ticks = result->ticks;
    return result->available;
}

static void read_next(struct ittg_vk_queue *queue)
{
    struct ittg_vk_readback *readback = queue->unread;
    readback->work.seen_ticks = ittg_clock_now();
    if (ITTG_VECTOR_RESERVE(&queue->results, readback->own_count)) {
        ittg_vk_readback_take_results(queue->device, readback, queue->results.items);
        ittg_gpu_timing_add_submission(&queue->timing, &readback->work, readback->marks.items,
                                       readback->marks.count, read_stamp, queue->results.items);
    } else {
        ittg_emit_lost(readback->own_count);
    }
    if (queue->device->detail == ITTG_DETAIL_CALLS)
        queue->stamp_ticks += ittg_gpu_ticks_since(readback->work.seen_ticks);
    __atomic_store_n(&queue->unread, readback->next, __ATOMIC_RELAXED);
    queue->unread_count--;
}

typedef bool readiness_test(const struct ittg_vk_device *device,
                            const struct ittg_vk_readback *readback);

static inline void try_collect(struct ittg_vk_queue *queue, readiness_test *is_ready)
{
    if (!__atomic_load_n(&queue->unread, __ATOMIC_RELAXED) || pthread_mutex_trylock(&queue->lock))
        return;
    struct ittg_vk_guard guard;
    ITTG_VK_GUARD_BEGIN(&guard, ittg_vk_queue_abandon, queue);
    while (queue->unread && is_ready(queue->device, queue->unread))
        read_next(queue);
    ittg_vk_guard_end(&guard);
    pthread_mutex_unlock(&queue->lock);
}

static void collect_where(struct ittg_vk_device *device, readiness_test *is_ready)
{
    for (struct ittg_vk_queue *queue = __atomic_load_n(&device->first_queue, __ATOMIC_ACQUIRE);
         queue; queue = queue->next)
        try_collect(queue, is_ready);
}

void ittg_vk_queues_collect_from_memory(struct ittg_vk_device *device)
{
    if (!ittg_vk_device_is_lost(device))
        collect_where(device, ittg_vk_readback_has_results);
}

void ittg_vk_queues_collect(struct ittg_vk_device *device, VkResult result)
{
    if (result == VK_ERROR_DEVICE_LOST &&
        !__atomic_exchange_n(&device->lost, true, __ATOMIC_RELAXED))
        ittg_define_note("A Vulkan device was lost, so GPU times end there");
    if (ittg_vk_device_is_lost(device))
        return;

    collect_where(device, ittg_vk_readback_is_signalled);
    ittg_gpu_clock_sync_if_due(&device->calibration.clock);
}

static void make_idle(struct ittg_vk_queue *queue, struct ittg_vk_readback *readback)
{
    readback->fenced = false;
    readback->next = queue->idle;
    queue->idle = readback;
}

/* Makes the readbacks up to the oldest fence idle, if that has been signalled. */
static void reclaim(struct ittg_vk_queue *queue)
{
    const struct ittg_vk_device *device = queue->device;
    struct ittg_vk_readback *last = queue->oldest;
    while (last && !last->fenced)
        last = last->next;
    if (!last || device->next.GetFenceStatus(device->handle, last->fence) != VK_SUCCESS ||
        device->next.ResetFences(device->handle, 1, &last->fence) != VK_SUCCESS)
        return;

    last->fenced = false;
    for (const struct ittg_vk_readback *end = last->next; queue->oldest != end;) {
        struct ittg_vk_readback *readback = queue->oldest;
        if (readback == queue->unread)
            read_next(queue);
        device->next.ResetEvent(device->handle, readback->event);
        queue->oldest = readback->next;
        make_idle(queue, readback);
    }
}

static void begin_plan(struct ittg_vk_queue *queue, bool resets_only)
{
    queue->planned.count = 0;
    ittg_vk_submit_plan_begin(&queue->plan, resets_only);
    for (uint32_t i = 0; i < queue->labels.count; i++)
        ittg_vk_submit_plan_add_mark(&queue->plan, queue->labels.items[i]);
    ittg_vk_submit_plan_add_mark(&queue->plan,
                                 ITTG_GPU_BEGIN(ITTG_GPU_SPAN_SUBMIT, queue->span_name));
}

void ittg_vk_queue_add_submission(struct ittg_vk_queue *queue)
{
    if (queue->track.id)
        ittg_emit_submit(queue->track.id, ++queue->submit_count);
}

void ittg_vk_queue_plan_part(struct ittg_vk_queue *queue, uint32_t part)
{
    struct ittg_vk_submit_plan *plan = &queue->plan;
    if (plan->steps.count) {
        ittg_vk_submit_plan_add_mark(plan, ITTG_GPU_END(ITTG_GPU_SPAN_SUBMIT, queue->overlay_name));
        ittg_vk_submit_plan_add_mark(
            plan, (struct ittg_gpu_mark){ITTG_GPU_MARK_NEXT, .step = part - plan->part});
        ittg_vk_submit_plan_add_mark(plan, ITTG_GPU_BEGIN(ITTG_GPU_SPAN_SUBMIT, queue->span_name));
    } else {
        plan->first_part = part;
    }
    plan->part = part;
}

struct ittg_vk_queue *ittg_vk_queue_begin_submit(struct ittg_vk_device *device, VkQueue handle)
{
    struct ittg_vk_queue *queue = find_and_lock(device, ITTG_HANDLE_KEY(handle));
    if (!queue)
        return NULL;
    if (!queue->span_name)
        define_track(queue);
    ittg_vk_queue_add_submission(queue);
    queue->first_number = queue->submit_count;
    ittg_gpu_polls_note_progress();
    queue->counts = (struct ittg_vk_counts){0};
    if (device->detail == ITTG_DETAIL_CALLS)
        queue->planning_since_ticks = ittg_clock_now();
    begin_plan(queue, !ittg_run_is_recording());
    return queue;
}

bool ittg_vk_queue_plan_again(struct ittg_vk_queue *queue)
{
    if (!queue->plan.has_program_marks || queue->plan.resets_only)
        return false;
    begin_plan(queue, true);
    return true;
}

static struct ittg_vk_readback *take_idle(struct ittg_vk_queue *queue)
{
    if (!queue->idle)
        reclaim(queue);
    if (!queue->idle)
        return ittg_vk_readback_create(queue->device, queue->family);

    struct ittg_vk_readback **link = &queue->idle;
    for (uint32_t i = 1; i < MAX_IDLE_SEARCHED; i++) {
        if (!(*link)->next || ittg_vk_readback_matches(*link, &queue->plan))
            break;
        link = &(*link)->next;
    }
    struct ittg_vk_readback *readback = *link;
    *link = readback->next;
    return readback;
}

struct ittg_vk_readback *ittg_vk_queue_take_readback(struct ittg_vk_queue *queue)
{
    struct ittg_vk_submit_plan *plan = &queue->plan;
    bool has_nothing_to_do = plan->resets_only ? !plan->has_program_marks : !plan->steps.count;
    if (has_nothing_to_do && !plan->out_of_memory)
        return NULL;
    ittg_vk_submit_plan_add_mark(plan, ITTG_GPU_END(ITTG_GPU_SPAN_SUBMIT, queue->overlay_name));

    /* Stamps in the program's buffers need their resets, however far behind the GPU is. */
    bool too_many = queue->unread_count >= MAX_UNREAD && !plan->has_program_marks;
    struct ittg_vk_readback *readback = plan->out_of_memory || too_many ? NULL : take_idle(queue);
    queue->submitting = readback;
    if (readback && ittg_vk_readback_prepare(queue->device, readback, plan))
        return readback;

    queue->submitting = NULL;
    if (readback)
        make_idle(queue, readback);
    for (readback = queue->idle; readback; readback = readback->next)
        ittg_vk_readback_give_up_slots(queue->device, readback);
    ittg_define_note(
        "Some submissions have no GPU times: the layer ran out of memory or timestamp slots");
    ittg_emit_lost(plan->own_count);
    return NULL;
}

VkFence ittg_vk_queue_choose_fence(struct ittg_vk_queue *queue, struct ittg_vk_readback *readback,
                                   VkFence fence)
{
    if (queue->planning_since_ticks)
        queue->stamp_ticks += ittg_gpu_ticks_since(queue->planning_since_ticks);
    readback->fenced = !fence && queue->unfenced_count + 1 >= SUBMITS_PER_FREE_FENCE;
    readback->work =
        (struct ittg_work_record){.submitted_ticks = ittg_clock_now(),
                                  .track = queue->track.id,
                                  .number = queue->first_number + queue->plan.first_part};
    return readback->fenced ? readback->fence : fence;
}

static void fence_newest(struct ittg_vk_queue *queue)
{
    struct ittg_vk_readback *readback = queue->newest;
    if (!readback->fenced)
        readback->fenced =
            queue->device->next.QueueSubmit(queue->handle, 0, NULL, readback->fence) == VK_SUCCESS;
}

static void add_pending(struct ittg_vk_queue *queue, struct ittg_vk_readback *readback)
{
    readback->next = NULL;
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = readback;
    queue->newest = readback;
    if (!queue->unread)
        __atomic_store_n(&queue->unread, readback, __ATOMIC_RELAXED);
    queue->unread_count++;
    queue->labels.count = 0;

    if (++queue->unfenced_count >= SUBMITS_PER_EXTRA_SUBMIT)
        fence_newest(queue);
    if (readback->fenced)
        queue->unfenced_count = 0;
}

static uint32_t saturated(uint64_t count)
{
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX - 1;
}

void ittg_vk_queue_end_submit(struct ittg_vk_queue *queue, struct ittg_vk_readback *readback,
                              VkResult result, struct ittg_vk_guard *guard)
{
    struct ittg_vk_counts ran = result == VK_SUCCESS ? queue->counts : (struct ittg_vk_counts){0};
    if (queue->device->detail == ITTG_DETAIL_CALLS && queue->track.id)
        ittg_emit_command_counts(saturated(ran.draws), saturated(ran.dispatches),
                                 queue->stamp_ticks);
    queue->stamp_ticks = 0;

    queue->submitting = NULL;
    /* After a loss, nothing says whether the readback was submitted; none is used again. */
    if (readback && result == VK_SUCCESS)
        add_pending(queue, readback);
    else if (readback)
        make_idle(queue, readback);
    else if (result == VK_SUCCESS && queue->planned.count)
        add_gap(queue);
    ittg_vk_guard_end(guard);
    pthread_mutex_unlock(&queue->lock);
}

/* The program has waited for its work, but ours may end a moment later: a fence of ours, or the
 * copies behind a semaphore that is signalled at an early stage. */
static bool wait_for_own_work(struct ittg_vk_queue *queue)
{
    const struct ittg_vk_device *device = queue->device;
    if (ittg_vk_device_is_lost(device))
        return true;
    if (queue->unread)
        fence_newest(queue);
    for (const struct ittg_vk_readback *readback = queue->oldest; readback;
         readback = readback->next) {
        if (!readback->fenced)
            continue;
        VkResult result = device->next.WaitForFences(device->handle, 1, &readback->fence, VK_TRUE,
                                                     DESTROY_WAIT_NS);
        if (result != VK_SUCCESS)
            return result == VK_ERROR_DEVICE_LOST;
    }
    while (queue->unread && queue->newest->fenced)
        read_next(queue);
    return !queue->unread;
}

static void destroy_readbacks(struct ittg_vk_device *device, struct ittg_vk_readback *readback,
                              bool idle)
{
    for (struct ittg_vk_readback *next; readback; readback = next) {
        next = readback->next;
        ittg_vk_readback_destroy(device, readback, idle);
    }
}

bool ittg_vk_queues_finish(struct ittg_vk_device *device)
{
    bool all_idle = true;
    for (struct ittg_vk_queue *queue; (queue = device->first_queue);) {
        bool idle = wait_for_own_work(queue);
        all_idle &= idle;
        device->first_queue = queue->next;
        ittg_handle_map_remove(&device->queues, ITTG_HANDLE_KEY(queue->handle));
        destroy_readbacks(device, queue->oldest, idle);
        destroy_readbacks(device, queue->idle, true);
        destroy_readbacks(device, queue->abandoned, idle);
        ittg_vk_submit_plan_free(&queue->plan);
        free(queue->labels.items);
        free(queue->planned.items);
        free(queue->results.items);
        free(queue->rewritten.items);
        free(queue->debug_name);
        free(queue);
    }
    ittg_handle_map_finish(&device->queues, NULL);
    return all_idle;
}

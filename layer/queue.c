#include "layer/queue.h"

#include "layer/recording.h"
#include "runtime/runtime.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Our fence is cheap in a submit that has none, and costs a submit of its own otherwise. */
#define FLIGHTS_PER_FREE_FENCE 4u
#define FLIGHTS_PER_EXTRA_SUBMIT 16u
#define MAX_UNREAD_FLIGHTS 4096u
#define MAX_FLIGHTS_SEARCHED 32u
#define MAX_WAITING_LABELS 1024u
#define DESTROY_WAIT_NS 1000000000u

static void abandon_launched(struct ittg_queue *queue)
{
    if (!queue->launched)
        return;
    queue->launched->next = queue->abandoned;
    queue->abandoned = queue->launched;
    queue->launched = NULL;
}

/* The thread has the lock already if a debug callback has thrown out of its last submit. */
static struct ittg_queue *find_and_lock(struct ittg_device *device, uint64_t key)
{
    struct ittg_queue *queue = ittg_handle_map_find(&device->queues, key);
    if (queue && pthread_mutex_lock(&queue->lock) == EDEADLK)
        abandon_launched(queue);
    return queue;
}

void ittg_queue_add(struct ittg_device *device, VkQueue handle, uint32_t family, uint32_t index)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    pthread_mutex_lock(&lock);
    bool is_new = handle && !ittg_handle_map_find(&device->queues, ITTG_KEY(handle));
    struct ittg_queue *queue = is_new ? calloc(1, sizeof(*queue)) : NULL;
    if (queue) {
        queue->device = device;
        queue->handle = handle;
        queue->lock = (pthread_mutex_t)PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
        queue->family = family;
        queue->index = index;
        queue->next = device->first_queue;
        __atomic_store_n(&device->first_queue, queue, __ATOMIC_RELEASE);
        ittg_handle_map_put(&device->queues, ITTG_KEY(handle), queue);
    }
    pthread_mutex_unlock(&lock);
}

static void define_track(struct ittg_queue *queue)
{
    const struct ittg_family *family = &queue->device->families[queue->family];
    char numbered[32];
    snprintf(numbered, sizeof(numbered), "queue %u.%u", queue->family, queue->index);
    const char *name = queue->debug_name ? queue->debug_name : numbered;

    queue->track.kind = ITTG_QUEUE_EXPLICIT;
    queue->track.clock = family->valid_bits ? queue->device->calibration.clock : 0;
    queue->track.valid_bits = family->valid_bits;
    ittg_define_track(&queue->track, name);
    queue->span_name = ittg_name(ITTG_CATEGORY_GPU_SUBMIT, NULL, name);
    if (family->untimed)
        ittg_note(family->untimed);
}

void ittg_queue_name(struct ittg_device *device, uint64_t key, const char *text)
{
    struct ittg_queue *queue = find_and_lock(device, key);
    if (!queue)
        return;
    free(queue->debug_name);
    queue->debug_name = text ? strndup(text, ITTG_MAX_TEXT) : NULL;
    if (queue->span_name)
        define_track(queue);
    pthread_mutex_unlock(&queue->lock);
}

bool ittg_queue_is_timed(const struct ittg_queue *queue)
{
    return queue->track.id && queue->track.clock && !ittg_device_is_lost(queue->device);
}

/* The mark belongs behind all that has been submitted. */
static void add_late_mark(struct ittg_queue *queue, struct ittg_mark mark)
{
    if (!queue->unread)
        ittg_spans_add_late_mark(&queue->spans, mark);
    else if (!ITTG_VECTOR_PUSH(&queue->newest->marks, mark))
        ittg_lose(1);
}

static bool ends_in_gap(const struct ittg_queue *queue)
{
    if (!queue->unread)
        return false;
    const ittg_marks *marks = &queue->newest->marks;
    return marks->items[marks->count - 1].kind == ITTG_MARK_GAP;
}

/* Work has gone down with no flight, so a queue label that begins or ends at it has no time. */
static void add_gap(struct ittg_queue *queue)
{
    if (!ends_in_gap(queue))
        add_late_mark(queue, (struct ittg_mark){.kind = ITTG_MARK_GAP});
    for (uint32_t i = 0; i < queue->labels.count; i++)
        add_late_mark(queue, queue->labels.items[i]);
    queue->labels.count = 0;
}

/* A label around no submission has no GPU time, and is dropped. */
static void end_label(struct ittg_queue *queue)
{
    for (uint32_t i = queue->labels.count; i--;) {
        struct ittg_mark *mark = &queue->labels.items[i];
        if (mark->kind == ITTG_MARK_QUEUE_LABEL_BEGIN) {
            memmove(mark, mark + 1, (--queue->labels.count - i) * sizeof(*mark));
            return;
        }
    }
    add_late_mark(queue, (struct ittg_mark){.kind = ITTG_MARK_QUEUE_LABEL_END});
}

void ittg_queue_label(struct ittg_device *device, VkQueue handle, enum ittg_mark_kind kind,
                      const char *text)
{
    struct ittg_queue *queue = find_and_lock(device, ITTG_KEY(handle));
    if (!queue)
        return;
    if (kind == ITTG_MARK_QUEUE_LABEL_END)
        end_label(queue);
    else if (device->families[queue->family].valid_bits &&
             (queue->labels.count == MAX_WAITING_LABELS ||
              !ITTG_VECTOR_PUSH(&queue->labels,
                                (struct ittg_mark){kind, 0, ittg_label_name(text)})))
        ittg_lose(1);
    pthread_mutex_unlock(&queue->lock);
}

static void read_next(struct ittg_queue *queue)
{
    struct ittg_flight *flight = queue->unread;
    flight->work.seen_ticks = ittg_ticks();
    if (ITTG_VECTOR_RESERVE(&queue->results, flight->own_count)) {
        ittg_flight_take_results(queue->device, flight, queue->results.items);
        ittg_spans_add_submission(&queue->spans, &flight->work, &flight->marks,
                                  queue->results.items);
    } else {
        ittg_count_lost(flight->own_count);
    }
    __atomic_store_n(&queue->unread, flight->next, __ATOMIC_RELAXED);
    queue->unread_count--;
}

void ittg_queue_try_collect(struct ittg_queue *queue)
{
    const struct ittg_device *device = queue->device;
    if (!__atomic_load_n(&queue->unread, __ATOMIC_RELAXED) || pthread_mutex_trylock(&queue->lock))
        return;
    while (queue->unread &&
           device->next.GetEventStatus(device->handle, queue->unread->event) == VK_EVENT_SET)
        read_next(queue);
    pthread_mutex_unlock(&queue->lock);
}

static void make_idle(struct ittg_queue *queue, struct ittg_flight *flight)
{
    flight->fenced = false;
    flight->next = queue->idle;
    queue->idle = flight;
}

/* Makes the flights up to the oldest fence idle, if that has been signalled. */
static void reclaim(struct ittg_queue *queue)
{
    const struct ittg_device *device = queue->device;
    struct ittg_flight *last = queue->oldest;
    while (last && !last->fenced)
        last = last->next;
    if (!last || device->next.GetFenceStatus(device->handle, last->fence) != VK_SUCCESS ||
        device->next.ResetFences(device->handle, 1, &last->fence) != VK_SUCCESS)
        return;

    for (const struct ittg_flight *end = last->next; queue->oldest != end;) {
        struct ittg_flight *flight = queue->oldest;
        if (flight == queue->unread)
            read_next(queue);
        queue->oldest = flight->next;
        device->next.ResetEvent(device->handle, flight->event);
        make_idle(queue, flight);
    }
}

static void begin_plan(struct ittg_queue *queue, bool resets_only)
{
    queue->planned.count = 0;
    ittg_plan_begin(&queue->plan, resets_only);
    for (uint32_t i = 0; i < queue->labels.count; i++)
        ittg_plan_add_mark(&queue->plan, queue->labels.items[i]);
    ittg_plan_add_mark(&queue->plan, (struct ittg_mark){.kind = ITTG_MARK_SUBMIT_BEGIN,
                                                        .value = queue->span_name});
}

struct ittg_queue *ittg_queue_begin_submit(struct ittg_device *device, VkQueue handle)
{
    struct ittg_queue *queue = find_and_lock(device, ITTG_KEY(handle));
    if (!queue)
        return NULL;
    if (!queue->span_name)
        define_track(queue);
    if (queue->track.id)
        ittg_submit(queue->track.id, ++queue->submit_count);
    queue->counts = (struct ittg_counts){0};
    begin_plan(queue, ittg_is_paused() || ittg_has_finished());
    return queue;
}

bool ittg_queue_plan_again(struct ittg_queue *queue)
{
    if (!queue->plan.has_program_marks || queue->plan.resets_only)
        return false;
    begin_plan(queue, true);
    return true;
}

static struct ittg_flight *take_idle(struct ittg_queue *queue)
{
    if (!queue->idle)
        reclaim(queue);
    if (!queue->idle)
        return ittg_flight_create(queue->device, queue->family);

    struct ittg_flight **link = &queue->idle;
    for (uint32_t i = 1; i < MAX_FLIGHTS_SEARCHED; i++) {
        if (!(*link)->next || ittg_flight_matches(*link, &queue->plan))
            break;
        link = &(*link)->next;
    }
    struct ittg_flight *flight = *link;
    *link = flight->next;
    return flight;
}

struct ittg_flight *ittg_queue_take_flight(struct ittg_queue *queue)
{
    struct ittg_plan *plan = &queue->plan;
    bool has_nothing_to_do = plan->resets_only ? !plan->has_program_marks : !plan->steps.count;
    if (has_nothing_to_do && !plan->out_of_memory)
        return NULL;
    ittg_plan_add_mark(plan, (struct ittg_mark){.kind = ITTG_MARK_SUBMIT_END});

    /* Stamps in the program's buffers need their resets, however far behind the GPU is. */
    bool too_many = queue->unread_count >= MAX_UNREAD_FLIGHTS && !plan->has_program_marks;
    struct ittg_flight *flight = plan->out_of_memory || too_many ? NULL : take_idle(queue);
    if (flight && ittg_flight_prepare(queue->device, flight, plan))
        return flight;

    if (flight)
        make_idle(queue, flight);
    for (flight = queue->idle; flight; flight = flight->next)
        ittg_flight_give_up_slots(queue->device, flight);
    ittg_note("Some submissions have no GPU times: the layer ran out of memory or timestamp slots");
    ittg_count_lost(plan->own_count);
    return NULL;
}

VkFence ittg_queue_launch(struct ittg_queue *queue, struct ittg_flight *flight, VkFence fence)
{
    queue->launched = flight;
    flight->fenced = !fence && queue->unfenced_count + 1 >= FLIGHTS_PER_FREE_FENCE;
    flight->work = (struct ittg_work_record){
        .submitted_ticks = ittg_ticks(), .track = queue->track.id, .number = queue->submit_count};
    return flight->fenced ? flight->fence : fence;
}

static void fence_newest(struct ittg_queue *queue)
{
    struct ittg_flight *flight = queue->newest;
    if (!flight->fenced)
        flight->fenced =
            queue->device->next.QueueSubmit(queue->handle, 0, NULL, flight->fence) == VK_SUCCESS;
}

static void add_in_flight(struct ittg_queue *queue, struct ittg_flight *flight)
{
    flight->next = NULL;
    *(queue->oldest ? &queue->newest->next : &queue->oldest) = flight;
    queue->newest = flight;
    if (!queue->unread)
        __atomic_store_n(&queue->unread, flight, __ATOMIC_RELAXED);
    queue->unread_count++;
    queue->labels.count = 0;

    if (++queue->unfenced_count >= FLIGHTS_PER_EXTRA_SUBMIT)
        fence_newest(queue);
    if (flight->fenced)
        queue->unfenced_count = 0;
}

static uint32_t saturated(uint64_t count)
{
    return count < UINT32_MAX ? (uint32_t)count : UINT32_MAX - 1;
}

void ittg_queue_end_submit(struct ittg_queue *queue, struct ittg_flight *flight, VkResult result)
{
    struct ittg_counts ran = result == VK_SUCCESS ? queue->counts : (struct ittg_counts){0};
    if (queue->device->detail == ITTG_DETAIL_CALLS && queue->track.id)
        ittg_command_counts(saturated(ran.draws), saturated(ran.dispatches));

    /* After a loss, nothing says whether the flight was submitted; none is used again. */
    if (flight && result == VK_SUCCESS)
        add_in_flight(queue, flight);
    else if (flight)
        make_idle(queue, flight);
    else if (result == VK_SUCCESS && queue->planned.count)
        add_gap(queue);
    queue->launched = NULL;
    pthread_mutex_unlock(&queue->lock);
}

/* The program has waited for its work, but ours may end a moment later: a fence of ours, or the
 * copies behind a semaphore that is signalled at an early stage. */
static bool settle(struct ittg_queue *queue)
{
    const struct ittg_device *device = queue->device;
    if (ittg_device_is_lost(device))
        return true;
    if (queue->unread)
        fence_newest(queue);
    for (const struct ittg_flight *flight = queue->oldest; flight; flight = flight->next) {
        if (!flight->fenced)
            continue;
        VkResult result =
            device->next.WaitForFences(device->handle, 1, &flight->fence, VK_TRUE, DESTROY_WAIT_NS);
        if (result != VK_SUCCESS)
            return result == VK_ERROR_DEVICE_LOST;
    }
    while (queue->unread && queue->newest->fenced)
        read_next(queue);
    return !queue->unread;
}

static void destroy_flights(struct ittg_device *device, struct ittg_flight *flight, bool idle)
{
    for (struct ittg_flight *next; flight; flight = next) {
        next = flight->next;
        ittg_flight_destroy(device, flight, idle);
    }
}

bool ittg_queues_finish(struct ittg_device *device)
{
    bool all_idle = true;
    for (struct ittg_queue *queue = device->first_queue, *next; queue; queue = next) {
        bool idle = settle(queue);
        all_idle &= idle;
        destroy_flights(device, queue->oldest, idle);
        destroy_flights(device, queue->idle, true);
        abandon_launched(queue);
        destroy_flights(device, queue->abandoned, idle);
        ittg_plan_free(&queue->plan);
        free(queue->labels.items);
        free(queue->planned.items);
        free(queue->results.items);
        free(queue->rewritten.items);
        free(queue->debug_name);
        next = queue->next;
        free(queue);
    }
    ittg_handle_map_finish(&device->queues, NULL);
    return all_idle;
}

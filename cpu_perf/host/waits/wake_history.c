#include "cpu_perf/host/waits/wake_history.h"

#include "cpu_perf/wait_shm.h"

/* A woken thread may wait this long for a core, or for a condition's lock, and still be matched. */
#define KEPT_NS UINT64_C(5000000000)
#define MAX_OBJECTS 16384u
#define FIRST_ROOM 4u

/* A whole round's wakes arrive before its waits are matched. */
#define MAX_WAKES 4096u
#define RECENT_NS 100000000u
#define OLD_WAKES 32u

/* Of the wakes inside a wait, these many of the last are given. */
#define GIVEN_FOR_LOCK 2u
#define GIVEN_OTHERWISE 16u

struct wake {
    uint64_t ns;
    uint32_t pid, tid;
    uint16_t flags;
    bool is_given;
};

struct object {
    uint64_t key; /* It comes first, as the table's key. */
    uint64_t used_ns;
    GArray *wakes;
    bool is_no_lock;
};

struct ittg_wake_history {
    GHashTable *objects;
};

static void free_object(void *object)
{
    g_array_unref(((struct object *)object)->wakes);
    g_free(object);
}

struct ittg_wake_history *ittg_wake_history_new(void)
{
    struct ittg_wake_history *history = g_new(struct ittg_wake_history, 1);

    history->objects = g_hash_table_new_full(g_int64_hash, g_int64_equal, free_object, NULL);
    return history;
}

void ittg_wake_history_free(struct ittg_wake_history *history)
{
    g_hash_table_unref(history->objects);
    g_free(history);
}

static uint64_t key_of(uint32_t pid, uint64_t object, uint32_t flags)
{
    return ittg_key_mix(flags & ITTG_OBJECT_IS_SHARED ? 0 : pid, object);
}

static gboolean is_unused_since(void *object, void *value, void *ns)
{
    (void)value;
    return ((struct object *)object)->used_ns < *(uint64_t *)ns;
}

static void forget_before(struct ittg_wake_history *history, uint64_t ns)
{
    g_hash_table_foreach_remove(history->objects, is_unused_since, &ns);
}

void ittg_wake_history_expire(struct ittg_wake_history *history, uint64_t now_ns)
{
    forget_before(history, now_ns - MIN(now_ns, KEPT_NS));
}

static struct object *use_object(struct ittg_wake_history *history, uint64_t key, uint64_t ns)
{
    struct object *object = g_hash_table_lookup(history->objects, &key);

    if (!object) {
        if (g_hash_table_size(history->objects) >= MAX_OBJECTS)
            forget_before(history, ns - MIN(ns, RECENT_NS));
        if (g_hash_table_size(history->objects) >= MAX_OBJECTS)
            g_hash_table_remove_all(history->objects);
        object = g_new0(struct object, 1);
        object->key = key;
        object->wakes = g_array_sized_new(false, false, sizeof(struct wake), FIRST_ROOM);
        g_hash_table_add(history->objects, object);
    }
    object->used_ns = MAX(object->used_ns, ns);
    return object;
}

static struct wake *wake_at(const struct object *object, guint index)
{
    return &g_array_index(object->wakes, struct wake, index);
}

/* How many of the object's wakes are no later than the time. */
static guint count_until(const struct object *object, uint64_t ns)
{
    guint low = 0, high = object->wakes->len;

    while (low < high) {
        guint middle = (low + high) / 2;
        if (wake_at(object, middle)->ns <= ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void ittg_wake_history_add(struct ittg_wake_history *history, uint32_t pid, uint32_t tid,
                           const struct ittg_wake_record *record)
{
    struct object *object =
        use_object(history, key_of(pid, record->object, record->flags), record->ns);
    struct wake wake = {record->ns, pid, tid, (uint16_t)record->flags, false};
    GArray *wakes = object->wakes;

    if (wakes->len >= MAX_WAKES)
        g_array_remove_range(wakes, 0, MAX_WAKES / 2);
    else if (wakes->len >= 2 * OLD_WAKES &&
             wake_at(object, wakes->len / 2)->ns + RECENT_NS < wake.ns)
        g_array_remove_range(wakes, 0, wakes->len / 2);
    g_array_insert_val(wakes, count_until(object, wake.ns), wake);
    object->is_no_lock |= wake.flags & ITTG_WAKE_ENDS_ALL;
}

static struct object *find_object(struct ittg_wake_history *history,
                                  const struct ittg_cpu_event *wait, uint64_t object)
{
    uint64_t key = key_of(wait->pid, object, wait->wait.record.flags);
    return object ? g_hash_table_lookup(history->objects, &key) : NULL;
}

/* Steps back to the latest wake by another thread inside the wait; NULL if there is no more. */
static struct wake *earlier_wake(const struct object *object, const struct ittg_cpu_event *wait,
                                 guint *count)
{
    while (*count) {
        struct wake *wake = wake_at(object, --*count);
        if (wake->ns < wait->wait.record.begin_ns)
            break;
        if (wake->tid != wait->tid)
            return wake;
    }
    return NULL;
}

bool ittg_wake_history_has_waker(struct ittg_wake_history *history,
                                 const struct ittg_cpu_event *wait)
{
    const struct object *object = find_object(history, wait, wait->wait.record.object);
    guint count = object ? count_until(object, wait->ns) : 0;

    return earlier_wake(object, wait, &count);
}

/* Mesa's fences wait with a mutex's value too, but wake every waiter. */
bool ittg_wake_history_judge_futex(struct ittg_wake_history *history,
                                   const struct ittg_cpu_event *wait, bool is_like_lock)
{
    const struct ittg_wait_record *record = &wait->wait.record;
    struct object *object =
        use_object(history, key_of(wait->pid, record->object, record->flags), wait->ns);

    object->is_no_lock |= !is_like_lock;
    return !object->is_no_lock;
}

static void give_wakes(struct ittg_wake_history *history, const struct ittg_cpu_event *wait,
                       uint64_t key, guint most, GPtrArray *events)
{
    const struct object *object = find_object(history, wait, key);
    guint count = object ? count_until(object, wait->ns) : 0;

    for (struct wake *wake; most-- && (wake = earlier_wake(object, wait, &count));) {
        if (wake->is_given)
            continue;
        wake->is_given = true;
        struct ittg_cpu_event event = {
            .kind = ITTG_CPU_WAKE, .pid = wake->pid, .tid = wake->tid, .ns = wake->ns};
        event.wake = (struct ittg_wake_record){.ns = wake->ns, .object = key, .flags = wake->flags};
        ittg_cpu_event_add(events, event, NULL, 0);
    }
}

/* A lock's last holder, and a barrier's last arrival, are what ended the wait. */
void ittg_wake_history_give(struct ittg_wake_history *history, const struct ittg_cpu_event *wait,
                            GPtrArray *events)
{
    const struct ittg_wait_record *record = &wait->wait.record;
    bool needs_last = record->kind == ITTG_WAIT_LOCK || record->kind == ITTG_WAIT_BARRIER;

    if (!(record->flags & ITTG_WAIT_TIMED_OUT))
        give_wakes(history, wait, record->object, needs_last ? GIVEN_FOR_LOCK : GIVEN_OTHERWISE,
                   events);
    give_wakes(history, wait, wait->wait.relocked, 1, events);
}

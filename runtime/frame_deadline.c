#include "runtime/frame_deadline.h"

#include "runtime/arena.h"
#include "runtime/process.h"

#include <errno.h>
#include <sys/param.h>
#include <unistd.h>

#define FIRST_GUESS_NS 16666667
#define LEAST_ALLOWED_NS UINT64_C(10000000)
#define MOST_ALLOWED_NS ((ITTG_DEADLINE_UNIT_NS - 1) * ITTG_DEADLINE_UNIT_NS)

struct timed_series {
    uint32_t name;
    uint32_t open_frames;
    bool has_just_begun;
    uint64_t since_ns;
    uint64_t usual_frame_ns, usual_gap_ns;
    uint64_t due_ns;
    uint32_t slot; /* It is still its own if it holds that deadline. */
};

static struct {
    bool is_in_use;
    uint32_t count;
    struct timed_series all[ITTG_MAX_TIMED_SERIES];

    /* For each of those. Any thread may use these without entering. */
    struct {
        ittg_aligned_u64 since_ns;
        uint32_t series;
        uint32_t tid; /* Zero unless a frame is awaited. */
    } awaited[ITTG_MAX_TIMED_SERIES];
} * deadlines;

int ittg_frame_deadline_start(void)
{
    deadlines = ittg_arena_allocate_unforked(sizeof(*deadlines));
    return deadlines ? 0 : ENOMEM;
}

/* A thread that finds another here leaves its edge out. That costs the watcher a needless look. */
static bool try_to_enter(void)
{
    return deadlines && !__atomic_exchange_n(&deadlines->is_in_use, true, __ATOMIC_ACQUIRE);
}

static void leave(void)
{
    __atomic_store_n(&deadlines->is_in_use, false, __ATOMIC_RELEASE);
}

static struct timed_series *series_named(uint32_t name)
{
    struct timed_series *place = deadlines->all;

    for (uint32_t i = 0; i < deadlines->count; i++) {
        if (deadlines->all[i].name == name)
            return &deadlines->all[i];
        if (deadlines->all[i].since_ns < place->since_ns)
            place = &deadlines->all[i];
    }
    if (deadlines->count < ITTG_MAX_TIMED_SERIES)
        place = &deadlines->all[deadlines->count++];
    *place = (struct timed_series){
        .name = name, .usual_frame_ns = FIRST_GUESS_NS, .usual_gap_ns = FIRST_GUESS_NS};
    return place;
}

/* Steps of a bounded size settle near the median, which a hitch hardly moves. */
static void learn(uint64_t *usual_ns, uint64_t length_ns)
{
    uint64_t step_ns = *usual_ns / 8 + 1;
    *usual_ns = MIN(MAX(length_ns, *usual_ns - step_ns), *usual_ns + step_ns);
}

/* A long gap between two frames is a stall too, if a frame would have fitted in it. */
static uint64_t deadline_of(const struct timed_series *series)
{
    uint64_t usual_ns = series->open_frames ? series->usual_frame_ns
                                            : MAX(series->usual_gap_ns, series->usual_frame_ns);
    uint64_t allowed_ns = MIN(MAX(usual_ns * 3 / 2, LEAST_ALLOWED_NS), MOST_ALLOWED_NS);
    uint64_t units = allowed_ns / ITTG_DEADLINE_UNIT_NS;
    return (series->since_ns / ITTG_DEADLINE_UNIT_NS + units) * ITTG_DEADLINE_UNIT_NS + units;
}

/* Where frames overlap, the time that counts is from one's end to the next one's. */
static void follow_edge(struct timed_series *series, enum ittg_frame_edge edge, bool keyed,
                        uint64_t now_ns)
{
    bool begins = edge == ITTG_FRAME_BEGIN, was_open = series->open_frames;
    bool ends = was_open && (!begins || !keyed || series->has_just_begun);

    if ((ends || !was_open) && now_ns > series->since_ns) {
        if (series->since_ns)
            learn(ends ? &series->usual_frame_ns : &series->usual_gap_ns,
                  now_ns - series->since_ns);
        series->since_ns = now_ns;
    }
    if (edge == ITTG_FRAME_END)
        series->open_frames -= was_open;
    else
        series->open_frames = keyed ? series->open_frames + 1 : 1;
    series->has_just_begun = begins;
}

static bool replace(uint32_t slot, uint64_t old_ns, uint64_t new_ns)
{
    return __atomic_compare_exchange_n(&ittg_process_file.header->frames_due_ns[slot], &old_ns,
                                       new_ns, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

/* A series with no slot takes an empty one, or else that of the series which is the most overdue.
 */
static void publish(struct timed_series *series, uint64_t due_ns, uint64_t now_ns)
{
    struct ittg_file_header *header = ittg_process_file.header;
    uint64_t oldest_ns = now_ns;

    if (due_ns == series->due_ns)
        return;
    if (series->due_ns && replace(series->slot, series->due_ns, due_ns)) {
        series->due_ns = due_ns;
        return;
    }
    for (uint32_t slot = 0; slot < ITTG_DEADLINE_SLOTS; slot++) {
        uint64_t other_ns = __atomic_load_n(&header->frames_due_ns[slot], __ATOMIC_RELAXED);
        if (other_ns < oldest_ns) {
            oldest_ns = other_ns;
            series->slot = slot;
        }
    }
    series->due_ns = oldest_ns < now_ns && replace(series->slot, oldest_ns, due_ns) ? due_ns : 0;
    if (series->due_ns)
        __atomic_store_n(&header->frames_due_from[series->slot], getpid(), __ATOMIC_RELAXED);
}

static void set_awaited(const struct timed_series *series, uint32_t tid)
{
    ptrdiff_t index = series - deadlines->all;

    __atomic_store_n(&deadlines->awaited[index].since_ns, series->since_ns, __ATOMIC_RELAXED);
    __atomic_store_n(&deadlines->awaited[index].series, series->name, __ATOMIC_RELAXED);
    __atomic_store_n(&deadlines->awaited[index].tid, series->since_ns ? tid : 0, __ATOMIC_RELEASE);
}

static void withdraw(struct timed_series *series)
{
    replace(series->slot, series->due_ns, 0);
    series->due_ns = 0;
    set_awaited(series, 0);
}

void ittg_frame_deadline_note(uint32_t series, enum ittg_frame_edge edge, bool keyed,
                              uint64_t now_ns, uint32_t tid)
{
    if (!try_to_enter())
        return;
    struct timed_series *timed = series_named(series);
    if (edge == ITTG_FRAME_WINDOW_CLOSED) {
        withdraw(timed);
    } else {
        if (edge != ITTG_FRAME_WINDOW_REOPENED)
            follow_edge(timed, edge, keyed, now_ns);
        publish(timed, deadline_of(timed), now_ns);
        set_awaited(timed, tid);
    }
    leave();
}

uint32_t ittg_frame_deadline_list_awaited(struct ittg_awaited_frame all[ITTG_MAX_TIMED_SERIES])
{
    uint32_t count = 0;

    for (uint32_t i = 0; i < ITTG_MAX_TIMED_SERIES; i++) {
        uint32_t tid = __atomic_load_n(&deadlines->awaited[i].tid, __ATOMIC_ACQUIRE);
        if (tid)
            all[count++] = (struct ittg_awaited_frame){
                __atomic_load_n(&deadlines->awaited[i].since_ns, __ATOMIC_RELAXED),
                __atomic_load_n(&deadlines->awaited[i].series, __ATOMIC_RELAXED), tid};
    }
    return count;
}

void ittg_frame_deadline_end_thread(uint32_t tid)
{
    for (uint32_t i = 0; deadlines && i < ITTG_MAX_TIMED_SERIES; i++)
        __atomic_compare_exchange_n(&deadlines->awaited[i].tid, &(uint32_t){tid}, 0, false,
                                    __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

void ittg_frame_deadline_finish(void)
{
    if (!try_to_enter())
        return;
    for (uint32_t i = 0; i < deadlines->count; i++)
        withdraw(&deadlines->all[i]);
    leave();
}

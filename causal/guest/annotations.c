/* The program's own marks: progress points, tasks and waits, from the recorder or from coz.h. */
#include "causal/guest/delays.h"
#include "runtime/listener.h"
#include "runtime/runtime.h"

#include <string.h>

#define NO_ENTRY UINT16_MAX
#define MAX_PROBES 64u

/* Indexed by the recorder's ids. Each number is as find_entry gives it, or zero until then. */
static struct {
    const char *text;
    uint16_t task;
    uint16_t point;
} names[ITTG_MAX_ID + 1];

/* This is FNV-1a, but never zero, which marks a free entry. */
static uint64_t hash_of(uint32_t kind, const char *text)
{
    uint64_t hash = UINT64_C(0xcbf29ce484222325) + kind;

    for (; *text; text++)
        hash = (hash ^ (uint8_t)*text) * UINT64_C(0x100000001b3);
    return hash ?: 1;
}

/* Finds or adds the name in a shared table. Returns its index plus one, or NO_ENTRY if full. */
static uint16_t find_entry(struct ittg_shm_name *table, uint32_t size, uint32_t kind,
                           const char *text)
{
    uint64_t hash = hash_of(kind, text);

    for (uint32_t probe = 0; probe < MAX_PROBES; probe++) {
        uint32_t index = ((uint32_t)(hash >> 24) + probe) % size;
        struct ittg_shm_name *entry = &table[index];
        uint64_t found = 0;
        if (__atomic_compare_exchange_n(&entry->hash, &found, hash, false, __ATOMIC_RELAXED,
                                        __ATOMIC_RELAXED)) {
            entry->kind = kind;
            memcpy(entry->text, text, strnlen(text, sizeof(entry->text) - 1));
            ITTG_SHM_SET(entry->is_written, true);
        }
        if (!found || found == hash)
            return (uint16_t)(index + 1);
    }
    ITTG_SHM_SET(ittg_delays_open_shm()->has_dropped_names, true);
    return NO_ENTRY;
}

/* Caches that answer in `known`, and returns zero in place of NO_ENTRY. */
static uint32_t remember_entry(uint16_t *known, struct ittg_shm_name *table, uint32_t size,
                               uint32_t kind, const char *text)
{
    uint16_t entry = ITTG_SHM_GET(*known);

    if (!entry) {
        entry = find_entry(table, size, kind, text ?: "");
        ITTG_SHM_SET(*known, entry);
    }
    return entry == NO_ENTRY ? 0 : entry;
}

static uint64_t tally(uint64_t count, uint64_t ns)
{
    return (ns << ITTG_TALLY_COUNT_BITS) + count;
}

/* Returns the integral of the requests in flight: their number times `ns`, less their arrivals. */
static uint64_t depart(struct ittg_shm_point *point, uint64_t ns)
{
    uint64_t in_flight = ITTG_SHM_ADD(point->in_flight, -tally(1, ns));
    int64_t count =
        (int64_t)(in_flight << (64 - ITTG_TALLY_COUNT_BITS)) >> (64 - ITTG_TALLY_COUNT_BITS);

    /* With none in flight it was a stray end, which must not make later requests look shorter. */
    if (count < 0)
        ITTG_SHM_ADD(point->in_flight, tally(1, ns));
    return (uint64_t)count * ns - ((in_flight - (uint64_t)count) >> ITTG_TALLY_COUNT_BITS);
}

/* ---- What the recorder calls ---- */

static void note_name(uint32_t name, const char *text)
{
    if (name <= ITTG_MAX_ID)
        ITTG_SHM_SET(names[name].text, text);
}

static void begin_task(uint32_t name)
{
    struct ittg_experiment_shm *shm = ittg_delays_open_shm();

    if (shm && name <= ITTG_MAX_ID)
        ittg_delays_enter_task(remember_entry(&names[name].task, shm->task_names, ITTG_SHM_TASKS, 0,
                                              ITTG_SHM_GET(names[name].text)));
}

static void follow_sync(enum ittg_edge_kind kind)
{
    if (kind == ITTG_EDGE_BEGIN)
        ittg_delays_before_wait(false);
    else if (kind == ITTG_EDGE_RELEASE)
        ittg_delays_before_wake(kind);
    else
        ittg_delays_after_wait(kind == ITTG_EDGE_END ? ITTG_WAIT_WOKEN : ITTG_WAIT_NOT_WOKEN, kind);
}

static void make_progress(uint32_t name, enum ittg_listener_progress progress)
{
    struct ittg_experiment_shm *shm = ittg_delays_open_shm();
    uint32_t kind = progress == ITTG_PROGRESS_FRAME   ? ITTG_RECORDED_FRAMES
                    : progress == ITTG_PROGRESS_VISIT ? ITTG_RECORDED_THROUGHPUT
                                                      : ITTG_RECORDED_LATENCY;
    uint32_t entry = shm && name <= ITTG_MAX_ID
                         ? remember_entry(&names[name].point, shm->point_names, ITTG_SHM_POINTS,
                                          kind, ITTG_SHM_GET(names[name].text))
                         : 0;
    if (!entry)
        return;

    struct ittg_shm_point *point = &shm->points[entry - 1];
    struct ittg_virtual_time moment = ittg_delays_reach_point(entry << 16 | progress);
    if (progress == ITTG_PROGRESS_BEGIN) {
        ITTG_SHM_ADD(point->in_flight, tally(1, moment.virtual_ns));
        return;
    }
    uint64_t ns =
        progress == ITTG_PROGRESS_END ? depart(point, moment.virtual_ns) : moment.virtual_ns;
    ITTG_SHM_SET(point->last_visit,
                 tally(ITTG_SHM_ADD(point->visits.count, 1) & ITTG_TALLY_COUNT_MASK, ns));
    if (moment.idle_ns)
        ITTG_SHM_ADD(point->idle_ns, moment.idle_ns);
}

const struct ittg_listener ittg_listener = {note_name, begin_task, ittg_delays_leave_task,
                                            follow_sync, make_progress};

/* ---- What coz.h looks up. Older headers know only the first. ---- */

enum coz_counter_type {
    COZ_THROUGHPUT = 1,
    COZ_BEGIN,
    COZ_END,
};

// NOLINTBEGIN(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)
ITTG_EXPORT struct ittg_shm_counter *_coz_get_counter(int type, const char *name);
ITTG_EXPORT void _coz_add_delays(void);
ITTG_EXPORT void _coz_pre_block(void);
ITTG_EXPORT void _coz_post_block(int was_woken);
// NOLINTEND(bugprone-reserved-identifier, cert-dcl37-c, cert-dcl51-cpp)

struct ittg_shm_counter *_coz_get_counter(int type, const char *name)
{
    struct ittg_experiment_shm *shm = ittg_delays_open_shm();
    uint32_t kind = type == COZ_THROUGHPUT ? ITTG_RECORDED_THROUGHPUT : ITTG_RECORDED_LATENCY;
    uint32_t entry =
        shm && type >= COZ_THROUGHPUT && type <= COZ_END
            ? remember_entry(&(uint16_t){0}, shm->point_names, ITTG_SHM_POINTS, kind, name)
            : 0;
    if (!entry)
        return NULL;

    struct ittg_shm_point *point = &shm->points[entry - 1];
    ITTG_SHM_SET(point->is_polled, true);
    if (kind == ITTG_RECORDED_LATENCY)
        __atomic_fetch_or(&shm->polled_latencies, UINT64_C(1) << (entry - 1), __ATOMIC_RELEASE);
    return type == COZ_BEGIN ? &point->arrivals : &point->visits;
}

void _coz_add_delays(void)
{
    ittg_delays_before_wake(ITTG_CALL_SITE);
}

void _coz_pre_block(void)
{
    ittg_delays_before_wait(false);
}

void _coz_post_block(int was_woken)
{
    ittg_delays_after_wait(was_woken ? ITTG_WAIT_WOKEN : ITTG_WAIT_NOT_WOKEN, ITTG_CALL_SITE);
}

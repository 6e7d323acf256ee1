#include "causal/host/point_reader.h"

#include "util/time.h"

#include <glib.h>

#define WAKING_NS 250000u
#define LEAST_PUNCTUAL_RATE 0.7

static void read_tally(struct ittg_point_reading *read, const struct ittg_shm_point *point)
{
    uint64_t tally = ITTG_SHM_GET(point->last_visit), before = read->last_visit;
    uint32_t count = (uint32_t)ITTG_SHM_GET(point->visits.count);

    /* The tally has only the low bits of its count, and may be a few visits behind. */
    count -= (count - tally) & ITTG_TALLY_COUNT_MASK;
    read->so_far.count += (uint64_t)(int32_t)(count - read->count);
    read->so_far.total_ns +=
        (uint64_t)((int64_t)((tally | ITTG_TALLY_COUNT_MASK) - (before | ITTG_TALLY_COUNT_MASK)) >>
                   ITTG_TALLY_COUNT_BITS);
    read->count = count;
    read->last_visit = tally;
}

/* A 32-bit program counts in 32 bits. */
static void read_counter(struct ittg_point_reading *read, const struct ittg_shm_point *point,
                         uint64_t total_ns, uint64_t delay_ns)
{
    uint32_t count = (uint32_t)ITTG_SHM_GET(point->visits.count);

    if (count == read->count)
        return;
    read->so_far = (struct ittg_visits){read->so_far.count + (count - read->count), total_ns};
    read->delay_ns = delay_ns;
    read->count = count;
}

bool ittg_point_reader_update(struct ittg_point_reader *reader)
{
    const struct ittg_experiment_shm *shm = reader->shm;
    uint64_t now_ns = ittg_monotonic_ns(), delay_ns = ITTG_SHM_GET(shm->delay_ns);
    uint64_t elapsed_ns = now_ns - reader->polled_ns;
    bool is_late = elapsed_ns > ITTG_POINT_POLL_NS + WAKING_NS, polls = false;

    reader->polled_ns = now_ns;
    reader->late_ns += is_late ? elapsed_ns : 0;
    reader->virtual_ns = MAX(reader->virtual_ns, now_ns - delay_ns);
    reader->tick_rates = ITTG_SHM_GET(shm->tick_rates);
    for (size_t i = 0; i < ITTG_SHM_POINTS; i++) {
        const struct ittg_shm_point *point = &shm->points[i];
        struct ittg_point_reading *read = &reader->points[i];
        if (!ITTG_SHM_GET(shm->point_names[i].is_written))
            continue;
        bool is_polled = ITTG_SHM_GET(point->is_polled);
        if (!is_polled) {
            read_tally(read, point);
        } else if (shm->point_names[i].kind != ITTG_RECORDED_LATENCY) {
            read_counter(read, point, reader->virtual_ns, 0);
        } else {
            uint64_t visits = read->so_far.count;
            read->area_ns += elapsed_ns * ittg_shm_requests_in_flight(point);
            read->tick_requests = ITTG_SHM_GET(shm->tick_requests[i]);
            read_counter(read, point, read->area_ns, delay_ns);
            read->late_visits += is_late ? read->so_far.count - visits : 0;
        }
        polls |= is_polled;
    }
    return polls;
}

/* A delay is published late, often when the request that earned it is over. So it is taken off as
 * many requests as the ticks saw in flight while it was being earned. */
void ittg_point_reader_visits(const struct ittg_point_reader *before,
                              const struct ittg_point_reader *after,
                              struct ittg_visits visits[ITTG_SHM_POINTS])
{
    double rates = (double)(after->tick_rates - before->tick_rates);

    for (size_t i = 0; i < ITTG_SHM_POINTS; i++) {
        const struct ittg_point_reading *from = &before->points[i], *to = &after->points[i];
        visits[i] = (struct ittg_visits){to->so_far.count - from->so_far.count,
                                         to->so_far.total_ns - from->so_far.total_ns};
        if (to->delay_ns == from->delay_ns || !rates)
            continue;
        double requests = (double)(to->tick_requests - from->tick_requests) / rates;
        double delayed_ns = requests * (double)(to->delay_ns - from->delay_ns);
        visits[i].total_ns = (uint64_t)MAX((double)visits[i].total_ns - delayed_ns, 0);
    }
}

/* Readings that other programs make late only add noise. Those that wait for the program's own core
 * miss its requests, which shows in how few of them end while readings are on time. */
static bool misses_requests(const struct ittg_point_reader *before,
                            const struct ittg_point_reader *after, size_t point)
{
    const struct ittg_point_reading *from = &before->points[point], *to = &after->points[point];
    double visits = (double)(to->so_far.count - from->so_far.count);
    double late_visits = (double)(to->late_visits - from->late_visits);
    double late_share =
        (double)(after->late_ns - before->late_ns) / (double)(after->polled_ns - before->polled_ns);

    return visits && visits - late_visits <= LEAST_PUNCTUAL_RATE * visits * (1 - late_share);
}

enum ittg_reading_quality ittg_point_reader_judge(const struct ittg_point_reader *before,
                                                  const struct ittg_point_reader *after,
                                                  size_t point)
{
    const struct ittg_point_reading *from = &before->points[point], *to = &after->points[point];

    if (!ittg_shm_is_coz_latency(after->shm, point))
        return ITTG_READING_SOUND;
    if (misses_requests(before, after, point))
        return ITTG_READING_LATE;
    return after->tick_rates == before->tick_rates && to->delay_ns != from->delay_ns
               ? ITTG_READING_UNTICKED
               : ITTG_READING_SOUND;
}

void ittg_shm_drop_requests(struct ittg_experiment_shm *shm)
{
    for (size_t i = 0; i < ITTG_SHM_POINTS; i++) {
        ITTG_SHM_SET(shm->points[i].in_flight, 0);
        ITTG_SHM_SET(shm->points[i].arrivals.count, ITTG_SHM_GET(shm->points[i].visits.count));
    }
}

char *ittg_shm_name_copy(const struct ittg_shm_name *name)
{
    return ITTG_SHM_GET(name->is_written) ? g_strndup(name->text, sizeof(name->text)) : NULL;
}

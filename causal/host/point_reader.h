/* Reads the progress points in the experiments' shared memory. One thread at a time may use it. */
#ifndef ITTG_CAUSAL_HOST_POINT_READER_H
#define ITTG_CAUSAL_HOST_POINT_READER_H

#include "causal/experiment_shm.h"

#define ITTG_POINT_POLL_NS 500000u

struct ittg_point_reader {
    struct ittg_experiment_shm *shm;
    uint64_t polled_ns;
    uint64_t late_ns; /* The sum of the intervals that ended in a late reading. */
    uint64_t virtual_ns;
    uint64_t tick_rates;
    struct ittg_point_reading {
        struct ittg_visits so_far; /* As of its last visit. Only differences mean anything. */
        uint64_t last_visit;       /* This and the next are the shared values when last read. */
        uint32_t count;
        /* For Coz's latency points. Their times are by the clock, with the delays still in. */
        uint64_t area_ns;  /* The integral of the requests in flight. */
        uint64_t delay_ns; /* The shared total, at the point's last visit. */
        uint64_t tick_requests;
        uint64_t late_visits; /* The visits that late readings found. */
    } points[ITTG_SHM_POINTS];
};

/* Brings `so_far` up to date. True if the program has points that keep no time of their own, which
 * must be read every ITTG_POINT_POLL_NS. */
bool ittg_point_reader_update(struct ittg_point_reader *reader);

/* Gives each point's visits between two readings, and the time that they took less the delays. */
void ittg_point_reader_visits(const struct ittg_point_reader *before,
                              const struct ittg_point_reader *after,
                              struct ittg_visits visits[ITTG_SHM_POINTS]);

/* Whether those visits can be trusted, as they always can but for a latency point of Coz's. */
enum ittg_reading_quality {
    ITTG_READING_SOUND,
    ITTG_READING_LATE,     /* Many requests passed unseen. */
    ITTG_READING_UNTICKED, /* No tick saw the delays being earned. */
};

enum ittg_reading_quality ittg_point_reader_judge(const struct ittg_point_reader *before,
                                                  const struct ittg_point_reader *after,
                                                  size_t point);

/* Call between runs, since requests that the last one left unfinished will never end. */
void ittg_shm_drop_requests(struct ittg_experiment_shm *shm);

/* Copies a name, for g_free, since the program may yet overwrite it. NULL if it is not written. */
char *ittg_shm_name_copy(const struct ittg_shm_name *name);

#endif

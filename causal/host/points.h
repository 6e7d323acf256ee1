/* Reads the progress points on a board. One thread at a time. */
#ifndef ITTG_CAUSAL_HOST_POINTS_H
#define ITTG_CAUSAL_HOST_POINTS_H

#include "causal/board.h"

#include <stdbool.h>
#include <stddef.h>

#define ITTG_POLL_NS 500000u

struct ittg_point_reader {
    struct ittg_board *board;
    uint64_t polled_ns;
    uint64_t late_ns; /* The time between readings, where the second was late. */
    uint64_t virtual_ns;
    uint64_t tick_rates;
    struct ittg_read_point {
        struct ittg_visits so_far; /* As of its last visit. Only differences mean anything. */
        uint64_t last_visit;       /* These two are the board's, when last read. */
        uint32_t count;
        /* For Coz's latency points. Their times are by the clock, with the delays still in. */
        uint64_t area_ns;  /* The integral of the requests in flight. */
        uint64_t delay_ns; /* The board's, at its last visit. */
        uint64_t tick_requests;
        uint64_t late_visits; /* Those that a late reading found. */
    } points[ITTG_BOARD_POINTS];
};

/* Brings `so_far` up to date. True if the program has points that keep no time of their own, which
 * must be read every ITTG_POLL_NS. */
bool ittg_read_points(struct ittg_point_reader *reader);

/* From each point's last visit as of one reading to its last as of a later one, less the delays. */
void ittg_visits_between(const struct ittg_point_reader *before,
                         const struct ittg_point_reader *after,
                         struct ittg_visits visits[ITTG_BOARD_POINTS]);

/* Whether that can be trusted. Only a latency point of Coz's may not be. */
enum ittg_reading {
    ITTG_READING_SOUND,
    ITTG_READING_LATE,     /* Many requests passed unseen. */
    ITTG_READING_UNTICKED, /* No tick saw the delays being earned. */
};

enum ittg_reading ittg_judge_reading(const struct ittg_point_reader *before,
                                     const struct ittg_point_reader *after, size_t point);

/* Whether it is a latency point of Coz's. */
bool ittg_is_polled_latency(const struct ittg_board *board, size_t point);

/* Between runs: requests that the last one left unfinished will never end. */
void ittg_drop_requests(struct ittg_board *board);

/* A copy, for g_free, of a name that the program may yet overwrite. NULL if it has none. */
char *ittg_board_text(const struct ittg_board_name *name);

#endif

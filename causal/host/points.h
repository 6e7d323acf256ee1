/* Reads the progress points on a board. One thread at a time. */
#ifndef ITTG_CAUSAL_HOST_POINTS_H
#define ITTG_CAUSAL_HOST_POINTS_H

#include "causal/board.h"

#include <stdbool.h>

struct ittg_point_reader {
    struct ittg_board *board;
    uint64_t polled_ns; /* Virtual time. */
    struct ittg_read_point {
        struct ittg_visits so_far; /* As of its last visit. Only differences mean anything. */
        uint64_t last_visit;       /* These two are the board's, when last read. */
        uint32_t count;
        uint64_t area_ns; /* For Coz's: the integral of the requests in flight. */
    } points[ITTG_BOARD_POINTS];
};

/* Brings `so_far` up to date. True if the program has points that keep no time of their own, which
 * must be read often. */
bool ittg_read_points(struct ittg_point_reader *reader);

/* Between runs: requests that the last one left unfinished will never end. */
void ittg_drop_requests(struct ittg_board *board);

/* A copy, for g_free, of a name that the program may yet overwrite. NULL if it has none. */
char *ittg_board_text(const struct ittg_board_name *name);

#endif

#include "causal/host/points.h"

#include "runtime/clock.h"

#include <glib.h>

static void read_tally(struct ittg_read_point *read, const struct ittg_board_point *point)
{
    uint64_t tally = ITTG_GET(point->last_visit), before = read->last_visit;
    uint32_t count = (uint32_t)ITTG_GET(point->visits.count);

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
static void read_counters(struct ittg_read_point *read, const struct ittg_board_point *point,
                          bool is_latency, uint64_t elapsed_ns)
{
    uint32_t count = (uint32_t)ITTG_GET(point->visits.count);
    int32_t in_flight = (int32_t)((uint32_t)ITTG_GET(point->arrivals.count) - count);

    read->area_ns += elapsed_ns * (is_latency ? (uint64_t)MAX(in_flight, 0) : 1);
    if (count != read->count)
        read->so_far =
            (struct ittg_visits){read->so_far.count + (count - read->count), read->area_ns};
    read->count = count;
}

bool ittg_read_points(struct ittg_point_reader *reader)
{
    const struct ittg_board *board = reader->board;
    uint64_t virtual_ns = ittg_monotonic_ns() - ITTG_GET(board->delay_ns);
    uint64_t elapsed_ns = virtual_ns - MIN(virtual_ns, reader->polled_ns);
    bool polls = false;

    reader->polled_ns += elapsed_ns;
    for (size_t i = 0; i < ITTG_BOARD_POINTS; i++) {
        const struct ittg_board_point *point = &board->points[i];
        if (!ITTG_GET(board->point_names[i].is_written))
            continue;
        if (ITTG_GET(point->is_polled)) {
            read_counters(&reader->points[i], point,
                          board->point_names[i].kind == ITTG_RECORDED_LATENCY, elapsed_ns);
            polls = true;
        } else {
            read_tally(&reader->points[i], point);
        }
    }
    return polls;
}

void ittg_drop_requests(struct ittg_board *board)
{
    for (struct ittg_board_point *point = board->points; point < board->points + ITTG_BOARD_POINTS;
         point++) {
        ITTG_SET(point->in_flight, 0);
        ITTG_SET(point->arrivals.count, ITTG_GET(point->visits.count));
    }
}

char *ittg_board_text(const struct ittg_board_name *name)
{
    return ITTG_GET(name->is_written) ? g_strndup(name->text, sizeof(name->text)) : NULL;
}

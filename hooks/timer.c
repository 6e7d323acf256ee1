#include "hooks/timer.h"

#include "runtime/runtime.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define NO_TICKS UINT64_MAX
#define NO_SLOT UINT32_MAX
#define SPANS_PER_WRITE 64u

/* For a begin in every lane, and then a stamp and an end in every lane. */
#define SPARE_MARKS (4u * ITTG_GL_LANE_COUNT)
#define MAX_MARKS (4u * ITTG_GL_MAX_QUERIES)

enum mark_kind {
    STAMP,
    VOID_STAMP,
    BEGIN,
    END,
};

struct ittg_gl_mark {
    uint16_t kind, lane;
    uint32_t value;           /* A stamp's slot, a submission's number, or an end's name. */
    uint64_t submitted_ticks; /* At the begin of a submission. */
};

static bool read_disjoint(struct ittg_gl_timer *timer)
{
    GLint disjoint = 0;
    if (timer->driver.reports_disjoint)
        timer->driver.GetIntegerv(ITTG_GL_GPU_DISJOINT, &disjoint);
    timer->owes_disjoint |= disjoint != 0;
    return disjoint;
}

void ittg_gl_timer_start(struct ittg_gl_timer *timer, enum ittg_gl_system system)
{
    ittg_gl_driver_probe(&timer->driver, system);
    if (timer->driver.timestamp_bits <= 0)
        return;
    read_disjoint(timer); /* What happened before now does not concern our stamps. */
    ittg_gl_clock_start(&timer->clock, &timer->driver);
}

bool ittg_gl_timer_has_room(struct ittg_gl_timer *timer)
{
    if (ittg_gl_queries_left(&timer->queries) <= ITTG_GL_LANE_COUNT)
        return false;
    if (timer->mark_count + SPARE_MARKS <= timer->mark_capacity)
        return true;
    uint32_t capacity = 2 * (timer->mark_capacity ?: SPARE_MARKS);
    struct ittg_gl_mark *marks =
        capacity <= MAX_MARKS ? reallocarray(timer->marks, capacity, sizeof(*marks)) : NULL;
    if (marks) {
        timer->marks = marks;
        timer->mark_capacity = capacity;
    }
    return marks;
}

static void add_mark(struct ittg_gl_timer *timer, struct ittg_gl_mark mark)
{
    timer->marks[timer->mark_count++] = mark;
}

void ittg_gl_timer_skip_stamp(struct ittg_gl_timer *timer)
{
    add_mark(timer, (struct ittg_gl_mark){.kind = STAMP, .value = NO_SLOT});
}

void ittg_gl_timer_stamp(struct ittg_gl_timer *timer)
{
    const struct ittg_gl_driver *driver = &timer->driver;
    int error = errno;
    uint32_t slot;
    if (ittg_gl_queries_take(&timer->queries, driver, &slot)) {
        driver->QueryCounter(timer->queries.names[slot], GL_TIMESTAMP);
        if (driver->stamps_need_flush)
            driver->Flush();
        add_mark(timer, (struct ittg_gl_mark){.kind = STAMP, .value = slot});
    } else {
        ittg_gl_timer_skip_stamp(timer);
    }
    errno = error;
}

void ittg_gl_timer_begin(struct ittg_gl_timer *timer, enum ittg_gl_lane lane)
{
    add_mark(timer, (struct ittg_gl_mark){.kind = BEGIN, .lane = lane});
    timer->open[lane] = true;
}

void ittg_gl_timer_begin_submission(struct ittg_gl_timer *timer, uint32_t number)
{
    uint64_t ticks = ittg_ticks();
    ittg_gl_timer_stamp(timer);
    add_mark(timer, (struct ittg_gl_mark){BEGIN, ITTG_GL_SUBMISSION_LANE, number, ticks});
    timer->open[ITTG_GL_SUBMISSION_LANE] = true;
}

void ittg_gl_timer_end(struct ittg_gl_timer *timer, enum ittg_gl_lane lane, uint32_t name)
{
    add_mark(timer, (struct ittg_gl_mark){.kind = END, .lane = lane, .value = name});
    timer->open[lane] = false;
}

void ittg_gl_timer_distrust(struct ittg_gl_timer *timer)
{
    for (uint32_t i = 0; i < timer->mark_count; i++) {
        if (timer->marks[i].kind == STAMP)
            timer->marks[i].kind = VOID_STAMP;
    }
    for (uint32_t lane = 0; lane < ITTG_GL_LANE_COUNT; lane++)
        timer->begin_ticks[lane] = NO_TICKS;
    timer->clock.due_ns = 0;
    if (timer->mark_count)
        ittg_note("Some GL work has no GPU time: the driver reported its clock as disjoint.");
}

/* Zero for a mark that is no stamp, or whose query was given up. */
static GLuint query_of(const struct ittg_gl_timer *timer, const struct ittg_gl_mark *mark)
{
    return mark->kind <= VOID_STAMP && mark->value != NO_SLOT ? timer->queries.names[mark->value]
                                                              : 0;
}

static bool ends_submission(const struct ittg_gl_mark *mark)
{
    return mark->kind == END && mark->lane == ITTG_GL_SUBMISSION_LANE;
}

static bool begins_submission(const struct ittg_gl_mark *mark)
{
    return mark->kind == BEGIN && mark->lane == ITTG_GL_SUBMISSION_LANE;
}

/* How many of the first `limit` marks make up whole submissions, up to the one numbered `last`. */
static uint32_t count_whole_marks(const struct ittg_gl_timer *timer, uint32_t limit, uint32_t last)
{
    uint32_t whole = 0;
    for (uint32_t i = 0; i < limit; i++) {
        const struct ittg_gl_mark *mark = &timer->marks[i];
        if (begins_submission(mark) && (int32_t)(mark->value - last) > 0)
            break;
        /* A group that is popped between submissions ends with the earlier one. */
        if (ends_submission(mark) || (i == whole && mark->kind == END))
            whole = i + 1;
    }
    return whole;
}

/* GL makes the results of one kind of query available in order, so the last speaks for all. */
static bool are_ready(const struct ittg_gl_timer *timer, uint32_t mark_count)
{
    GLuint query = 0, available = 0;
    while (mark_count && !query)
        query = query_of(timer, &timer->marks[--mark_count]);
    if (query)
        timer->driver.GetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, &available);
    return available || !query;
}

/* How many of the `wanted` marks can be read with no wait. Usually that is all, at one question. */
static uint32_t count_ready_marks(const struct ittg_gl_timer *timer, uint32_t wanted, uint32_t last)
{
    if (are_ready(timer, wanted))
        return wanted;
    uint32_t ready = 0;
    for (uint32_t low = 0, high = wanted; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2, whole = count_whole_marks(timer, middle, last);
        if (whole == ready || are_ready(timer, whole)) {
            ready = whole;
            low = middle;
        } else {
            high = whole;
        }
    }
    return ready;
}

static void read_stamp(struct ittg_gl_timer *timer, const struct ittg_gl_mark *mark)
{
    GLuint query = query_of(timer, mark);
    GLuint64 ticks = NO_TICKS; /* A context that has been lost writes nothing. */
    if (query && mark->kind == STAMP)
        timer->driver.GetQueryObjectui64v(query, GL_QUERY_RESULT, &ticks);
    if (mark->value != NO_SLOT)
        ittg_gl_queries_return(&timer->queries, mark->value);
    timer->latest_ticks = ticks;
}

static void write_spans(struct ittg_gl_timer *timer, uint32_t mark_count)
{
    struct ittg_work_span spans[SPANS_PER_WRITE];
    uint32_t count = 0;
    uint64_t seen_ticks = ittg_ticks();

    for (const struct ittg_gl_mark *mark = timer->marks; mark < timer->marks + mark_count; mark++) {
        uint64_t *begin_ticks = &timer->begin_ticks[mark->lane];
        bool next_submission = begins_submission(mark);
        if (next_submission || count == SPANS_PER_WRITE) {
            ittg_work(&timer->work, spans, count);
            count = 0;
        }
        if (next_submission)
            timer->work = (struct ittg_work_record){mark->submitted_ticks, seen_ticks,
                                                    timer->work.track, mark->value};
        if (mark->kind == BEGIN)
            *begin_ticks = timer->latest_ticks;
        else if (mark->kind != END)
            read_stamp(timer, mark);
        else if (*begin_ticks == NO_TICKS || timer->latest_ticks == NO_TICKS)
            ittg_count_lost(2);
        else
            spans[count++] = (struct ittg_work_span){
                .begin_ticks = *begin_ticks, .end_ticks = timer->latest_ticks, .name = mark->value};
    }
    ittg_work(&timer->work, spans, count);
}

static void collect_into_memory(struct ittg_gl_timer *timer, uint32_t wanted, uint32_t last)
{
    uint32_t ready = count_ready_marks(timer, wanted, last);
    if (!ready)
        return;
    if (read_disjoint(timer))
        ittg_gl_timer_distrust(timer);
    write_spans(timer, ready);
    timer->mark_count -= ready;
    memmove(timer->marks, timer->marks + ready, timer->mark_count * sizeof(*timer->marks));
    ittg_gl_clock_keep(&timer->clock, &timer->driver);
}

void ittg_gl_timer_collect(struct ittg_gl_timer *timer, uint32_t last)
{
    uint32_t wanted = count_whole_marks(timer, timer->mark_count, last);
    if (!wanted)
        return;
    const struct ittg_gl_driver *driver = &timer->driver;
    int error = errno;

    /* With a query buffer bound, GL would take our pointers for offsets into it. One that another
     * context has deleted could not be bound again, so that has to wait. */
    GLint buffer = 0;
    if (driver->has_query_buffer)
        driver->GetIntegerv(GL_QUERY_BUFFER_BINDING, &buffer);
    if (!buffer) {
        collect_into_memory(timer, wanted, last);
    } else if (driver->IsBuffer(buffer)) {
        driver->BindBuffer(GL_QUERY_BUFFER, 0);
        collect_into_memory(timer, wanted, last);
        driver->BindBuffer(GL_QUERY_BUFFER, buffer);
    }
    errno = error;
}

void ittg_gl_timer_finish(struct ittg_gl_timer *timer)
{
    for (uint32_t i = 0; i < timer->mark_count; i++) {
        if (ends_submission(&timer->marks[i])) {
            ittg_note("The last work of a GL context has no GPU time: it was still running when "
                      "the program let the context go.");
            break;
        }
    }
    ittg_gl_queries_finish(&timer->queries);
    free(timer->marks);
}

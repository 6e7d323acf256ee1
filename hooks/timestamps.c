#include "hooks/timestamps.h"

#include "runtime/runtime.h"
#include "util/order.h"
#include "util/renderer.h"
#include "util/time.h"

#include <errno.h>
#include <string.h>
#include <sys/param.h>

/* The first reading may have to wait for a driver's thread, and so is vague. */
#define READINGS_PER_PAIR 2
#define LONGEST_INTERVAL_NS UINT64_C(100000000)
#define LONG_BLOCK_NS 500000u
#define MISSED_SLOT ITTG_GL_MAX_QUERIES

/* A submission, a pass, a command and the groups may each begin, and then stamp and end. */
#define MAX_OPEN_SPANS (3 + ITTG_GL_MAX_GROUPS)
#define SPARE_MARKS (4 * MAX_OPEN_SPANS + ITTG_GPU_FACT_MARKS)
#define MAX_MARKS ((4 + ITTG_GPU_FACT_MARKS / 2) * ITTG_GL_MAX_QUERIES)

static bool read_disjoint(struct ittg_gl_timestamps *stamps)
{
    GLint disjoint = 0;
    if (stamps->driver.reports_disjoint)
        stamps->driver.GetIntegerv(ITTG_GL_GPU_DISJOINT, &disjoint);
    stamps->must_report_disjoint |= disjoint != 0;
    return disjoint;
}

static bool read_clock(void *driver, struct ittg_gpu_clock_reading *reading)
{
    GLint64 ticks = 0;
    ((struct ittg_gl_driver *)driver)->GetInteger64v(GL_TIMESTAMP, &ticks);
    reading->ticks = ticks;
    return ticks;
}

void ittg_gl_timestamps_start(struct ittg_gl_timestamps *stamps, enum ittg_gl_system system)
{
    struct ittg_gl_driver *driver = &stamps->driver;
    ittg_gl_driver_probe(driver, system);
    if (driver->timestamp_bits <= 0)
        return;
    read_disjoint(stamps); /* What happened before now does not concern our stamps. */

    struct ittg_clock_record record = {.ns_per_tick = 1, .valid_bits = driver->timestamp_bits};
    if (ittg_renderer_is_software(driver->renderer))
        record.flags = ITTG_CLOCK_OF_SOFTWARE_DEVICE;
    if (driver->GetInteger64v)
        stamps->clock = (struct ittg_gpu_clock_sync){read_clock, driver,
                                                     .readings_per_pair = READINGS_PER_PAIR};
    ittg_gpu_clock_sync_start(&stamps->clock, record, driver->renderer);
}

void ittg_gl_timestamps_finish(struct ittg_gl_timestamps *stamps)
{
    if (stamps->ended_count)
        ittg_define_note("The last work of a GL context has no GPU time: it was still running when "
                         "the program let the context go.");
    ittg_gl_queries_finish(&stamps->queries);
    free(stamps->marks.items);
    free(stamps->submissions.items);
}

bool ittg_gl_timestamps_have_room(struct ittg_gl_timestamps *stamps)
{
    uint32_t marks = stamps->marks.count + SPARE_MARKS;
    return ittg_gl_queries_left(&stamps->queries) > MAX_OPEN_SPANS && marks <= MAX_MARKS &&
           ITTG_VECTOR_RESERVE(&stamps->marks, marks) &&
           ITTG_VECTOR_RESERVE(&stamps->submissions, stamps->ended_count + 1);
}

void ittg_gl_timestamps_miss(struct ittg_gl_timestamps *stamps)
{
    stamps->marks.items[stamps->marks.count++] = ITTG_GPU_STAMP(MISSED_SLOT);
}

/* Makes the batch that takes stamps wait for the one that computes. Mesa ignores a wait for a fence
 * of the same context until a look at that fence has flushed it. The look never blocks. */
static void follow_dispatches(const struct ittg_gl_driver *driver)
{
    GLsync fence = driver->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
    if (!fence)
        return;
    driver->ClientWaitSync(fence, GL_SYNC_FLUSH_COMMANDS_BIT, 0);
    driver->WaitSync(fence, 0, GL_TIMEOUT_IGNORED);
    driver->DeleteSync(fence);
}

static inline void put_stamp(struct ittg_gl_timestamps *stamps, uint32_t issue)
{
    const struct ittg_gl_driver *driver = &stamps->driver;
    int error = errno;
    uint32_t slot = MISSED_SLOT;
    if (ittg_gl_queries_take(&stamps->queries, driver, &slot)) {
        stamps->queries.issues.items[slot] = issue;
        if (stamps->computing)
            follow_dispatches(driver);
        driver->QueryCounter(stamps->queries.names.items[slot], GL_TIMESTAMP);
        stamps->flushed = driver->holds_work | stamps->computing;
        if (stamps->flushed)
            driver->Flush();
        stamps->computing = false;
    }
    stamps->marks.items[stamps->marks.count++] = ITTG_GPU_STAMP(slot);
    errno = error;
}

void ittg_gl_timestamps_issue(struct ittg_gl_timestamps *stamps, bool after_work)
{
    const struct ittg_gl_submission *newest =
        &stamps->submissions.items[stamps->submissions.count - 1];
    uint64_t now_ticks = ittg_clock_now(), ticks = now_ticks - newest->work.submitted_ticks;
    enum ittg_stamp_kind kind = ITTG_STAMP_ISSUED;

    if (stamps->flushed && !after_work) {
        kind = ITTG_STAMP_AFTER_NOTHING;
    } else if (stamps->driver.holds_work) {
        kind = ITTG_STAMP_HELD;
        ticks -= MIN(stamps->blocked_ticks, ticks);
        stamps->blocked_ticks = 0;
    } else if (stamps->computing) {
        kind = ITTG_STAMP_FLUSHED;
    }
    put_stamp(stamps, ittg_issue_of(kind, ticks));
    if (stamps->measures_cost)
        stamps->cost_ticks += ittg_gpu_stamp_ticks_since(now_ticks);
}

static struct ittg_gl_moment read_clocks(void)
{
    struct timespec cpu = {0};
    int error = errno;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    errno = error;
    return (struct ittg_gl_moment){ittg_clock_now(), ittg_monotonic_ns(),
                                   (uint64_t)cpu.tv_sec * 1000000000 + (uint64_t)cpu.tv_nsec};
}

void ittg_gl_timestamps_before_blocking(struct ittg_gl_timestamps *stamps)
{
    stamps->call_begin = read_clocks();
}

/* What the thread itself ran, as it does to compile a shader, is not the GPU's time. */
bool ittg_gl_timestamps_after_blocking(struct ittg_gl_timestamps *stamps)
{
    struct ittg_gl_moment begin = stamps->call_begin, end = read_clocks();
    uint64_t ns = end.ns - begin.ns, cpu_ns = end.cpu_ns - begin.cpu_ns;
    if (cpu_ns >= ns || end.ticks <= begin.ticks)
        return false;

    double ticks_per_ns = (double)(end.ticks - begin.ticks) / (double)ns;
    stamps->blocked_ticks += (uint64_t)((double)(ns - cpu_ns) * ticks_per_ns);
    return (double)stamps->blocked_ticks >= LONG_BLOCK_NS * ticks_per_ns;
}

void ittg_gl_timestamps_begin_span(struct ittg_gl_timestamps *stamps, enum ittg_gpu_span_kind kind)
{
    ittg_gpu_marks_share_stamp(&stamps->marks, ITTG_GPU_BEGIN(kind, 0));
}

void ittg_gl_timestamps_end_span(struct ittg_gl_timestamps *stamps, enum ittg_gpu_span_kind kind,
                                 uint32_t name)
{
    stamps->ended_count += kind == ITTG_GPU_SPAN_SUBMIT;
    /* A group that is popped between submissions ends with the earlier, which may be collected. */
    if (stamps->marks.count)
        ittg_gpu_marks_share_stamp(&stamps->marks, ITTG_GPU_END(kind, name));
    else
        ittg_gpu_timing_add_late_mark(&stamps->timing, ITTG_GPU_END(kind, name));
}

void ittg_gl_timestamps_end_draw(struct ittg_gl_timestamps *stamps, uint32_t name,
                                 const struct ittg_draw_facts *facts)
{
    /* A draw lies within a submission, so the list ends with a stamp. */
    struct ittg_gpu_mark stamp = stamps->marks.items[--stamps->marks.count];
    ittg_gpu_marks_end_draw(&stamps->marks, name, facts);
    stamps->marks.items[stamps->marks.count++] = stamp;
}

void ittg_gl_timestamps_begin_submission(struct ittg_gl_timestamps *stamps, uint32_t track,
                                         uint32_t number)
{
    stamps->submissions.items[stamps->submissions.count++] = (struct ittg_gl_submission){
        {ittg_clock_now(), .track = track, .number = number}, stamps->marks.count};
    put_stamp(stamps, 0);
    ittg_gl_timestamps_begin_span(stamps, ITTG_GPU_SPAN_SUBMIT);
}

/* The GPU's clock has been upset, so the stamps in flight say nothing. */
static void distrust(struct ittg_gl_timestamps *stamps)
{
    stamps->invalid_queries = stamps->queries.names.count - stamps->queries.free_slots.count;
    ittg_gpu_timing_lose_open_spans(&stamps->timing);
    ittg_gpu_clock_sync_make_due(&stamps->clock);
    if (stamps->marks.count)
        ittg_define_note(
            "Some GL work has no GPU time: the driver reported its clock as disjoint.");
}

bool ittg_gl_timestamps_share_disjoint(struct ittg_gl_timestamps *stamps, bool seen_by_program)
{
    if (seen_by_program && stamps->driver.reports_disjoint)
        distrust(stamps);
    bool owed = stamps->must_report_disjoint;
    stamps->must_report_disjoint = false;
    return owed;
}

/* How many marks the first `count` submissions have. */
static uint32_t count_marks(const struct ittg_gl_timestamps *stamps, size_t count)
{
    return count < stamps->submissions.count ? stamps->submissions.items[count].first_mark
                                             : stamps->marks.count;
}

/* Whether the first `count` submissions can be read with no wait. GL makes the results of one kind
 * of query available in order, so the last query that has not been given up speaks for all. */
static bool are_ready(const struct ittg_gl_timestamps *stamps, size_t count)
{
    GLuint query = 0, available = 0;
    for (uint32_t i = count_marks(stamps, count); i-- && !query;) {
        const struct ittg_gpu_mark *mark = &stamps->marks.items[i];
        if (mark->kind == ITTG_GPU_MARK_STAMP && mark->slot != MISSED_SLOT)
            query = stamps->queries.names.items[mark->slot];
    }
    if (query)
        stamps->driver.GetQueryObjectuiv(query, GL_QUERY_RESULT_AVAILABLE, &available);
    return available || !query;
}

static int order_ready_first(const void *item, const void *key)
{
    const struct ittg_gl_submission *submission = item;
    const struct ittg_gl_timestamps *stamps = key;
    return are_ready(stamps, submission - stamps->submissions.items + 1) ? -1 : 1;
}

static bool read_stamp(void *source, uint32_t slot, uint64_t *ticks)
{
    struct ittg_gl_timestamps *stamps = source;
    if (slot == MISSED_SLOT)
        return false;
    ittg_gl_queries_return(&stamps->queries, slot);
    stamps->timing.issue = stamps->queries.issues.items[slot];
    GLuint query = stamps->queries.names.items[slot];
    *ticks = UINT64_MAX; /* A context that has been lost writes nothing. */
    if (stamps->invalid_queries)
        stamps->invalid_queries--;
    else if (query)
        stamps->driver.GetQueryObjectui64v(query, GL_QUERY_RESULT, ticks);
    return *ticks != UINT64_MAX;
}

static void write_ready_spans(struct ittg_gl_timestamps *stamps, uint32_t wanted)
{
    /* Usually all are ready, which takes one question. */
    struct ittg_gl_submission *submissions = stamps->submissions.items;
    uint32_t ready = are_ready(stamps, wanted)
                         ? wanted
                         : ittg_lower_bound(submissions, wanted - 1, sizeof(*submissions), stamps,
                                            order_ready_first);
    if (!ready)
        return;
    if (read_disjoint(stamps))
        distrust(stamps);

    struct ittg_gpu_mark *marks = stamps->marks.items;
    uint64_t seen_ticks = ittg_clock_now();
    uint32_t done = 0;
    for (uint32_t i = 0; i < ready; i++) {
        uint32_t end = count_marks(stamps, i + 1);
        submissions[i].work.seen_ticks = seen_ticks;
        ittg_gpu_timing_add_submission(&stamps->timing, &submissions[i].work, marks + done,
                                       end - done, read_stamp, stamps);
        done = end;
    }

    stamps->marks.count -= done;
    memmove(marks, marks + done, stamps->marks.count * sizeof(*marks));
    stamps->submissions.count -= ready;
    stamps->ended_count -= ready;
    for (uint32_t i = 0; i < stamps->submissions.count; i++) {
        submissions[i] = submissions[i + ready];
        submissions[i].first_mark -= done;
    }
    if (stamps->measures_cost)
        stamps->cost_ticks += ittg_gpu_ticks_since(seen_ticks);
    ittg_gpu_clock_sync_if_due(&stamps->clock);
}

/* With a query buffer bound, GL would take our pointers for offsets into it. One that another
 * context has deleted could not be bound again, so then the results have to wait. */
static void write_without_query_buffer(struct ittg_gl_timestamps *stamps, uint32_t wanted)
{
    const struct ittg_gl_driver *driver = &stamps->driver;
    int error = errno;
    GLint buffer = 0;
    if (driver->has_query_buffer)
        driver->GetIntegerv(GL_QUERY_BUFFER_BINDING, &buffer);
    if (!buffer) {
        write_ready_spans(stamps, wanted);
    } else if (driver->IsBuffer(buffer)) {
        driver->BindBuffer(GL_QUERY_BUFFER, 0);
        write_ready_spans(stamps, wanted);
        driver->BindBuffer(GL_QUERY_BUFFER, buffer);
    }
    errno = error;
}

void ittg_gl_timestamps_collect(struct ittg_gl_timestamps *stamps, uint32_t last)
{
    if (!stamps->marks.count)
        return;
    uint32_t wanted = stamps->ended_count;
    while (wanted && (int32_t)(stamps->submissions.items[wanted - 1].work.number - last) > 0)
        wanted--;
    if (wanted)
        write_without_query_buffer(stamps, wanted);

    /* The interval is shorter at first, so that a short run has times too. */
    uint64_t now_ns = ittg_monotonic_ns(), interval_ns = (now_ns - stamps->clock.started_ns) / 2;
    stamps->due_ns =
        now_ns + (interval_ns < LONGEST_INTERVAL_NS ? interval_ns : LONGEST_INTERVAL_NS);
}

void ittg_gl_timestamps_collect_if_due(struct ittg_gl_timestamps *stamps, uint32_t last)
{
    if (stamps->marks.count && ittg_monotonic_ns() >= stamps->due_ns)
        ittg_gl_timestamps_collect(stamps, last);
}

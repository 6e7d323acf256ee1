#include "runtime/gpu_waits.h"

#include "runtime/runtime.h"

#include <sys/param.h>

/* Between two polls there is time for a few hundred `pause` instructions, or for a yield. */
#define FREE_GAP_NS 25000
/* Going to sleep and waking with cold caches may take this much CPU time more. */
#define SLEEP_COST_NS 100000
/* A longer time off the CPU may be a frame's, if the program has submitted or presented in it. */
#define SHORT_SLEEP_NS 2500000
#define LONGEST_GAP_NS 100000000

/* A loop sleeps again and again. One gap that outweighs all the rest is a frame limiter's,
 * unless the thread has plainly been spinning, and so has lost its core. */
#define GAP_TO_REST 4
#define PLAIN_SPIN_NS 100000

/* Interrupts and signal handlers count as the thread's CPU time, so a run earns room for them. */
#define CREDIT_SHARE 16
#define MAX_CREDIT_NS 1000000

#define CPU_READING_PERIOD_NS 100000
#define MAX_DOUBTS 4

/* A call that may block for longer keeps its span: there can be few of them, and a hang shows. */
#define LONGEST_QUIET_NS 100000

__thread struct ittg_gpu_polls ittg_gpu_polls;
uint32_t ittg_gpu_progress;

bool ittg_submission_write_wait(ittg_submission submission, ittg_submission awaited)
{
    struct ittg_queue_wait_record record = {ittg_submission_track(submission), (uint32_t)submission,
                                            ittg_submission_track(awaited), (uint32_t)awaited};
    if (!record.track || !record.awaited_track || record.track == record.awaited_track)
        return false;
    ittg_emit_queue_wait(&record);
    return true;
}

static uint32_t hash(uint64_t number)
{
    return (uint32_t)(number * 0x9e3779b97f4a7c15u >> 32);
}

/* The object's place in the run, or the run's count. */
static uint32_t find(const struct ittg_gpu_polls *run, uint64_t object)
{
    uint32_t i = 0;
    while (i < run->count && run->objects[i] != hash(object))
        i++;
    return i;
}

static bool is_sure(const struct ittg_gpu_polls *run)
{
    return run->count && run->repeats;
}

static bool has_waited(const struct ittg_gpu_polls *run)
{
    uint64_t rest_ns = run->last_ns - run->begin_ns - run->longest_gap_ns;
    return is_sure(run) && (run->longest_gap_ns <= GAP_TO_REST * rest_ns ||
                            (run->repeats == UINT8_MAX && rest_ns > PLAIN_SPIN_NS));
}

static void read_cpu_clock(struct ittg_gpu_polls *run, uint64_t now_ns)
{
    run->read_ns = now_ns;
    run->cpu_ns = ittg_read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
}

/* Whether the thread has only slept, or lost its core, in a gap that is too long to be free. */
static bool was_idle(struct ittg_gpu_polls *run, uint64_t now_ns, uint32_t progress)
{
    int64_t gap_ns = (int64_t)(now_ns - run->last_ns);
    if (!run->read_ns || gap_ns > LONGEST_GAP_NS ||
        (gap_ns > SHORT_SLEEP_NS && progress != run->progress))
        return false;

    /* From the last reading to the gap the thread has polled, and so has been running. */
    uint64_t cpu_before_ns = run->cpu_ns + (run->last_ns - run->read_ns);
    read_cpu_clock(run, now_ns);
    int64_t busy_ns = MIN((int64_t)(run->cpu_ns - cpu_before_ns), gap_ns);
    int64_t excess_ns = busy_ns - FREE_GAP_NS - MIN((gap_ns - busy_ns) / 4, SLEEP_COST_NS);
    if (excess_ns > run->credit_ns)
        return false;
    run->credit_ns -= (int32_t)MAX(excess_ns, 0);
    return true;
}

static void continue_run(struct ittg_gpu_polls *run, uint64_t now_ns)
{
    uint32_t progress = __atomic_load_n(&ittg_gpu_progress, __ATOMIC_RELAXED);
    uint64_t gap_ns = now_ns - run->last_ns;

    if (gap_ns > FREE_GAP_NS && !was_idle(run, now_ns, progress)) {
        run->count = 0;
        return;
    }
    run->credit_ns = (int32_t)MIN((uint64_t)run->credit_ns + gap_ns / CREDIT_SHARE, MAX_CREDIT_NS);
    run->longest_gap_ns = MAX(run->longest_gap_ns, (uint32_t)gap_ns);
    run->tight &= gap_ns < FREE_GAP_NS / 2;
    run->progress = progress;
    run->last_ns = now_ns;
}

void ittg_gpu_polls_begin(struct ittg_gpu_wait_call *wait)
{
    struct ittg_gpu_polls *run = &ittg_gpu_polls;

    if (run->count) {
        wait->repeats = find(run, wait->object) < run->count;
        continue_run(run, ittg_monotonic_ns());
    }
    wait->quiet = is_sure(run) && wait->timeout_ns <= LONGEST_QUIET_NS;
    wait->begin_ticks = run->count ? 0 : ittg_clock_now();
}

/* The CPU clock is a system call, which a program that looks once a frame soon stops paying for. */
static void start_run(struct ittg_gpu_polls *run, const struct ittg_gpu_wait_call *wait)
{
    *run = (struct ittg_gpu_polls){
        .doubts = MIN(run->doubts + 1, MAX_DOUBTS),
        .progress = __atomic_load_n(&ittg_gpu_progress, __ATOMIC_RELAXED),
        .begin_ticks = wait->begin_ticks ?: ittg_clock_now(),
        .last_ns = ittg_monotonic_ns(),
    };
    run->begin_ns = run->last_ns - wait->timeout_ns;
    if (run->doubts < MAX_DOUBTS || wait->repeats || wait->timeout_ns)
        read_cpu_clock(run, run->last_ns);
}

/* A call's own time is no part of the gap that follows it. */
static void note_return(struct ittg_gpu_polls *run, const struct ittg_gpu_wait_call *wait)
{
    if (!run->tight || wait->timeout_ns) {
        uint64_t now_ns = ittg_monotonic_ns();
        run->tight = now_ns - run->last_ns < FREE_GAP_NS / 8;
        run->last_ns = now_ns;
    }
    if (is_sure(run) && run->last_ns - run->read_ns > CPU_READING_PERIOD_NS)
        read_cpu_clock(run, run->last_ns);
}

static void note_failure(struct ittg_gpu_polls *run, const struct ittg_gpu_wait_call *wait,
                         uint32_t place)
{
    bool known = place < run->count, is_first = !run->count;

    if (is_first)
        start_run(run, wait);
    if (!known && place < ITTG_GPU_POLLED_OBJECTS)
        run->objects[run->count++] = hash(wait->object);

    /* A program that is willing to block is waiting already. */
    if (known || wait->timeout_ns)
        run->repeats += run->repeats < UINT8_MAX;
    /* It wakes from a call that timed out with caches as cold as after a sleep. */
    run->credit_ns = MAX(run->credit_ns, (int32_t)MIN(wait->timeout_ns / 4, SLEEP_COST_NS));
    if (!is_first)
        note_return(run, wait);
}

static void conclude(struct ittg_gpu_polls *run, struct ittg_gpu_wait_call *wait)
{
    wait->record = ITTG_GPU_RECORD_RUN;
    wait->begin_ticks = run->begin_ticks;
    run->doubts = 0;
    /* What happened before a pause, or in one, is not to be recorded. */
    if (ittg_run_read_control().resumed_ns > run->begin_ns) {
        wait->record = ITTG_GPU_RECORD_NOTHING;
        wait->begin_ticks = 0;
        run->count = 0;
    }
    run->begin_ns = run->last_ns;
    run->longest_gap_ns = 0;
    run->repeats = 1;
}

void ittg_gpu_polls_end(struct ittg_gpu_wait_call *wait, bool done)
{
    struct ittg_gpu_polls *run = &ittg_gpu_polls;
    uint32_t place = find(run, wait->object);

    if (!done && wait->timeout_ns <= ITTG_GPU_LONGEST_POLL_NS) {
        note_failure(run, wait, place);
    } else if (done && place < run->count) {
        if (has_waited(run))
            conclude(run, wait);
        run->count = 0;
    } else if (wait->timeout_ns > LONGEST_QUIET_NS) {
        run->count = 0;
    } else if (wait->quiet) {
        /* A loop over several objects may ask again about those that are finished. */
        wait->record = ITTG_GPU_RECORD_NOTHING;
        note_return(run, wait);
    }
}

bool ittg_gpu_wait_end_reading(struct ittg_gpu_wait_call *wait, uint64_t value)
{
    struct ittg_gpu_polls *run = &ittg_gpu_polls;
    uint32_t place = find(run, wait->object);
    uint16_t reading = (uint16_t)(hash(value) >> 16);

    wait->record = ITTG_GPU_RECORD_NOTHING;
    if (place < run->count && run->readings[place] != reading && has_waited(run))
        conclude(run, wait);
    if (wait->record == ITTG_GPU_RECORD_NOTHING) {
        place = find(run, wait->object);
        note_failure(run, wait, place);
    }
    if (place < run->count)
        run->readings[place] = reading;
    return wait->record == ITTG_GPU_RECORD_RUN;
}

void ittg_gpu_wait_write(const struct ittg_gpu_wait_call *wait, uint32_t name)
{
    struct ittg_gpu_wait_record record = {.call = name};

    if (wait->record == ITTG_GPU_RECORD_RUN) {
        record.begin_ticks = wait->begin_ticks;
        record.end_ticks = ittg_clock_now();
        /* The readings of a counter go on, as the next run. */
        ittg_gpu_polls.begin_ticks = record.end_ticks + 1;
    }
    for (uint32_t i = 0; i < wait->count; i++) {
        record.track = ittg_submission_track(wait->awaited[i]);
        record.number = (uint32_t)wait->awaited[i];
        ittg_emit_gpu_wait(&record);
    }
    if (!wait->count)
        ittg_emit_gpu_wait(&record);
}

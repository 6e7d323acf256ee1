/*
 * Records what a program's calls wait for on the GPU, for any graphics API, and tells a run of
 * polls from a program that looks now and then. A producer wraps each call that waits or polls:
 *
 *     ittg_gpu_wait_begin; begin the span, unless the wait is quiet; call the driver;
 *     ittg_gpu_wait_end; if that is true, ittg_gpu_wait_add for each submission;
 *     ittg_gpu_wait_write_call; end the span; ITTG_GPU_WAIT_WRITE_RUN.
 *
 * A run is a series of polls that fail, with next to no CPU time between them, and ends when one of
 * the objects that failed succeeds. Each thread has its own, and nothing here takes a lock.
 */
#ifndef ITTG_RUNTIME_GPU_WAITS_H
#define ITTG_RUNTIME_GPU_WAITS_H

#include "runtime/emit.h"
#include "util/atomic.h"

/* A queue's track above the number of its SUBMIT record, in one word so that threads can share it
 * atomically. Zero is no work at all. */
typedef ittg_aligned_u64 ittg_submission;

static inline ittg_submission ittg_submission_of(uint32_t track, uint32_t number)
{
    return track && number ? (uint64_t)track << 32 | number : 0;
}

static inline uint32_t ittg_submission_track(ittg_submission submission)
{
    return (uint32_t)(submission >> 32);
}

/* Stands in for a submission where it is the display that signals. */
#define ITTG_SUBMISSION_DISPLAY ((ittg_submission)ITTG_GPU_WAIT_FOR_DISPLAY)

/* Writes that the first does not start until the second is finished. False if that says nothing,
 * because the second is no work or is on the same queue. */
bool ittg_submission_write_wait(ittg_submission submission, ittg_submission awaited);

/* A call with a longer timeout is a wait by itself, and never one of a run of polls. */
#define ITTG_GPU_LONGEST_POLL_NS UINT64_C(100000000)

#define ITTG_GPU_AWAITED_QUEUES 16u
#define ITTG_GPU_POLLED_OBJECTS 6u

/* One call, on its caller's stack. */
struct ittg_gpu_wait_call {
    uint64_t object; /* Any number for what it waits for; zero if it cannot be a poll. */
    uint64_t timeout_ns;
    uint64_t begin_ticks; /* Once it has ended a run, they are the run's. */
    bool repeats;         /* The thread's run of polls has asked about this object before. */
    bool quiet;           /* It is too far into a run to be worth a span. */
    enum {
        ITTG_GPU_RECORD_NOTHING,
        ITTG_GPU_RECORD_CALL,
        ITTG_GPU_RECORD_RUN,
    } record;
    uint32_t count;
    ittg_submission awaited[ITTG_GPU_AWAITED_QUEUES]; /* The newest of each queue. */
};

/* The thread's run of polls. It is small, since initial-exec storage is scarce. */
extern __thread struct ittg_gpu_polls {
    uint8_t count;   /* Of `objects`. Zero if there is no run. */
    uint8_t repeats; /* How often an object has failed again, or a call timed out. It saturates. */
    uint8_t doubts;  /* How many runs in a row have come to nothing. */
    bool tight;      /* Its polls are so quick that one reading of the clock serves for each. */
    uint32_t progress;
    int32_t credit_ns; /* This much CPU time may yet go astray, as in an interrupt. */
    uint32_t longest_gap_ns;
    uint32_t objects[ITTG_GPU_POLLED_OBJECTS];
    uint16_t readings[ITTG_GPU_POLLED_OBJECTS];
    uint64_t begin_ticks, begin_ns, last_ns;
    uint64_t read_ns, cpu_ns; /* The last reading of the thread's CPU clock; zero for none. */
} ittg_gpu_polls __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* It changes whenever any thread submits or presents. */
extern __attribute__((visibility("hidden"))) uint32_t ittg_gpu_progress;

/* The thread does something that a thread which only waits would not. */
static inline void ittg_gpu_polls_interrupt(void)
{
    ittg_gpu_polls.count = 0;
}

/* Call this for a submit or a present. Only change counts, so a lost addition does no harm. */
static inline void ittg_gpu_polls_note_progress(void)
{
    ittg_gpu_polls_interrupt();
    __atomic_store_n(&ittg_gpu_progress, __atomic_load_n(&ittg_gpu_progress, __ATOMIC_RELAXED) + 1,
                     __ATOMIC_RELAXED);
}

/* These two are the slow paths of what follows. */
void ittg_gpu_polls_begin(struct ittg_gpu_wait_call *wait);
void ittg_gpu_polls_end(struct ittg_gpu_wait_call *wait, bool done);

static inline bool ittg_gpu_wait_may_poll(const struct ittg_gpu_wait_call *wait)
{
    return wait->object && (wait->timeout_ns <= ITTG_GPU_LONGEST_POLL_NS || ittg_gpu_polls.count);
}

/* A call that only asks has a timeout of zero. */
static inline void ittg_gpu_wait_begin(struct ittg_gpu_wait_call *wait, uint64_t object,
                                       uint64_t timeout_ns)
{
    wait->object = object;
    wait->timeout_ns = timeout_ns;
    wait->repeats = wait->quiet = false;
    wait->count = 0;
    if (ittg_gpu_wait_may_poll(wait))
        ittg_gpu_polls_begin(wait);
}

/* True if the call has waited for what it asked about, which the producer must then add. */
static inline bool ittg_gpu_wait_end(struct ittg_gpu_wait_call *wait, bool done)
{
    wait->record = done ? ITTG_GPU_RECORD_CALL : ITTG_GPU_RECORD_NOTHING;
    if (!ittg_gpu_wait_may_poll(wait))
        return done && wait->timeout_ns;
    ittg_gpu_polls_end(wait, done);
    return wait->record == ITTG_GPU_RECORD_RUN ||
           (wait->record == ITTG_GPU_RECORD_CALL && wait->timeout_ns);
}

/* Takes its place for a call that reads a counter, and so does not say which value the program
 * wants. Each change ends a run, and begins the next. */
bool ittg_gpu_wait_end_reading(struct ittg_gpu_wait_call *wait, uint64_t value);

static inline void ittg_gpu_wait_add(struct ittg_gpu_wait_call *wait, ittg_submission submission)
{
    uint32_t i = 0;
    if (!submission)
        return;
    while (i < wait->count &&
           ittg_submission_track(wait->awaited[i]) != ittg_submission_track(submission))
        i++;
    if (i < wait->count && submission > wait->awaited[i])
        wait->awaited[i] = submission;
    else if (i == wait->count && i < ITTG_GPU_AWAITED_QUEUES)
        wait->awaited[wait->count++] = submission;
}

/* With no submission, the record says that none held the call up. */
void ittg_gpu_wait_write(const struct ittg_gpu_wait_call *wait, uint32_t name);

/* Call this within the call's span, if it has one. */
static inline void ittg_gpu_wait_write_call(const struct ittg_gpu_wait_call *wait)
{
    if (wait->record == ITTG_GPU_RECORD_CALL)
        ittg_gpu_wait_write(wait, 0);
}

/* Call this after the span, so that the run encloses it. The name is evaluated only if needed. */
#define ITTG_GPU_WAIT_WRITE_RUN(wait, name) \
    ((wait)->record == ITTG_GPU_RECORD_RUN ? ittg_gpu_wait_write(wait, name) : (void)0)

#endif

#include "runtime/thread_times.h"

#include "capture/format_frames.h"
#include "runtime/guest.h"
#include "runtime/system.h"
#include "runtime/thread.h"

#include <stdlib.h>

/* The time spent queued is in a file, which costs many times as much as the clock. It cannot
 * have grown by more than the time off the CPU, so it is read only once that is this much. */
#define NOTABLE_NS 1000000

/* Longer than the system calls take by themselves. */
#define READING_NS 100000

static __thread struct {
    uint64_t due_ns;
    uint64_t off_cpu_ns; /* When the file was last read. Its origin means nothing. */
    uint64_t queued_ns;
} last __attribute__((tls_model("initial-exec")));

/* Two readings may come together after a quiet time, so that a short frame has both its edges. */
static bool is_due(uint64_t now_ns)
{
    if (now_ns < last.due_ns)
        return false;
    bool was_quiet = now_ns - last.due_ns > ITTG_THREAD_TIMES_PERIOD_NS;
    last.due_ns = was_quiet ? now_ns : last.due_ns + ITTG_THREAD_TIMES_PERIOD_NS;
    return true;
}

/* The total at `edge_ns`. The file holds the time run, the time queued, and a count of turns. */
static uint64_t read_queued_ns(uint64_t edge_ns)
{
    char text[64], *rest;

    ittg_read_small_file("/proc/thread-self/schedstat", text, sizeof(text));
    strtoull(text, &rest, 10);
    uint64_t queued_ns = strtoull(rest, &rest, 10);
    if (!strtoull(rest, NULL, 10)) /* No file, or a kernel that keeps no such figures. */
        return ITTG_QUEUED_UNKNOWN;

    /* Reading the CPU clock can end the thread's turn. That wait belongs to the next frame. */
    uint64_t since_ns = ittg_monotonic_ns() - edge_ns;
    return since_ns > READING_NS && since_ns < queued_ns ? queued_ns - since_ns : queued_ns;
}

void ittg_thread_times_note(uint64_t ticks)
{
    uint64_t now_ns = ittg_monotonic_ns();
    if (!is_due(now_ns))
        return;

    ITTG_AS_GUEST;
    struct timespec running;
    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &running) != 0)
        return;
    struct ittg_thread_times_record times = {
        .ticks = ticks,
        .running_ns = (uint64_t)running.tv_sec * 1000000000 + (uint64_t)running.tv_nsec,
    };
    uint64_t off_cpu_ns = now_ns - times.running_ns;
    if (last.queued_ns != ITTG_QUEUED_UNKNOWN &&
        (int64_t)(off_cpu_ns - last.off_cpu_ns) > NOTABLE_NS) {
        last.off_cpu_ns = off_cpu_ns;
        last.queued_ns = read_queued_ns(now_ns);
    }
    times.queued_ns = last.queued_ns;
    ittg_thread_put(&(struct ittg_record){(enum ittg_record_kind)ITTG_RECORD_THREAD_TIMES,
                                          {{&times, sizeof(times)}}},
                    0, 0);
}

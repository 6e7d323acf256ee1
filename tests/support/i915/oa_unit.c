/*
 * The OA unit. Its counters are functions of CLOCK_MONOTONIC, so a test can work out what any
 * moment should show, and reports are made when they are read.
 *
 * The GPU runs at 1 GHz. It is busy for `burst_percent` in the first `burst_ns` of each
 * `cycle_ns`, and for `busy_percent` otherwise. Its timestamps run 0.05% fast.
 */
#include "tests/support/i915/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <i915_drm.h>
#include <string.h>
#include <sys/file.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define DRIFT 1.0005L
#define REGISTER_MASK ((UINT64_C(1) << 36) - 1)
#define POLL_NS 5000000
#define HASWELL_FORMAT 5
#define DG2_FORMAT 12
#define REPORT_WORDS 64
#define TIMER_REASON (1u << 19)
#define SWITCH_REASON (1u << 22)
#define CONTEXT_VALID (1u << 16 | 1u << 25)

/* A wrap this soon after `wrap_from_ns` is within any recording. */
#define WRAP_AFTER_NS 100000000

struct clock {
    long double ticks_per_ns; /* Of the command streamer. */
    uint64_t wrap_ns;
    int64_t jump_ticks;
};

static struct {
    int descriptor, lock;
    int gpu, format;
    struct clock clock;
    uint64_t ratio, period_ticks, next_ticks, reports;
    uint64_t cycle_ns, burst_ns, burst_percent, busy_percent, eu_count;
    uint64_t lose_report_at, lose_buffer_at, switches, test_error;
    uint64_t fail_at, read_errno, is_silent;
    bool has_told_of_lost_reports;
} stream = {.descriptor = -1, .lock = -1};

/* The register passes through zero at wrap_ns. Ticks here are a lap ahead, to stay positive. */
static struct clock clock_of(int gpu)
{
    return (struct clock){DRIFT * setting(gpu, "streamer_hz") / 1e9L,
                          (uint64_t)setting(gpu, "wrap_from_ns") + WRAP_AFTER_NS,
                          setting(gpu, "clock_jump_ticks")};
}

static long double ticks_at(const struct clock *clock, uint64_t ns)
{
    return REGISTER_MASK + 1 + (int64_t)(ns - clock->wrap_ns) * clock->ticks_per_ns;
}

uint64_t streamer_ticks(int gpu, uint64_t ns)
{
    /* Reading the settings is slow, and must not widen the caller's correlation. */
    struct clock clock = stream.descriptor >= 0 ? stream.clock : clock_of(gpu);
    return ((uint64_t)ticks_at(&clock, ns) + clock.jump_ticks) & REGISTER_MASK;
}

static uint64_t ns_at(uint64_t report_ticks)
{
    long double ticks = (long double)report_ticks / stream.ratio - (REGISTER_MASK + 1);
    return stream.clock.wrap_ns + (int64_t)(ticks / stream.clock.ticks_per_ns);
}

static uint64_t busy_clocks_at(uint64_t ns)
{
    uint64_t cycle_ns = stream.cycle_ns ?: 1, into_ns = ns % cycle_ns;
    uint64_t bursts_ns =
        ns / cycle_ns * stream.burst_ns + (into_ns < stream.burst_ns ? into_ns : stream.burst_ns);
    return (bursts_ns * stream.burst_percent + (ns - bursts_ns) * stream.busy_percent) / 100;
}

static void set_a(uint32_t *report, unsigned number, uint64_t value)
{
    bool is_narrow = stream.format == DG2_FORMAT && (number < 4 || (number >= 24 && number < 28));

    report[(stream.format == HASWELL_FORMAT ? 3 : 4) + number] = (uint32_t)value;
    if (stream.format != HASWELL_FORMAT && !is_narrow)
        ((uint8_t *)report)[160 + number] = (uint8_t)(value >> 32);
}

static void fill_report(uint32_t *report, uint64_t ticks, uint32_t reason)
{
    /* Sixths of the clock, as the set TestOa routes them. */
    static const uint64_t b_sixths[] = {0, 6, 6, 3, 2, 2, 1, 4};
    uint64_t clocks = ns_at(ticks), busy = busy_clocks_at(clocks);

    memset(report, 0, REPORT_WORDS * sizeof(*report));
    report[0] = reason | CONTEXT_VALID;
    report[1] = (uint32_t)(ticks + stream.clock.jump_ticks * stream.ratio);
    for (unsigned i = 0; i < 8; i++)
        report[48 + i] = (uint32_t)(clocks * (b_sixths[i] + (i == 3) * stream.test_error) / 6);
    if (stream.format == HASWELL_FORMAT) {
        set_a(report, 41, busy);
        report[56 + 2] = (uint32_t)clocks;
        return;
    }
    report[2] = 1;
    report[3] = (uint32_t)clocks;
    set_a(report, 0, busy);
    set_a(report, 1, busy / 1000);
    set_a(report, 7, busy * stream.eu_count / 2);
}

bool is_stream(int descriptor)
{
    struct itimerspec timer;
    return descriptor == stream.descriptor && timerfd_gettime(descriptor, &timer) == 0;
}

int open_stream(int gpu, unsigned exponent)
{
    if (is_stream(stream.descriptor))
        return fail_with(EBUSY);
    if (stream.lock >= 0)
        close(stream.lock);
    stream.lock = open_in_machine(O_RDONLY, "gpu%d/topology", gpu);
    if (flock(stream.lock, LOCK_EX | LOCK_NB) != 0)
        return fail_with(EBUSY);

    stream.gpu = gpu;
    stream.format = (int)setting(gpu, "format");
    stream.clock = clock_of(gpu);
#define READ_SETTING(name) stream.name = (uint64_t)setting(gpu, #name)
    READ_SETTING(cycle_ns);
    READ_SETTING(burst_ns);
    READ_SETTING(burst_percent);
    READ_SETTING(busy_percent);
    READ_SETTING(eu_count);
    READ_SETTING(lose_report_at);
    READ_SETTING(lose_buffer_at);
    READ_SETTING(switches);
    READ_SETTING(test_error);
    READ_SETTING(fail_at);
    READ_SETTING(read_errno);
    READ_SETTING(is_silent);
    stream.ratio = (uint64_t)setting(gpu, "clock_ratio");
    stream.period_ticks = UINT64_C(2) << exponent;
    stream.next_ticks = (uint64_t)ticks_at(&stream.clock, now_ns()) * stream.ratio;
    stream.reports = 0;
    stream.has_told_of_lost_reports = false;

    stream.descriptor = timerfd_create(CLOCK_MONOTONIC, TFD_NONBLOCK | TFD_CLOEXEC);
    timerfd_settime(stream.descriptor, 0, &(struct itimerspec){{0, POLL_NS}, {0, POLL_NS}}, NULL);
    return stream.descriptor;
}

struct sample {
    struct drm_i915_perf_record_header head;
    uint32_t report[REPORT_WORDS];
};

static size_t put_sample(char *to, uint64_t ticks, uint32_t reason)
{
    struct sample sample = {.head = {DRM_I915_PERF_RECORD_SAMPLE, 0, sizeof(sample)}};
    fill_report(sample.report, ticks, reason);
    memcpy(to, &sample, sizeof(sample));
    return sizeof(sample);
}

static size_t put_loss(char *to, uint32_t type)
{
    struct drm_i915_perf_record_header head = {type, 0, sizeof(head)};
    memcpy(to, &head, sizeof(head));
    return sizeof(head);
}

/* The kernel learns of them from a status bit, which it reports ahead of all that is buffered. */
static size_t tell_of_lost_reports(char *to, uint64_t visible_ns)
{
    uint64_t periods_ahead = stream.lose_report_at - stream.reports - 1;

    if (!stream.lose_report_at || stream.has_told_of_lost_reports ||
        ns_at(stream.next_ticks + periods_ahead * stream.period_ticks) > visible_ns)
        return 0;
    stream.has_told_of_lost_reports = true;
    return put_loss(to, DRM_I915_PERF_RECORD_OA_REPORT_LOST);
}

/* The records of one period. A loss takes the place of 5 or 50. */
static size_t put_period(char *to)
{
    stream.reports++;
    if (stream.reports == stream.lose_report_at) {
        stream.next_ticks += 5 * stream.period_ticks;
        return 0;
    }
    if (stream.reports == stream.lose_buffer_at) {
        stream.next_ticks += 50 * stream.period_ticks;
        return put_loss(to, DRM_I915_PERF_RECORD_OA_BUFFER_LOST);
    }

    size_t used = 0;
    if (stream.switches && stream.reports > 1) {
        used += put_sample(to, stream.next_ticks - stream.period_ticks / 2, SWITCH_REASON);
        used += put_sample(to + used, stream.next_ticks, SWITCH_REASON);
    }
    used += put_sample(to + used, stream.next_ticks, TIMER_REASON);
    stream.next_ticks += stream.period_ticks;
    return used;
}

ssize_t read_stream(void *buffer, size_t size)
{
    /* Reports can be read once the kernel's timer has found them. */
    uint64_t visible_ns = now_ns() / POLL_NS * POLL_NS;
    size_t used = 0, most = 3 * sizeof(struct sample);

    if (stream.read_errno && stream.reports >= stream.fail_at) {
        int error = (int)stream.read_errno;
        stream.read_errno = error == EINTR ? 0 : stream.read_errno;
        return fail_with(error);
    }
    if (size < most)
        return fail_with(ENOSPC);
    used += tell_of_lost_reports(buffer, visible_ns);
    while (!stream.is_silent && size - used >= most && ns_at(stream.next_ticks) <= visible_ns)
        used += put_period((char *)buffer + used);
    if (used)
        return (ssize_t)used;

    stream.clock = clock_of(stream.gpu);
    return fail_with(EAGAIN);
}

/*
 * game-at-60 FRAMES: a game of four threads at 60 fps, whose own time is known exactly.
 *
 * Its work runs until it has had a set time on a core, and leaves out every interruption of over a
 * microsecond. So a core that changes speed changes nothing, while each signal, pre-emption and
 * hook adds to the frame. After a second to settle it plays FRAMES frames, and prints, in
 * nanoseconds, its own CPU time and its parent's for a frame, and then each frame's critical path.
 */
#include "runtime/clock.h"
#include "tests/corpus/c/gate.h"
#include "tests/corpus/engine/renderer.h"
#include "tests/corpus/engine/work.h"
#include "util/time.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PERIOD_NS (1000000000 / 60)
#define SETTLING_FRAMES 60
#define CALIBRATION_US 100000
#define LONGEST_STEP_NS 1000
#define AUDIO_PERIOD_US 5000

/* Game and Render each run this many systems, and each system takes this many locks. */
#define SYSTEMS 20
#define LOCKS 50

static double ticks_per_ns;
static int frames;
static uint64_t *began_ns, *ended_ns;
static struct gate job_queued, job_done, simulated;

/* Where it can, it keeps clear of libc, whose clock a tracer may hook. */
static uint64_t ticks(void)
{
    uint64_t cycles = ittg_clock_cycles();
    return cycles ? cycles : ittg_monotonic_ns();
}

static void calibrate(void)
{
    uint64_t from_ns = ittg_monotonic_ns(), from_ticks = ticks();
    usleep(CALIBRATION_US);
    uint64_t to_ns = ittg_monotonic_ns(), to_ticks = ticks();
    ticks_per_ns = (double)(to_ticks - from_ticks) / (double)(to_ns - from_ns);
}

/* What one call overshoots, the next makes up for. */
NAMED static void compute(double ns)
{
    static _Thread_local double owed_ticks;
    owed_ticks += ns * ticks_per_ns;
    for (uint64_t before = ticks(), state = before; owed_ticks > 0;) {
        for (int i = 0; i < 100; i++)
            state = (state ^ state >> 29) * UINT64_C(6364136223846793005);
        work_keep(state);
        uint64_t after = ticks();
        if ((double)(after - before) < LONGEST_STEP_NS * ticks_per_ns)
            owed_ticks -= (double)(after - before);
        before = after;
    }
}

/* Systems differ in depth, so that there are many stacks to unwind. */
NAMED static void run_system(int depth, pthread_mutex_t *locks, double ns)
{
    char locals[256];
    if (depth > 0) {
        run_system(depth - 1, locks, ns);
    } else {
        for (int i = 0; i < LOCKS; i++) {
            pthread_mutex_lock(&locks[i]);
            compute(ns / LOCKS);
            pthread_mutex_unlock(&locks[i]);
        }
    }
    work_keep((uintptr_t)locals);
}

static void run_systems(double ms)
{
    static _Thread_local pthread_mutex_t locks[SYSTEMS][LOCKS];
    for (int i = 0; i < SYSTEMS; i++)
        run_system(i, locks[i], ms * 1e6 / SYSTEMS);
}

static void *run_jobs(void *unused)
{
    (void)unused;
    for (;;) {
        gate_wait(&job_queued);
        compute(1e6);
        gate_post(&job_done);
    }
    return NULL;
}

static void *mix_audio(void *unused)
{
    (void)unused;
    for (;;)
        usleep(AUDIO_PERIOD_US);
    return NULL;
}

static void *render(void *unused)
{
    (void)unused;
    for (int frame = 0; frame < frames; frame++) {
        gate_wait(&simulated);
        run_systems(4);
        renderer_draw();
        ended_ns[frame] = ittg_monotonic_ns();
    }
    renderer_close();
    return NULL;
}

/* The path is 4 ms here, four rounds of 1 ms in which it waits for a job, and 4 ms on Render. */
static void simulate(void)
{
    run_systems(4);
    for (int i = 0; i < 4; i++) {
        gate_post(&job_queued);
        compute(0.5e6);
        gate_wait(&job_done);
    }
    gate_post(&simulated);
}

static void sleep_until(uint64_t ns)
{
    const struct timespec deadline = {ns / 1000000000, ns % 1000000000};
    CHECK(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == 0);
}

static double cpu_ns(pid_t process)
{
    clockid_t clock;
    CHECK(clock_getcpuclockid(process, &clock) == 0);
    return (double)ittg_read_clock_ns(clock);
}

int main(int argc, char **argv)
{
    const int counted = argc == 2 ? atoi(argv[1]) : 0;
    if (counted < 1)
        errx(2, "usage: %s FRAMES", argv[0]);
    frames = SETTLING_FRAMES + counted;
    began_ns = calloc(frames, sizeof(*began_ns));
    ended_ns = calloc(frames, sizeof(*ended_ns));
    CHECK(began_ns && ended_ns);
    calibrate();
    gate_open(&job_queued, GATE_SEMAPHORE);
    gate_open(&job_done, GATE_FUTEX);
    gate_open(&simulated, GATE_CONDITION);
    start_thread("Worker", run_jobs, NULL);
    start_thread("Audio", mix_audio, NULL);
    pthread_t renderer = start_thread("Render", render, NULL);

    double own_ns = 0, parents_ns = 0;
    const uint64_t start_ns = ittg_monotonic_ns();
    for (int frame = 0; frame < frames; frame++) {
        if (frame == SETTLING_FRAMES) {
            own_ns = -cpu_ns(getpid());
            parents_ns = -cpu_ns(getppid());
        }
        began_ns[frame] = ittg_monotonic_ns();
        simulate();
        sleep_until(start_ns + (frame + UINT64_C(1)) * PERIOD_NS);
    }
    own_ns += cpu_ns(getpid());
    parents_ns += cpu_ns(getppid());
    pthread_join(renderer, NULL);

    printf("cpu %.0f %.0f\n", own_ns / counted, parents_ns / counted);
    for (int frame = SETTLING_FRAMES; frame < frames; frame++)
        printf("path %" PRIu64 "\n", ended_ns[frame] - began_ns[frame]);
    return 0;
}

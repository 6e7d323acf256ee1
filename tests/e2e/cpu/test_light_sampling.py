"""What plain `record` samples, with no option, as a user who is not root."""

import platform
import re
import signal
import time
from pathlib import Path

import pytest
from pytest import approx

from cpu_apps import NOBODY, SPINNER, by_name, copy_plugins, source_line
from harness import ITT_TRACE, record, run, started, summary, table, wait_for
from sampler_records import CLOCK_SPIN, LOCK, PLACE, SPIN, THREAD, SamplerRecords, functions

MS = 1000000
OLD_KERNEL = ["setarch", "--uname-2.6"]

reads_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86 code is read")


@pytest.fixture
def plain(tree, open_folder):
    def record_as_nobody(program, *arguments, before=(), options=()):
        path = program if "/" in program else tree / "bin" / program
        return run(*before, tree / "bin/itt-trace", "record", *options, "--", path, *arguments,
                   **NOBODY)
    return record_as_nobody


def build(source, *flags, compiler="gcc", language="c"):
    run(compiler, "-O2", "-g", "-D_GNU_SOURCE", f"-x{language}", "-", *flags, "-o", "app",
        input=source)
    return "./app"


def catches_the_timers_signal(status):
    return bool(int(re.search(r"SigCgt:\t(\w+)", status)[1], 16) >> signal.SIGURG - 1 & 1)


@pytest.mark.parametrize("refused", [False, True])
def test_the_hot_function_is_named_without_a_word(plain, tree, refused):
    result = plain("cpu-spinner", "frames", before=[tree / "bin/no-perf"] * refused)
    assert "warning" not in result.stderr + run(ITT_TRACE, "report", "capture.bin").stderr
    assert list(by_name("hotspots"))[:2] == ["heavy", "light"]
    assert "BURN(210)" in source_line(table("lines")[0])
    assert {row["running_ns"] for row in table("threads")} == {None}


def test_time_in_the_kernel_counts_for_the_function_that_entered_it(plain):
    plain("cpu-spinner", "system_calls")
    assert by_name("hotspots")["in_kernel"]["total_ns"] / MS == approx(600, rel=0.25)


def test_causes_off_leaves_the_program_alone_and_sample_still_works():
    show = ["cat", "/proc/self/status", "/proc/self/maps"]
    assert catches_the_timers_signal(record(*show).stdout)
    shown = record(*show, options=["--causes", "off"]).stdout
    assert not catches_the_timers_signal(shown)
    assert not re.search("libitt_trace_(timer|waits)", shown)

    record(SPINNER, "recursion", options=["--causes", "off"])
    assert summary()["events"] == 0
    record(SPINNER, "paused", options=["--causes", "off", "--sample"])
    records = SamplerRecords()
    assert records.samples and not records.waits


def test_a_kernel_whose_timers_interrupt_calls_gets_no_timer(plain, tree):
    assert not catches_the_timers_signal(plain("/bin/cat", "/proc/self/status",
                                               before=OLD_KERNEL).stdout)
    result = plain("cpu-spinner", "frames", before=[*OLD_KERNEL, tree / "bin/no-perf"])
    assert "warning" not in result.stderr and table("hotspots") == []
    assert "No stack was sampled" in run(ITT_TRACE, "report", "capture.bin").stderr


@pytest.mark.hardware
def test_such_a_kernel_is_sampled_by_perf_events(plain):
    plain("cpu-spinner", "frames", before=OLD_KERNEL)
    if "No stack was sampled" in run(ITT_TRACE, "report", "capture.bin").stderr:
        pytest.skip("this system refuses perf events")
    assert table("hotspots")[0]["name"] == "heavy"
    assert {row["running_ns"] for row in table("threads")} == {None}


def test_a_capability_for_counters_does_not_hide_the_samples():
    run("unshare", "--map-user=1", "--keep-caps", ITT_TRACE, "record", SPINNER, "recursion")
    assert table("hotspots")[0]["name"] == "heavy"


def test_a_program_that_draws_nothing_is_told_so_and_keeps_its_samples():
    stderr = record(SPINNER, "recursion").stderr
    assert "no frame or task was captured: no process used Vulkan, GL or the ITT API" in stderr
    assert "capture.bin has only samples and waits" in stderr and "--sample" not in stderr
    assert "`itt-trace report capture.bin`" in stderr
    assert "heavy" in run(ITT_TRACE, "report", "capture.bin").stdout


def test_the_timer_stops_when_the_recording_has_finished():
    program = build("""
        #include <stdio.h>
        #include <unistd.h>
        int main(void) { printf("%d\\n", getpid()); fflush(stdout); for (;;) {} }""")
    with started(ITT_TRACE, "record", "--paused", "--duration", "50ms", program) as process:
        timers = Path(f"/proc/{int(process.stdout.readline())}/timers")
        assert f"signal: {signal.SIGURG:d}/" in timers.read_text()
        run(ITT_TRACE, "control", "capture.bin", "resume")
        wait_for(lambda: timers.read_text() == "")


def test_each_function_has_its_origin(plain):
    plain(build("""
        #include <algorithm>
        #include <cstdlib>
        #include <ctime>
        #include <vector>
        extern "C" unsigned long crc32(unsigned long, const void *, unsigned);
        namespace game { __attribute__((noinline)) void step(std::vector<int> &values) {
            std::generate(values.begin(), values.end(), rand);
            std::sort(values.begin(), values.end());
            for (int i = 0; i < 100; i++) crc32(0, values.data(), 4 * values.size());
        } }
        int main() { std::vector<int> v(50000); while (clock() < 300000) game::step(v); }""",
                "-l:libz.so.1", compiler="clang++", language="c++"))
    places = SamplerRecords().places.values()

    def origins(pattern):
        return {place.origin for place in places if re.match(pattern, place.function or "")}

    assert origins("main$|game::step") == {"program"}
    assert origins("crc32") == {"library"}
    assert origins("void std::__intro") == origins("_start$") == {"runtime"}
    assert {place.origin for place in places if place.module == "libc.so.6"} == {"runtime"}
    assert {place.module for place in places if place.line} == {"app"}


def test_a_game_may_write_over_its_library_and_be_rebuilt_while_it_runs():
    copy_plugins("sampled")
    record(build("""
        #include <dlfcn.h>
        #include <stdlib.h>
        #include <time.h>
        #include <unistd.h>
        __attribute__((noinline)) void at_last(void) {
            for (clock_t end = clock() + 150000; clock() < end;)
                for (volatile int i = 0; i < 100000; i++) {}
        }
        static int play(const char *then) {
            void *plugin = dlopen("./first.so", RTLD_NOW);
            ((void (*)(void))dlsym(plugin, "run"))();
            usleep(400000);
            return dlclose(plugin) || system(then);
        }
        int main(void) {
            int failed = play("cat second.so > first.so") || !dlopen("libz.so.1", RTLD_NOW) ||
                         play(": > first.so; rm app");
            at_last();
            return failed;
        }"""))
    rows = by_name("hotspots")
    assert min(rows[name]["self_ns"] for name in ("in_first", "in_second", "at_last")) > 50 * MS


def test_threads_that_come_and_go_cannot_fill_a_ring():
    program = build("""
        #include <pthread.h>
        #include <time.h>
        static void *sleep_once(void *unused) {
            return (void *)(long)nanosleep(&(struct timespec){0, 30000}, 0);
        }
        __attribute__((noinline)) void at_last(void) {
            for (clock_t end = clock() + 100000; clock() < end;)
                for (volatile int i = 0; i < 100000; i++) {}
        }
        int main(void) {
            for (int i = 0; i < 6000; i++) {
                pthread_t thread;
                pthread_create(&thread, 0, sleep_once, 0);
                pthread_join(thread, 0);
            }
            at_last();
        }""")
    record(program, options=["--ring", "1M"])
    records = SamplerRecords()
    defined = [payload for kind, payload in records.records if kind in (PLACE, THREAD)]
    assert sum(map(len, defined)) < 256 << 10
    assert by_name("hotspots")["at_last"]["self_ns"] > 50 * MS
    assert "short of room" in run(ITT_TRACE, "report", "capture.bin").stderr


# ---- Spinning ----

def spins_of(records, thread):
    """By kind, the share of the thread's samples that fall in its spins."""
    times = [sample.ns for sample in records.samples if sample.thread == thread]
    waits = [wait for wait in records.waits if wait.thread == thread]
    assert len(times) > 15
    return tuple(sum(any(wait.kind == kind and wait.begin_ns <= ns <= wait.end_ns for wait in waits)
                     for ns in times) / len(times) for kind in (SPIN, CLOCK_SPIN))


@reads_x86
def test_spinning_is_waiting(plain):
    plain("cpu-loops", "pauses", "loads", "yields", "polls_clock", "limits")
    records = SamplerRecords()
    for thread in "pauses", "loads", "yields":
        assert spins_of(records, thread) == (approx(1, abs=0.2), 0), thread
    assert spins_of(records, "polls_clock") == (0, approx(1, abs=0.2))
    assert spins_of(records, "limits") == (0, approx(0.5, abs=0.35))
    for wait in records.waits:
        assert wait.kind not in (SPIN, CLOCK_SPIN) or wait.thread in functions(wait.stack)


def test_work_is_not_taken_for_spinning(plain):
    loops = ["counts", "multiplies", "chases", "exchanges", "times_work", "calls_kernel",
             "uses_cpu_time"]
    plain("cpu-loops", *loops)
    records = SamplerRecords()
    assert {loop: spins_of(records, loop) for loop in loops} == dict.fromkeys(loops, (0, 0))


# ---- Waits ----

def waits_in(function, records):
    return [wait for wait in records.waits if function in functions(wait.stack or [])]


def test_a_static_lock_has_its_symbol_and_equal_waits_share_a_stack(plain):
    plain(build("""
        #include <pthread.h>
        #include <stdlib.h>
        #include <unistd.h>
        #define APART __attribute__((noinline))
        pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
        struct { char before[64]; pthread_mutex_t lock; } world;
        APART static void *take(void *lock) {
            pthread_setname_np(pthread_self(), "Only waits");
            pthread_mutex_lock(lock);
            pthread_mutex_unlock(lock);
            return (void *)(long)usleep(100000);
        }
        APART void nap(void) { usleep(1000); __asm__ volatile(""); }
        int main(void) {
            pthread_mutex_t *locks[] = {&cache_lock, &world.lock, calloc(1, sizeof(cache_lock))};
            for (int i = 0; i < 3; i++) {
                pthread_t thread;
                pthread_mutex_lock(locks[i]);
                pthread_create(&thread, 0, take, locks[i]);
                for (int j = 0; j < 100; j++) nap();
                pthread_mutex_unlock(locks[i]);
                pthread_join(thread, 0);
            }
        }"""))
    records = SamplerRecords()
    locks = [wait for wait in waits_in("take", records) if wait.kind == LOCK]
    assert [wait.name for wait in locks] == ["cache_lock", "world+0x40", None]
    assert {wait.thread for wait in locks} == {"Only waits"}
    hook, caller = functions(locks[0].stack)[:2]
    assert "pthread_mutex_lock" in hook and caller == "take"

    naps = waits_in("nap", records)
    assert len(naps) == 300 and all("main" in functions(wait.stack) for wait in naps)
    assert sum("nap" in functions(stack) for stack in records.stacks.values()) <= 3


def test_a_wait_is_cut_at_a_pause():
    program = build("""
        #include <stdio.h>
        #include <unistd.h>
        __attribute__((noinline)) int listens(void) { char byte; return read(0, &byte, 1) != 1; }
        int main(void) { puts("ready"); fflush(stdout); return listens() || usleep(100000); }""")
    with started(ITT_TRACE, "record", program) as process:
        assert process.stdout.readline() == "ready\n"
        times = []
        for action in "pause", "resume":
            time.sleep(0.2)
            times.append(time.monotonic_ns())
            run(ITT_TRACE, "control", "capture.bin", action)
            times.append(time.monotonic_ns())
        process.communicate("x")
    before, after = waits_in("listens", SamplerRecords())
    assert before.begin_ns < times[0] < before.end_ns < times[1]
    assert times[2] < after.begin_ns < times[3] < after.end_ns

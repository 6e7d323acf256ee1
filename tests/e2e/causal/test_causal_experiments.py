"""`itt-trace causal` on real programs. Load moves the gains of those with several busy threads, so
only the benchmark checks their size. Unsure results are tested in test_causal_methods.py."""

import json
import os
import re
import signal
import statistics
import sys
import time
from pathlib import Path

import pytest

from coz_viewer import plotted
from cpu_apps import NOBODY
from harness import (BUILD, DEMO, ITT_TRACE, SOURCE, TEST_PROGRAMS, record, run, started, summary,
                     table, wait_for)
from foreign_apps import needs_32bit
from vulkan_apps import driver

WORKLOADS = TEST_PROGRAMS / "causal-workloads"
WORKLOADS_SOURCE = SOURCE / "tests/support/causal/workloads.c"
PRELOAD = BUILD / "lib/libitt_trace_causal.so"

# Enough runs for a result, even on a busy machine.
UNTIL_A_RESULT = ["--precision", "100", "--max-runs", "20", "--speedup", "50"]


def causal(*options, program, **run_options):
    return run(ITT_TRACE, "causal", *options, "--", *program, **run_options)


def curves():
    return {(row["point"], row["point_kind"], row["kind"], row["name"]) for row in table("causal")
            if row["method"] == "experiment" and row["speedup_pct"] and row["visits"]}


def mean_printed(result):
    return statistics.mean(map(float, result.stdout.split()))


def noise_pct(core_share):
    """How far off a gain may be in a busy program that had this share of a core."""
    return 12 / core_share ** 2


def assert_halving_main_halves_frames(point, program, env=None):
    """Or gains less, by the share of the time in which the program had no core. A replay has no
    `main`, so it cannot take the place of the experiments."""
    causal("--select", "function", "--target", "main", "--speedup", 50, "--precision", 5,
           "--max-runs", 8, program=program, env=env)
    assert curves() == {(point, "frames", "function", "main")}
    (halved,) = [row for row in table("causal") if row["name"] == "main" and row["speedup_pct"]]
    frames = [row for row in table("frames") if row["series"] == point][1:]
    core_share = (sum(row["cpu_busy_ns"] - (row["preempted_ns"] or 0) for row in frames)
                  / sum(row["duration_ns"] for row in frames))
    assert halved["gain_pct"] == pytest.approx(50 * core_share, abs=noise_pct(core_share))


def build_workloads(*flags):
    run("gcc", "-O2", "-D_GNU_SOURCE", f"-I{SOURCE}", f"-I{SOURCE}/itt/api/include", *flags,
        WORKLOADS_SOURCE, BUILD / "lib/libitt_trace_notify.a", "-o", "app")
    return "./app"


def build_loop(step, *flags):
    """Rounds of work that end with `step`."""
    Path("app.c").write_text("""
        #include <ittnotify.h>
        #include <omnitrace/causal.h>
        #include <poll.h>
        #include <semaphore.h>
        #include <time.h>
        #include <unistd.h>
        int main(void) {
            __itt_domain *domain = __itt_domain_create("loop");
            while (clock() < CLOCKS_PER_SEC * 7 / 10) {
                for (volatile int i = 0; i < 2000000; i++);
                %s;
            }
        }""" % step)
    run("gcc", *flags, f"-I{SOURCE}/itt/api/include", "app.c", BUILD / "lib/libitt_trace_notify.a")
    run("strip", "--strip-debug", "a.out")
    return "./a.out"


def line_of(part):
    lines = WORKLOADS_SOURCE.read_text().splitlines()
    return next(n for n, line in enumerate(lines, 1) if line.startswith(f"PART({part},"))


def test_a_thread_pays_for_the_target_unless_the_thread_that_woke_it_has_paid():
    ledger = json.loads(record(TEST_PROGRAMS / "causal-ledger",
                               f"{PRELOAD}:{BUILD}/lib/libitt_trace_timer.so:"
                               f"{BUILD}/lib/libitt_trace_waits.so").stdout)
    not_woken = ["cancelled ITT sync", "failed Coz block", "sleep", "time-out", "pipe"]
    woken = ["mutex", "timed mutex", "clock mutex", "C11 mutex", "reader", "writer", "condition",
             "timed condition", "clock condition", "barrier", "semaphore", "timed semaphore",
             "futex", "ITT sync", "Coz block", "join", "new thread", "target"]
    assert ledger == {**dict.fromkeys(not_woken, 100_000 // 2), **dict.fromkeys(woken, 0)}


@pytest.mark.parametrize("select", ["task", "function"])
def test_a_gain_is_the_share_of_the_time_that_the_speed_up_takes_away(select):
    """About 12.5%. The program measures that share by its own clocks."""
    result = causal("--select", select, "--target", "work", "--speedup", 75, "--precision", 1.25,
                    "--max-runs", 30, program=[TEST_PROGRAMS / "causal-steady", 500])
    gain_pct = pytest.approx(75 * mean_printed(result), abs=3)
    assert {(row["point_kind"], row["kind"]): row["gain_pct"] for row in table("causal")
            if row["speedup_pct"] == 75} == {("throughput", select): gain_pct,
                                             ("latency", select): gain_pct}


@pytest.mark.parametrize("select", ["task", "function"])
def test_a_program_that_uses_every_primitive_and_forks_behaves_the_same(select):
    result = causal("--select", select, "--target", "work", "--speedup", "100", "--precision", 100,
                    program=[TEST_PROGRAMS / "causal-guest", 700])
    assert set(result.stdout.splitlines()) == {"done"}
    ((point, *rest),) = curves()
    assert re.search(r"guest\.c:\d+$", point) and rest == ["throughput", select, "work"]
    assert summary()["lost_events"] == 0


def test_tasks_are_the_default_and_the_ranked_list_ends_the_output():
    result = causal(*UNTIL_A_RESULT, program=[WORKLOADS, "lock", 700, "--tasks"])
    assert {name for *_, name in curves()} <= {"commit", "search"}
    assert {curve[:3] for curve in curves()} == {("round", "throughput", "task")}
    assert re.search(r"Throughput of round.*\n +1\. halving (commit|search) ", result.stderr)
    assert re.fullmatch(r"(\d+\n)+", result.stdout)
    assert table("sync") == []


def test_functions_are_the_default_without_tasks_and_need_no_root_or_perf(tree, open_folder):
    run(tree / "bin/no-perf", tree / "bin/itt-trace", "causal", *UNTIL_A_RESULT,
        tree / "bin" / WORKLOADS.name, "queue", 700, **NOBODY)
    assert {curve[:3] for curve in curves()} == {("request", "latency", "function")}
    assert {name for *_, name in curves()} & {"encode", "decode", "store"}


def test_a_line_is_named_by_the_end_of_its_path_through_a_wrapper_script():
    line = line_of("commit")
    causal(*UNTIL_A_RESULT, "--target", f" Workloads.c:{line} ",
           program=["sh", "-c", f"{WORKLOADS} lock 700; true"])
    ((*rest, name),) = curves()
    assert rest == ["round", "throughput", "line"]
    assert name.endswith(f"/{WORKLOADS_SOURCE.relative_to(SOURCE)}:{line}")


@pytest.mark.parametrize("compiler", ["g++", "clang++"])
def test_time_in_the_standard_librarys_headers_counts_for_the_users_line(compiler):
    Path("app.cpp").write_text("""#include <algorithm>
        #include <coz.h>
        #include <ctime>
        int cards[20000];
        namespace job { [[gnu::noinline]] void run() {
            std::make_heap(cards, cards + 20000); std::sort(cards, cards + 20000);
        } }
        int main() {
            while (clock() < CLOCKS_PER_SEC * 7 / 10) { job::run(); COZ_PROGRESS; }
        }""")
    run(compiler, "-O2", "-gdwarf-5", "app.cpp")
    causal(*UNTIL_A_RESULT, "--select", "line", program=["./a.out"])
    lines = {Path(name).name for *_, name in curves()}
    assert "app.cpp:6" in lines and all(line.startswith("app.cpp:") for line in lines)


@needs_32bit
def test_a_32_bit_program_takes_part():
    folder = WORKLOADS_SOURCE.parent
    run("gcc", "-m32", "-O1", "-D_GNU_SOURCE", f"-I{SOURCE}", f"-I{SOURCE}/itt/api/include",
        folder / "guest.c", folder / "primitives.c", BUILD / "lib32/libitt_trace_notify.a")
    result = causal(*UNTIL_A_RESULT, "--target", "work", program=["./a.out", 700])
    assert set(result.stdout.splitlines()) == {"done"}
    assert {curve[1:] for curve in curves()} == {("throughput", "task", "work")}


@pytest.mark.parametrize("workload, point, kind, part", [("lock", "round", "throughput", "commit"),
                                                         ("queue", "request", "latency", "decode")])
def test_a_program_built_with_cozs_header_works_unchanged(workload, point, kind, part):
    causal(*UNTIL_A_RESULT, "--max-runs", 60, "--target", part,
           program=[build_workloads("-DFOR_COZ"), workload, 700])
    assert curves() == {(point, kind, "function", part)}
    assert f"halving {part}" in run(ITT_TRACE, "report", "capture.bin").stdout

    exported = run(ITT_TRACE, "export", "capture.bin", "--format", "coz", "-o", "-")
    assert not plotted(exported.stdout) and "lower Minimum Points to 2" in exported.stderr
    (curve,) = plotted(exported.stdout, minimum_points=2).values()
    sign = -1 if kind == "latency" else 1
    assert sign * curve[50] == pytest.approx(table("causal")[-1]["gain_pct"], abs=0.1)


def build_coz_server(threads):
    """`parse` is all of each request, and `note` is no part of it. The server runs for two seconds,
    and prints the share of a core that it had."""
    Path("app.c").write_text("""
        #include <coz.h>
        #include <pthread.h>
        #include <stdio.h>
        #include <time.h>
        double begin_s;
        double age_s(void) {
            struct timespec now;
            clock_gettime(CLOCK_MONOTONIC, &now);
            return now.tv_sec + now.tv_nsec / 1e9 - begin_s;
        }
        void parse(void) { for (volatile int i = 0; i < 370000; i++); }
        void note(void) { for (volatile int i = 0; i < 370000; i++); }
        void *serve(void *unused) {
            while (age_s() < 2) {
                COZ_BEGIN("request"); parse(); COZ_END("request"); note();
            }
            return unused;
        }
        int main(void) {
            begin_s = age_s();
            for (pthread_t thread, i = 1; i < THREADS; i++)
                pthread_create(&thread, 0, serve, 0);
            serve(0);
            printf("%f ", clock() / age_s() / CLOCKS_PER_SEC);
        }""")
    run("gcc", f"-DTHREADS={threads}", "app.c")
    return "./a.out"


def test_code_outside_a_request_of_cozs_gains_it_nothing():
    """Spread over the whole loop, the speed-up would gain 25%."""
    result = causal("--precision", 4, "--max-runs", 10, "--speedup", 50, "--target", "note",
                    program=[build_coz_server(threads=1)])
    halved = table("causal")[-1]
    assert halved["speedup_pct"] == 50
    assert halved["gain_pct"] == pytest.approx(0, abs=noise_pct(mean_printed(result)))


def test_cozs_latency_is_withheld_where_it_cannot_be_told_whose_request_it_is():
    said = causal(*UNTIL_A_RESULT, "--max-runs", 3, "--target", "note",
                  program=[build_coz_server(threads=2)]).stderr
    assert "are left out" in said and "OMNITRACE_CAUSAL_BEGIN" in said and table("causal") == []


def test_a_name_that_fits_several_functions_is_remarked_on():
    Path("app.cpp").write_text("""
        #include <coz.h>
        #include <ctime>
        namespace eng {
            template <class T> void blend(T n) { for (volatile T i = 0; i < n; i = i + 1); }
        }
        int main() {
            while (clock() < CLOCKS_PER_SEC) {
                eng::blend(99999); eng::blend(99999L); COZ_PROGRESS;
            }
        }""")
    run("g++", "app.cpp")
    said = " ".join(causal("--target", "blend", program=["./a.out"]).stderr.split())
    assert re.search(r'"blend" fits "void eng::blend<\w+>\(\w+\)", "void eng::blend<', said)


def test_threads_that_live_for_less_than_a_millisecond_are_sampled():
    Path("app.cpp").write_text("""
        #include <coz.h>
        #include <thread>
        namespace job {
            [[gnu::noinline]] void run(int n) { for (volatile int i = 0; i < n; i++); }
        }
        int main() {
            while (clock() < CLOCKS_PER_SEC) {
                std::thread(job::run, 200000).join();
                COZ_PROGRESS;
            }
        }""")
    run("g++", "-O2", "-std=c++17", "app.cpp")
    causal(*UNTIL_A_RESULT, "--target", "Job::Run", program=["./a.out"])
    assert {name for *_, name in curves()} == {"job::run(int)"}


def test_itt_frames_are_a_progress_point():
    program = build_loop("__itt_frame_end_v3(domain, 0); __itt_frame_begin_v3(domain, 0)")
    causal(*UNTIL_A_RESULT, "--target", "main", program=[program])
    assert curves() == {("loop", "frames", "function", "main")}


@pytest.mark.parametrize("wait", ["usleep(2000)", "poll(0, 0, 2)", """
    struct timespec at; clock_gettime(CLOCK_REALTIME, &at); at.tv_nsec |= (1 << 22) - 1;
    sem_timedwait(&(sem_t){0}, &at)"""], ids=["sleep", "poll", "time-out"])
def test_a_wait_that_may_hold_a_rate_is_remarked_on(wait):
    program = build_loop(wait + '; OMNITRACE_CAUSAL_PROGRESS_NAMED("tick")')
    said = causal(*UNTIL_A_RESULT, program=[program]).stderr
    assert 'The threads that reach "tick" often wait' in said


def test_more_busy_threads_than_cores_are_remarked_on():
    crowd = f"{WORKLOADS} lock 1000 --tasks & " * (os.cpu_count() + 1)
    said = causal("--target", "search", program=["sh", "-c", crowd + "wait"]).stderr
    assert "More threads were ready to run" in said


def test_presents_are_a_progress_point(display):
    assert_halving_main_halves_frames("swapchain 0", env=driver(),
                                      program=[DEMO, "--frames", 300, "--cpu-load", 3])


def test_gl_swaps_are_a_progress_point(display):
    assert_halving_main_halves_frames("window 0", [BUILD / "bin/itt-trace-recipe", "collisions"])


@pytest.mark.parametrize("settings", [dict(draw_us=5000, dispatch_us=5000), dict(refresh_hz=24)])
def test_experiments_promise_nothing_to_frames_that_wait_for_gpu_or_display(display, settings):
    said = causal("--target", "Busy work", "--speedup", 100, env=driver(**settings),
                  program=[DEMO, "--frames", 80, "--cpu-load", 3]).stderr
    assert re.search(r" [1-9]\d* experiments? in", said) and "experiments are left out" in said
    assert {row["method"] for row in table("causal")} == {"replay"}


# ---- No result ----

def reasons(*options, program):
    """The capture must give them again later."""
    said = causal(*options, program=program).stderr
    later = run(ITT_TRACE, "report", "capture.bin", "--table", "causal")
    assert table("causal") == [] and said.splitlines()[-1] in later.stdout + later.stderr
    return " ".join(said.split())


def test_with_no_progress_point_it_says_what_to_add_and_does_not_repeat():
    said = reasons("--repeat", program=["true"])
    assert "no progress point" in said and "OMNITRACE_CAUSAL_PROGRESS" in said
    assert "in 1 run " in said


def test_with_too_few_visits_it_counts_them():
    assert re.search("Too few visits.* had 1,.*--repeat", reasons(program=[WORKLOADS, "paths", 0]))


def test_with_many_visits_and_too_little_time_it_blames_the_time():
    program = build_loop("""for (int i = 0; i < 500; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create("step"));
        OMNITRACE_CAUSAL_PROGRESS
        __itt_task_end(domain);
    } return 0""")
    said = reasons("--select", "task", program=[program])
    assert "Too little time" in said and "Too few visits" not in said


@pytest.mark.parametrize("strip_library", [False, True])
def test_the_static_library_is_never_a_target(strip_library):
    Path("app.c").write_text("""
        #include <omnitrace/causal.h>
        #include <time.h>
        int main(void) {
            while (clock() < CLOCKS_PER_SEC)
                for (int i = 0; i < 100000; i++)
                    OMNITRACE_CAUSAL_PROGRESS_NAMED(i ? 0 : "round") /* NULL is not recorded. */
        }""")
    run("gcc", "-O2", f"-I{SOURCE}/itt/api/include", "app.c", BUILD / "lib/libitt_trace_notify.a",
        *["-Wl,--strip-debug"] * strip_library)
    if strip_library:
        causal(*UNTIL_A_RESULT, program=["./a.out"])
        assert {name for *_, name in curves()} == {"main"}
    else:
        assert "Build it with -g" in reasons("--select", "line", program=["./a.out"])


def test_with_no_tasks_it_says_so():
    said = reasons("--select", "task", program=[WORKLOADS, "lock", 300])
    assert "no ITT task" in said and "--select function" in said


@pytest.mark.parametrize("select, flag, advice", [("line", "-g0", "Build it with -g"),
                                                  ("function", "-s", "Do not strip")])
def test_with_no_lines_or_symbols_it_says_how_to_build(select, flag, advice):
    program = build_loop("OMNITRACE_CAUSAL_PROGRESS", flag)
    assert advice in reasons("--select", select, program=[program])


def test_a_target_that_never_runs_is_named():
    said = reasons("--target", "comit", program=[WORKLOADS, "lock", 300])
    assert re.search('The target "comit" was not seen.* were: "commit"', said)


def test_a_program_with_no_target_is_not_repeated_for_long():
    said = reasons("--repeat", "--select", "task", program=[WORKLOADS, "queue", 1100])
    assert "no ITT task" in said and "stopped at --max-runs" not in said


def test_a_static_program_is_told_apart():
    Path("app.c").write_text("int main(void) { return 0; }")
    run("gcc", "-static", "app.c")
    assert "linked dynamically" in reasons(program=["./a.out"])


# ---- Manners ----

def test_streams_and_status_are_the_programs_and_an_earlier_capture_is_kept():
    record("true")
    earlier = Path("capture.bin").read_bytes()
    result = causal(program=["sh", "-c", "cat; exit 3"], input="typed\n", status=3)
    assert result.stdout == "typed\n"
    assert Path("capture.1.bin").read_bytes() == earlier
    assert "cannot run" in causal(program=["./missing"], status=127).stderr
    causal(program=["sh", "-c", "kill -TERM $$"], status=128 + signal.SIGTERM)


@pytest.mark.parametrize("cap", [["--max-runs", 3], ["--sync", "--repeat", 3], ["--repeat=3"]])
def test_repeating_stops_at_the_cap_and_each_run_starts_alike(cap):
    script = f"grep ^SigBlk /proc/self/status; ulimit -n; {WORKLOADS} paths 0 >/dev/null"
    result = causal(*cap, program=["sh", "-c", script])
    assert result.stdout == run("sh", "-c", script).stdout * 3
    assert "stopped at --max-runs 3" in result.stderr


def test_what_follows_the_program_is_its_own():
    assert run(ITT_TRACE, "causal", "--repeat", "echo", "--repeat", 3).stdout == "--repeat 3\n"


def test_a_program_that_fails_is_not_repeated():
    result = causal("--repeat", program=["sh", "-c", f"{WORKLOADS} paths 0; exit 1"], status=1)
    assert len(result.stdout.split()) == 1 and "not run again" in result.stderr


def test_a_program_too_short_for_one_experiment_gets_them_over_many_runs():
    causal(*UNTIL_A_RESULT, "--max-runs", 400, "--target", "commit",
           program=[WORKLOADS, "lock", 40, "--tasks"])
    assert curves() == {("round", "throughput", "task", "commit")}


def test_ctrl_c_ends_the_repeats_and_keeps_what_was_measured():
    with started(ITT_TRACE, "causal", "--precision", "0.000001", "--max-runs", 100000, "--speedup",
                 50, "--target", "commit", WORKLOADS, "lock", 600, "--tasks") as command:
        command.stdout.readline()
        wait_for(curves)
        os.killpg(command.pid, signal.SIGINT)
        assert "halving commit" in command.communicate()[1]
    assert curves() == {("round", "throughput", "task", "commit")}


def test_the_program_runs_on_if_the_command_is_killed():
    with started(ITT_TRACE, "causal", "--speedup", 100, "--", "sh", "-c",
                 f"echo; {TEST_PROGRAMS}/causal-guest 800") as command:
        command.stdout.readline()
        time.sleep(0.3)
        command.kill()
        assert command.stdout.read() == "done\n"


def test_progress_shows_on_a_terminal_and_is_erased():
    spawn = "import pty, sys; pty.spawn(sys.argv[1:])"
    shown = run(sys.executable, "-c", spawn, ITT_TRACE, "causal", WORKLOADS, "lock", 1200,
                env={"TERM": "xterm"}, input="").stdout
    assert re.search(r"\x1b\[Kitt-trace: \d+ experiments? so far.*\x1b\[Kitt-trace: wrote", shown,
                     re.DOTALL)


@pytest.mark.parametrize("options", [["--select", " Tasks "], ["--select=LINE"],
                                     ["--speedup", "0, 25%;50 %"], ["--precision", "0.5%"],
                                     ["--max-runs", " 2 "], ["-o", "other.bin", "--sync"]])
def test_options_are_read_as_people_type_them(options):
    assert causal(*options, program=["echo", "ran"]).stdout == "ran\n"


@pytest.mark.parametrize("option, value, valid", [
    ("--select", "module", "function"), ("--speedup", "150", "1 to 100"),
    ("--speedup", "0", "1 to 100"), ("--speedup", "0.5", "whole"), ("--max-runs", "-1", "from 1"),
    ("--precision", "tight", "points"), ("--precision", "nan", "points"),
    ("--repeat", "0", "from 1"), ("--target", "", "FILE:LINE")])
def test_a_bad_value_is_refused_before_anything_runs(option, value, valid):
    result = causal(option, value, program=["echo", "ran"], status=2)
    assert value in result.stderr and valid in result.stderr
    assert result.stdout == "" and not Path("capture.bin").exists()

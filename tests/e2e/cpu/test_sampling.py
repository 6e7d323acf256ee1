"""--sample, by perf events and by the timer, as a user who is not root. The program goes by its
own CPU clock, so the expected times hold on a busy machine."""

import os
import re
import resource
import shutil
from pathlib import Path

import pytest
from pytest import approx

from cpu_apps import (CRAMPED, NOBODY, SPINNER, address_of, build_32bit, by_name, copy_plugins,
                      paths, source_line)
from harness import BUILD, ITT_TRACE, SOURCE, TEST_LIBRARIES, VIEWER, run, summary, table
from foreign_apps import needs_32bit

MS = 1000000
KERNEL = "(unsampled)"


def stolen_ms():
    """The time that a virtual machine's host has so far admitted to taking from its cores."""
    return int(Path("/proc/stat").read_text().split()[8]) * 1000 / os.sysconf("SC_CLK_TCK")


class Sampler:
    def __init__(self, tree, by_timer):
        self.programs = tree / "bin"
        self.by_timer = by_timer

    def record(self, *command, options=("--sample",), user=NOBODY):
        refusal = [self.programs / "no-perf"] if self.by_timer else []
        stolen_before_ms = stolen_ms()
        result = run(*refusal, self.programs / "itt-trace", "record", *options, "--", *command,
                     **user)
        self.stolen_ms = stolen_ms() - stolen_before_ms
        self.burns = re.findall(r"^burnt (\d+) (\d+)$", result.stdout, re.MULTILINE)
        fell_back = "a timer samples" in result.stderr
        if fell_back and not self.by_timer:
            pytest.skip("this system refuses perf events")
        assert fell_back == self.by_timer
        return result

    def __call__(self, scenario, **options):
        return self.record(self.programs / SPINNER.name, scenario, **options)

    def about(self, ms, calls=1, period_ms=1):
        """What the last recording may show for `ms` of CPU time, spent in so many separate calls.

        Interrupts and reading the clock may take 5%. Each call may gain or lose the time between
        two samples. The rest of the margin is measured, by means other than the sampler: see
        tests/support/cpu/burn.h. It comes to under 10% for 210 ms on a quiet machine."""
        gap_ms = 2 * period_ms + self.by_timer * max(int(gap) for gap, _ in self.burns) / MS
        stalled_ms = sum(int(stalled) for _, stalled in self.burns) / MS
        return approx(ms, abs=0.05 * ms + calls * gap_ms + stalled_ms + self.stolen_ms)


@pytest.fixture(params=[pytest.param("perf", marks=pytest.mark.hardware), "timer"])
def sample(request, tree, open_folder):
    return Sampler(tree, request.param == "timer")


def total_ms(name, *options):
    return by_name("hotspots", *options).get(name, {"total_ns": 0})["total_ns"] / MS


def two_hottest():
    """Of the program's functions: what the kernel and the host take varies with the machine."""
    return [name for name in by_name("hotspots") if name != KERNEL][:2]


def sampled_paths():
    return [path[path.index("main"):] if "main" in path else path
            for path in (row["path"].split(";") for row in table("samples-top-down"))]


def test_a_planted_split_is_sampled_as_such(sample):
    sample("split")
    rows = by_name("hotspots")
    heavy, light = rows["heavy"], rows["light"]
    assert two_hottest() == ["heavy", "light"]
    assert heavy["self_ns"] / MS == sample.about(630, calls=3)
    assert light["self_ns"] / MS == sample.about(270, calls=3)
    assert heavy["samples"] / (heavy["samples"] + light["samples"]) == approx(0.7, abs=0.1)
    assert total_ms("step") == sample.about(900)
    assert heavy["module"] == "cpu-spinner" and Path(heavy["file"]).name == "spinner.c"

    assert rows["main"]["total_ns"] >= heavy["self_ns"] + light["self_ns"]
    assert ["main", "split", "step", "heavy"] in sampled_paths()
    assert paths("samples-bottom-up", "samples")["light;step;split;main"] == light["samples"]
    assert "BURN(210)" in source_line(table("lines")[0])

    facts = summary()
    assert (facts["processes"], facts["threads"], facts["complete"]) == (1, 1, True)
    assert "heavy" in run(ITT_TRACE, "report", "capture.bin").stdout
    run(VIEWER, "capture.bin", "--export", "out.png")


def test_the_rate_can_be_set_and_root_can_sample(sample):
    sample("split", options=["--sample=50"], user={})
    samples = sum(by_name("hotspots")[name]["samples"] for name in ("heavy", "light"))
    assert [samples * 20, total_ms("step")] == [sample.about(900, period_ms=20)] * 2


def test_a_recursive_function_counts_once_in_a_stack(sample):
    sample("recursion")
    assert total_ms("recurse") == total_ms("recursion") == sample.about(210)
    assert ["main", "recursion", *["recurse"] * 10, "heavy"] in sampled_paths()


def test_frames_select_samples(sample):
    sample("frames")
    assert total_ms("heavy", "--frames", "1") == 0 < total_ms("light", "--frames", "1")
    assert total_ms("light", "--frames", "2") == 0 < total_ms("heavy", "--frames", "2")
    assert (summary()["processes"], summary()["threads"]) == (1, 1)


def test_threads_and_children_are_sampled(sample):
    sample("family")
    threads = by_name("threads")
    assert [threads[f"worker {i}"]["sampled_ns"] / MS for i in range(2)] == [sample.about(210)] * 2
    assert total_ms("step") == sample.about(300)
    assert total_ms("recursion") == sample.about(210)
    assert len({row["pid"] for row in table("threads")}) == summary()["processes"] == 2


def test_a_c11_thread_is_sampled(sample):
    sample("c11_thread")
    assert by_name("threads")["worker"]["sampled_ns"] / MS == sample.about(210)


def test_a_pause_drops_samples_and_states(sample):
    sample("paused")
    assert total_ms("heavy") == 0
    assert total_ms("light") == sample.about(180, calls=2)
    (thread,) = table("threads")
    seen_ns = sum(thread[f"{state}_ns"] or 0 for state in ("running", "preempted", "blocked"))
    assert seen_ns <= summary()["duration_ns"] - 500 * MS


def test_a_capture_that_stays_paused_has_no_samples(sample):
    sample("recursion", options=["--sample", "--paused"])
    assert summary()["events"] == 0


def test_context_switches_are_seen_or_null(sample):
    sample("states")
    threads = by_name("threads")
    workers = [threads["worker 0"], threads["worker 1"]]
    if sample.by_timer:
        assert {row["running_ns"] for row in workers} == {None}
        assert "context switches" in run(ITT_TRACE, "report", "capture.bin").stderr
        return
    assert threads["cpu-spinner"]["blocks"] >= 10
    assert threads["cpu-spinner"]["blocked_ns"] >= 450 * MS
    assert all(row["running_ns"] >= 190 * MS for row in workers)
    assert sum(row["preempted_ns"] for row in workers) >= 150 * MS  # They share one core.


def test_libraries_that_take_turns_at_one_address_are_told_apart(sample):
    copy_plugins("sampled")
    sample("plugins")
    for which in "first", "second":
        os.remove(f"{which}.so")
        assert by_name("hotspots")[f"in_{which}"]["module"] == f"{which}.so"
        assert total_ms(f"in_{which}") == sample.about(150)
        assert ["main", "plugins", "run", f"in_{which}"] in sampled_paths()


def test_generated_code_has_the_name_of_its_time(sample):
    sample("jit")
    assert [total_ms("first_method"), total_ms("second_method")] == [sample.about(150)] * 2
    assert ["main", "jit", "second_method"] in sampled_paths()


def test_a_fibres_stack_is_unwound(sample):
    sample("fibre")
    assert total_ms("on_fibre") == sample.about(210)


def test_a_signals_handler_is_unwound_into_what_it_interrupted(sample):
    sample("handler")
    assert total_ms("handler") == total_ms("in_handler") == sample.about(90)


def test_a_stripped_programs_functions_show_as_their_addresses(sample):
    run("strip", SPINNER, "-o", "app")
    sample.record("./app", "frames")
    assert total_ms(address_of("heavy", SPINNER)) == sample.about(420, calls=2)
    assert total_ms(address_of("light", SPINNER)) == sample.about(90)


@needs_32bit
def test_a_32bit_program(sample):
    sample.record(build_32bit("spinner.c"), "recursion")
    assert total_ms("recursion") == sample.about(210)
    assert ["main", "recursion", *["recurse"] * 10, "heavy"] in sampled_paths()


@pytest.mark.parametrize("sanitizer", ["address", "thread"])
def test_a_sanitized_program_runs(sample, sanitizer):
    run("clang", "-O1", f"-fsanitize={sanitizer}", "-D_GNU_SOURCE", f"-I{SOURCE}",
        f"-I{SOURCE}/itt/api/include", SOURCE / "tests/support/cpu/spinner.c",
        BUILD / "lib/libitt_trace_notify.a", "-o", "app")
    sample.record("./app", "states")
    assert total_ms("work") == sample.about(420, calls=2)


def test_cxx_names_are_demangled(sample):
    Path("app.cpp").write_text("""
        namespace game { template <int N> __attribute__((noinline)) void spin(char) {
            for (volatile int i = 0; i < 100000000; i = i + 1) {} } }
        int main(int argc, char **) { game::spin<3>(argc); }""")
    run("clang++", "-O2", "-g", "-no-pie", "app.cpp", "-o", "app")
    sample.record("./app")
    hottest = table("hotspots")[0]
    assert (hottest["name"], hottest["line"]) == ("void game::spin<3>(char)", 2)


def test_the_program_keeps_its_own_signals(sample):
    sample("own_signals")
    assert [total_ms("heavy"), total_ms("light")] == [sample.about(210), sample.about(90)]


def test_a_signal_stack_may_be_too_small_for_any_signal(sample):
    copy_plugins("sampled")
    sample.record(sample.programs / CRAMPED.name, "./first.so", "unused", 2048)
    assert total_ms("in_first") == sample.about(150)


def test_time_in_the_kernel_is_not_left_out(sample):
    sample("system_calls")
    in_frame_ms = total_ms("in_kernel", "--frames", "0") + total_ms(KERNEL, "--frames", "0")
    assert in_frame_ms == sample.about(600)
    assert total_ms("light") == sample.about(90)
    explained = "perf_event_paranoid at 1" in run(ITT_TRACE, "report", "capture.bin").stderr
    assert explained == (total_ms(KERNEL) > 0)


def test_an_empty_capture_gets_advice_on_sampling(sample):
    advice = sample("recursion", options=["--sample", "--paused"]).stderr
    assert "no sample was taken" in advice and "Vulkan" not in advice


def test_no_system_call_is_interrupted(sample):
    sample("sleeps", options=["--sample=10000"])
    assert total_ms("sleeps") > 0


def lock_no_memory():
    """That leaves the kernel's allowance for each core, which is about all that many cores get."""
    resource.setrlimit(resource.RLIMIT_MEMLOCK, (0, 0))


@pytest.mark.parametrize("sample", [pytest.param("perf", marks=pytest.mark.hardware)],
                         indirect=True)
def test_small_perf_rings_lose_nothing_while_the_command_waits_for_a_disk(sample):
    Path("slow-disk").touch()
    slow = {"LD_PRELOAD": shutil.copy(TEST_LIBRARIES / "libslow_disk.so", "./slow.so")}
    sample("recursion", options=["--sample", "--causes=off"],
           user=dict(NOBODY, env=slow, preexec_fn=lock_no_memory))
    assert total_ms("recursion") == sample.about(210)
    assert ["main", "recursion", *["recurse"] * 10, "heavy"] in sampled_paths()


def test_a_ring_keeps_the_symbols(sample):
    sample("frames", options=["--sample=10000", "--ring", "1M"])
    assert two_hottest() == ["heavy", "light"]


def test_a_killed_program_keeps_its_samples(sample):
    sample.record("sh", "-c", "sh -c 'ulimit -t 1; while :; do :; done'; exit 0")
    assert sum(row["sampled_ns"] for row in table("threads")) / MS > 500

"""The wait graph and the walk, on written captures whose every figure is known."""

import pytest

from c_writer import c, structure
from harness import ITT_TRACE, run, table
from written_capture import (PID, WAIT_FOR_FENCES, Capture, Category, Sampler, WaitFlag, WaitKind,
                             enumeration, ns)

Origin = enumeration("ittg_function_origin", "ITTG_FUNCTION_OF_")
ORIGINS = {"__libc_start": Origin.RUNTIME, "memset": Origin.RUNTIME, "read": Origin.RUNTIME,
           "nanosleep": Origin.RUNTIME, "png_read": Origin.LIBRARY}
MS = 1_000_000
FRAMES, ODD = 30, 15
READY, FREE, LOCK = 0x10, 0x20, 0x30


class Game(Sampler):
    """An uninstrumented program, whose thread Render presents."""

    def __init__(self, *threads):
        self.capture = Capture()
        self.capture.thread("Render")
        super().__init__(self.capture)
        self.ids = {name: self.sampled_thread(name, PID + 1 + index)
                    for index, name in enumerate(["Render", *threads])}
        self.running = 0
        self.present(0)

    def place(self, module, function):
        name = self.name(Category.FUNCTION, module, function)
        if name not in self.places:
            self.places[name] = len(self.places) + 1
            c.add_place_of(self.process, self.places[name], name,
                           ORIGINS.get(function, Origin.PROGRAM))
        return self.places[name]

    def on(self, thread):
        self.sampled = self.ids[thread]
        return self

    def work(self, begin, end, *functions):
        """Whole milliseconds, with a sample in the middle of each."""
        for ms in range(begin, end):
            self.stack(ms - 0.5, ms + 0.5, "__libc_start", "main", *functions)
        self.running += end - begin if self.sampled == self.ids["Render"] else 0
        return self

    def block(self, begin, end, kind, key=0, *functions, **more):
        self.wait(begin, end, kind, key, "__libc_start", "main", *functions, **more)
        return self

    def hand_over(self, waker, waiter, begin, end, key, kind="condition"):
        self.on(waker).wake(end, key)
        self.on(waiter).block(begin, end, kind, key)

    def present(self, ms):
        self.capture.frame_edge(ms)
        self.capture.times(ms, self.running)

    def play(self, frame, usual, extra=0):
        """`frame` takes the times at which it begins and ends."""
        begin = 0
        for index in range(FRAMES):
            end = begin + usual + (extra if index == ODD else 0)
            frame(begin, end)
            self.present(end)
            begin = end
        self.capture.write()


def verdict():
    (row,) = table("verdicts")
    return row["bound"], row["critical_thread"], row["top"]


def hitch(*columns):
    (row,) = table("hitches")
    return tuple(row[column] for column in columns)


def overview():
    return " ".join(run(ITT_TRACE, "report", "capture.bin").stdout.split())


def pipeline(game, extra_work):
    """Game hands a frame over every 10 ms, and Render takes 4 ms to draw it."""
    def frame(begin, end):
        game.on("Game").work(begin, end - 8 - 2, *extra_work).work(end - 10, end - 2, "tick",
                                                                   "update_physics")
        game.work(end - 2, end, "tick", "think")
        game.hand_over("Game", "Render", begin, end - 4, READY)
        game.on("Render").work(end - 4, end, "draw")
    return frame


def test_the_slowest_stage_is_the_bound_and_holds_all_of_the_path():
    game = Game("Game")
    game.play(pipeline(game, []), 10)
    assert verdict() == ("cpu", "Game", "update_physics")
    assert {row["critical_tid"] for row in table("frames")} == {PID + 2}
    assert {row["unexplained_ns"] for row in table("frames")} == {0}
    # Only the last frame has no later one, so Render's work on that one is on the path.
    assert [(row["track"], row["name"], row["total_ns"] // MS, row["inferred"])
            for row in table("path")] == [("Game", "update_physics", 230, False),
                                          ("Game", "think", 56, False),
                                          ("Render", "draw", 4, False)]
    assert overview().startswith("CPU-bound on thread Game at 100.0 fps (99% of the time), "
                                 "mostly in update_physics. Render waits for it.")


def test_a_stall_on_another_thread_is_put_down_to_its_own_function():
    game = Game("Game")
    game.play(pipeline(game, ["tick", "run_scripts", "collect_garbage", "memset"]), 10, extra=92)
    assert hitch("index", "cause", "cause_kind", "cause_ns", "path", "track") == (
        ODD, "collect_garbage", "function", 92 * MS, "tick > run_scripts > collect_garbage", "Game")
    assert "collect_garbage +92.0 ms on Game, in tick > run_scripts" in overview()


@pytest.mark.parametrize("stack, cause", [
    (["load", "png_read", "memset"], "load"), (["png_read", "memset"], "png_read"),
    (["memset"], "main")])
def test_the_fittest_function_of_a_stack_is_named(stack, cause):
    game = Game()
    game.play(lambda begin, end: game.on("Render").work(begin, end - 10, *stack)
              .work(end - 10, end, "draw"), 10, extra=40)
    assert hitch("cause") == (cause,)


def test_a_stall_that_is_spread_over_callees_is_put_down_to_their_caller():
    game = Game()

    def frame(begin, end):
        for ms in range(begin, end - 10):
            game.on("Render").work(ms, ms + 1, "tick", "save", f"part{ms % 3}")
        game.on("Render").work(end - 10, end, "tick", "draw")

    game.play(frame, 10, extra=60)
    assert hitch("cause", "path") == ("save", "tick > save")


def test_a_locks_holder_is_named_and_does_not_become_the_bound():
    game = Game("Loader")

    def frame(begin, end):
        game.on("Loader").work(begin, end, "decode_png")
        game.hand_over("Loader", "Render", begin, end - 9, LOCK, "lock")
        game.on("Render").work(end - 9, end, "draw")

    game.play(frame, 10, extra=76)
    assert verdict() == ("cpu", "Render", "draw")
    assert hitch("cause", "track", "object") == ("decode_png", "Loader", "0x30")
    assert "Render waited 77.0 ms for a lock that Loader held in decode_png" in overview()
    assert table("frames")[ODD]["lock_wait_ns"] == 77 * MS


def test_a_condition_that_then_waits_for_its_lock_blames_the_holder():
    game = Game("Game", "Loader")

    def frame(begin, end):
        game.on("Game").work(begin, begin + 2, "tick").wake(begin + 2, READY)
        game.on("Loader").work(begin, end, "decode_png").wake(end - 7, LOCK)
        c.add_wait(game.stream, structure("ittg_wait_record")(
            ns(begin), ns(end - 7), READY, game.ids["Render"], kind=WaitKind.CONDITION), LOCK)
        game.on("Render").work(end - 7, end, "draw")

    game.play(frame, 10, extra=50)
    assert hitch("cause", "track", "object") == ("decode_png", "Loader", "0x30")


@pytest.mark.parametrize("kind, cause, cause_kind", [
    ("file_read", "read of levels/cave.pak", "io"), ("file_sync", "fsync of levels/cave.pak", "io"),
    ("page_fault", "page faults of levels/cave.pak", "page_fault")])
def test_a_wait_for_a_file_names_the_file_and_the_function(kind, cause, cause_kind):
    game = Game()

    def frame(begin, end):
        if end - begin > 10:
            game.on("Render").block(begin, end - 10, kind, 0, "open_level", "read",
                                    name="levels/cave.pak")
        game.on("Render").work(end - 10, end, "draw")

    game.play(frame, 10, extra=58)
    assert hitch("cause", "cause_kind", "object") == (cause, cause_kind, "levels/cave.pak")
    assert f"{cause} +58.0 ms, in open_level" in overview()


@pytest.mark.parametrize("worker, blocked_ms, cause, cause_ms", [
    ("touch_meshes", 20, "page faults of cave.pak", 60), ("touch_meshes", 5, "touch_meshes", 55),
    ("build_bvh", 20, "build_bvh", 40)])
def test_the_kernels_work_on_faults_is_not_the_functions(worker, blocked_ms, cause, cause_ms):
    game = Game()

    def frame(begin, end):
        if end - begin > 10:
            game.on("Render").block(begin, begin + blocked_ms, "page_fault", 0, "touch_meshes",
                                    name="cave.pak")
            game.work(begin + blocked_ms, end - 10, worker)
        game.on("Render").work(end - 10, end, "draw")

    game.play(frame, 10, extra=60)
    assert hitch("cause", "cause_ns") == (cause, cause_ms * MS)


def test_a_limiter_is_idle_beside_a_busy_thread_that_nothing_waits_for():
    game = Game("Music")

    def frame(begin, end):
        game.on("Music").work(begin, end, "synthesise")
        game.on("Render").work(begin, begin + 4, "draw")
        game.block(begin + 4, end, "sleep", 0, "limit_rate", "nanosleep")

    game.play(frame, 10)
    assert verdict() == ("idle", "Render", "limit_rate")


def test_a_wake_of_another_process_or_object_ends_no_wait():
    game = Game("Game")
    c.add_sampled_thread(game.process, 3, PID + 50, PID + 50, "Other")
    game.ids["Other"] = 3

    def frame(begin, end):
        game.on("Game").work(begin, end, "tick").wake(end - 4, FREE)
        game.on("Other").work(begin, end, "serve").wake(end - 4, READY)
        game.on("Render").block(begin, end - 4, "futex", READY, "fetch").work(end - 4, end, "draw")

    game.play(frame, 10)
    assert verdict() == ("idle", "Render", "fetch")
    assert {row["unexplained_ns"] for row in table("frames")} == {6 * MS}


def test_a_shared_object_leads_into_another_process():
    game = Game()
    c.add_sampled_thread(game.process, 2, PID + 50, PID + 50, "Server")
    game.ids["Server"] = 2

    def frame(begin, end):
        game.on("Server").work(begin, end, "serve").wake(end - 4, READY, WaitFlag.OBJECT_IS_SHARED)
        game.on("Render").block(begin, end - 4, "pipe", READY, flags=WaitFlag.OBJECT_IS_SHARED)
        game.work(end - 4, end, "draw")

    game.play(frame, 10)
    assert verdict() == ("cpu", "Server", "serve")


def test_the_wait_for_a_core_after_a_broadcast_is_not_the_wakers_work():
    game = Game("Game")

    def frame(begin, end):
        game.on("Game").work(begin, end, "tick")
        for ms in begin + 2, end - 8:
            game.wake(ms, READY, WaitFlag.WAKE_ENDS_ALL)
        game.on("Render").block(begin, end - 8, "condition", READY).work(end - 8, end, "draw")

    game.play(frame, 10, extra=40)
    assert hitch("cause", "cause_ns", "track") == ("(pre-empted)", 40 * MS, "Render")


def test_a_worker_that_lost_its_core_is_not_blamed():
    game = Game("Game")
    totals = [0, 0]

    def frame(begin, end):
        game.on("Game").totals(begin, *totals)
        totals[0] += 10
        totals[1] += end - begin - 10
        game.work(begin, begin + 3, "tick").work(end - 7, end, "tick")
        game.hand_over("Game", "Render", begin, end - 1, READY)
        game.on("Render").work(end - 1, end, "draw")

    game.play(frame, 10, extra=50)
    assert hitch("cause", "track") == ("(pre-empted)", "Game")


def test_spinning_is_waiting_for_the_thread_that_works():
    game = Game("Game")

    def frame(begin, end):
        game.on("Game").work(begin, end, "update_physics")
        game.on("Render").work(begin, begin + 3, "await_frame").work(begin + 3, end, "draw")
        game.block(begin, begin + 3, "spin", flags=WaitFlag.WAIT_ESTIMATED)

    game.play(frame, 10)
    assert verdict() == ("cpu", "Game", "update_physics")
    assert table("verdicts")[0]["inferred"] and "inferred" in overview()
    assert {(row["cpu_busy_ns"], row["asleep_ns"]) for row in table("frames")} == {(7 * MS, 3 * MS)}


@pytest.mark.parametrize("busy_ms, expected", [
    (10, ("cpu", "Game", "tick")), (3, ("idle", "Render", "poll"))])
def test_naps_are_a_wait_for_a_thread_only_if_that_hardly_rests(busy_ms, expected):
    game = Game("Game")

    def frame(begin, end):
        game.on("Game").work(begin, begin + busy_ms, "tick")
        for ms in range(begin, end - 3):
            game.on("Render").block(ms, ms + 0.99, "sleep", 0, "poll", "nanosleep")
        game.work(end - 3, end, "draw")

    game.play(frame, 10)
    assert verdict() == expected


def test_a_job_systems_workers_count_together():
    game = Game("Worker 0", "Worker 1", "Worker 2")

    def frame(begin, end):
        worker = f"Worker {begin // 10 % 3}"
        game.hand_over("Render", worker, max(begin - 24, 0), begin, FREE + begin // 10 % 3)
        game.work(begin, end - 4, "World::skin(double, Mesh (*)(int)) [clone .isra.0]")
        game.hand_over(worker, "Render", begin, end - 4, READY)
        game.work(end - 4, end, "draw")

    game.play(frame, 10)
    assert (" and others at 100.0 fps (60% of the time), mostly in World::skin. "
            "Render waits for them.") in overview()


def test_with_totals_alone_the_thread_that_ran_is_named_as_inferred():
    game = Game("Game", "Audio")

    def frame(begin, end):
        game.on("Game").totals(end, end)
        game.on("Audio").totals(end, end / 20)
        game.running += 7

    game.play(frame, 10)
    assert verdict() == ("cpu", "Game", "(untraced code)")
    assert table("path")[0]["inferred"] and "idle" not in overview()


def two_queues(recorded):
    """The fence is for Shadows, though Particles, on another queue, ends just after it."""
    capture = Capture()
    capture.thread("main")
    for index in range(FRAMES):
        ms = 10 * index
        capture.frame_edge(ms)
        capture.times(ms, 4 * index)
        capture.submit(ms + 3, ms + 3.5, [(ms + 9, ms + 9.9, "Particles")], queue=2)
        capture.submit(ms + 3.5, ms + 4, [(ms + 4, ms + 9.8, "Shadows")])
        capture.begin_call(ms + 4, WAIT_FOR_FENCES)
        if recorded:
            c.mark_gpu_wait(capture.stream, 1, index + 1)
        capture.end(ms + 10)
    capture.write()
    return {row["name"]: row["inferred"] for row in table("path") if row["kind"] == "pass"}


def test_a_recorded_gpu_wait_outranks_timing():
    assert two_queues(recorded=True) == {"Shadows": False}
    assert table("verdicts")[0]["bound"] == "sync"
    assert two_queues(recorded=False) == {"Particles": True}


def test_the_path_follows_a_wait_between_queues():
    capture = Capture()
    capture.thread("main")
    for index in range(FRAMES):
        ms = 10 * index
        capture.frame_edge(ms)
        capture.times(ms, index)
        capture.submit(ms, ms + 0.5, [(ms + 0.5, ms + 7, "Simulate")], queue=2)
        capture.submit(ms + 0.5, ms + 1, [(ms + 7, ms + 10, "Draw")])
        c.add_queue_wait(capture.stream, 1, index + 1, 2, index + 1)
        capture.begin_call(ms + 1, WAIT_FOR_FENCES)
        c.mark_gpu_wait(capture.stream, 1, index + 1)
        capture.end(ms + 10)
    capture.write()
    assert verdict() == ("gpu", None, "Simulate")
    assert [(row["track"], row["name"], row["share_pct"]) for row in table("path")[:2]] == [
        ("Queue 2", "Simulate", 65), ("Graphics", "Draw", 30)]


@pytest.mark.parametrize("kind, flags, bound", [
    ("gpu", None, "gpu"), ("condition", WaitFlag.WAKE_BY_RASTERISER, "gpu"),
    ("condition", 0, "cpu")])
def test_a_drivers_wait_in_any_call_leads_to_the_work_that_ran(kind, flags, bound):
    game = Game("Worker")

    def frame(begin, end):
        game.on("Render").work(begin, begin + 1, "draw")
        game.capture.submit(begin + 0.2, begin + 0.5, [(begin + 0.5, end - 0.1, "Blur")])
        game.on("Worker").work(begin + 1, end, "shade")
        if flags is not None:
            game.wake(end - 0.05, READY, flags)
        game.on("Render").block(begin + 1, end, kind, READY if flags is not None else 0, "draw")

    game.play(frame, 10)
    assert verdict() == ((bound, None, "Blur") if bound == "gpu" else (bound, "Worker", "shade"))


def test_a_server_whose_idle_time_is_cut_short_passes_the_path_on():
    game = Game("Game", "Server")

    def frame(begin, end):
        game.on("Game").work(begin, end, "update_physics").wake(end - 0.1, LOCK)
        game.on("Server").block(begin, end - 0.2, "sleep", 0, "serve")
        game.block(end - 0.19, end - 0.09, "pipe", LOCK, "serve").wake(end - 0.05, READY)
        game.on("Render").block(begin, end, "pipe", READY)

    game.play(frame, 10)
    assert verdict() == ("cpu", "Game", "update_physics")


def test_the_path_does_not_stay_on_a_thread_from_before_its_start():
    jobs = [f"Job {index}" for index in range(FRAMES)]
    game = Game(*jobs)

    def frame(begin, end):
        job = jobs[begin // 10]
        game.on("Render").work(begin, begin + 2, "cull").wake(begin + 2.02, FREE)
        game.on(job).wait(begin + 2, begin + 2.05, "event", FREE,
                          flags=WaitFlag.WAIT_STARTS_THREAD)
        game.work(begin + 3, end, "find_paths")
        game.hand_over(job, "Render", begin + 2.1, end, READY)

    game.play(frame, 10)
    assert verdict()[::2] == ("cpu", "find_paths")
    assert sum(row["share_pct"] for row in table("path") if row["name"] == "cull") == pytest.approx(
        20, abs=1)
    best = next(row for row in table("causal") if row["speedup_pct"] == 50)
    assert best["name"] == "find_paths" and best["error_pct"] < 3
    assert best["gain_pct"] == pytest.approx(40, abs=1)


def test_waits_that_time_out_until_one_is_woken_are_all_for_that_waker():
    game = Game("Loader")

    def frame(begin, end):
        game.on("Render").work(end - 10, end, "draw")
        if end - begin > 10:
            game.on("Loader").work(begin, end - 10, "decode_png")
            for ms in range(begin, end - 12, 2):
                game.on("Render").block(ms, ms + 1.98, "condition", READY, "await_level",
                                        flags=WaitFlag.WAIT_TIMED_OUT)
            game.hand_over("Loader", "Render", end - 12, end - 10, READY)

    game.play(frame, 10, extra=60)
    assert hitch("cause", "track") == ("decode_png", "Loader")


def test_the_run_queue_of_a_thread_that_yields_is_not_taken_from_its_work():
    game = Game("Worker")

    def frame(begin, end):
        game.on("Render").work(begin, begin + 5, "draw").wake(begin + 5, FREE)
        game.on("Worker").block(begin, begin + 5, "spin").work(begin + 5, end, "find_paths")
        game.totals(end, end / 2, end / 2)
        game.hand_over("Worker", "Render", begin + 5, end, READY)

    game.on("Worker").totals(0, 0)
    game.play(frame, 10)
    assert {row["kind"] for row in table("path")} == {"function"}


def test_a_function_that_one_sample_fell_in_is_not_named():
    game = Game()

    def frame(begin, end):
        game.on("Render").work(begin, begin + 5, "draw")
        if end - begin > 5:
            game.stack(begin + 4.5, end - 0.5, "__libc_start", "main", "flush")
            game.running += end - begin - 5

    game.play(frame, 5, extra=6)
    assert hitch("cause_kind") == ("untraced",)

"""The table of waits, on written captures whose every figure is known."""

from harness import table
from written_capture import PID, WAIT_FOR_FENCES, Sampler, with_main_thread
from written_pipeline import FRAMES, HITCH, IDLE, RENDER, read_level, write_pipeline

MS = 1_000_000


def rows(*columns, options=()):
    return [tuple(row[column] / MS if column.endswith("_ns") else row[column] for column in columns)
            for row in table("waits", *options)]


def test_the_wait_for_the_slowest_stage_goes_before_a_longer_idle_one():
    write_pipeline()
    assert table("waits") == [
        {"thread": "Render", "kind": "condition", "object": "0x10", "site": "take_frame",
         "waker": "Game", "calls": FRAMES, "total_ns": 180 * MS, "inferred": False, "tid": RENDER,
         "on_path_ns": 174 * MS},  # Frame 0 is start-up.
        {"thread": "Idle", "kind": "semaphore", "object": "0x20", "site": "take_job", "waker": None,
         "calls": 1, "total_ns": 300 * MS, "on_path_ns": 0, "inferred": False, "tid": IDLE}]


def test_one_frame_has_its_part_of_each_wait():
    write_pipeline(read_level)
    assert rows("thread", "kind", "object", "site", "calls", "total_ns", "on_path_ns",
                options=["--frames", HITCH]) == [
        ("Render", "condition", "0x10", "take_frame", 1, 46, 46),
        ("Game", "read", "cave.pak", "open_level", 1, 40, 40),
        ("Idle", "semaphore", "0x20", "take_job", 1, 50, 0)]


def test_a_lock_and_a_thread_for_each_job_make_one_row():
    capture = with_main_thread()
    sampler = Sampler(capture)
    main = sampler.sampled_thread("main", PID + 1)
    for job in range(500):
        sampler.sampled_thread("job", PID + 2 + job)
        sampler.wake(2 * job + 1, 0x1000 + job)
        sampler.sampled = main
        sampler.wait(2 * job, 2 * job + 1, "lock", 0x1000 + job, "main", "finish_job")
    capture.span(0, 1000, "run")
    capture.write()
    assert rows("object", "site", "waker", "calls", "total_ns") == [
        ("(several)", "finish_job", "job", 500, 500)]
    assert table("waits")[0]["on_path_ns"] is None  # There are no frames.


def test_calls_that_wait_and_itt_objects_have_rows():
    capture = with_main_thread()
    capture.frame(0, 20)
    capture.submit(1, 2, [(2, 8, "Shadows")])
    capture.call(3, 8, WAIT_FOR_FENCES)
    capture.begin(10, "Update")
    capture.wait(11, 14, "Cache")
    capture.end(15)
    capture.thread("Streamer")
    capture.release(14, "Cache")
    capture.write()
    assert rows("kind", "object", "site", "waker", "total_ns", "on_path_ns", "inferred") == [
        ("gpu", None, "vkWaitForFences", "Graphics", 5, 5, True),
        ("lock", "Cache", "Update", "Streamer", 3, 3, False)]


def test_a_wait_that_another_splits_is_one_call():
    capture = with_main_thread()
    capture.frame(0, 20)
    sampler = Sampler(capture)
    sampler.sampled_thread("main", PID + 1)
    sampler.wait(1, 10, "sleep", 0, "main", "nap")
    capture.wait(4, 5, "Cache")
    capture.write()
    assert rows("site", "calls", "total_ns")[0] == ("nap", 1, 8)

"""An uninstrumented game of two stages, as plain `record` sees it, with exact times.

Render presents every 10 ms. It waits 6 ms of that for Game, which never rests and has no track.
Idle waits for the whole run. Frame HITCH takes 40 ms more, if a stall is asked for."""

from written_capture import PID, Capture, Sampler

FRAMES, HITCH, STALL_MS = 30, 15, 40
RENDER, GAME, IDLE = PID + 1, PID + 2, PID + 3
READY, JOBS = 0x10, 0x20


def work(sampler, begin, end, *functions):
    for ms in range(begin, end):
        sampler.stack(ms, ms + 1, "main", *functions)


def collect_garbage(sampler, begin, end):
    work(sampler, begin, end, "tick", "collect_garbage")


def read_level(sampler, begin, end):
    sampler.wait(begin, end, "file_read", 0, "main", "open_level", name="cave.pak")


def write_pipeline(stall=None, task=None):
    """`stall` is one of the two functions above. `task` is a name for Render's span around each
    of its waits."""
    capture = Capture()
    capture.thread("Render")
    sampler = Sampler(capture)
    render, game, idle = (sampler.sampled_thread(name, tid) for name, tid in
                          [("Render", RENDER), ("Game", GAME), ("Idle", IDLE)])
    capture.frame_edge(0)
    capture.times(0, 0)
    begin = 0
    for index in range(FRAMES):
        end = begin + 10 + (STALL_MS if stall and index == HITCH else 0)
        sampler.sampled = game
        if end - begin > 10:
            stall(sampler, begin, begin + STALL_MS)
        work(sampler, end - 10, end, "tick", "update_physics")
        sampler.wake(end - 4, READY)
        sampler.sampled = render
        sampler.wait(begin, end - 4, "condition", READY, "main", "take_frame")
        work(sampler, end - 4, end, "draw")
        if task:
            capture.span(begin, end - 3, task)
        capture.frame_edge(end)
        capture.times(end, 4 * (index + 1))
        begin = end
    sampler.sampled = idle
    sampler.wait(0, begin, "semaphore", JOBS, "main", "take_job")
    capture.write()

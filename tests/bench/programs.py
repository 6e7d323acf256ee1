"""The time that a tracer adds to a frame of vkcube or glmark2, on drivers that draw nothing."""

import shutil
import statistics
import sysconfig
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from apis import GL_PRELOAD, NULL_GL, NULL_VULKAN
from harness import LAYER, TEST_LIBRARIES, table
from results import print_row, ratios
from rounds import program, take_turns

STARTS = 9  # Where a process's code and data happen to lie changes its speed a little.
ROUNDS = 25
REST_S = 0.002
APITRACE = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "apitrace/wrappers/glxtrace.so")


def hurried_and_rested(running, frames):
    """The mean of many frames in a row, and the time of one that follows a wait, in us."""
    time.sleep(REST_S)
    (rested,) = running.ask(1)
    (hurried,) = running.ask(frames)
    return hurried / 1000, rested / 1000


def frame_times(command, environments, frames):
    """For each environment, those two figures in every round."""
    folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
    with ExitStack() as stack:
        measures = {}
        for name, env in environments.items():
            output = folder / f"{name}.bin"
            running = stack.enter_context(program(*command, env={
                "HOME": folder, "XDG_RUNTIME_DIR": folder, "ITT_TRACE_OUTPUT": output,
                "GFXRECON_CAPTURE_FILE": output, "TRACE_FILE": output, **env}))
            measures[name] = partial(hurried_and_rested, running, frames)
        times = take_turns(ROUNDS, measures)

    # The preload's idea of a frame is checked against the presents in a capture.
    presents = len(table("frames", capture=folder / "passes.bin"))
    assert abs(presents - (1 + ROUNDS) * (1 + frames)) <= 2, presents
    shutil.rmtree(folder)
    return times


def added_us(starts, figure):
    """For each tracer, what it adds to one of the figures: the median round of every start."""
    return {name: [statistics.median(traced[figure] - plain[figure]
                                     for traced, plain in zip(times[name], times["plain"]))
                   for times in starts]
            for name in starts[0] if name != "plain"}


def compare(name, command, environments, frames, targets):
    starts = [frame_times(command, environments, frames) for _ in range(STARTS)]
    hurried, rested = added_us(starts, 0), added_us(starts, 1)
    for detail, peer, most in targets:
        print_row(f"{name}, added at {detail} / {peer}", ratios(hurried[detail], hurried[peer]),
                  at_most=most, digits=3)
    for tracer, times in hurried.items():
        print_row(f"{name}, added to a frame: {tracer}", times, "us")
    for tracer, times in rested.items():
        print_row(f"{name}, added to a frame after a wait: {tracer}", times, "us", digits=0)


def vkcube():
    plain = {**NULL_VULKAN, "LD_PRELOAD": TEST_LIBRARIES / "libbench_turns_xcb.so"}
    compare("vkcube", ["vkcube", "--width", 64, "--height", 64], {
        "plain": plain,
        **{detail: {**plain, **LAYER, "ITT_TRACE_DETAIL": detail}
           for detail in ("frames", "passes")},
        "GFXReconstruct": {**plain, "VK_INSTANCE_LAYERS": "VK_LAYER_LUNARG_gfxreconstruct"},
        "MangoHud": {**plain, "MANGOHUD": 1, "MANGOHUD_CONFIG": "no_display"},
    }, frames=1000, targets=[("passes", "GFXReconstruct", 0.1), ("frames", "MangoHud", 1)])


def glmark2():
    def preloading(*tracer):
        libraries = TEST_LIBRARIES / "libbench_turns_xlib.so", *tracer
        return {**NULL_GL, "LD_PRELOAD": " ".join(map(str, libraries))}

    compare("glmark2", ["glmark2", "--size", "64x64", "--benchmark", "build:duration=1000"], {
        "plain": preloading(),
        "passes": preloading(GL_PRELOAD),
        "apitrace": preloading(APITRACE),
    }, frames=300, targets=[("passes", "apitrace", 0.5)])


if __name__ == "__main__":
    vkcube()
    glmark2()

"""The time that a tracer adds to a frame of vkcube or glmark2, on drivers that draw nothing."""

import shutil
import statistics
import sysconfig
import tempfile
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path

from apis import GL_PRELOAD, NULL_GL, NULL_VULKAN
from harness import LAYER, TEST_LIBRARIES, table
from results import print_row, ratios
from rounds import program, take_turns

STARTS = 9  # Where a process's code and data happen to lie changes its speed a little.
ROUNDS = 25
APITRACE = Path("/usr/lib", sysconfig.get_config_var("MULTIARCH"), "apitrace/wrappers/glxtrace.so")


def frame_times(command, environments, frames):
    """For each environment, the time of a frame in every round."""
    folder = Path(tempfile.mkdtemp(dir=Path.cwd()))
    with ExitStack() as stack:
        measures = {}
        for name, env in environments.items():
            output = folder / f"{name}.bin"
            running = stack.enter_context(program(*command, env={
                "HOME": folder, "XDG_RUNTIME_DIR": folder, "ITT_TRACE_OUTPUT": output,
                "GFXRECON_CAPTURE_FILE": output, "TRACE_FILE": output, **env}))
            measures[name] = lambda running=running: running.ask(frames)[0]
        times = take_turns(ROUNDS, measures)

    # The preload's idea of a frame is checked against the presents in a capture.
    presents = len(table("frames", capture=folder / "passes.bin"))
    assert abs(presents - (1 + ROUNDS) * frames) <= 2, presents
    shutil.rmtree(folder)
    return times


def added_us(command, environments, frames):
    """For each environment, what it adds to "plain": the median round of every start."""
    added = defaultdict(list)
    for _ in range(STARTS):
        times = frame_times(command, environments, frames)
        plain = times.pop("plain")
        added["plain"].append(statistics.median(plain) / 1000)
        for name, traced in times.items():
            added[name].append(statistics.median(t - p for t, p in zip(traced, plain)) / 1000)
    return added


def print_times(name, added):
    print_row(f"{name}, a frame with no tracer", added.pop("plain"), "us")
    for tracer, times in added.items():
        print_row(f"{name}, added by {tracer}", times, "us")


def vkcube():
    plain = {**NULL_VULKAN, "LD_PRELOAD": TEST_LIBRARIES / "libbench_turns_xcb.so"}
    added = added_us(["vkcube", "--width", 64, "--height", 64], {
        "plain": plain,
        **{detail: {**plain, **LAYER, "ITT_TRACE_DETAIL": detail}
           for detail in ("frames", "passes")},
        "GFXReconstruct": {**plain, "VK_INSTANCE_LAYERS": "VK_LAYER_LUNARG_gfxreconstruct"},
        "MangoHud": {**plain, "MANGOHUD": 1, "MANGOHUD_CONFIG": "no_display"},
    }, frames=1000)
    print_row("vkcube, added at passes / GFXReconstruct",
              ratios(added["passes"], added["GFXReconstruct"]), at_most=0.1, digits=3)
    print_row("vkcube, added at frames / hidden MangoHud",
              ratios(added["frames"], added["MangoHud"]), at_most=1)
    print_times("vkcube", added)


def glmark2():
    def preloading(*tracer):
        libraries = TEST_LIBRARIES / "libbench_turns_xlib.so", *tracer
        return {**NULL_GL, "LD_PRELOAD": " ".join(map(str, libraries))}

    added = added_us(["glmark2", "--size", "64x64", "--benchmark", "build:duration=1000"], {
        "plain": preloading(),
        "passes": preloading(GL_PRELOAD),
        "apitrace": preloading(APITRACE),
    }, frames=300)
    print_row("glmark2, added at passes / apitrace", ratios(added["passes"], added["apitrace"]),
              at_most=0.5)
    print_times("glmark2", added)


if __name__ == "__main__":
    vkcube()
    glmark2()

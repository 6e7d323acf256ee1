"""The code of Coz's own viewer, from Debian's coz-profiler, as the judge of an export."""

import json
from pathlib import Path

from harness import run

READER = "/usr/share/coz-profiler/viewer/js/profile.js"
DEFAULT_MINIMUM_POINTS = 10


def plotted(text, minimum_points=DEFAULT_MINIMUM_POINTS):
    """What it would plot: {(point, selected): {speed-up: program speed-up}}, in percent. A warning
    of the viewer's fails the test."""
    script = f"""
        var profile = new Profile({json.dumps(text)}, null, null, null,
                                  function (title, why) {{ throw new Error(why); }});
        print(Duktape.enc("jc", profile.getSpeedupData({minimum_points})));"""
    Path("plot.js").write_text(script)
    return {(point["name"], plot["name"]): {round(100 * at["speedup"]): 100 * at["progress_speedup"]
                                            for at in point["measurements"]}
            for plot in json.loads(run("duk", READER, "plot.js").stdout)
            for point in plot["progress_points"] if point["measurements"]}

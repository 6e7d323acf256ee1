"""Sets a causal profile's prediction beside what really making the target faster gives."""

import math
import statistics

from harness import table
from rounds import take_turns

TOLERANCE = 3  # It is in percentage points.
# Student's t for 1 to 10 degrees of freedom.
STUDENT_95 = [12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26, 2.23]


def mean_and_error(values):
    """The error is half the width of the mean's 95% interval."""
    limit = STUDENT_95[min(len(values) - 2, len(STUDENT_95) - 1)]
    return statistics.mean(values), limit * statistics.stdev(values) / math.sqrt(len(values))


def true_gains(rounds, plain, faster):
    """`plain`, and each function in the dictionary `faster`, runs the program and returns its time
    per visit. They take turns. Gives a gain in percent and its error for each key of `faster`."""
    times = take_turns(rounds, {None: plain, **faster})
    return {key: mean_and_error([100 * (1 - after / before)
                                 for before, after in zip(times[None], times[key])])
            for key in faster}


def predicted_gain(name, speedup_pct, capture="capture.bin", **where):
    """The gain and its error, from the row whose other columns equal `where`."""
    (row,) = (row for row in table("causal", capture=capture)
              if dict(where, name=name, speedup_pct=speedup_pct).items() <= row.items())
    return row["gain_pct"], row["error_pct"]


def print_heading():
    print(f"  {'Gain, in percent':<58} {'predicted':>12} {'true':>12}", flush=True)


def print_comparison(what, predicted, truth, judged=True):
    """Both are a gain and its error, which may be None. A peer's row is not judged."""
    def show(gain, error):
        return f"{gain:.1f} ± {'?' if error is None else f'{error:.1f}'}"

    allowed = max(TOLERANCE, truth[1])
    verdict = "met" if abs(predicted[0] - truth[0]) <= allowed else "MISSED"
    print(f"  {what:<58} {show(*predicted):>12} {show(*truth):>12}"
          + (f"   within {allowed:.1f}: {verdict}" if judged else ""), flush=True)

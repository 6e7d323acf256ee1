"""Programs with two busy threads. A prediction comes from one run under experiments; the truth from
untraced runs with the target's work really cut. Name workloads to run only those."""

import sys
from functools import partial
from pathlib import Path

from causal_truth import predicted_gain, print_comparison, print_heading, true_gains
from harness import ITT_TRACE, SOURCE, TEST_PROGRAMS, run

PROGRAM = TEST_PROGRAMS / "causal-workloads"
PROGRAM_SOURCE = SOURCE / "tests/support/causal/workloads.c"

ROUNDS = 12
TRUTH_MS = 250
PREDICTION_MS = 8000
SPEEDUP = 50

# For each workload: what it is, and the parts that are halved with each kind of target.
CASES = {
    "paths": ("Two paths", {"mix_audio": ["line"], "simulate": ["task", "function"]}),
    "lock": ("Contended lock", {"commit": ["function", "line"], "search": ["task"]}),
    "queue": ("Queue's latency", {"decode": ["task", "line"], "encode": ["function"]}),
}


def visit_ns(workload, *faster):
    return float(run(PROGRAM, workload, TRUTH_MS, *faster).stdout)


def line_of(part):
    lines = PROGRAM_SOURCE.read_text().splitlines()
    number = next(n for n, line in enumerate(lines, 1) if line.startswith(f"PART({part},"))
    return f"{PROGRAM_SOURCE}:{number}"


def predict(workload, part, select):
    """Only a task needs the program's help."""
    target = line_of(part) if select == "line" else part
    run(ITT_TRACE, "causal", "--select", select, "--target", target, "--speedup", SPEEDUP, "--",
        PROGRAM, workload, PREDICTION_MS, *["--tasks"] * (select == "task"))
    return predicted_gain(target, SPEEDUP, kind=select)


def coz_visit_ns(workload, part, speedup):
    """Uses Little's law for latency. Gives None if Coz fails, as without perf events."""
    profile = Path(f"{workload}-{part}-{speedup}.coz")
    run("coz", "run", "--output", profile, "--fixed-line", line_of(part), "--fixed-speedup",
        speedup, "---", "./for-coz", workload, PREDICTION_MS // 2, status=None)
    total_ns = visits = 0
    for line in profile.read_text().splitlines() if profile.exists() else []:
        kind, *pairs = line.split("\t")
        fields = dict(pair.split("=") for pair in pairs)
        if kind == "experiment":
            duration_ns = int(fields["duration"])
        elif kind.endswith("-point"):
            total_ns += duration_ns * int(fields.get("difference", 1))
            visits += int(fields.get("delta") or fields["arrivals"])
    return total_ns / visits if total_ns and visits else None


def compare(workload):
    title, parts = CASES[workload]
    truths = true_gains(ROUNDS, partial(visit_ns, workload),
                        {part: partial(visit_ns, workload, part, SPEEDUP) for part in parts})
    for part, kinds in parts.items():
        what = f"{title}: halving {part}"
        for select in kinds:
            print_comparison(f"{what}, as a {select}", predict(workload, part, select),
                             truths[part])
        plain, faster = (coz_visit_ns(workload, part, speedup) for speedup in (0, SPEEDUP))
        if plain and faster:
            print_comparison(f"{what}, by Coz", (100 * (1 - faster / plain), None), truths[part],
                             judged=False)
        else:
            print(f"  {what}, by Coz: no result", flush=True)


if __name__ == "__main__":
    run("gcc", "-O2", "-g", "-gdwarf-3", "-fno-omit-frame-pointer", "-D_GNU_SOURCE", "-DFOR_COZ",
        "-DINTEL_NO_ITTNOTIFY_API", f"-I{SOURCE}", f"-I{SOURCE}/itt/api/include", PROGRAM_SOURCE,
        "-o", "for-coz")
    print_heading()
    for name in sys.argv[1:] or CASES:
        compare(name)

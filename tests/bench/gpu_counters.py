"""What sampling Intel's counters costs: the CPU time of all of `itt-trace record`, as a share of
one core, while a program idles on the simulated device. Run it in an empty folder."""

import statistics
import time
from pathlib import Path

from harness import ITT_TRACE, table
from simulated_gpu import CLIENT, CLOCKSOURCE, Machine, talking_to

ROUNDS = 9
ROUND_S = 1


def cpu_ns(pid):
    """Reads the clock of clock_getcpuclockid, which counts threads that have ended too."""
    return time.clock_gettime_ns(~pid << 3 | 2)


def measure(machine, *options):
    shares = []
    with talking_to(ITT_TRACE, "record", *options, CLIENT, env=machine.env) as client:
        client.ask(f"open {machine.gpus[0].node}")
        time.sleep(ROUND_S)
        for _ in range(ROUNDS):
            used_ns, began_ns = cpu_ns(client.process.pid), time.monotonic_ns()
            time.sleep(ROUND_S)
            shares.append(100 * (cpu_ns(client.process.pid) - used_ns)
                          / (time.monotonic_ns() - began_ns))
    low, median, high = statistics.quantiles(shares)
    return f"{median:.2f}% of one core (quartiles {low:.2f}-{high:.2f})"


def main():
    machine = Machine()
    machine.set_clocksource(Path("/", CLOCKSOURCE).read_text().strip())
    machine.add().set_fdinfo("drm-engine-render:\t{0.75} ns", "drm-resident-system0:\t64 MiB")
    print("GPU usage from fdinfo alone:", measure(machine))

    cost = measure(machine, "--gpu-metrics", "RenderBasic")
    (interval,) = [row for row in table("counters") if row["name"] == "GpuTime"]
    print(f"And RenderBasic at {1e9 / interval['mean']:.0f} Hz:", cost)


if __name__ == "__main__":
    main()

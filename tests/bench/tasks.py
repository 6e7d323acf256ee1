"""An ITT task beside the floor, and beside Tracy if its program and protocol are the arguments."""

import socket
import sys
import threading
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from harness import COLLECTOR, TEST_PROGRAMS, wait_for
from results import print_row, ratios
from rounds import cpus, program, take_turns, walls

STARTS = 7
ROUNDS = 4
TASKS = 2_048_000  # Several times what the recorder prepares ahead.
THREADS = 1, 2, 64
ZONES = 300_000
TRACY_PORT = 8086


def connect_to_tracy():
    with suppress(ConnectionRefusedError):
        return socket.create_connection(("127.0.0.1", TRACY_PORT))


def discard(connection):
    with connection, suppress(ConnectionResetError):
        while connection.recv(1 << 20):
            pass


@contextmanager
def drained_tracy(path, protocol):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Tracy needs a namespace"
    with program(path, env={"TRACY_ONLY_LOCALHOST": 1, "TRACY_NO_SYS_TRACE": 1,
                            "TRACY_ONLY_IPV4": 1, "TRACY_PORT": TRACY_PORT}) as tracy:
        connection = wait_for(connect_to_tracy)
        connection.sendall(b"TracyPrf" + int(protocol).to_bytes(4, "little"))
        assert connection.recv(1) == b"\1", "Tracy turned the handshake down"
        threading.Thread(target=discard, args=[connection], daemon=True).start()
        yield tracy
        tracy.process.kill()  # It would wait for a viewer to disconnect.


def measure(peer):
    """The rounds of one start of the programs, and the bytes of a task."""
    with (program(TEST_PROGRAMS / "bench-tasks", env=COLLECTOR) as ours,
          program(TEST_PROGRAMS / "bench-tasks") as absent,
          drained_tracy(*peer) if peer else nullcontext() as tracy):
        measures = {threads: lambda threads=threads: ours.in_floors("task", TASKS, threads)
                    for threads in THREADS}
        measures |= {
            "floor": lambda: ours.mean("floor", ZONES),
            "muted": lambda: ours.in_floors("muted", TASKS // 2),
            "paused": lambda: ours.in_floors("paused", TASKS // 2),
            "absent": lambda: absent.in_floors("task", TASKS // 2),
        }
        if tracy:
            measures["tracy"] = lambda: tracy.in_floors("task", ZONES)
        costs = take_turns(ROUNDS, measures)
    capture = Path("capture.bin")
    costs["bytes"] = [capture.stat().st_size / (len(THREADS) * (1 + ROUNDS) * TASKS)]
    capture.unlink()
    return costs


def main():
    tracy = sys.argv[1:]
    # A virtual machine may have given its free memory back to the host. The first start pays for
    # that, and each later one gets the pages of the capture before it.
    first, *starts = (measure(tracy) for _ in range(1 + STARTS))
    costs = {name: [cost for start in starts for cost in start[name]] for name in first}
    print_row("Task, on the thread / floor", walls(costs[1]), at_most=1.1)
    if tracy:
        print_row("Task, on the thread / Tracy", ratios(walls(costs[1]), walls(costs["tracy"])),
                  at_most=1)
    print_row("Task, CPU of the process / floor", cpus(costs[1]), at_most=1.5)
    if tracy:
        print_row("Task, CPU of the process / Tracy", ratios(cpus(costs[1]), cpus(costs["tracy"])),
                  at_most=1)
    for threads in THREADS[1:]:
        print_row(f"Task, CPU with {threads} threads / with 1",
                  ratios(cpus(costs[threads]), cpus(costs[1])), at_most=1)
    print_row("Task in a muted domain / floor", walls(costs["muted"]), at_most=0.1)
    print_row("Task while paused / floor", walls(costs["paused"]), at_most=0.3)
    print_row("Task with no collector / floor", walls(costs["absent"]))
    print_row("Task, CPU of the process / floor, in the first start", cpus(first[1]))
    print_row("Task, in the file", costs["bytes"], "bytes")
    print_row("The floor: two bare clock reads", walls(costs["floor"]), "ns")
    if tracy:
        print_row("Tracy, on the thread / floor", walls(costs["tracy"]))
        print_row("Tracy, CPU of the process / floor", cpus(costs["tracy"]))


if __name__ == "__main__":
    main()

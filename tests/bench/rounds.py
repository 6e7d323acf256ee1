"""Runs the programs that rounds.h describes, in turns."""

import re
import socket
import subprocess
from collections import namedtuple
from contextlib import contextmanager, suppress
from pathlib import Path

from harness import TIMEOUT_S, started

Cost = namedtuple("Cost", "wall cpu")


class Program:
    def __init__(self, process, line):
        self.process, self.line = process, line

    def ask(self, *request):
        answer = ""
        with suppress(ConnectionError):
            self.line.sendall(" ".join(map(str, request)).encode() + b"\n")
            with self.line.makefile() as answers:
                answer = answers.readline()
        assert answer, f"{self.process.args} ended:\n{Path('log').read_text()}"
        return [float(word) for word in answer.split()]

    def mean(self, name, count, threads=1):
        return Cost(*self.ask("mean", name, count, threads))

    def in_floors(self, name, count, threads=1):
        """The mean, in units of the floor as it was just before."""
        floor = self.mean("floor", count // 2, threads)
        cost = self.mean(name, count, threads)
        return Cost(cost.wall / floor.wall, cost.cpu / floor.cpu)

    def peak_resident_mib(self):
        status = Path(f"/proc/{self.process.pid}/status").read_text()
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1]) / 1024


@contextmanager
def program(*command, env=None):
    ours, theirs = socket.socketpair()
    with ours, open("log", "a") as log, started(*command, env=env, stdin=theirs, stdout=log,
                                                stderr=subprocess.STDOUT) as process:
        theirs.close()
        yield Program(process, ours)
        ours.shutdown(socket.SHUT_WR)
        process.wait(TIMEOUT_S)


def take_turns(rounds, measures):
    """The results of each of the named functions. A first round warms up, and is left out."""
    results = {name: [] for name in measures}
    for _ in range(1 + rounds):
        for name, measure in measures.items():
            results[name].append(measure())
    return {name: values[1:] for name, values in results.items()}


def walls(costs):
    return [cost.wall for cost in costs]


def cpus(costs):
    return [cost.cpu for cost in costs]

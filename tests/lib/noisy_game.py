"""Writes runs of a game with the noise of a real machine: frames that resemble their neighbours,
speeds that drift between runs, spells of load, stray hitches and sparse samples."""

import math
import random
from dataclasses import dataclass, field

from written_capture import PID, Sampler, with_main_thread

SAMPLE_MS = 4
CALLERS = 0x1000, 0x2000  # They have no symbols.
MEMORY = 0.9  # The correlation of neighbouring frames.


@dataclass(frozen=True)
class Game:
    """One thread, which spends `work_ms` of each frame in parts named part_0, part_1 and so on.
    The first has a third of it. Spreads are those of logarithms."""

    parts: int = 6
    sampled: bool = False  # The parts are functions that only samples show, and not tasks.
    frames: int = 300
    work_ms: float = 9
    period_ms: float = 0  # Of a frame limiter.
    frame_spread: float = 0.05
    run_spread: float = 0.02  # Of the machine's speed.
    part_spread: float = 0.01  # Of each part's own speed, between runs.
    spells: float = 0  # Their mean number in a run.
    hitches: float = 0  # Likewise.
    course: tuple = (1,)  # The weights of its scenes, whose edges differ a little in each run.
    factor: float = 1  # For part_0, within `scene`.
    scene: tuple = (0, 1)
    names: dict = field(default_factory=dict)  # Others, for some of the parts.

    def shares(self):
        rest = [1 / number for number in range(1, self.parts)]
        return [1 / 3, *(2 / 3 * each / sum(rest) for each in rest)]


def count_of(chance, mean):
    """A Poisson number."""
    count, waited = 0, chance.expovariate(1)
    while waited < mean:
        count, waited = count + 1, waited + chance.expovariate(1)
    return count


def machine_of(game, chance):
    """For each frame: how much slower the core is, and the wait for it in each unit of work."""
    speed, drift = chance.gauss(0, game.run_spread), chance.gauss(0, 1)
    machine = []
    for _ in range(game.frames):
        drift = MEMORY * drift + math.sqrt(1 - MEMORY**2) * chance.gauss(0, 1)
        machine.append([math.exp(speed + game.frame_spread * drift), 0])
    for _ in range(count_of(chance, game.spells)):
        first, length = chance.randrange(game.frames), chance.randrange(game.frames // 3)
        slower, queued = chance.uniform(1, 1.3), chance.choice([0, chance.uniform(0, 3)])
        for frame in machine[first:first + length]:
            frame[:] = max(frame[0], slower * math.exp(speed)), queued
    return machine


def write_run(game, path, seed=None):
    chance = random.Random(seed or str(path))
    capture = with_main_thread()
    sampler = Sampler(capture) if game.sampled else None
    if sampler:
        sampler.sampled_thread("main", PID + 1)
    parts = [(game.names.get(number, f"part_{number}"),
              game.work_ms * share * chance.lognormvariate(0, game.part_spread))
             for number, share in enumerate(game.shares())]
    hitches = {chance.randrange(game.frames) for _ in range(count_of(chance, game.hitches))}
    early = chance.uniform(-0.03, 0.03)
    now = running = queued = 0
    until_sample = chance.uniform(0, SAMPLE_MS)

    capture.times(0, 0)
    for index, (slowness, crowding) in enumerate(machine_of(game, chance)):
        begin, position = now, index / game.frames
        weight = game.course[int(min(max(position + early, 0), 0.999) * len(game.course))]
        for number, (name, ms) in enumerate(parts):
            ms *= weight * slowness * chance.lognormvariate(0, game.frame_spread)
            if number == 0 and game.scene[0] <= position < game.scene[1]:
                ms *= game.factor
            if index in hitches and number == index % game.parts:
                ms += chance.uniform(20, 100)
            end = now + ms * (1 + crowding)
            if not sampler:
                capture.span(now, end, name)
            while sampler and until_sample < ms:
                at = now + until_sample * (1 + crowding)
                sampler.stack(at - SAMPLE_MS, at, *CALLERS, name)
                until_sample += SAMPLE_MS * chance.uniform(0.9, 1.1)
            until_sample -= ms
            now, running, queued = end, running + ms, queued + ms * crowding
        if now < begin + game.period_ms:
            if sampler:
                sampler.wait(now, begin + game.period_ms, "sleep", 0, *CALLERS, "limit_rate")
            now = begin + game.period_ms
        capture.frame(begin, now)
        capture.times(now, running, queued)
    capture.write(path)
    return path

"""What each level of detail adds to a frame of few draws, and to a frame of many."""

from apis import APIS, drawing
from results import print_row
from rounds import take_turns, walls

ROUNDS = 21
FRAMES_BY_DRAWS = {6: 500, 10_000: 3}


def added_us(api, detail, draws):
    with drawing(api, draws, ITT_TRACE_DETAIL=detail) as running:
        costs = take_turns(ROUNDS, {
            side: lambda side=side: running.mean(side, FRAMES_BY_DRAWS[draws])
            for side in ("plain", "traced")})
    return [(traced - plain) / 1000
            for traced, plain in zip(walls(costs["traced"]), walls(costs["plain"]))]


def main():
    for api in APIS:
        for draws in FRAMES_BY_DRAWS:
            for detail in "frames", "submits", "passes", "calls":
                print_row(f"{api}, added to a frame of {draws:,} draws at {detail}",
                          added_us(api, detail, draws), "us", digits=1)


if __name__ == "__main__":
    main()

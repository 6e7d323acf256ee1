"""The peak resident memory of a game with the layer and the collector, less that without."""

from apis import drawing
from harness import COLLECTOR, LAYER
from results import print_row

DRAWS = 60
EARLY, LATE = 100_000, 1_000_000
EXTENT_MIB = 2  # The peak moves by one mapping of the capture, as its two threads happen to run.


def peaks_mib(**settings):
    with drawing("Vulkan", DRAWS, **settings) as game:
        game.mean("game", EARLY)
        early = game.peak_resident_mib()
        game.mean("game", LATE - EARLY)
        return early, game.peak_resident_mib()


def main():
    early, late = (traced - plain
                   for traced, plain in zip(peaks_mib(**LAYER, **COLLECTOR), peaks_mib()))
    print_row(f"Memory added after {LATE:,} frames", [late], "MiB", at_most=32, digits=1)
    print_row(f"Memory added, growth from {EARLY:,} frames", [late - early], "MiB",
              at_most=EXTENT_MIB, digits=1)


if __name__ == "__main__":
    main()

"""Usage: seeds.py TARGET FOLDER. Writes the inputs from which a fuzzer starts."""

import lzma
import subprocess
import struct
import sys
import tempfile
from pathlib import Path

from harness import SOURCE, TEST_PROGRAMS
from oa_recordings import BUFFER_LOST, REPORT_LOST, SWITCH_REASON, Recording, record
from simulated_gpu import MODELS


def captures():
    for arguments in [["2"], ["6"], ["12", "ring"], ["48"]]:
        yield subprocess.check_output([TEST_PROGRAMS / "write-seed-capture", *arguments])
    for released in sorted((SOURCE / "tests/released").glob("*.bin.xz")):
        # All the tasks of a full ring would only slow the fuzzer down.
        yield lzma.decompress(released.read_bytes())[:24576 if "ring" in released.name else None]


def viewer():
    return captures()


def i915():
    for model in MODELS:
        recording = Recording(model, first_ticks=2**32 - 30_000)
        recording.step_at_random(2)
        recording.records.append(record(REPORT_LOST))
        recording.step(100, SWITCH_REASON)
        recording.correlate()
        recording.records.append(record(BUFFER_LOST))
        recording.step_at_random(2)
        yield b"".join(recording.finish().records)


def fdinfo():
    for lines in [["driver:\ti915", "client-id:\t7", "pdev:\t0000:00:02.0", "engine-render:\tN ns",
                   "engine-capacity-video:\t2", "total-system0:\tN KiB", "resident-local0:\tN MiB"],
                  ["driver:\txe", "cycles-rcs:\tN", "total-cycles-rcs:\tN0", "memory-vram:\tN GiB"],
                  [f"engine-e{number}:N ns" for number in range(33)]]:
        text = "pos:\t0\n" + "".join(f"drm-{line}\n" for line in lines)
        yield (text.replace("N", "1000") + "\0" + text.replace("N", "250000")).encode()


def metadata():
    for text in ["%s: %d of %u, %f%%", "%ls %hd %hu %ld %lu %lld %llu %lf", "%n %5d %", "%s" * 20]:
        yield f"{text}\0level".encode()
        yield text.encode() + b"\0" + b"\xe9\x20\x10\x01" * 64


def options():
    for text in ["1.5 GiB", "64k", "500ms", "2 µs", "1.5 minutes", "2kHz", "on", "false", "calls",
                 "monotonic", "game, -gl;-tbb*,[a-z]?", "1-2", "1..", "0:3", "1920x1080", "2.5%",
                 "tasks-top-down", "self_ns", "total", "9" * 20, "120 fps", "25%, 50%", "Lines",
                 "po*", "999", "a name that the kernel cut"]:
        for name in ["vulkan:window@100", "engine", "child"]:
            yield f"{text}\0{name}".encode()


def symbols():
    source = SOURCE / "tests/support/symbols/split.c"
    for machine, link in [("x86_64", ["/debug", "/export:main"]), ("x86_64", ["/debug:symtab"]),
                          ("i686", ["/debug:symtab", "/safeseh:no"])]:
        with tempfile.TemporaryDirectory() as folder:
            for command in [["clang", f"--target={machine}-pc-windows-msvc", "-O2", "-c", source],
                            ["lld-link", "/entry:main", "/Brepro", "/pdbaltpath:a.pdb", *link,
                             "/pdbsourcepath:/", "split.o"]]:
                subprocess.run(command, cwd=folder, check=True)
            yield Path(folder, "split.exe").read_bytes()

    # A PDB of 512-byte blocks: its header, the directory's map, the directory, and two streams.
    blocks = [b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0" + struct.pack("<6I", 512, 0, 5, 28, 0, 1),
              struct.pack("<I", 2), struct.pack("<7I", 4, 0, 28, 0, 64, 3, 4), b"g" * 28, b"a" * 64]
    yield b"".join(block.ljust(512, b"\0") for block in blocks)

    labels = ["JS:*update /game/main.js:12:3", "JS:~ file:///game/main.js:1:1", "Builtin:Call",
              "instance void [game] World::Step(int32)[OptimizedTier1]", "?run@Job@game@@QEAAXXZ",
              "_ZN4game5CacheISt6vectorIiSaIiEEE4trimEPS3_", "_RNvXNtCs1_5names5worldINtB2_4GridmE"
              "NtB2_4Step4step", "<game::Grid<fn(u8) -> u8> as game::Step>::step"]
    yield "".join(f"7f00{number}0 1f {label}\n" for number, label in enumerate(labels)).encode()
    dump = struct.pack("<6I2Q", 0x4a695444, 1, 40, 62, 0, 7, 1, 0)
    for index, label in enumerate(labels):
        dump += struct.pack("<2I6Q", 0, 57 + len(label), 5, 0, 0, 4096, 16, index)
        dump += label.encode() + b"\0" + struct.pack("<2I7Q", 1, 64, 6, 0, 0, 4096, 8192, 16, index)
    yield dump


if __name__ == "__main__":
    target, folder = sys.argv[1:]
    Path(folder).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(globals()[target]()):
        Path(folder, f"seed-{number}").write_bytes(seed)

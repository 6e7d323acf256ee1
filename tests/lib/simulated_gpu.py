"""Describes a machine with GPUs, which the preload in tests/support/i915 simulates."""

import os
import re
import struct
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from harness import TEST_LIBRARIES, TEST_PROGRAMS, TIMEOUT_S, run, started, table

CLIENT = TEST_PROGRAMS / "gpu-client"
CLOCKSOURCE = "sys/devices/system/clocksource/clocksource0/current_clocksource"
SONAME = "libi915_perf.so.1.5"


@dataclass(frozen=True)
class Model:
    name: str
    device_id: int
    format: int
    streamer_hz: int
    slices: int
    subslices: int
    eus: int

    @property
    def clock_ratio(self):
        return 2 if self.format == 12 else 1

    @property
    def report_hz(self):
        return self.streamer_hz * self.clock_ratio

    @property
    def eu_count(self):
        return self.slices * self.subslices * self.eus

    @property
    def topology(self):
        """Has the form that the kernel's query gives, with nothing fused off."""
        def mask(bits):
            return ((1 << bits) - 1).to_bytes((bits + 7) // 8, "little")

        subslices, eus = mask(self.subslices), mask(self.eus)
        head = struct.pack("<8H", 0, self.slices, self.subslices, self.eus, 1, len(subslices),
                           1 + self.slices * len(subslices), len(eus))
        return (head + mask(self.slices) + subslices * self.slices
                + eus * self.slices * self.subslices)

    def __str__(self):
        return self.name


HASWELL = Model("haswell", 0x0416, 5, 12_500_000, 1, 2, 10)
SKYLAKE = Model("skylake", 0x1916, 10, 12_000_000, 1, 3, 8)
TIGER_LAKE = Model("tiger-lake", 0x9a49, 10, 19_200_000, 1, 6, 16)
DG2 = Model("dg2", 0x56a0, 12, 19_200_000, 1, 32, 16)
METEOR_LAKE = Model("meteor-lake", 0x7d55, 12, 19_200_000, 1, 8, 16)
MODELS = [HASWELL, SKYLAKE, TIGER_LAKE, DG2, METEOR_LAKE]


def write(path, content):
    """Writes in one step, because the machine may be running."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(path.name + ".new")
    draft.write_bytes(content if isinstance(content, bytes) else f"{content}\n".encode())
    draft.replace(path)


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


class Gpu:
    def __init__(self, root, number, driver, model):
        self.folder = root / f"gpu{number}"
        self.node = f"/dev/dri/renderD{128 + number}"
        self.address = f"0000:{number:02x}:02.0"
        self.driver = driver
        self.device = root / "sys/devices/pci0000:00" / self.address
        self.card = self.device / f"drm/card{number}"
        self.settings = {}

        for name, value in dict(vendor="0x8086", device=f"0x{model.device_id:04x}", revision="0x01",
                                subsystem_vendor="0x8086", subsystem_device="0x0000",
                                uevent=f"PCI_SLOT_NAME={self.address}").items():
            write(self.device / name, value)
        link(self.device / "subsystem", root / "sys/bus/pci")
        link(self.device / "driver", root / "sys/bus/pci/drivers" / driver)
        for name, minor in (self.card.name, number), (Path(self.node).name, 128 + number):
            link(self.device / "drm" / name / "device", self.device)
            link(root / "sys/class/drm" / name, self.device / "drm" / name)
            link(root / f"sys/dev/char/226:{minor}", self.device / "drm" / name)
            node = root / "dev/dri" / name
            write(node, b"")
            node.chmod(0o1666)
            os.utime(node, (minor, minor))

        if driver == "i915":
            (self.card / "metrics").mkdir()
            for name, mhz in dict(min=300, max=1300, act=1000).items():
                write(self.card / f"gt_{name}_freq_mhz", mhz)
        write(self.folder / "topology", model.topology)
        self.set(device_id=model.device_id, format=model.format, streamer_hz=model.streamer_hz,
                 clock_ratio=model.clock_ratio, eu_count=model.eu_count, busy_percent=75,
                 wrap_from_ns=time.monotonic_ns())

    def set(self, **settings):
        self.settings.update(settings)
        write(self.folder / "settings",
              "\n".join(f"{name} {int(value)}" for name, value in self.settings.items()))

    def set_fdinfo(self, *lines):
        write(self.folder / "fdinfo", "\n".join([
            "pos:\t0", "flags:\t0100002", f"drm-driver:\t{self.driver}",
            f"drm-pdev:\t{self.address}", "drm-client-id:\t7", *lines]))

    def calls(self, name):
        """(pid, detail) of each such call that succeeded."""
        path = self.folder / "calls"
        lines = [line.split() for line in path.read_text().splitlines()] if path.exists() else []
        return [(int(pid), detail) for call, pid, detail in lines if call == name]


class Machine:
    def __init__(self):
        self.root = Path("machine").resolve()
        self.gpus = []
        self.env = {"LD_PRELOAD": TEST_LIBRARIES / "libsimulated_machine.so",
                    "SIMULATED_MACHINE": self.root}
        # Intel's own drivers must not take the simulation for their hardware.
        software = Path("/usr/share/vulkan/icd.d").glob(f"lvp_icd.{os.uname().machine}.json")
        self.env.update({"VK_ICD_FILENAMES": path for path in software}, LIBGL_ALWAYS_SOFTWARE=1)
        self.sysctl("dev.i915.perf_stream_paranoid", 0)
        self.sysctl("dev.i915.oa_max_sample_rate", 100_000)
        self.set_clocksource("kvm-clock")

    def add(self, model=TIGER_LAKE, driver="i915", **settings):
        self.gpus.append(Gpu(self.root, len(self.gpus), driver, model))
        self.gpus[-1].set(**settings)
        return self.gpus[-1]

    def sysctl(self, name, value):
        write(self.root / "proc/sys" / name.replace(".", "/"), value)

    def set_clocksource(self, name):
        write(self.root / CLOCKSOURCE, name)


def broken_library(soname):
    """Variables under which that library cannot be loaded."""
    write(Path("broken") / soname, b"")
    return {"LD_LIBRARY_PATH": Path("broken").resolve()}


def library_with_wider_counters(pointers):
    link(Path("other") / SONAME, TEST_LIBRARIES / f"libi915_perf_plus_{pointers}.so")
    real = re.search(rf"=> (\S+/{SONAME})", run("/sbin/ldconfig", "-p").stdout)[1]
    return {"LD_LIBRARY_PATH": Path("other").resolve(), "REAL_I915_PERF": real}


class Conversation:
    def __init__(self, process):
        self.process = process
        self.stderr = None

    def ask(self, line):
        self.process.stdin.write(line + "\n")
        self.process.stdin.flush()
        return [int(word) for word in self.process.stdout.readline().split()]

    def mark(self):
        """Returns the time."""
        return self.ask("mark")[-1]


@contextmanager
def talking_to(*command, env):
    """A command that runs CLIENT, which must end well when the block does."""
    with started(*command, env=env) as process:
        conversation = Conversation(process)
        yield conversation
        conversation.stderr = process.communicate(timeout=TIMEOUT_S)[1]
        assert process.returncode == 0, conversation.stderr


def samples(name=None, capture="capture.bin"):
    """The rows of the table gpu_samples, by counter."""
    rows = {}
    for row in table("gpu_samples", capture=capture):
        rows.setdefault(row["counter"], []).append(row)
    return rows.get(name, []) if name else rows


def end_of(row):
    return row["start_ns"] + row["duration_ns"]


def gaps(rows):
    """(begin, end) of each time between the rows."""
    return [(end_of(a), b["start_ns"]) for a, b in zip(rows, rows[1:])
            if end_of(a) != b["start_ns"]]

"""Runs the cookbook's commands as its pages give them, and checks what each recipe says they show.
Faults are several times the size of their fixes, so that a busy machine cannot hide them."""

import os
import platform
import re
import shutil
from pathlib import Path

import pytest

from cookbook import COOKBOOK, commands_of
from harness import BUILD, SCENARIOS, calls, run, summary, table


def follow(heading, page="tuning.md", status=0):
    return run("bash", "-ec", commands_of(page, heading), status=status,
               env={"PATH": f"{BUILD}/bin:{os.environ['PATH']}"}).stdout


def row_of(name, table_name, capture):
    (row,) = [row for row in table(table_name, capture=capture) if row["name"] == name]
    return row


def assert_fix_halves(name, table_name, column="min_ns"):
    slow, fast = (row_of(name, table_name, capture)[column] for capture in ("slow.bin", "fast.bin"))
    assert fast < slow / 2


def hitch_paths(capture):
    return [row["path"] or "" for row in table("hitches", capture=capture)]


def test_every_tuning_recipe_has_a_test():
    headings = re.findall(r"^## (.*)", (COOKBOOK / "tuning.md").read_text(), re.MULTILINE)
    tested = re.findall(r'follow\("([^"]*)"\)', Path(__file__).read_text())
    assert headings == tested


def test_cpu_bound():
    output = follow("CPU-bound")
    assert output.startswith("CPU-bound")
    assert re.search(r'largest part .* is "Find collisions"', output)
    assert table("hotspots", capture="slow.bin")[0]["name"].startswith("test_pairs")
    assert_fix_halves("Find collisions", "tasks")


def test_gpu_bound():
    output = follow("GPU-bound")
    assert output.startswith("GPU-bound")
    assert "in Blur > Square." in " ".join(output.split())
    blur, scene = (row_of(name, "gpu", "slow.bin")["p50_ns"] for name in ("Blur", "Scene"))
    assert blur > 2 * scene
    assert_fix_halves("Blur", "gpu")


def test_read_back():
    output = follow("A stall on read-back")
    assert re.search(r"waits \S+ \S+ for the GPU", output)
    assert table("api", capture="slow.bin")[0]["name"] == "glReadPixels"

    def overlaps(capture):
        """Whether the GPU still had work when a frame ended."""
        ends = {row["index"]: row["start_ns"] + row["duration_ns"]
                for row in table("frames", capture=capture)}
        return [row["gpu_end_ns"] > ends[row["frame"]] for row in table("submits", capture=capture)
                if row["gpu_end_ns"] and row["frame"] is not None]
    assert not any(overlaps("slow.bin"))
    assert any(overlaps("fast.bin"))


def test_shader_compile():
    follow("A shader-compile hitch")
    (hitch,) = [row for row in table("hitches", capture="slow.bin") if row["index"] == 60]
    assert hitch["path"].startswith("Draw world > Build material")
    assert calls("tasks", capture="fast.bin")["Build material"] == 1
    assert not any("Build material" in path for path in hitch_paths("fast.bin"))


def test_lock_contention():
    assert "Asset cache" in follow("Lock contention")
    assert "Update > Asset cache" in hitch_paths("slow.bin")
    assert_fix_halves("Asset cache", "sync", "wait_ns")


def test_time_per_function():
    assert "find_entity" in follow("Average time per function")
    for capture in ("slow.bin", "fast.bin"):
        counts = calls("functions", capture=capture)
        assert counts["find_entity"] == counts["heal"] == 20000
    assert_fix_halves("find_entity", "functions", "p50_ns")


@pytest.mark.hardware
@pytest.mark.skipif(platform.machine() != "x86_64", reason="the recipe generates x86-64 code")
def test_jit_code():
    follow("JIT code")
    line = table("lines", capture="slow.bin")[0]
    assert (line["name"], line["file"], line["line"]) == ("wrap_tiles", "world.script", 7)
    assert_fix_halves("Run scripts", "tasks")


def test_rare_hitch():
    follow("A rare hitch")
    assert Path("slow.bin").stat().st_size == 1 << 20
    assert len(table("frames", capture="slow.bin")) < 8000 / 2
    autosave = row_of("Autosave", "tasks", "slow.bin")
    (hitch,) = [row for row in table("hitches", capture="slow.bin") if row["cause"] == "Autosave"]
    assert (autosave["calls"], hitch["path"]) == (1, "Update > Autosave")
    assert hitch["duration_ns"] >= autosave["total_ns"]
    assert "Update > Autosave" not in hitch_paths("fast.bin")


def test_causal_choice():
    follow("Choosing by causal profile")
    assert table("tasks", capture="slow.bin")[0]["name"] == "Mix audio"
    gains = {row["name"]: float(row["gain_pct"]) for row in table("causal", capture="slow.bin")
             if float(row["speedup_pct"]) == 50}
    assert gains["Cull"] > gains["Animate"] > gains["Mix audio"]
    assert gains["Mix audio"] < 3
    cull = [row_of("Cull", "tasks", capture)["min_ns"] for capture in ("slow.bin", "fast.bin")]
    assert cull[1] < 0.75 * cull[0]


def test_the_ci_gate_fails_the_slower_version():
    for earlier in "old-1.1.bin", "new-1.1.bin":
        Path(earlier).write_text("from an earlier job, and not to be read")
    output = follow("A headless CI gate", page="setup.md", status=1)
    assert re.search(r"Find collisions.*FAILS", output)
    assert Path("new.png").read_bytes().startswith(b"\x89PNG")


def test_a_container_that_holds_only_glibc():
    variables = re.findall(r"-e (\S+)", commands_of("setup.md", "Containers"))
    run("cmake", "--install", BUILD, "--prefix", "root/opt/itt-trace")
    for library in re.findall(r"/\S*/(?:libc\.so|ld-linux)\S*", run("ldd", SCENARIOS).stdout):
        Path(f"root{library}").parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(library, f"root{library}")
    shutil.copy(SCENARIOS, "root/game")
    shutil.copy(shutil.which("env"), "root/env")
    for folder in ("out", "proc"):
        Path("root", folder).mkdir()

    result = run("unshare", "--map-root-user", "--pid", "--fork", "--mount-proc=/proc", "--net",
                 "--root=root", "/env", *variables, "/game", "plain", 100)
    assert result.stderr == ""
    assert summary("root/out/capture.bin")["complete"]
    assert calls("tasks", capture="root/out/capture.bin") == {"task": 100}

"""What GL programs, draws and passes are called when the program labels nothing. The scenarios are
in tests/support/gl/programs.c, where each draw has its own number of vertices."""

import json
import re

import pytest

from gl_apps import FRAMES, gl_driver, gpu, play
from harness import ITT_TRACE, TEST_LIBRARIES, calls, record, run, table

LATE_FRAME, DRAWS_IN_A_CROWD = 6, 200
NULL_DRIVER = {"LD_LIBRARY_PATH": TEST_LIBRARIES / "drivers"}
MS = 1_000_000


def programs_by_draw():
    return {row["vertices"]: row["pipeline"] for row in table("draws")}


def overview():
    return " ".join(run(ITT_TRACE, "report", "capture.bin").stdout.split())


def test_offscreen_a_program_is_named_by_its_code_however_it_came_about():
    play("program_routes", detail="calls")
    drawn = programs_by_draw()
    red, green, compute = drawn[1], drawn[3], drawn[None]
    assert drawn == {1: red, 2: red, 3: green, 4: green, 5: red, 6: green, 7: "grass", 8: red,
                     9: green, 10: "barrel", None: compute}
    assert gpu("dispatch") == {compute: 1} and len({red, green, compute, "grass"}) == 4

    # Users compare captures of different releases, so these must never change.
    rows = {row["name"]: row for row in table("pipelines")}
    assert (red, rows[red]["shaders"]) == (
        "program 009151c8", "vertex 509c3338, fragment 0013223c")
    vertex = rows[red]["shaders"].split(", ")[0]
    assert rows["barrel"]["shaders"] == f"{vertex}, fragment rust.frag"
    assert rows["grass"]["shaders"] == rows[green]["shaders"] != rows[red]["shaders"]
    assert {name: row["draws"] for name, row in rows.items() if row["draws"]} == {
        red: 4, green: 4, "grass": 1, "barrel": 1, compute: 1}

    # Every compile is charged once.
    compiling = ["glCompileShader", "glLinkProgram", "glCreateShaderProgramv", "glGetProgramiv",
                 "first draw", "first dispatch"]
    assert sum(row["compile_ns"] for row in rows.values()) == sum(
        row["total_ns"] for row in table("api") if row["name"] in compiling)


def test_binaries_and_their_constants_name_a_program():
    play("program_binaries", detail="calls", env=NULL_DRIVER)
    drawn = programs_by_draw()
    assert (drawn[1], drawn[4]) == (drawn[2], drawn[5])
    assert len(set(drawn.values())) == 4 and None not in drawn.values()


def test_a_draw_has_its_counts_and_a_layered_blit_is_work():
    play("draw_counts", detail="calls", env=NULL_DRIVER)
    assert {row["command"]: (row["vertices"], row["indices"], row["instances"], row["frame"])
            for row in table("draws")} == {
        "glDrawArraysInstanced": (6, None, 2, 0), "glDrawRangeElements": (None, 9, 1, 0),
        "glDrawElementsInstancedBaseVertex": (None, 36, 500, 0),
        "glMultiDrawArrays": (42, None, 1, 0), "glDrawArraysIndirect": (None, None, None, 0)}
    assert gpu("pass") == {"default framebuffer": 2}


@pytest.mark.parametrize("detail", ["passes", "calls"])
def test_a_compile_at_the_first_draw_is_a_hitch_that_names_its_program(detail):
    play("late_program", detail=detail, env=gl_driver(draw_us=100, compile_us=300_000))
    (late,) = [row for row in table("pipelines") if row["first_draw_frame"] == LATE_FRAME]
    assert late["first_frame"] == 0 and late["compile_ns"] >= 300 * MS
    assert calls("api")["first draw"] == 2
    if detail == "calls":
        assert late["draws"] == FRAMES - LATE_FRAME
        assert late["gpu_ns"] == pytest.approx(late["draws"] * 100_000, rel=0.01)
    else:
        assert (late["draws"], late["gpu_ns"]) == (None, None)

    (hitch,) = [row for row in table("hitches") if row["index"] == LATE_FRAME]
    assert (hitch["cause"], hitch["cause_kind"], hitch["object"]) == (
        "first draw", "compile", late["name"])
    assert f"compiling {late['name']}" in overview()


def test_a_compile_on_the_drivers_own_thread_is_a_hitch_that_says_what_was_new():
    play("late_program", env=gl_driver(draw_us=100, compile_us=300_000, thread_us=1))
    (late,) = [row for row in table("pipelines") if row["first_draw_frame"] == LATE_FRAME]
    (hitch,) = [row for row in table("hitches") if row["index"] == LATE_FRAME]
    assert hitch["cause_kind"] != "compile" and hitch["first_drawn"] == late["name"]
    assert f"it is the first to draw with {late['name']}" in overview()


def test_the_cost_of_a_stamp_at_each_draw_is_told():
    driver = gl_driver(draw_us=1, stamp_us=25)
    play("crowd", detail="calls", env=driver)
    (told_ms,) = re.findall(r"adds up to ([\d.]+) ms to a frame on the CPU", overview())
    assert float(told_ms) > DRAWS_IN_A_CROWD * 2 * 0.025 / 4
    play("crowd", env=driver)
    assert "Timing each draw" not in overview()


def test_offscreen_a_pass_is_named_by_its_attachments_and_its_order():
    play("attachments")
    assert gpu("pass") == {
        "256x256 depth only": FRAMES + FRAMES // 2, "256x256 depth only #2": FRAMES,
        "80x60 RGBA16F+RG8*2+depth": FRAMES, "32x16 SRGB8_ALPHA8 4xMSAA": FRAMES,
        "8x8 R32F": FRAMES, "40x30 RGBA8": LATE_FRAME, "46x30 RGBA8": FRAMES - LATE_FRAME,
        "default framebuffer": FRAMES}


def test_glmark2_has_the_same_names_in_two_runs(display, home):
    def names_in(capture):
        record("glmark2", "-s", "64x64", "-b", "shadow:nframes=8",
               options=["--detail", "calls", "-o", capture])
        # The first and the last frames have work that may or may not finish in time.
        return sorted({(row["pass"], row["pipeline"], row["vertices"])
                       for row in table("draws", "--frames", "1-5", capture=capture)})

    drawn = names_in("before.bin")
    assert names_in("after.bin") == drawn
    # It clears the window before it draws the shadow.
    assert {name for name, _, _ in drawn} == {"128x128 depth only", "default framebuffer #2"}
    assert len({program for _, program, _ in drawn}) == 3

    changes = json.loads(
        run(ITT_TRACE, "compare", "before.bin", "after.bin", "--format", "json").stdout)
    assert {row["name"] for row in changes if row["kind"] == "draw" and row["before_samples"]
            and row["after_samples"]} == {program for _, program, _ in drawn}

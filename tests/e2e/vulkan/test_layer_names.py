"""What pipelines, draws and passes are called when the program labels nothing. The scenarios are in
tests/support/vulkan/scenarios/pipelines.c, where each draw has its own number of vertices."""

import json
from pathlib import Path

import pytest

from foreign_apps import EVERY_CALL, trace_until
from harness import ITT_TRACE, run, table
from vulkan_apps import (BOTH_KINDS_OF_PASS, CALLS, UNNAMED_PASS, driver, frame_counts, gpu_calls,
                         gpu_rows, play, unnamed_pipeline)

DRAW_US = 100
TIMED = driver(draw_us=DRAW_US, dispatch_us=DRAW_US)


def play_on_test_driver(*scenario, env=CALLS):
    """Validation would refuse the extensions, and the shortcuts that this driver allows."""
    return play(*scenario, env=TIMED | env, validated=False)


def pipelines_by_draw():
    return {row["vertices"]: row["pipeline"] for row in table("draws")}


def pipeline_rows():
    return {row["name"]: row for row in table("pipelines")}


def test_offscreen_a_pipeline_is_named_by_its_code_however_it_came_about():
    play_on_test_driver("pipeline-routes", "dynamic")
    drawn, rows = pipelines_by_draw(), pipeline_rows()
    name = drawn[3]
    assert drawn == {3: name, 6: name, 9: name, 12: name, 15: "depth.vert"}
    assert (rows[name]["draws"], rows[name]["made"]) == (4, 3)
    assert rows[name]["gpu_ns"] == pytest.approx(4 * DRAW_US * 1000, rel=0.01)

    # Modules and libraries have no rows of their own. Shader objects do, as no call links them.
    fragment = rows[name]["shaders"].split(", ")[1]
    assert rows.keys() == {name, unnamed_pipeline("compute"), fragment, "depth.vert"}


def test_offscreen_constants_tell_pipelines_apart_and_a_debug_name_wins():
    play("pipeline-variants", "render-pass", env=CALLS)
    drawn, rows = pipelines_by_draw(), pipeline_rows()
    assert (drawn[3], drawn[6]) == ("water", drawn[9])
    assert len({*drawn.values()}) == 3 and len(rows) == 5
    assert rows[drawn[6]]["shaders"] == rows[drawn[12]]["shaders"]
    assert rows["water"]["shaders"].endswith(", fragment lighting.frag")
    assert sum(row["compile_ns"] for row in rows.values()) == sum(
        row["total_ns"] for row in table("api")
        if row["name"].endswith(("CreateShaderModule", "Pipelines")))

    # The names do not depend on the driver, the kind of pass, or the level.
    play_on_test_driver("pipeline-variants", "dynamic", env={})
    assert {name: (row["shaders"], row["draws"]) for name, row in pipeline_rows().items()} == {
        name: (row["shaders"], None) for name, row in rows.items()}


def test_offscreen_a_module_and_its_identifier_give_one_name():
    play_on_test_driver("module-identifiers", "dynamic")
    drawn = pipelines_by_draw()
    assert drawn[3] == drawn[6] is not None


def test_offscreen_every_kind_of_draw_has_its_pipeline_and_counts():
    play_on_test_driver("draw-counts", "dynamic")
    counts = "vertices", "indices", "instances", "groups", "rays"
    rows = table("draws", "--sort", "start")
    assert [(row["command"].removeprefix("vkCmd"), row["pipeline"],
             {name: row[name] for name in counts if row[name] is not None}) for row in rows] == [
        ("Draw", "sky", {"vertices": 6, "instances": 2}),
        ("DrawIndexed", "sky", {"indices": 36, "instances": 500}),
        ("DrawMultiIndexedEXT", "sky", {"indices": 42, "instances": 3}),
        ("DrawIndirect", "sky", {}),
        ("DrawMeshTasksEXT", "sky", {"groups": 24}),
        ("ExecuteGeneratedCommandsNV", "sky", {}),
        ("ExecuteGeneratedCommandsEXT", None, {}),
        ("ExecuteGeneratedCommandsEXT", "waves", {}),
        ("Dispatch", "waves", {"groups": 210}),
        ("Dispatch", "waves", {"groups": 2**32 - 1}),
        ("TraceRaysKHR", "mirror", {"rays": 640 * 480})]
    assert [row["pass"] for row in rows] == [UNNAMED_PASS] * 7 + [None] * 4
    assert {(row["frame"], round(row["gpu_ns"] / 1000)) for row in rows} == {(0, DRAW_US)}
    assert frame_counts() == [(7, 4)]
    assert gpu_calls("draw") == {"sky": 6, "vkCmdExecuteGeneratedCommandsEXT": 1}

    mirror = pipeline_rows()["mirror"]
    assert mirror["shaders"].endswith(" and 2 more")
    assert mirror["compile_ns"] == sum(
        row["total_ns"] for row in table("api")
        if row["name"] in ("vkCreateRayTracingPipelinesKHR", "vkDeferredOperationJoinKHR"))

    run(ITT_TRACE, "export", "capture.bin", "-o", "trace.json")
    arguments = [event.get("args", {})
                 for event in json.loads(Path("trace.json").read_text())["traceEvents"]]
    (indexed,) = [each for each in arguments if each.get("command") == "vkCmdDrawIndexed"]
    assert (indexed["pipeline"], indexed["indices"], indexed["instances"]) == ("sky", 36, 500)


@pytest.mark.parametrize("style", BOTH_KINDS_OF_PASS)
def test_offscreen_like_passes_are_numbered_as_they_run_in_each_frame(style):
    play_on_test_driver("pass-order", style, env={})
    assert {name: (row["calls"], round(row["max_ns"] / 1000))
            for name, row in gpu_rows("pass").items()} == {
        UNNAMED_PASS: (4, DRAW_US), f"{UNNAMED_PASS} #2": (4, 2 * DRAW_US),
        f"{UNNAMED_PASS} #3": (4, 3 * DRAW_US)}


def test_offscreen_a_pass_is_named_by_its_attachments_and_not_its_area():
    play_on_test_driver("attachments", env={})
    assert gpu_calls("pass").keys() == {
        "2048x1024 depth only", "256x128 B10GR11F", "640x320 RGBA16F+RG8*2+depth 4xMSAA",
        "800x600 BGRA8_SRGB+R32UI+depth 2xMSAA"}


@pytest.mark.usefixtures("display", "home")
def test_direct3d_12_has_the_same_names_in_two_runs():
    def names():
        Path("capture.bin").unlink(missing_ok=True)
        trace_until(10, "vkd3d-gears", options=EVERY_CALL)
        return {(row["kind"], row["name"]): row["calls"] for row in table("gpu", "--frames", "2-5")
                if row["kind"] in ("pass", "draw")}

    first = names()
    assert names() == first
    assert {name for kind, name in first if kind == "pass"} == {
        "300x300 BGRA8", "300x300 depth only", "300x300 BGRA8+depth"}
    assert [count for (kind, _), count in first.items() if kind == "draw"] == [4 * 3] * 2

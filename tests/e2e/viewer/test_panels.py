"""The viewer's panels, in a real window under Xvfb. The title tells what they show, and what is
under the pointer in them."""

import lzma
from pathlib import Path

import pytest

from frozen_apps import freeze, program, recording
from harness import COLLECTOR, DEMO, SOURCE, TIMEOUT_S, record, run, started, table, wait_for
from simulated_gpu import Machine
from viewer_driver import (
    ACCENT, FIRST_LANE_Y, FRAMES_Y, INNER_Y, LEFT, OUTER_Y, ROW, TAB_WIDTH, TABS, Panel,
    assert_shows, count, same, to_ns, with_one_frame, write_two_series)
from vulkan_apps import CALLS, driver, play
from written_capture import Capture, Category, Sampler

BAR = (0x4d, 0x6f, 0x9c)
# The Selection tab's second and third columns.
HISTOGRAM_LEFT, HISTOGRAM_RIGHT, LINKS_X = 344, 648, 800


def write_level():
    """40 frames of 10 ms and, as frame 30, one of 30 ms, of which Physics takes 20 more. Physics
    takes 1 ms, or 2 ms in every fourth frame."""
    capture = Capture()
    capture.thread("Main")
    start = 0
    for frame in range(41):
        physics = 21 if frame == 30 else 2 if frame % 4 == 0 else 1
        end = start + (30 if frame == 30 else 10)
        capture.frame(start, end)
        capture.begin(start, "Update")
        capture.span(start + 1, start + 1 + physics, "Physics")
        capture.end(start + 2 + physics)
        capture.marker(end - 5, "Input read")
        capture.begin(end - 4, "Render")
        capture.submit(end - 3.5, end - 3, [(end - 2, end - 1, "Shadows")])
        capture.end(end - 2.5)
        start = end
    capture.thread("Loader")
    capture.begin(205, "Загрузка")
    capture.span(206, 206.5, "Physics")
    capture.end(207)
    capture.write()


@pytest.fixture
def level(open_window):
    write_level()
    window = open_window("--frames", "20-21")
    window.wait_for_range(199.6, 220.4)
    return Panel(window)


def start_ms(facts):
    return pytest.approx(to_ns(facts["Start"]) / 1e6)


def test_selection_tells_how_a_span_stands_and_a_bar_leads_to_another(level):
    window = level.window
    window.click(window.x_of(202), INNER_Y)
    level.open("Selection")
    facts = level.showing("Among", Name="Physics")
    physics, = (row for row in table("tasks") if row["name"] == "Physics")
    assert int(facts["Among"]) == physics["calls"] == 42
    for label, column in ("Least", "min_ns"), ("Median", "p50_ns"), ("Most", "max_ns"):
        assert_shows(facts[label], physics[column])
    assert (facts["This"], facts["Inside"]) == ("2.00 ms, percentile 97", "Update")

    # On a logarithmic axis from 0.5 to 21 ms, 1 ms is in the 8th bar of 40 and 2 ms in the 15th.
    def bar(index):
        x = round(HISTOGRAM_LEFT + (HISTOGRAM_RIGHT - HISTOGRAM_LEFT) * (index + 0.2) / 40)
        picture = level.picture()
        return picture.crop((x, 45, x + 1, picture.height))

    assert count(bar(14), ACCENT) == pytest.approx(count(bar(7), BAR) * 11 / 29, abs=1)
    assert count(bar(7), BAR) > 50 and count(bar(20), BAR) == 0 < count(bar(39), BAR)

    assert level.point(HISTOGRAM_RIGHT - 4, level.top + 80, "Bar")["Bar"] == "1 of 21.0 ms"
    window.do("click", 1)
    assert start_ms(level.showing(This="21.0 ms, percentile 100")) == 301
    left_ms, right_ms = window.range_ms()
    assert left_ms <= 301 and right_ms >= 322


def test_links_lead_from_a_task_to_its_gpu_work_and_back(level):
    level.open("Selection")
    level.window.do("type", "/render")
    level.key("Return")
    facts = level.showing("Among", Name="Render")
    assert (facts["Duration"], facts["Self time"]) == ("1.50 ms", "1.50 ms")
    assert (facts["(itself)"], facts["vkQueueSubmit"]) == ("1.00 ms", "500 µs")
    assert facts["GPU work"] == "Submission, 1.00 ms, on Graphics"
    for row, name, ms in ((0, "vkQueueSubmit", 206.5), (1, "Submission", 208),
                          (0, "vkQueueSubmit", 206.5), (0, "Render", 206)):
        level.window.click(LINKS_X, level.top + 38 + ROW * row)
        assert start_ms(level.showing("Among", Name=name)) == ms


def test_tables_agree_with_the_report_and_sort_both_ways(level):
    level.open("Tables")
    rows = table("tasks")
    assert level.showing(Table="tasks")["Rows"] == str(len(rows))
    for index, row in enumerate(rows):
        shown = level.row(index)
        assert (shown["name"], int(shown["calls"])) == (row["name"], row["calls"])
        assert_shows(shown["self_ns"], row["self_ns"])

    x = level.find_heading("calls")
    for direction, first in ("Falling", "Physics"), ("Rising", "Загрузка"):
        level.window.click(x, level.row_y(-1))
        level.showing(**{direction: "calls"})
        assert level.row(0)["name"] == first

    # The longest Physics, which is now the last row.
    level.window.click(600, level.row_y(3))
    assert start_ms(level.selected(Name="Physics")) == 301

    level.choose_table("markers")
    level.row(0)
    level.key("End")
    level.window.point(600, level.window.picture().height - 8)
    level.showing(time_ns="0.425000 s")
    level.window.do("click", 1)
    assert to_ns(level.selected(Name="Input read")["Time"]) == pytest.approx(425e6)
    assert "--sync" in level.choose_table("sync")["No rows in this capture"]


def test_a_cell_is_whole_though_one_with_as_many_letters_is_narrower(open_window):
    def shape_of_last_total(first_ms):
        capture = with_one_frame(4000)
        capture.span(0, first_ms, "First")
        capture.span(3500, 3863, "Last")
        capture.write()
        panel = Panel(open_window())
        panel.open("Tables")
        x = panel.find_heading("total")
        line = panel.window.picture().crop((0, panel.row_y(1) - 8, 1000, panel.row_y(1) + 8))
        heading = panel.window.picture().crop((0, panel.row_y(-1) - 9, 1000, panel.row_y(-1) - 8))
        lit = [at for at in range(1000) if heading.getpixel((at, 0)) == heading.getpixel((x, 0))]
        panel.key("q")
        cell = line.crop((lit[0], 0, lit[-1], line.height)).convert("L").point(lambda v: v > 99)
        return cell.crop(cell.getbbox())

    # "3.36 s" and "400 ms", each above "363 ms".
    assert same(shape_of_last_total(3360), shape_of_last_total(400))


def test_a_dragged_range_is_measured_and_limits_tables_and_trees(level):
    window = level.window
    level.open("Selection")
    window.point(window.x_of(200.5), FRAMES_Y - 22)
    window.do("mousedown", 1)
    window.point(window.x_of(209.5), FRAMES_Y - 22)
    window.do("mouseup", 1)
    wait_for(lambda: to_ns(level.showing("Length")["Length"]) == pytest.approx(9e6, abs=5e4))
    assert level.showing("Frames")["Frames"] == "20"

    # Update began before the range.
    assert "Limited to" in level.open("Tables")
    assert level.showing("Rows")["Rows"] == "3"
    shown = level.row(0)
    assert (shown["name"], shown["calls"], shown["total_ns"]) == ("Physics", "2", "2.50 ms")
    window.do("click", 1)
    assert start_ms(level.selected(Name="Physics")) == 201
    assert "No rows in the range" in level.choose_table("regions")
    assert level.open("Flame")["Zoom"] == "All, 5.50 ms"

    window.click(480, level.top - 15)
    assert "Limited to" not in level.showing(Zoom="All, 218 ms")


def step_back_to_table(panel, name):
    while (shown := panel.showing("Rows")["Table"]) != name:
        panel.key("shift+Tab")
        wait_for(lambda: panel.facts()["Table"] != shown)


def test_a_row_of_hitches_leads_to_the_frame_and_that_to_its_cause(level):
    level.open("Tables")
    step_back_to_table(level, "hitches")
    level.showing(Table="hitches", Rows="1")
    level.find_heading("cause time")
    level.window.click(600, level.row_y(0))
    level.open("Selection")
    facts = level.showing("Among", Name="Frame 30")
    assert (facts["Grew most"], facts["Physics"]) == ("Physics, +20.0 ms", "21.0 ms")
    assert (facts["Median"], facts["Shadows"]) == ("10.0 ms", "1.00 ms")
    assert facts["Bound"] == (table("frames")[30]["bound"] or "not known")
    level.window.click(LINKS_X, level.top + 38)
    assert start_ms(level.showing(Name="Physics")) == 301


def test_a_row_of_another_frame_ends_the_words_about_a_hitch(level):
    level.key("h")
    wait_for(lambda: level.window.part("Finding"))
    level.open("Tables")
    step_back_to_table(level, "hitches")
    step_back_to_table(level, "summary")
    level.window.click(60, level.top + 3.5 * ROW)
    level.showing("Rows", Table="frames")
    level.window.click(600, level.row_y(1))
    wait_for(lambda: level.window.part("Selected").startswith("Frame 1 "))
    assert level.window.part("Finding") is None


def test_search_counts_and_goes_through_the_matches_in_time_order(level):
    level.open("Selection")
    places = [(round(level.window.x_of(ms)), y + 8)
              for ms, y in ((202.8, INNER_Y), (203.8, OUTER_Y))]
    physics, update = map(level.window.picture().getpixel, places)
    level.window.do("type", "/ pHYSx")
    level.showing(Matches="no match")
    level.key("BackSpace", "space")
    level.showing(Matches="42 matches")
    match, other = map(level.window.picture().getpixel, places)
    assert match == physics and sum(other) < sum(update) / 1.5
    for key, number, ms in (("Return", 21, 201), ("Return", 22, 206), ("Return", 23, 211),
                            ("shift+Return", 22, 206)):
        level.key(key)
        assert start_ms(level.showing("Start", Matches=f"{number} of 42")) == ms

    level.key("Tab", "N", "N", "n")
    assert start_ms(level.showing("Search", Matches="21 of 42")) == 201
    level.key("Escape")
    wait_for(lambda: "Matches" not in level.facts())

    def type_in_russian():
        """xdotool lends a key to each letter for a moment, which a busy window can miss."""
        level.key("ctrl+u")
        level.window.do("type", "--delay", 200, "ЗАГ")
        return {("Typing", "ЗАГ"), ("Matches", "1 match")} <= level.facts().items()

    level.key("slash")
    wait_for(type_in_russian)


def test_bottom_up_opens_to_callers_and_the_flame_graph_zooms(level):
    level.window.click(4 + 2.5 * TAB_WIDTH, level.window.picture().height - 12)
    level.showing(Tab="Bottom-up", Stacks="tasks", Rows="4")
    level.open("Bottom-up")
    rows = table("tasks-bottom-up")
    assert_shows(level.row(0, "Name")["Self"], rows[0]["self_ns"])
    level.window.click(600, level.row_y(1))
    level.showing(Rows="6")
    for index, caller in enumerate(row for row in rows if row["path"].startswith("Physics;")):
        shown = level.row(2 + index, "Caller")
        assert (shown["Caller"], int(shown["Count"])) == (caller["name"], caller["calls"])

    assert level.open("Flame")["Zoom"] == "All, 218 ms"

    def width(depth):
        """Of the boxes with the colour of that level's first one."""
        picture = level.picture()
        line = picture.crop((0, 27 + 18 * depth, picture.width, 28 + 18 * depth))
        return count(line, line.getpixel((6, 0)))

    total_ns = {row["path"]: row["total_ns"] for row in table("tasks-top-down")}
    assert width(0) == pytest.approx(984 * total_ns["Update"] / 217.5e6, abs=2)
    assert level.point(100, level.top + 52, "Name")["Time"].startswith("72.0 ms, 33.1%")
    level.window.do("click", 1)
    level.showing(Zoom="Physics")
    level.window.point(600, level.top - 15)
    wait_for(lambda: width(1) == 983)

    level.window.click(100, level.top + 52)
    assert start_ms(level.selected(Name="Physics")) == 301
    level.key("BackSpace")
    level.showing(Zoom="Update")
    level.window.click(50, level.row_y(-1))
    level.showing(Zoom="All, 218 ms")


def test_samples_of_the_demo_fill_the_trees_and_lead_to_a_sample(open_window):
    record(DEMO, "--offscreen", "--frames", 8, "--size", "64x64", "--cpu-load", 10,
           options=["--sample"])
    panel = Panel(open_window())
    assert panel.open("Bottom-up")["Stacks"] == "samples"
    first, shown = table("samples-bottom-up")[0], panel.row(0, "Name")
    assert (shown["Name"], int(shown["Count"])) == (first["name"], first["samples"])
    panel.window.click(930, panel.row_y(0))
    assert panel.selected(Name=first["name"])["Kind"] == "stack sample"
    panel.key("Tab")
    panel.showing("Rows", Stacks="tasks")


def test_search_and_the_threads_table_reach_a_thread_that_was_only_sampled(open_window):
    capture = with_one_frame(10)
    sampler = Sampler(capture)
    sampler.sampled_thread("Driver", tid=2000)
    for begin, end, state in (0, 1, "running"), (1, 6, "blocked"), (6, 9, "running"):
        sampler.state(begin, end, state)
    for start, inner in (0, "parse"), (6, "link"), (7, "parse"), (8, "parse"):
        sampler.stack(start, start + 1, "main", inner)
    capture.write()

    panel = Panel(open_window())
    panel.open("Tables")
    panel.window.do("type", "/parse")
    panel.showing(Matches="2 matches")
    for number, ms in (1, 0), (2, 7), (1, 0):
        panel.key("Return")
        panel.showing(Matches=f"{number} of 2")
        assert panel.window.part("Selected").startswith(f"parse at {ms}.")
    panel.key("Escape")
    panel.choose_table("threads")
    panel.window.click(600, panel.row_y(0))
    wait_for(lambda: panel.window.part("Selected").startswith("Running at 6."))


def test_a_function_with_no_symbol_is_shown_and_found_with_its_module(open_window):
    sample_y = FIRST_LANE_Y + 32

    def open_with(module):
        capture = with_one_frame(10)
        capture.span(0, 10, "", category=Category.FUNCTION, domain=module, number=0x2000)
        sampler = Sampler(capture)
        sampler.sampled_thread("Driver", tid=2000)
        sampler.stack(0, 10, 0x1f40, "", module=module)
        capture.write()
        panel = Panel(open_window())
        panel.open("Flame")
        picture = panel.window.picture()
        return panel, [picture.crop((LEFT, y - 6, 600, y + 6))
                       for y in (FIRST_LANE_Y, sample_y, panel.top + 35, panel.top + 53)]

    _, labels = open_with("libother.so")
    panel, other_labels = open_with("libdriver.so")
    assert not any(map(same, labels, other_labels))
    panel.window.point(600, sample_y)
    assert panel.window.details("(no symbol)")["Called in"] == "libdriver.so+0x1f40"
    panel.window.do("type", "/driver.so+")
    panel.showing(Matches="2 matches")


def record_gpu_counters():
    machine = Machine()
    machine.add()
    record(DEMO, "--offscreen", "--frames", 4, "--size", "64x64", "--cpu-load", 5,
           options=["--gpu-metrics", "RenderBasic"], env=machine.env)


def record_freeze():
    freeze(recording() + program("itt", "task"))


def unpack_profile():
    packed = SOURCE / "tests/released/version1-profile.bin.xz"
    Path("capture.bin").write_bytes(lzma.decompress(packed.read_bytes()))


def click_a_row_of_each_table(panel, clicked):
    """Adds the tables that have rows to `clicked`, and returns all."""
    window, names = panel.window, []
    panel.open("Tables")
    while (name := (facts := panel.showing("Rows"))["Table"]) not in names:
        names.append(name)
        if facts["Rows"] != "0" and name not in clicked:
            clicked.add(name)
            rows = table(name)
            assert facts["Rows"] == f"{len(rows):,}"
            if window.part("Selected"):
                panel.key("Escape")
                window.wait_for_part("Selected", None)
            before = window.title().split(" | ")[1]
            panel.key("w")
            wait_for(lambda: window.title().split(" | ")[1] != before)
            before = window.title().split(" | ")[1]
            # Untraced code on the path has no place to lead to.
            row = next(index for index, found in enumerate(rows)
                       if (name, found.get("kind")) != ("path", "untraced"))
            window.click(LEFT + 20, panel.row_y(row))
            if name in ("summary", "threads", "gpu_samples", "jit"):
                wait_for(lambda: window.title().split(" | ")[1] != before)
            else:
                selected = wait_for(lambda: window.part("Selected"))
                # A pipeline that has no draws leads to the call that made it.
                start = "vkCreate" if name == "pipelines" else rows[row].get("name")
                assert selected.startswith(start or rows[row].get("pipeline") or ""), name
        panel.key("Tab")
        wait_for(lambda: panel.facts()["Table"] != name)
    return names


def record_draws():
    play("draw-counts", "dynamic", env=driver(draw_us=1000) | CALLS, validated=False)


def test_a_row_of_every_table_leads_somewhere(open_window):
    clicked = set()
    for write in write_level, unpack_profile, record_gpu_counters, record_freeze, record_draws:
        write()
        names = click_a_row_of_each_table(Panel(open_window()), clicked)
        Path("capture.bin").unlink()
    assert clicked == set(names)


def test_a_selected_draw_shows_its_pipeline_and_counts(open_window):
    record_draws()
    row = [draw["command"] for draw in table("draws")].index("vkCmdDrawIndexed")
    panel = Panel(open_window())
    panel.open("Tables")
    panel.choose_table("draws")
    panel.window.click(LEFT + 20, panel.row_y(row))
    wait_for(lambda: panel.window.part("Selected"))
    panel.selected(Pipeline="sky", Command="vkCmdDrawIndexed", Indices="36", Instances="500")


def stall_sorting(monkeypatch, seconds):
    """Makes the panels' workers as slow as a huge capture would."""
    Path("stall.c").write_text("""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        #include <string.h>
        #include <sys/prctl.h>
        #include <unistd.h>
        void g_array_sort_with_data(void *array, void *compare, void *data) {
            char thread[16];
            prctl(PR_GET_NAME, thread);
            if (!strncmp(thread, "pool", 4))
                sleep(SECONDS);
            ((void (*)(void *, void *, void *))dlsym(RTLD_NEXT, __func__))(array, compare, data);
        }""")
    run("gcc", "-shared", "-fPIC", f"-DSECONDS={seconds}", "stall.c", "-o", "stall.so")
    monkeypatch.setenv("LD_PRELOAD", str(Path("stall.so").resolve()))


def test_slow_work_holds_up_no_search_change_of_series_or_quit(open_window, monkeypatch):
    stall_sorting(monkeypatch, 10 * TIMEOUT_S)
    write_two_series()
    panel = Panel(open_window())
    window = panel.window
    panel.key(2)
    panel.showing("Rows")
    panel.key("Tab", "Tab", "Tab")
    wait_for(lambda: {("Table", "path"), ("Working…", "")} <= panel.facts().items())
    window.do("type", "/nothing")
    wait_for(lambda: panel.facts().get("Matches") == "no match")
    panel.key("Escape")
    window.click(500, FIRST_LANE_Y - 4)
    wait_for(lambda: "250.0 fps" in window.part("Verdict"))
    panel.key("q")
    assert window.process.wait(TIMEOUT_S) == 0


def follow(open_window):
    """The first load may come before the first task."""
    window = open_window("--follow")
    wait_for(lambda: "fps" in window.part("Verdict"))
    return Panel(window)


def test_a_slow_table_of_a_live_program_is_shown_when_it_comes(open_window, monkeypatch):
    with started(DEMO, "--offscreen", "--frames", 20000, "--size", "64x64", "--sleep", 20,
                 env=COLLECTOR):
        stall_sorting(monkeypatch, 1)
        panel = follow(open_window)
        panel.key(2)
        panel.showing("Rows", Table="tasks")


def test_tables_and_search_grow_with_a_live_program(open_window):
    with started(DEMO, "--offscreen", "--frames", 20000, "--size", "64x64", "--sleep", 20,
                 env=COLLECTOR):
        panel = follow(open_window)
        panel.open("Tables")
        panel.window.do("type", "/limiter")
        panel.showing(Typing="limiter")
        panel.row(0)
        seen = set()
        wait_for(lambda: seen.add(panel.showing("calls")["calls"]) or len(seen) > 1)
    wait_for(lambda: panel.window.part("Status") is None)
    spans = sum(row["calls"] + row["open"] for row in table("tasks") if "limiter" in row["name"])
    panel.showing(Matches=f"{spans:,} matches")


def test_every_tab_of_an_empty_capture_says_why_in_the_smallest_window(open_window):
    capture = Capture()
    capture.thread("Main")
    capture.marker(1, "Alone")
    capture.write()
    panel = Panel(open_window("--size", "480x360"))
    for key, label in ((1, "Nothing is selected"), (2, "Rows"), (3, "No stacks in this capture"),
                       (4, "No stacks in this capture"), (5, "Note")):
        panel.key(key)
        assert panel.showing(label, Tab=TABS[key - 1])[label]

    # Beside the search box, the tabs are their digits.
    panel.window.do("type", "/alone")
    panel.showing(Matches="1 match")
    panel.window.click(34, panel.bar_y())
    panel.showing(Tab="Tables", Search="alone")

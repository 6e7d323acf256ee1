"""Debian's GL programs, unchanged. The counts are those that apitrace sees."""

import pytest

from harness import CURRENT_STACK, calls, record, run, summary, table
from foreign_apps import (EVERY_CALL, GLMARK2_FRAMES, GLMARK2_SCENE, MPV, VIDEO, WATCHED,
                          both_levels, complaints, draws_by_frame, frames_by_source,
                          trace_beside_plain_run, trace_until)

pytestmark = pytest.mark.usefixtures("home")
ZINK = {"MESA_LOADER_DRIVER_OVERRIDE": "zink", "LIBGL_ALWAYS_SOFTWARE": "1"}

MAKE_AN_ERROR = """
#include <GLFW/glfw3.h>
int main(void)
{
    glfwInit();
    glfwMakeContextCurrent(glfwCreateWindow(9, 9, "", NULL, NULL));
    glEnable(GL_TRIANGLES);
}
"""

TELL_CALLS = """
#include <dlfcn.h>
#include <stdio.h>
long FUNCTION(void *first, void *second)
{
    long (*next)(void *, void *) = dlsym(RTLD_NEXT, __func__);
    puts("presenting");
    return next(first, second);
}
"""


def trace_player(present_function, *command, options, env=None):
    """A player shows 60 pictures, and one again when its window is exposed. So a preload of the
    user's counts its presents."""
    run("gcc", "-shared", "-fPIC", f"-DFUNCTION={present_function}", "-xc", "-", "-o", "tell.so",
        input=TELL_CALLS)
    _, traced = trace_beside_plain_run(*command, options=options,
                                       env={"LD_PRELOAD": "./tell.so", **(env or {})})
    presents = traced.stdout.count("presenting")
    assert presents >= 60
    assert frames_by_source() == [("gl", presents)]
    assert draws_by_frame("gl") == [1 if options else None] * presents
    assert_most_frames_have_gpu_times()
    return presents


def assert_most_frames_have_gpu_times(source="gl"):
    """The last few may still be on the GPU when the program ends."""
    busy = [row["gpu_busy_ns"] for row in table("frames") if row["source"] == source]
    assert None not in busy[1:len(busy) // 2]


def test_a_gl_error_would_be_seen(display):
    run("gcc", "-xc", "-", "-lglfw", "-lGL", "-o", "wrong", input=MAKE_AN_ERROR)
    plain, traced = trace_beside_plain_run("./wrong")
    (complaint,) = complaints(traced.stderr)
    assert "GL_INVALID_ENUM in glEnable" in complaint and complaint in plain.stderr


@both_levels
def test_glxgears_with_display_lists(display, options):
    trace_until(20, "glxgears", options=options)
    ((source, frames),) = frames_by_source()
    api = calls("api")
    assert (source, frames) == ("gl", api["glXSwapBuffers"])
    assert_most_frames_have_gpu_times()
    if options:
        assert 0 <= api["glCallList"] - 3 * frames <= 3  # The signal cuts a frame short.


@both_levels
@pytest.mark.parametrize("program, server", [
    ("es2gears_x11", "display"),
    pytest.param("es2gears_wayland", "wayland", marks=pytest.mark.heavy)])
def test_es2gears_linked_to_egl(request, program, server, options):
    request.getfixturevalue(server)
    trace_until(20, program, options=options)
    ((source, frames),) = frames_by_source()
    assert (source, frames) == ("gl", calls("api")["eglSwapBuffers"])
    assert draws_by_frame("gl") == [3 if options else None] * frames
    assert_most_frames_have_gpu_times()


@both_levels
@pytest.mark.parametrize("program, server", [
    ("glmark2", "display"), ("glmark2-es2", "display"),
    pytest.param("glmark2-es2-wayland", "wayland", marks=pytest.mark.heavy)])
def test_glmark2_which_opens_its_libraries_itself(request, program, server, options):
    request.getfixturevalue(server)
    trace_beside_plain_run(program, *GLMARK2_SCENE, options=options)
    assert frames_by_source() == [("gl", GLMARK2_FRAMES)]
    assert draws_by_frame("gl") == [1 if options else None] * GLMARK2_FRAMES
    assert_most_frames_have_gpu_times()


@pytest.mark.parametrize("program", ["glmark2", "glmark2-es2"])
def test_glmark2_reads_back_the_same_pixels(display, program):
    scenes = [word for scene in ["build", "texture", "shading"] for word in ["-b", scene]]
    plain, traced = trace_beside_plain_run(program, "--validate", *scenes, options=EVERY_CALL)
    assert plain.stdout.count("Validation: Success") == 3
    assert traced.stdout == plain.stdout
    assert calls("api")["glReadPixels"] == 3


def complaints_on_zink(runner, **options):
    result = runner("glmark2", *GLMARK2_SCENE, **options)
    return complaints(result.stdout + result.stderr)


@both_levels
@pytest.mark.parametrize("threads", [{}, {"GALLIUM_THREAD": "0"}], ids=["threaded", "unthreaded"])
def test_zink_gives_a_series_for_each_api_and_counts_nothing_twice(display, options, threads):
    # Zink presents on a thread, and glmark2 destroys its window without waiting for the last
    # present, which then fails with BadDrawable, traced or not. So the window stays until the end.
    run("gcc", "-shared", "-xc", "-", "-o", "keep_window.so",
        input="int XDestroyWindow(void) { return 1; }")
    env = WATCHED | ZINK | threads | {"LD_PRELOAD": "./keep_window.so"}
    untraced = complaints_on_zink(run, env=env)
    assert complaints_on_zink(record, env=env, options=options) <= untraced
    assert (summary()["lost_events"], summary()["complete"]) == (0, True)
    assert frames_by_source() == [("gl", GLMARK2_FRAMES), ("vulkan", GLMARK2_FRAMES)]
    assert table("frames")[0]["source"] == "gl"
    api = calls("api")
    assert api["glXSwapBuffers"] == api["vkQueuePresentKHR"] == GLMARK2_FRAMES
    assert api["vkQueueSubmit"] == (101 if CURRENT_STACK else 201)
    if options:
        assert draws_by_frame("gl") == [1] * GLMARK2_FRAMES
        assert sum(draws_by_frame("vulkan")) == GLMARK2_FRAMES


@both_levels
def test_ffplay_through_sdl(display, options):
    trace_player("SDL_RenderPresent", "ffplay", "-autoexit", "-noframedrop", "-f", "lavfi",
                 f"{VIDEO}:duration=2", options=options, env={"SDL_RENDER_DRIVER": "opengl"})


@pytest.mark.heavy
@both_levels
def test_mpv_with_timer_queries_of_its_own(display, options):
    presents = trace_player("eglSwapBuffers", *MPV, "--gpu-api=opengl", "--gpu-context=x11egl",
                            options=options)
    if options:
        assert calls("api")["glBeginQuery"] == 3 * presents


@pytest.mark.heavy
@both_levels
def test_gtk_through_epoxy(display, options):
    trace_beside_plain_run("gtk4-demo", "--run=gears", "--autoquit", options=options,
                           env={"GSK_RENDERER": "gl", "GTK_A11Y": "none"})
    assert {source for source, _ in frames_by_source()} == {"gl"}
    swaps = sum(count for name, count in calls("api").items() if "SwapBuffers" in name)
    assert len(table("frames")) == swaps

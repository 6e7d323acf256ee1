"""A pytest plugin, for scripts/test-current: it leaves out what cannot run there, and checks that
the rest runs on the drivers that it is meant to."""

import re

import pytest

from harness import CURRENT_STACK, ITT_TRACE, deselect, run

# Why, and parts of the names of the tests that therefore cannot work.
LEFT_OUT = {
    "conda-forge's Mesa has no GLES": [
        "[es1", "[es2", "[es3", "-es1", "-es2", "-es3", "gles", "test_a_disjoint_clock"],
    "Debian's ffmpeg exports semaphores, which this lavapipe cannot": ["test_ffmpeg_computes"],
    "Debian's vkd3d fails current validation by itself": ["test_direct3d_12"],
    "current vkcube records its buffers anew for each frame": ["buffers_that_it_records_once"],
}


def pytest_collection_modifyitems(config, items):
    if CURRENT_STACK:
        deselect(config, items, LEFT_OUT)


def pytest_terminal_summary(terminalreporter):
    for reason in LEFT_OUT if CURRENT_STACK else ():
        terminalreporter.write_line(f"Some tests are left out, as {reason}.")


@pytest.fixture(scope="session", autouse=bool(CURRENT_STACK))
def stack_is_in_use(tmp_path_factory):
    env = {"LD_DEBUG": "files", "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation"}
    log = run(ITT_TRACE, "doctor", env=env, status=None, cwd=tmp_path_factory.mktemp("in")).stderr
    for name in "vulkan.so.1", "vulkan_lvp.so", "VkLayer_khronos_validation.so", "EGL_mesa.so.0":
        assert re.search(rf"calling init: {re.escape(CURRENT_STACK)}/.*lib{name}", log), name

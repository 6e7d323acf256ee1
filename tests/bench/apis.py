"""The programs that draw the same frames with and without our hooks, on drivers that do nothing."""

from contextlib import contextmanager
from pathlib import Path

from harness import BUILD, MANIFESTS, TEST_LIBRARIES, TEST_PROGRAMS
from rounds import program

NULL_VULKAN = {"VK_DRIVER_FILES": TEST_LIBRARIES / "drivers/test_driver.json"}
NULL_GL = {"GALLIUM_NOOP": 1, "GALLIUM_THREAD": 0, "LIBGL_ALWAYS_SOFTWARE": 1}
GL_PRELOAD = BUILD / "lib/libitt_trace_gl.so"
APIS = {"Vulkan": ("bench-layer", {**NULL_VULKAN, "VK_ADD_LAYER_PATH": MANIFESTS}),
        "GL": ("bench-gl", {**NULL_GL, "LD_PRELOAD": GL_PRELOAD})}


@contextmanager
def drawing(api, draws, **settings):
    name, env = APIS[api]
    with program(TEST_PROGRAMS / name, draws, env={**env, **settings}) as running:
        yield running
    Path("capture.bin").unlink(missing_ok=True)

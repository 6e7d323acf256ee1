import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, TEST_PROGRAMS, run, started, wait_for
from viewer_driver import Window, write_game

pytest.register_assert_rewrite("foreign_apps", "vulkan_apps")
pytest_plugins = ["current_stack", "sanitizers"]

# These check counts, order or written-out captures, so scripts/test runs several at once. The rest
# judge the times of real programs, and run one at a time.
SHARING_CORES = ("export/", "gl/", "itt/", "vulkan/", "install/test_install.py",
                 "install/test_shipping.py", "record/test_faults.py", "reports/test_limits.py",
                 "viewer/test_panels.py", "viewer/test_viewer.py", "viewer/test_viewer_answers.py",
                 "viewer/test_viewer_selection.py")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="fail a test that would be skipped")
    parser.addoption("--all", action="store_true", help="also run the tests marked heavy")


def pytest_configure(config):
    # A shell's background job ignores these, and the programs that tests interrupt would too.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)
    config.addinivalue_line("markers", "heavy: needs the packages of `scripts/test --all`")
    config.addinivalue_line("markers", "hardware: may skip itself for want of a device")
    config.addinivalue_line("markers", "shares_cores: may run beside other tests")


def left_out(item):
    return item.get_closest_marker("heavy") and not item.config.getoption("--all")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if str(item.path.relative_to(Path(__file__).parent)).startswith(SHARING_CORES):
            item.add_marker(pytest.mark.shares_cores)
    for item in filter(left_out, items):
        item.add_marker(pytest.mark.skip("needs large packages; run scripts/test --all"))


@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport(item):
    report = (yield).get_result()
    may_skip = left_out(item) or item.get_closest_marker("hardware")
    if report.skipped and item.config.getoption("--no-skips") and not may_skip:
        report.outcome = "failed"


@pytest.fixture(autouse=True)
def own_folder(tmp_path, monkeypatch):
    """Each test runs in an empty folder, with no display and none of the user's settings."""
    monkeypatch.chdir(tmp_path)
    for name in list(os.environ):
        ours = name.startswith("ITT_TRACE_") and name != "ITT_TRACE_BUILD"
        if ours or name.startswith(("INTEL_", "VK_INSTANCE_", "VK_LAYER_", "VK_ADD_LAYER_")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("DEBUGINFOD_URLS", raising=False)
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)


@pytest.fixture
def open_folder(own_folder, monkeypatch):
    with tempfile.TemporaryDirectory(prefix="itt-trace-") as folder:
        os.chmod(folder, 0o777)
        monkeypatch.chdir(folder)
        yield


@pytest.fixture(scope="session")
def tree():
    """A copy of the build that anyone may read, with the programs that run as nobody."""
    with tempfile.TemporaryDirectory(prefix="itt-trace-") as folder:
        os.chmod(folder, 0o755)
        run("cmake", "--install", BUILD, "--prefix", folder)
        for program in "causal-workloads", "cpu-cramped", "cpu-loops", "cpu-spinner", "no-perf":
            shutil.copy(TEST_PROGRAMS / program, Path(folder, "bin"))
        yield Path(folder)


@pytest.fixture(scope="session")
def xvfb():
    read_end, write_end = os.pipe()
    server = subprocess.Popen(
        ["Xvfb", "-displayfd", str(write_end), "-screen", "0", "1600x1000x24", "-noreset",
         "-nolisten", "tcp"], pass_fds=[write_end], stderr=subprocess.DEVNULL)
    os.close(write_end)
    with os.fdopen(read_end) as pipe:
        number = pipe.readline().strip()
    assert number, "Xvfb did not start"
    yield ":" + number
    server.terminate()
    server.wait()


@pytest.fixture
def display(own_folder, xvfb, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)


@pytest.fixture
def open_window(display):
    windows = []

    def start(*options):
        windows.append(Window(*options))
        return windows[-1]

    yield start
    for window in windows:
        window.process.kill()
        window.process.wait()


@pytest.fixture
def game(open_window):
    """A window on frames 20 and 21 of the game, and a margin of 2% on each side."""
    write_game()
    window = open_window("--frames", "20-21")
    window.wait_for_range(199.6, 220.4)
    return window


@pytest.fixture
def home(own_folder, monkeypatch):
    """An empty home, since others' programs read settings and leave caches and sockets."""
    # It is not in the test's folder, whose path can be too long for a socket.
    with tempfile.TemporaryDirectory(prefix="itt-trace-") as folder:
        for name in list(os.environ):
            if name.startswith(("XDG_", "DBUS_")):
                monkeypatch.delenv(name)
        monkeypatch.setenv("HOME", folder)
        monkeypatch.setenv("XDG_RUNTIME_DIR", folder)
        monkeypatch.setenv("DBUS_SESSION_BUS_ADDRESS", "disabled:")
        monkeypatch.setenv("SDL_AUDIODRIVER", "dummy")
        yield Path(folder)


@pytest.fixture
def wayland(home, monkeypatch):
    """A compositor with no screen. Its package is among those of the heavy tests."""
    with started("weston", "--backend=headless-backend.so", "--socket=wayland-test",
                 "--idle-time=0", "--no-config", "--use-pixman", "--log=/dev/null") as weston:
        wait_for(lambda: (home / "wayland-test").exists() or weston.poll() is not None)
        assert weston.returncode is None, weston.stderr.read()
        monkeypatch.setenv("WAYLAND_DISPLAY", "wayland-test")
        yield

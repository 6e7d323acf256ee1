"""A pytest plugin, for a build with -DITT_TRACE_SANITIZE: a report from any process fails its test,
whatever became of that process's status and stderr."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest

from harness import SANITIZE, SOURCE, TEST_LIBRARIES, deselect
from vulkan_apps import driver

# Others' programs load our libraries, and with them the sanitizer, late. They and their drivers
# leak, so only these are checked for that.
CHECKED_FOR_LEAKS = ["itt-trace", "itt-gpuview"]

# Why, and parts of the names of the tests that therefore cannot work.
LEFT_OUT = {
    "our libraries need the sanitizer's, and export its symbols": [
        "needs_libc_alone", "needs_only_libc", "holds_only_glibc"],
    "the test clears the environment, and with it the sanitizer's options": [
        "after_a_system_install"],
    "a process cannot hold two sanitizers": ["test_a_sanitized_program"],
    "the sanitizer needs more stack than the test leaves": [
        "first_call_may_come_on_a_small_stack", "after_the_program_has_left_its_folder"],
    "the sanitizer sets a signal stack, which the test expects to be unset": [
        "test_the_program_keeps_its_own_signals"],
    "the sanitizer cannot start from within a plain program's libm": [
        "only_sanitizers_come_first"],
    "the sanitizer reports the crash that the test plants": [
        "test_a_driver_that_crashes", "test_a_crash_is_not_taken"],
    "the sanitizer cannot start in a program that links the loader itself, or has no /proc": [
        "rust", "node", "told_how_to_get_them", "test_a_jail"],
    "the sanitizer finds fault with the frames that a cancelled thread leaves behind": [
        "has_left_a_call[cancel"],
    "the sanitizer cannot run under a cap on memory": ["a_good_capture_that_is_too_large"],
    "it compares speeds, which the sanitizer changes": [
        "when_a_task_is_a_fifth_slower", "test_a_scene_"],
}

LEFT_OUT_UNDER_THREAD = {
    "the sanitizer's own thread keeps the process alive": ["main_leaves_first"],
    "the sanitizer does not follow a fork from a handler, or one that leaves threads behind": [
        "forks_from", "mix_events[mutex", "mix_events[signal"],
    "the sanitizer writes a file as it starts, which passes a small limit": [
        "limit_on_the_size_of_files", "cannot_be_written_kills_nobody"],
    "the sanitizer cannot be loaded late, into a program built without it": ["vkcube", "gpu_work"],
    "the sanitizer puts off the timer's signal, and loses its context": ["record-timer"],
}


def pytest_collection_modifyitems(config, items):
    reasons = LEFT_OUT | (LEFT_OUT_UNDER_THREAD if SANITIZE == "thread" else {})
    if SANITIZE:
        deselect(config, items, reasons)


@pytest.fixture(scope="session", autouse=bool(SANITIZE))
def sanitizer_logs():
    """In a folder that any user may write, as some tests change user."""
    with tempfile.TemporaryDirectory(prefix="itt-trace-") as name:
        folder = Path(name)
        folder.chmod(0o1777)
        for program in CHECKED_FOR_LEAKS:
            (folder / program).write_text("detect_leaks=1")
        leaks = shutil.copy(SOURCE / "tests/support/others_leaks.txt", folder)
        races = shutil.copy(SOURCE / "tests/support/false_races.txt", folder)
        log = f"log_path={folder}/report:log_exe_name=1"
        os.environ.update(
            ASAN_OPTIONS=f"{log}:verify_asan_link_order=0:detect_leaks=0:"
                         f"detect_odr_violation=0:include_if_exists={folder}/%b",
            LSAN_OPTIONS=f"suppressions={leaks}:print_suppressions=0",
            UBSAN_OPTIONS=f"{log}:print_stacktrace=1",
            TSAN_OPTIONS=f"{log}:suppressions={races}:die_after_fork=0:atexit_sleep_ms=0")
        yield folder


@pytest.fixture(autouse=SANITIZE == "thread")
def null_drivers(monkeypatch):
    """Mesa's threads use locks that ThreadSanitizer cannot see, so it would report false races."""
    for name, value in (driver() | {"LD_LIBRARY_PATH": TEST_LIBRARIES / "drivers"}).items():
        monkeypatch.setenv(name, str(value))


@pytest.fixture(autouse=bool(SANITIZE))
def no_sanitizer_report(sanitizer_logs):
    yield
    reports = ""
    for log in sanitizer_logs.glob("report.*"):
        reports += f"{log.name}:\n{log.read_text(errors='replace')}"
        log.unlink()
    if "ERROR: " in reports or "WARNING: Thread" in reports or "runtime error" in reports:
        pytest.fail(reports, pytrace=False)

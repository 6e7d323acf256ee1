"""`record` puts the GL preload into every child. Each must start, quietly, and get it once."""

import os
import re
import shutil
from pathlib import Path

import pytest

from harness import BUILD, SCENARIOS, TEST_LIBRARIES, calls, record, run, table
from foreign_apps import needs_32bit

PRELOAD = "libitt_trace_gl.so"
GLMARK2 = ["glmark2", "-s", "64x64", "-b", "build:nframes=5"]

PRINT_MAPPINGS = """
#include <stdio.h>
int main(void)
{
    FILE *maps = fopen("/proc/self/maps", "r");
    for (int byte; (byte = getc(maps)) != EOF;)
        putchar(byte);
    return fclose(maps);
}
"""


def mapping_printer(*flags, compiler="gcc"):
    run(compiler, *flags, "-xc", "-", "-o", "maps", input=PRINT_MAPPINGS)
    return "./maps"


def preloads_in(result):
    """The copies that were mapped. The loader must have said nothing."""
    assert "ld.so" not in result.stderr
    return {Path(path) for path in re.findall(f" (/.*{PRELOAD})$", result.stdout, re.MULTILINE)}


def install(name):
    run("cmake", "--install", BUILD, "--prefix", "first")
    return Path("first").rename(name).resolve()


def record_from(prefix, *command, **options):
    return run(prefix / "bin/itt-trace", "record", *command, **options)


@pytest.mark.parametrize("name", ["moved", "my tools"])
@pytest.mark.parametrize("flags, folder", [
    ([], "lib"), pytest.param(["-m32"], "lib32", marks=needs_32bit)], ids=["64", "32"])
def test_each_width_gets_its_own_library(name, flags, folder):
    prefix = install(name)
    result = record_from(prefix, "sh", "-c", mapping_printer(*flags))
    assert preloads_in(result) == {prefix / folder / PRELOAD}
    assert "warning" not in result.stderr and "ITT_TRACE_32BIT" not in result.stderr


@needs_32bit
@pytest.mark.parametrize("name", ["moved", "my tools"])
def test_a_32bit_child_starts_quietly_with_no_32bit_libraries(name):
    prefix = install(name)
    shutil.rmtree(prefix / "lib32")
    result = record_from(prefix, "sh", "-c", mapping_printer("-m32"))
    assert [path.parent.name for path in preloads_in(result)] == ["empty32"]
    assert "warning" not in result.stderr and "-DITT_TRACE_32BIT=ON" in result.stderr
    assert preloads_in(record_from(prefix, mapping_printer())) == {prefix / "lib" / PRELOAD}


@pytest.mark.parametrize("name", ["moved", "my tools"])
def test_gl_and_vulkan_are_traced_from_a_moved_tree(name, home, display):
    record_from(install(name), "sh", "-c", '"$@" && vkcube --c 3', "sh", *GLMARK2)
    assert sorted(row["source"] for row in table("frames")) == ["gl"] * 5 + ["vulkan"] * 3


def test_a_path_that_no_loader_can_take_gives_one_warning():
    result = record_from(install("a:b"), SCENARIOS, "plain", 3)
    assert result.stderr.count("warning") == 1 and "no colon" in result.stderr
    assert "ld.so" not in result.stderr
    assert calls("tasks") == {"task": 3}


def test_a_missing_preload_gives_one_warning():
    prefix = install("moved")
    os.remove(prefix / "lib" / PRELOAD)
    result = record_from(prefix, "sh", "-c", mapping_printer())
    assert preloads_in(result) == set()
    assert result.stderr.count("warning") == 1 and f"{PRELOAD} is missing" in result.stderr


def test_a_script_may_replace_the_library_path():
    result = record("env", "LD_LIBRARY_PATH=.", mapping_printer())
    assert preloads_in(result) == {BUILD / "lib" / PRELOAD}


@pytest.mark.parametrize("before", [[], ["libubsan.so.1"]])
def test_of_the_users_preloads_only_sanitizers_come_first(before):
    after = ["libm.so.6", str(TEST_LIBRARIES / "libforeign_collector.so")]
    result = record("printenv", "LD_PRELOAD", env={"LD_PRELOAD": " ".join(before + after)})
    listed = result.stdout.strip().split(":")
    assert Path(listed.pop(len(before))).name == PRELOAD
    assert listed[:len(before + after)] == before + after
    assert {Path(path).name for path in listed[len(before + after):]} == {
        "libitt_trace_timer.so", "libitt_trace_waits.so"}


def test_a_copy_that_the_user_preloads_is_replaced():
    copy = install("other") / "lib" / PRELOAD
    result = record(mapping_printer(), env={"LD_PRELOAD": copy})
    assert preloads_in(result) == {BUILD / "lib" / PRELOAD}


@pytest.mark.parametrize("compiler, flags", [
    ("gcc", ["-fsanitize=address"]), ("gcc", ["-fsanitize=address", "-static-libasan"]),
    ("clang", ["-fsanitize=address"]), ("gcc", ["-fsanitize=undefined"])])
def test_a_sanitized_program_starts(compiler, flags):
    result = record(mapping_printer(*flags, compiler=compiler))
    assert preloads_in(result) == {BUILD / "lib" / PRELOAD}


def test_a_program_with_sanitizer_options_of_its_own_starts():
    Path("own.c").write_text('const char *__asan_default_options(void) { return ""; }')
    result = record(mapping_printer("-fsanitize=address", "own.c"))
    assert preloads_in(result) == {BUILD / "lib" / PRELOAD}


def test_address_sanitizer_still_finds_faults_and_obeys_the_user():
    run("gcc", "-fsanitize=address", "-w", "-xc", "-", "-o", "overflow",
        input="#include <stdlib.h>\nint main(void) { return ((char *)malloc(1))[1]; }")
    result = record("./overflow", env={"ASAN_OPTIONS": "exitcode=42"}, status=42)
    assert "heap-buffer-overflow" in result.stderr


@pytest.mark.parametrize("options", [[], ["--functions"]])
def test_a_plugin_keeps_its_own_functions_that_have_the_jit_apis_names(options):
    run("gcc", "-O2", "-shared", "-fPIC", "-xc", "-", "-o", "plugin.so", input="""
        static int calls;
        void Initialize(void) { calls += 1; }
        void NotifyEvent(int event, void *data) { calls += 10; }
        int start(void) { Initialize(); NotifyEvent(13, (void *)1); return calls; }""")
    run("gcc", "-xc", "-", "-o", "host", input="""
        #include <dlfcn.h>
        int main(void) {
            if (dlsym(0, "Initialize") || dlsym(0, "NotifyEvent"))
                return 1;
            return ((int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "start"))();
        }""")
    run("./host", env={"LD_PRELOAD": BUILD / "lib" / PRELOAD}, status=11)
    assert not Path("capture.bin").exists()
    record("./host", options=options, status=11)


def test_a_script_may_let_a_shell_expand_the_preloads_path():
    result = record("sh", "-c", f'eval "LD_PRELOAD=$LD_PRELOAD {mapping_printer()}"')
    assert preloads_in(result) == {BUILD / "lib" / PRELOAD}


@pytest.mark.parametrize("ours", ["functions", "timer", "causal"])
def test_our_other_preloads_find_libc_behind_a_hook_of_dlsym(ours):
    """As MangoHud's does, this one searches for RTLD_NEXT from its own place."""
    run("gcc", "-shared", "-fPIC", "-xc", "-", "-o", "hook.so", input="""
        #define _GNU_SOURCE
        #include <dlfcn.h>
        void *dlsym(void *handle, const char *name) {
            void *(*real)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
            void *volatile found = real(handle, name);
            return found;
        }""")
    run("gcc", "-xc", "-", "-o", "program", input="""
        #include <dlfcn.h>
        #include <pthread.h>
        #include <signal.h>
        int main(void) {
            pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
            struct sigaction action;
            return pthread_mutex_lock(&mutex) || sigaction(SIGINT, 0, &action) ||
                   dlclose(dlopen("libm.so.6", RTLD_NOW));
        }""")
    run("./program", env={"LD_PRELOAD": f"./hook.so:{BUILD}/lib/libitt_trace_{ours}.so"})


@pytest.mark.parametrize("place", [shutil.copy, os.symlink])
def test_the_collector_works_away_from_its_folder(place):
    place(BUILD / "lib/libitt_trace.so", "collector.so")
    run(SCENARIOS, "plain", 7, env={"INTEL_LIBITTNOTIFY64": "./collector.so"})
    assert calls("tasks") == {"task": 7}

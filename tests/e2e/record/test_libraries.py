"""Wherever our libraries are loaded from, they stop no program, and a process has one recorder."""

import json
import os
import re
import shutil
from pathlib import Path

import pytest

from foreign_apps import needs_32bit
from harness import (BUILD, COLLECTOR, LAYER, MANIFESTS, RUNTIME, TEST_LIBRARIES, TEST_PROGRAMS,
                     calls, record, recorders, run, summary)
from vulkan_apps import driver

EVERY_API = TEST_PROGRAMS / "every-api"
FAST_DRIVERS = driver() | {"LD_LIBRARY_PATH": TEST_LIBRARIES / "drivers",
                           "ITT_TRACE_DETAIL": "calls"}
PRELOADS = [f"libitt_trace_{name}.so" for name in ("gl", "functions", "causal", "timer", "waits")]
CALL_OF = {"vulkan": "vkCreateInstance", "gl": "eglSwapBuffers"}

links_and_copies = pytest.mark.parametrize("place", [os.symlink, shutil.copy],
                                           ids=["link", "copy"])


def alone(place, library, folder):
    Path(folder).mkdir()
    path = Path(folder, library.name).absolute()
    place(library, path)
    return path


def layer_at(library):
    manifest = json.loads((MANIFESTS / "VkLayer_itt_trace.json").read_text())
    manifest["layer"]["library_path"] = str(library)
    Path("layer.json").write_text(json.dumps(manifest))
    return LAYER | {"VK_ADD_LAYER_PATH": os.getcwd()}


def assert_one_recorder_has(apis, of_command=0):
    assert recorders() == 1 + of_command and summary()["complete"]
    assert calls("tasks") == {"task": apis.count("itt")}
    assert {CALL_OF[api] for api in apis if api != "itt"} <= set(calls("api"))


@links_and_copies
@pytest.mark.parametrize("folder", ["lib", pytest.param("lib32", marks=needs_32bit)])
def test_each_preload_lets_a_program_start_with_no_other_file_and_no_variable(place, folder):
    run("gcc", *["-m32"] * (folder == "lib32"), "-xc", "-", input="int main(void) { return 7; }")
    for name in PRELOADS:
        library = alone(place, BUILD / folder / name, name)
        assert run("./a.out", env={"LD_PRELOAD": library}, status=7).stderr == ""


@pytest.mark.parametrize("folder", ["lib", pytest.param("lib32", marks=needs_32bit)])
def test_no_library_needs_a_glibc_after_2_34(folder):
    for name in *PRELOADS, RUNTIME.name:
        needs = run("objdump", "--private-headers", BUILD / folder / name).stdout
        versions = re.findall(r"GLIBC_(\S+)", needs.partition("Version References")[2])
        assert max([int(part) for part in each.split(".")] for each in versions) <= [2, 34], name


@links_and_copies
@pytest.mark.parametrize("order", ["itt vulkan", "vulkan itt", "itt gl vulkan", "vulkan gl itt",
                                   "gl itt vulkan"])
def test_libraries_in_folders_of_their_own_share_one_recorder(place, order):
    apis = order.split()
    env = layer_at(alone(place, RUNTIME, "layer")) | {
        "INTEL_LIBITTNOTIFY64": alone(place, RUNTIME, "collector")}
    if "gl" in apis:
        env["LD_PRELOAD"] = alone(place, BUILD / "lib" / PRELOADS[0], "gl")
    assert run(EVERY_API, *apis, env=env | FAST_DRIVERS).stderr == ""
    assert_one_recorder_has(apis)


@pytest.mark.parametrize("preloads", [["gl", "functions"], ["functions", "gl"], ["functions"]],
                         ids="-".join)
def test_copied_preloads_share_one_recorder_in_any_order(preloads):
    apis = ["vulkan", "itt", *["gl"] * ("gl" in preloads)]
    copies = ":".join(str(alone(shutil.copy, BUILD / f"lib/libitt_trace_{name}.so", name))
                      for name in preloads)
    record("env", f"LD_PRELOAD={copies}", EVERY_API, *apis, options=["--functions"],
           env=FAST_DRIVERS)
    assert_one_recorder_has(apis, of_command=1)
    assert calls("functions")["main"] == 1


@pytest.mark.parametrize("api", ["gl", "vulkan"])
def test_a_linked_library_takes_later_tasks_with_no_variable_for_them(api):
    env = (layer_at(alone(os.symlink, RUNTIME, "layer")) if api == "vulkan"
           else {"LD_PRELOAD": alone(os.symlink, BUILD / "lib" / PRELOADS[0], "gl")})
    run(EVERY_API, api, "itt", env=env | FAST_DRIVERS)
    assert_one_recorder_has([api, "itt"])


def exports_of_recorder():
    return re.findall(r" T (ittg_\w+)@", run("nm", "--dynamic", RUNTIME).stdout)


def test_the_recorder_of_another_version_is_never_called():
    Path("other.map").write_text("ITT_TRACE_99 { global: ittg_*; };")
    run("cc", "-shared", "-fPIC", "-Wl,--version-script=other.map", "-xc", "-", "-o", "other.so",
        input="".join(f"void {name}(void) {{ __builtin_trap(); }}"
                      for name in exports_of_recorder()))
    run(EVERY_API, "gl", "vulkan", "itt", env=LAYER | COLLECTOR | FAST_DRIVERS | {
        "LD_PRELOAD": f"./other.so:{BUILD}/lib/{PRELOADS[0]}"})
    assert_one_recorder_has(["gl", "vulkan", "itt"])


def test_a_library_calls_only_what_the_recorder_exports():
    """Anything else would link too, but to the library's own copy, which may never have started."""
    def symbols(kind, *patterns):
        files = [path for pattern in patterns for path in BUILD.glob(pattern)]
        assert len(files) >= len(patterns)
        return set(run("nm", kind, "--extern-only", "--just-symbols", *files).stdout.split())

    used = symbols("--undefined-only", "layer/**/ittg_layer.dir/*.o",
                   "hooks/**/itt_trace_gl.dir/*.o", "itt/**/itt_trace.dir/entry.c.o",
                   "cpu_perf/**/functions_preload.c.o", "runtime/libittg_gpu_timing.a",
                   "itt/libittg_foreign_collector.a")
    of_recorder = {name for name in symbols("--defined-only", "runtime/libittg_recorder.a")
                   if name.startswith("ittg_")}
    assert "ittg_runtime_start" in used & of_recorder
    assert used & of_recorder <= set(exports_of_recorder())


@pytest.mark.parametrize("lacking", ["manifest", "library"])
def test_a_layer_that_is_named_but_missing_lets_a_program_run(lacking):
    env = layer_at(Path("gone.so").absolute())
    if lacking == "manifest":
        os.remove("layer.json")
    run(EVERY_API, "vulkan", env=env | FAST_DRIVERS)
    assert not Path("capture.bin").exists()


def test_a_program_keeps_its_room_for_the_thread_local_variables_of_plugins():
    Path("plugin.c").write_text("__thread char bytes[64]; char *get(void) { return bytes; }")
    run("cc", "-shared", "-fPIC", "-ftls-model=initial-exec", "plugin.c", "-o", "plugin.so")
    plugins = [shutil.copy("plugin.so", f"./{number}.so") for number in range(100)]
    Path("host.c").write_text("""
        #include <dlfcn.h>
        #include <stdio.h>
        #include <vulkan/vulkan.h>
        int main(int argc, char **argv) {
            VkInstance instance;
            VkInstanceCreateInfo info = {VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
            int count = 0;
            if (vkCreateInstance(&info, NULL, &instance))
                return 1;
            while (count + 1 < argc && dlopen(argv[count + 1], RTLD_NOW))
                count++;
            printf("%d", count);
        }""")
    run("cc", "host.c", "-lvulkan")
    untraced, traced = (int(start("./a.out", *plugins, env=driver()).stdout)
                        for start in (run, record))
    assert 0 < untraced <= traced < len(plugins)

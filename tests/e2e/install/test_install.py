"""The installed tree: it works after being moved, and programs build against it."""

import re
from pathlib import Path

import pytest

from harness import BUILD, calls, run, table
from foreign_apps import needs_32bit

PROGRAM = """
#include <ittnotify.h>
int main(void)
{
    __itt_domain *domain = __itt_domain_create("app");
    __itt_string_handle *name = __itt_string_handle_create("step");
    (void)domain;
    (void)name;
    for (int i = 0; i < 4; i++) {
        __itt_task_begin(domain, __itt_null, __itt_null, name);
        __itt_task_end(domain);
    }
    return 0;
}
"""
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror"]
GPU_MODULE = "libitt_trace_gpu.so"  # Loaded only on request, so it may need libdrm.
RECORDER = "ittg_|ITT_TRACE_[0-9.]+$"
GUEST_EXPORTS = {"libitt_trace.so": f"{RECORDER}|__itt_api_init$|Initialize$|NotifyEvent$|"
                                    "vkNegotiateLoaderLayerInterfaceVersion$",
                 "libitt_trace_gl.so":
                     f"{RECORDER}|e?gl[A-Z]|dlsym$|__asan_default_options$|__gmon_start__$",
                 "libitt_trace_functions.so":
                     f"{RECORDER}|__cyg_profile_func_|__cxa_begin_catch$|.*longjmp|dlclose$",
                 "libitt_trace_causal.so": "ittg_|_coz_",
                 "libitt_trace_timer.so":
                     "(pthread|thrd)_create$|pthread_sigmask$|sig(action|altstack|procmask)$|"
                     "(__sysv_)?signal$|dlclose$|syscall$|prctl$|__prctl_time64$",
                 "libitt_trace_waits.so": "(?!ittg_|hook_)"}


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def build_through_pkg_config(libraries, compiler):
    Path("app.c").write_text(PROGRAM)
    flags = run("pkg-config", "--cflags", "--libs", "itt-trace",
                env={"PKG_CONFIG_PATH": libraries / "pkgconfig"}).stdout.split()
    run(*compiler, *STRICT, "app.c", *flags, "-o", "app")


def symbols(path, kind):
    return run("nm", kind, "--defined-only", "--just-symbols", path).stdout.split()


def record_program(prefix, path):
    run(prefix / "bin/itt-trace", "record", path)
    return calls("tasks")


def test_the_layer_and_record_work_from_a_moved_tree(prefix, display):
    run("vkcube", "--c", 5, env={"VK_INSTANCE_LAYERS": "VK_LAYER_itt_trace",
                                 "VK_ADD_LAYER_PATH": prefix / "share/vulkan/explicit_layer.d"})
    assert len(table("frames")) == 5

    Path("link").symlink_to(prefix / "bin/itt-trace")
    result = run("./link", "record", "vkcube", "--c", 6, env={"LD_DEBUG": "files"})
    assert len(table("frames")) == 6
    assert f"{BUILD}/lib" not in result.stderr


@pytest.mark.parametrize("compiler", [
    ["gcc", "-std=c99"], ["clang", "-std=c11"], ["g++", "-std=c++11", "-xc++"],
    ["gcc", "-O2", "-flto", "-Wl,--gc-sections"]])
def test_a_program_builds_through_pkg_config(prefix, compiler):
    build_through_pkg_config(prefix / "lib", compiler)
    assert record_program(prefix, "./app") == {"step": 4}


@needs_32bit
def test_a_32bit_program_builds_through_pkg_config(prefix):
    build_through_pkg_config(prefix / "lib32", ["gcc", "-m32"])
    assert record_program(prefix, "./app") == {"step": 4}


def test_a_program_builds_through_find_package(prefix):
    Path("app.c").write_text(PROGRAM)
    Path("CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(app C)
        find_package(itt-trace 0.1 REQUIRED)
        add_executable(app app.c)
        target_link_libraries(app itt-trace::ittnotify)""")
    run("cmake", "-B", "out", "-G", "Ninja", f"-DCMAKE_PREFIX_PATH={prefix}")
    run("cmake", "--build", "out")
    assert record_program(prefix, "out/app") == {"step": 4}


def test_the_calls_compile_out(prefix):
    Path("app.c").write_text(PROGRAM)
    run("gcc", *STRICT, "-DINTEL_NO_ITTNOTIFY_API", f"-I{prefix}/include/itt-trace", "app.c")
    assert record_program(prefix, "./a.out") == {}


@pytest.mark.parametrize("folder", ["lib", pytest.param("lib32", marks=needs_32bit)])
@pytest.mark.parametrize("library", GUEST_EXPORTS)
def test_code_in_the_traced_program_needs_libc_alone_and_exports_little(prefix, folder, library):
    path = prefix / folder / library
    needed = re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", path).stdout)
    assert "libc.so.6" in needed
    assert [name for name in needed if not re.match("libc.so|ld-linux", name)] == []

    exported = symbols(path, "--dynamic")
    assert exported
    assert [name for name in exported if not re.match(GUEST_EXPORTS[library], name)] == []


@pytest.mark.parametrize("folder", ["lib", pytest.param("lib32", marks=needs_32bit)])
def test_the_hooks_on_waits_export_only_what_libc_has(prefix, folder):
    def names(path):
        return {name.split("@")[0] for name in symbols(path, "--dynamic")}

    hooks = prefix / folder / "libitt_trace_waits.so"
    libc = re.search(r"libc.so.6 => (\S+)", run("ldd", hooks).stdout)[1]
    assert names(hooks) - names(libc) == set()


@pytest.mark.parametrize("library", GUEST_EXPORTS)
def test_thread_locals_start_as_zero(prefix, library):
    """glibc gives no other initial value to a thread that is created during dlopen."""
    sections = run("readelf", "--sections", "--wide", prefix / "lib" / library).stdout
    assert ".text" in sections and ".tdata" not in sections


def test_every_installed_library_has_a_list_of_what_it_may_export(prefix):
    assert {path.name for path in prefix.glob("lib/*.so")} == {*GUEST_EXPORTS, GPU_MODULE}
    assert symbols(prefix / "lib" / GPU_MODULE, "--dynamic") == ["ittg_gpu_module_start"]


def test_the_static_library_keeps_to_its_prefixes(prefix):
    names = symbols(prefix / "lib/libitt_trace_notify.a", "--extern-only")
    assert "__itt_domain_create_ptr__3_0" in names
    assert [name for name in names
            if not re.match("__itt_|iJIT_|itt_trace_|ittg_|omnitrace_user_", name)] == []

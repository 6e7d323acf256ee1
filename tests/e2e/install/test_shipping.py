"""What a user gets from a system install or the Debian package, and its manuals and completion."""

import os
import re
import shlex
import tempfile
from pathlib import Path

import pytest

from harness import BUILD, ITT_TRACE, SOURCE, VIEWER, run

COMMANDS = re.findall(r"^  (\w+) ", run(ITT_TRACE, "--help").stdout, re.MULTILINE)

# The system's folders get a layer that ends with the namespace, and the checkout is hidden.
INSTALL_AND_USE = """
mount -t tmpfs none {scratch}
for folder in /usr /etc /var; do
    mkdir -p {scratch}/upper$folder {scratch}/work$folder
    mount -t overlay none $folder \
        -o lowerdir=$folder,upperdir={scratch}/upper$folder,workdir={scratch}/work$folder
done
{install} >&2
mount -t tmpfs none {build}
mount -t tmpfs none {source}
mkdir -m 777 {scratch}/home
cd {scratch}/home
exec setpriv --reuid 65534 --regid 65534 --clear-groups \
    env -i HOME=$PWD PATH=/usr/local/bin:/usr/bin:/bin DISPLAY=$DISPLAY \
    DOCTOR_OPTIONS={doctor_options} sh -ec {uses}
"""
USES = """
frames() { itt-trace report capture.bin --table frames --format csv | tail -n +2 | wc -l; }
itt-trace record -- vkcube --c 11
frames
cp capture.bin before.bin
VK_INSTANCE_LAYERS=VK_LAYER_itt_trace vkcube --c 12
frames
LD_PRELOAD=libitt_trace_gl.so glmark2 -s 64x64 -b build:nframes=13 >&2
frames
itt-trace record --sample --detail calls -- itt-trace-demo --offscreen --size 64x64 --frames 14 >&2
frames
itt-trace report capture.bin >&2
itt-trace report capture.bin --table causal >&2
itt-trace compare before.bin before.bin --fail-over 5 >&2
itt-trace export capture.bin --format perfetto -o game.pftrace
itt-gpuview capture.bin --export picture.png
DISPLAY= itt-trace doctor $DOCTOR_OPTIONS >&2
itt-trace causal --select line -- itt-trace-demo --offscreen --size 64x64 --frames 16 >&2
frames
itt-trace record --on-hitch 50ms --ring 4M -- vkcube --c 17
frames
timeout 1 itt-gpuview capture.bin --follow || test $? = 124
cat >app.c <<END
#include <ittnotify.h>
int main(void)
{
    __itt_domain *domain = __itt_domain_create("app");
    for (int i = 0; i < 15; i++) {
        __itt_frame_begin_v3(domain, 0);
        __itt_frame_end_v3(domain, 0);
    }
}
END
cc app.c $(pkg-config --cflags --libs itt-trace)
INTEL_LIBITTNOTIFY64=libitt_trace.so ./a.out
frames
test -s game.pftrace -a -s picture.png
"""

COMPLETE = """
. /usr/share/bash-completion/bash_completion
. {completions}/{program}
COMP_LINE={line} COMP_POINT=${{#COMP_LINE}} COMP_WORDS=({words})
COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
_itt_trace {program} 2>/dev/null
printf '%s\\n' "${{COMPREPLY[@]}}"
"""


@pytest.fixture(scope="module")
def package(tmp_path_factory):
    folder = tmp_path_factory.mktemp("package")
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder)
    (path,) = folder.glob("itt-trace_*.deb")
    return path


@pytest.fixture(scope="module")
def unpacked(package):
    run("dpkg", "--extract", package, package.parent / "root")
    return package.parent / "root/usr"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can install, and then change user")
@pytest.mark.parametrize("way", ["cmake", "dpkg"])
def test_a_user_who_is_not_root_traces_after_a_system_install(package, display, way):
    install = {"cmake": ["cmake", "--install", BUILD, "--prefix", "/usr/local"],
               "dpkg": ["dpkg", "--no-triggers", "--install", package]}[way]
    with tempfile.TemporaryDirectory() as scratch:
        result = run("unshare", "--mount", "sh", "-ec", INSTALL_AND_USE.format(
            scratch=scratch, install=shlex.join(map(str, install)), uses=shlex.quote(USES),
            build=shlex.quote(str(BUILD)), source=shlex.quote(str(SOURCE)),
            doctor_options="--self-check" * (way == "dpkg")))
    assert result.stdout.split() == ["11", "12", "13", "14", "16", "17", "15"]
    assert "ld.so" not in result.stderr
    assert way != "dpkg" or ("Vulkan 0 blame" in result.stderr and "GL 0 blame" in result.stderr)


def test_the_package_depends_on_the_owner_of_each_library_that_it_links(package, unpacked):
    depends = re.findall(r"(?:^|[,|] )([\w.+-]+)", run("dpkg", "-f", package, "Depends").stdout)
    architecture = run("dpkg", "--print-architecture").stdout.strip()
    needed = set()
    for path in [*unpacked.glob("bin/*"), *unpacked.glob("lib/*.so")]:
        needed |= set(re.findall(r"NEEDED.*\[(.*)\]", run("readelf", "--dynamic", path).stdout))
    assert {"libc.so.6", "libglib-2.0.so.0", "libitt_trace.so"} < needed
    brought = run("dpkg", "--listfiles", *(f"{name}:{architecture}" for name in depends),
                  status=None).stdout
    assert needed - {Path(path).name for path in brought.split()} == {"libitt_trace.so"}
    assert [name for name in depends if name.endswith("-dev")] == []


def test_the_package_holds_nothing_of_the_tests(package):
    assert not re.search(r"test|bench|fuzz|\.out$", run("dpkg", "--contents", package).stdout)


def test_the_package_has_the_licence_and_the_changelog(unpacked):
    folder = unpacked / "share/doc/itt-trace"
    assert (folder / "copyright").read_text() == (SOURCE / "LICENSE").read_text()
    assert "the itt-trace authors" in (folder / "copyright").read_text()
    assert (folder / "CHANGELOG.md").read_text() == (SOURCE / "CHANGELOG.md").read_text()


def flags_of(*command):
    return set(re.findall(r"^  (?:-\w, )?(--[\w-]+)", run(*command, "--help").stdout, re.MULTILINE))


def read_manual(unpacked, name):
    page = unpacked / f"share/man/man1/{name}.1"
    result = run("groff", "-man", "-Tascii", "-P-cbou", "-ww", page)
    assert result.stderr == ""
    assert "@" not in result.stdout.replace("NAME@PID", "")
    return result.stdout


@pytest.mark.parametrize("command", COMMANDS)
def test_the_man_page_gives_each_option_under_its_command(unpacked, command):
    (section,) = re.findall(rf"^   {command}\n((?: {{7}}.*\n|\n)*)",
                            read_manual(unpacked, "itt-trace"), re.MULTILINE)
    assert f"itt-trace {command} [OPTION...]" in section
    assert flags_of(ITT_TRACE, command) - set(re.findall(r"--[\w-]+", section)) == {"--help"}


def test_the_viewer_has_a_man_page(unpacked):
    manual = read_manual(unpacked, "itt-gpuview")
    assert flags_of(VIEWER) - set(re.findall(r"--[\w-]+", manual)) == {"--help"}


def complete(unpacked, line):
    """What Tab offers at the end of a line. Bash splits words at an equals sign too."""
    words = re.findall(r"=|[^= ]+", line) + [""] * line.endswith(" ")
    script = COMPLETE.format(completions=unpacked / "share/bash-completion/completions",
                             program=words[0], line=shlex.quote(line), words=shlex.join(words))
    return set(run("bash", "-c", script).stdout.split("\n")) - {""}


@pytest.mark.parametrize("line, offered", [
    ("itt-trace re", {"record", "report"}),
    ("itt-trace record --d", {"--detail", "--domains", "--delay", "--duration"}),
    ("itt-trace record --detail ", {"frames", "submits", "passes", "calls"}),
    ("itt-trace record --sync --detail=s", {"submits"}),
    ("itt-trace record --ring ", set()),
    ("itt-trace record -o ", {"a capture.bin"}),
    ("itt-trace record --sample vulkaninf", {"vulkaninfo"}),
    ("itt-trace record --sample=99 -o x vulkaninf", {"vulkaninfo"}),
    ("itt-trace record --detail calls -- vulkaninf", {"vulkaninfo"}),
    ("itt-trace record ls --hum", {"--human-readable"}),
    ("itt-trace report a", {"a capture.bin"}),
    ("itt-trace report x --format ", {"text", "csv", "json"}),
    ("itt-trace export x --stacks ", {"samples", "functions", "tasks"}),
    ("itt-trace control x p", {"pause"}),
    ("itt-gpuview ", {"a capture.bin"}),
    ("itt-gpuview x --ex", {"--export"}),
    ("itt-gpuview x --export ", {"a capture.bin"})])
def test_completion(unpacked, line, offered):
    Path("a capture.bin").touch()
    assert complete(unpacked, line) == offered


def test_completion_offers_every_table(unpacked):
    refusal = run(ITT_TRACE, "report", "x", "--table", "none", status=2).stderr
    tables = set(refusal.strip().split("choose from: ")[1].split(", "))
    assert complete(unpacked, "itt-trace report x --table ") == tables

"""Runs a command in bubblewrap, laid out as Steam's pressure-vessel or Flatpak would have it.

    containers.py steam COMMAND...
    containers.py run [--filesystem=FOLDER[:ro]] [--env=NAME=VALUE] APP

The second form is Flatpak's, and runs the shell command in $APP_COMMAND. Both share $GAME_FOLDER.
"""

import ctypes
import errno
import json
import os
import sys
from pathlib import Path

PLATFORMS = {"x86_64": ["x86_64", "haswell", "xeon_phi"], "i686": ["i386", "i486", "i586", "i686"]}
PRELOAD_LINKS = "/tmp/pressure-vessel-libs"
OVERRIDES = "/overrides"
LAYERS = "share/vulkan/explicit_layer.d"

FLATPAK_CLEARS = ["LD_PRELOAD", "LD_LIBRARY_PATH", "VK_ADD_LAYER_PATH", "VK_LAYER_PATH", "TMPDIR",
                  "VK_DRIVER_FILES", "VK_ICD_FILENAMES", "XDG_RUNTIME_DIR"]
FLATPAK_REFUSES = {"clone3": errno.ENOSYS} | dict.fromkeys(
    ["perf_event_open", "ptrace", "unshare", "setns", "mount", "chroot", "keyctl", "mbind"],
    errno.EPERM)
SECCOMP_ALLOW, SECCOMP_ERRNO, SECCOMP_I386 = 0x7fff0000, 0x50000, 0x40000003


def system():
    """Nothing of the host's but its libraries, programs and display, and the game."""
    words = ["--unshare-user", "--unshare-pid", "--new-session", "--die-with-parent",
             "--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"]
    for folder in "/usr", "/etc", "/sys", "/tmp/.X11-unix", os.environ["GAME_FOLDER"]:
        words += ["--ro-bind-try", folder, folder]
    for link in Path("/").glob("[bls]*"):
        words += ["--symlink", os.readlink(link), link] if link.is_symlink() else []
    return [*words, "--tmpfs", "/usr/local"]


def readable(data):
    descriptor = os.memfd_create("for bwrap", 0)
    os.pwrite(descriptor, data, 0)
    return descriptor


def enter(words, environment, command):
    """bwrap itself gets no variable, and so no preload."""
    for name, value in environment.items():
        words += ["--setenv", name, value]
    os.execve("/usr/bin/bwrap", [str(word) for word in ["bwrap", *words, *command]], {})


def link_preloads(environment):
    words, entries = [], []
    for entry in filter(None, environment.get("LD_PRELOAD", "").split(":")):
        if "${PLATFORM}" in entry:
            name = Path(entry).name
            for platform, aliases in PLATFORMS.items():
                for alias in aliases:
                    words += ["--symlink", os.path.realpath(entry.replace("${PLATFORM}", platform)),
                              f"{PRELOAD_LINKS}/{alias}/{name}"]
            entry = f"{PRELOAD_LINKS}/${{PLATFORM}}/{name}"
        entries.append(entry)
    environment["LD_PRELOAD"] = ":".join(entries)
    return words


def import_layers(environment):
    """Each manifest is written anew, and names a link to its library. The old ones are hidden."""
    words = []
    environment.pop("VK_LAYER_PATH", None)
    folders = {*environment.pop("VK_ADD_LAYER_PATH", "").split(":"),
               f"{Path.home()}/.local/{LAYERS}"}
    for folder in filter(os.path.isdir, folders):
        words += ["--tmpfs", folder]
        for path in Path(folder).glob("*.json"):
            manifest = json.loads(path.read_text())
            library = (path.parent / manifest["layer"]["library_path"]).resolve()
            link = manifest["layer"]["library_path"] = f"{OVERRIDES}/lib/{path.stem}/{library.name}"
            words += ["--symlink", library, link, "--file", readable(json.dumps(manifest).encode()),
                      f"{OVERRIDES}/{LAYERS}/{path.name}"]
    environment["XDG_DATA_DIRS"] = f"{OVERRIDES}/share:/usr/share"
    return words


def steam(command):
    os.closerange(3, 1024)
    environment = dict(os.environ)
    words = [*system(), "--bind", Path.home(), Path.home()]
    enter([*words, *link_preloads(environment), *import_layers(environment)], environment, command)


def flatpak_filter():
    seccomp = ctypes.CDLL("libseccomp.so.2")
    seccomp.seccomp_init.restype = ctypes.c_void_p
    rules = ctypes.c_void_p(seccomp.seccomp_init(SECCOMP_ALLOW))
    seccomp.seccomp_arch_add(rules, SECCOMP_I386)
    for call, error in FLATPAK_REFUSES.items():
        number = seccomp.seccomp_syscall_resolve_name(call.encode())
        assert seccomp.seccomp_rule_add(rules, SECCOMP_ERRNO | error, number, 0) == 0
    descriptor = readable(b"")
    assert seccomp.seccomp_export_bpf(rules, descriptor) == 0
    os.lseek(descriptor, 0, os.SEEK_SET)
    return descriptor


def flatpak(arguments):
    environment = {name: value for name, value in os.environ.items() if name not in FLATPAK_CLEARS}
    words = [*system(), "--unshare-net", "--seccomp", flatpak_filter(), "--dir", Path.home(),
             "--ro-bind-data", readable(b"[Application]\n"), "/.flatpak-info"]
    for argument in arguments[:-1]:
        option, value = argument.split("=", 1)
        if option == "--filesystem":
            folder = os.path.expanduser(value.removesuffix(":ro"))
            words += ["--ro-bind" if value.endswith(":ro") else "--bind", folder, folder]
        else:
            assert option == "--env"
            environment.update([value.split("=", 1)])
    enter(words, environment, ["sh", "-c", environment["APP_COMMAND"]])


if __name__ == "__main__":
    {"steam": steam, "run": flatpak}[sys.argv[1]](sys.argv[2:])

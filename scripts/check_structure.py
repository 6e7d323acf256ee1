"""Checks the source against docs/architecture.md, and prints each fault.

A folder includes only what its "May use" cell lists, and the cell lists nothing that it does not
include. No modules include each other in a circle. Each tag and public name is defined once.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

PAGE = "docs/architecture.md"

# What the page calls each library, and how the names of its headers begin. Any other is libc's.
LIBRARIES = {
    "GLib": ("glib", "gio/"),
    "json-c": ("json.h",),
    "protobuf-c": ("perfetto.pb-c.h",),
    "ISA-L": ("isa-l/",),
    "libdw": ("elfutils/", "dwarf.h"),
    "libiberty": ("libiberty/",),
    "libdrm": ("xf86drm.h", "i915_drm.h"),
    "Vulkan": ("vulkan/",),
    "GL": ("GL/", "EGL/"),
    "GLFW": ("GLFW/",),
    "cairo": ("cairo",),
    "Pango": ("pango/",),
}
PUBLIC_HEADERS = "itt/api/include"

DEFINITIONS = [re.compile(pattern, re.MULTILINE) for pattern in (
    r"\b(?:struct|union|enum) (?:__attribute__\(\(.*?\)\) )?(\w+) \{",
    r"^(?=\w)[^=;(\n]*\b(ittg_\w+)\([^;{]*\)\n\{",
    r"^#define (ITTG_\w+)",
)]
ENUM = re.compile(r"\benum\b[\w ]*\{(.*?)\}", re.DOTALL)
COMMENT = re.compile(r"/\*.*?\*/", re.DOTALL)


def read_rules(page: str) -> dict[str, set[str]]:
    """From each folder of the page's table to the folders and libraries that it may use."""
    rules = {}
    for folder, cell in re.findall(r"^\| `([\w/-]+)/` \|[^|]*\|([^|]*)\|$", page, re.MULTILINE):
        rules[folder] = {item.strip().strip("`/") for item in cell.split(",")} - {"", "libc alone"}
    return rules


def read_sources(root: Path) -> dict[str, str]:
    folders = [path for path in root.iterdir() if (path / "CMakeLists.txt").exists()]
    paths = [path for folder in [*folders, root / "apps"] if folder.name != "tests"
             for path in folder.rglob("*.[chS]")]
    return {str(path.relative_to(root)): COMMENT.sub("", path.read_text()) for path in paths}


def includes_of(file: str, sources: dict[str, str]) -> Iterator[str]:
    """The project's headers by their paths, and the others as they are written."""
    for name in re.findall(r'^#\s*include [<"](.*)[>"]', sources[file], re.MULTILINE):
        paths = (f"{PurePosixPath(file).parent}/{name}", f"{PUBLIC_HEADERS}/{name}")
        yield next((path for path in paths if path in sources and path != file), name)


def row_of(file: str, rules: dict[str, set[str]]) -> str | None:
    return next((str(folder) for folder in PurePosixPath(file).parents if str(folder) in rules),
                None)


def library_of(header: str) -> str | None:
    return next((name for name, starts in LIBRARIES.items() if header.startswith(starts)), None)


def check_uses(sources: dict[str, str], rules: dict[str, set[str]]) -> Iterator[str]:
    used = defaultdict(set)
    for file in sources:
        folder = row_of(file, rules)
        if folder is None:
            yield f"{file}: {PAGE} has no row for its folder"
            continue
        for header in includes_of(file, sources):
            other = row_of(header, rules) if header in sources else library_of(header)
            used[folder].add(other)
            if other not in (None, folder, *rules[folder]):
                yield f"{file}: includes {header}, but {folder}/ may not use {other}"
    for folder, allowed in rules.items():
        for other in sorted(allowed - used[folder]):
            yield f"{PAGE}: {folder}/ includes nothing of {other}"


def check_circles(what: str, uses: dict[str, set[str]]) -> Iterator[str]:
    while True:
        try:
            graphlib.TopologicalSorter(uses).prepare()
            return
        except graphlib.CycleError as error:
            circle = error.args[1][::-1]
            yield f"a circle of {what}: {' -> '.join(circle)}"
            uses = {**uses, circle[0]: uses[circle[0]] - {circle[1]}}


def module_uses(sources: dict[str, str]) -> dict[str, set[str]]:
    """A module is a source file together with its header."""
    return {module: {header[:-2] for file in (f"{module}.c", f"{module}.h") if file in sources
                     for header in includes_of(file, sources) if header in sources} - {module}
            for module in sorted({file[:-2] for file in sources})}


def check_definitions(sources: dict[str, str]) -> Iterator[str]:
    files = defaultdict(set)
    for file, text in sources.items():
        for kind, pattern in enumerate(DEFINITIONS):
            for name in pattern.findall(text):
                files[kind == 0, name].add(file)  # Tags have a namespace of their own.
        for body in ENUM.findall(text):
            for name in re.findall(r"(?:^|,)\s*(ITTG_\w+)", body):
                files[False, name].add(file)
    for (_, name), places in sorted(files.items()):
        if len(places) > 1:
            yield f"{name} is defined in each of {', '.join(sorted(places))}"


def main(root: Path) -> int:
    rules = read_rules((root / PAGE).read_text())
    sources = read_sources(root)
    faults = [*check_uses(sources, rules), *check_circles("folders", rules),
              *check_circles("includes", module_uses(sources)), *check_definitions(sources)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))

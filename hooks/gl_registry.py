"""Reads the commands of the Khronos registries gl.xml and glx.xml."""

import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass

# Wrappers only pass values on, so any type of the same width serves for one that the desktop
# headers lack.
STAND_INS = {"GLclampx": "GLint", "GLDEBUGPROCKHR": "GLDEBUGPROC"}
IRIX_TYPES = {"DMbuffer", "VLServer"}


@dataclass(frozen=True)
class Command:
    name: str
    result: str
    parameters: tuple[tuple[str, str], ...]  # Each a type and a name.


def _typed_name(element: ElementTree.Element) -> tuple[str, str]:
    name = element.findtext("name", "")
    text = "".join(element.itertext())
    if "*" in text or "[" in text:
        return "void *", name
    c_type = text.removesuffix(name).removeprefix("const ").strip()
    return STAND_INS.get(c_type, c_type), name


def _parse(element: ElementTree.Element) -> Command:
    result, name = _typed_name(next(element.iterfind("proto")))
    return Command(name, result, tuple(map(_typed_name, element.iterfind("param"))))


def read_commands(path: str) -> list[Command]:
    commands = map(_parse, ElementTree.parse(path).iterfind("commands/command"))
    return [command for command in commands
            if not any(c_type in IRIX_TYPES for c_type, _ in command.parameters)]

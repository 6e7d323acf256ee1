"""The writer of written_capture.h and the format of capture/format.h, through ctypes. Numbers,
layouts and signatures are read from the headers, so that Python holds no copy of them."""

import ctypes
import enum
import functools
import re

from harness import SOURCE, TEST_LIBRARIES

HEADERS = re.sub(r"/\*.*?\*/", "", "".join(
    (SOURCE / path).read_text()
    for path in ["capture/format.h", "capture/checksum.h", "tests/lib/written_capture.h"]),
    flags=re.S)


def macro(name):
    """The value of a macro that is one decimal number."""
    return int(re.search(rf"#define {name} (?:\w+\()?(\d+)u?\)?\s*\n", HEADERS)[1])


def members(kind, tag, separator):
    body = re.search(rf"\b{kind} {tag} {{(.*?)}};", HEADERS, re.S)[1]
    return [" ".join(member.split()) for member in body.split(separator) if member.strip()]


def enumeration(tag, prefix):
    """The members that have the prefix, named without it."""
    values, value = {}, -1
    for member in members("enum", tag, ","):
        name, _, expression = member.partition(" = ")
        value = eval(expression) if expression else value + 1
        if name.startswith(prefix):
            values[name.removeprefix(prefix)] = value
    return enum.IntEnum(tag, values)


@functools.cache
def structure(tag):
    fields = [(re.search(r"\w+$", member)[0], type_of(member))
              for member in members("struct", tag, ";")]
    return type(tag, (ctypes.Structure,), {"_fields_": fields})


class Text(ctypes.c_char_p):
    @classmethod
    def from_param(cls, text):
        return text.encode()


def type_of(declaration):
    if "*" in declaration:
        return Text if "char *" in declaration else ctypes.c_void_p
    first, second = declaration.split()[:2]
    if first == "struct":
        return structure(second)
    return {"void": None, "enum": ctypes.c_uint, "size_t": ctypes.c_size_t}.get(
        first, getattr(ctypes, "c_" + first.removesuffix("_t"), None))


class Library:
    """Its attributes are the C functions. It loads on first use, so that tests which write no
    capture can run without building the target `written_capture`."""

    def __getattr__(self, name):
        declaration, parameters = re.search(rf"^(\w.*\b{name})\(([^)]*)\);", HEADERS, re.M).groups()
        function = ctypes.CDLL(TEST_LIBRARIES / "libwritten_capture.so", use_errno=True)[name]
        function.restype = type_of(declaration)
        function.argtypes = [type_of(each) for each in parameters.split(",") if each != "void"]
        setattr(self, name, function)
        return function


c = Library()

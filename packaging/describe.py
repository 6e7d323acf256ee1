"""Fills in the man pages and the bash completion from the programs' own --help, so that they
cannot fall behind it: describe.py ITT_TRACE ITT_GPUVIEW VERSION TEMPLATE OUTPUT."""

import os
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

OPTION = re.compile(r"^  (?:(-\w), )?(--[\w-]+)(?:=(\S+))? +(.*)$", re.MULTILINE)
COMMAND = re.compile(r"^  (\w+)  *[A-Z]", re.MULTILINE)


@dataclass
class Option:
    flags: list[str]
    value: str
    text: str

    def choices(self) -> list[str]:
        """Of a text such as "One of text (the default), csv, json; any remark"."""
        listed = re.search(r"[Oo]ne of ([^;]*)", re.sub(r" \(.*?\)", "", self.text))
        return listed[1].split(", ") if listed else []


@dataclass
class Help:
    name: str
    usage: str
    paragraphs: list[str]
    options: list[Option]


def output_of(*command: str) -> str:
    return subprocess.run([*command, "--help"], env=os.environ | {"LC_ALL": "C.UTF-8"},
                          stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def read_help(*command: str) -> Help:
    text = output_of(*command).replace("…", "...")
    usage, *paragraphs = text.strip().split("\n\n")
    options = [Option([flag for flag in (short, long) if flag], value, remark)
               for short, long, value, remark in OPTION.findall(text)]
    return Help(Path(command[-1]).name, usage.splitlines()[1].strip(),
                [paragraph for paragraph in paragraphs if not OPTION.search(paragraph)], options)


def roff(text: str) -> str:
    escaped = text.replace("\\", r"\e").replace("-", r"\-").replace("'", r"\(aq")
    return re.sub(r"`(.*?)`", r"\\fB\1\\fR", re.sub(r"(?m)^\s*(?=\.)", r"\\&", escaped))


def manual(command: Help) -> str:
    lines = [rf"\fB{roff(command.usage)}\fR"]
    for paragraph in command.paragraphs:
        lines += [".PP", roff(paragraph)]
    for option in command.options:
        if "--help" not in option.flags:
            flags = ", ".join(rf"\fB{roff(flag)}\fR" for flag in option.flags)
            value = rf"=\fI{roff(option.value)}\fR" if option.value else ""
            lines += [".TP", flags + value, roff(option.text.rstrip(".")) + "."]
    return "\n".join(lines)


def completions(command: Help) -> list[str]:
    """The arms of a `case` on a command's name, alone or followed by a flag that takes a value."""
    arms = [f'{command.name}) echo {" ".join(option.flags[-1] for option in command.options)} ;;']
    for option in command.options:
        if option.value:
            names = " | ".join(f'"{command.name} {flag}"' for flag in option.flags)
            other = "/" if re.match(r"FILE|OUT|AFTER", option.value) else "-"
            arms.append(f'{names}) echo {" ".join(option.choices()) or other} ;;')
    return arms


def main(itt_trace: str, itt_gpuview: str, version: str, template: str, output: str) -> None:
    commands = [read_help(itt_trace, name) for name in COMMAND.findall(output_of(itt_trace))]
    viewer = read_help(itt_gpuview)
    arms = [f'itt-trace) echo {" ".join(command.name for command in commands)} --help --version ;;']
    arms += [arm for command in [*commands, viewer] for arm in completions(command)]
    parts = {
        "@VERSION@": version,
        "@COMMANDS@": "\n".join(f".SS {command.name}\n{manual(command)}" for command in commands),
        "@VIEWER@": manual(viewer),
        "# @WORDS@": "\n    ".join(arms),
    }
    text = Path(template).read_text(encoding="utf-8")
    for mark, part in parts.items():
        text = text.replace(mark, part)
    Path(output).write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])

"""Reads the commands of the Vulkan registry, vk.xml."""

import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Command:
    name: str
    result: str
    parameters: tuple[tuple[str, str], ...]  # Each a declaration and its name.
    base: str  # The command that this is an alias of, or its own name.
    is_work_outside_passes: bool = False


def _is_for_vulkan(element: ElementTree.Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def _portable_names(root: ElementTree.Element) -> set[str]:
    """Those that vulkan_core.h declares: of no platform, and neither disabled nor provisional."""
    owners = [feature for feature in root.iterfind("feature") if _is_for_vulkan(feature)]
    owners += [extension for extension in root.iterfind("extensions/extension")
               if _is_for_vulkan(extension, "supported") and not extension.get("platform")]
    return {command.attrib["name"] for owner in owners for block in owner.iterfind("require")
            if _is_for_vulkan(block) for command in block.iterfind("command")}


def _parse(element: ElementTree.Element) -> Command:
    name = element.findtext("proto/name", "")
    parameters = tuple((" ".join("".join(parameter.itertext()).split()),
                        parameter.findtext("name", ""))
                       for parameter in element.iterfind("param") if _is_for_vulkan(parameter))
    tasks = element.get("tasks", "")
    is_work = element.get("renderpass") == "outside" and "action" in tasks
    return Command(name, element.findtext("proto/type", ""), parameters, name,
                   is_work or "synchronization" in tasks)


def read_commands(path: str) -> dict[str, Command]:
    root = ElementTree.parse(path).getroot()
    elements = [element for element in root.iterfind("commands/command") if _is_for_vulkan(element)]
    parsed = (_parse(element) for element in elements if not element.get("alias"))
    commands = {command.name: command for command in parsed}
    for element in elements:
        if alias := element.get("alias"):
            name = element.attrib["name"]
            commands[name] = replace(commands[alias], name=name)
    portable = _portable_names(root)
    return {name: command for name, command in commands.items() if name in portable}

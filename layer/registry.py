"""Reads the commands of the Vulkan registry, vk.xml."""

import sys
import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, replace

from newer_commands import NEWER_COMMANDS

# Provisional commands are left out: the driver's may not have the signature that we were built for.
LINUX_PLATFORMS = ("xcb", "xlib", "xlib_xrandr", "wayland", "directfb")
# What their commands take by value, so that the build needs no window system's headers.
FOREIGN_TYPES = {"xcb_visualid_t": "uint32_t", "VisualID": "unsigned long",
                 "RROutput": "unsigned long"}
# Work that shows that no pass is suspended. The registry's word alone will not do, as an extension
# can change it: 1.4.312 began to allow dispatches within a pass, for the sake of tile shading.
WORK_OUTSIDE_PASSES = tuple(f"vkCmd{start}" for start in (
    "Blit", "Build", "ClearColor", "ClearDepthStencil", "Convert", "Copy", "Decompress", "Dispatch",
    "Fill", "PipelineBarrier", "Preprocess", "Resolve", "TraceRays", "Update", "WaitEvents",
    "WriteAccelerationStructures", "WriteMicromaps"))


@dataclass(frozen=True)
class Command:
    name: str
    result: str
    parameters: tuple[tuple[str, str], ...]  # Each a declaration and its name.
    names: tuple[str, ...]  # With its aliases. Which is the main one changes with the registry.
    is_work: bool = False  # It acts or synchronises, on a queue that the layer can time.
    is_work_outside_passes: bool = False
    of_instance_extension: bool = False  # The loader may offer it through the instance alone.

    @property
    def owner(self) -> str | None:
        """The kind of object that dispatches it. No layer sees a command that has none."""
        return {"VkInstance": "instance", "VkPhysicalDevice": "instance", "VkDevice": "device",
                "VkQueue": "device", "VkCommandBuffer": "device",
                }.get(self.parameters[0][0].split()[0])


def _is_for_vulkan(element: ElementTree.Element, attribute: str = "api") -> bool:
    return "vulkan" in element.get(attribute, "vulkan").split(",")


def _providers(root: ElementTree.Element) -> dict[str, ElementTree.Element]:
    """A version or an extension for each command that can exist on Linux."""
    providers = [extension for extension in root.iterfind("extensions/extension")
                 if _is_for_vulkan(extension, "supported")
                 and extension.get("platform") in (None, *LINUX_PLATFORMS)]
    providers += [feature for feature in root.iterfind("feature") if _is_for_vulkan(feature)]
    return {command.attrib["name"]: provider for provider in providers
            for block in provider.iterfind("require") if _is_for_vulkan(block)
            for command in block.iterfind("command")}


def _parse(element: ElementTree.Element) -> Command:
    name = element.findtext("proto/name", "")
    parameters = tuple((" ".join("".join(parameter.itertext()).split()),
                        parameter.findtext("name", ""))
                       for parameter in element.iterfind("param") if _is_for_vulkan(parameter))
    tasks, queues = element.get("tasks", ""), element.get("queues", "").lower()
    synchronises = "synchronization" in tasks
    is_work = (synchronises or "action" in tasks) and any(
        kind in queues for kind in ("graphics", "compute", "transfer"))
    outside = name.startswith(WORK_OUTSIDE_PASSES) or (
        is_work and (synchronises or element.get("renderpass") == "outside"))
    return Command(name, element.findtext("proto/type", ""), parameters, (name,),
                   is_work or outside, outside)


def _parse_prototype(prototype: str) -> Command:
    head, declarations = prototype.removesuffix(")").split("(")
    result, name = head.split()
    parameters = tuple((text, text.split()[-1].lstrip("*")) for text in declarations.split(", "))
    outside = name.startswith(WORK_OUTSIDE_PASSES)
    return Command(name, result, parameters, (name,), outside, outside)


def _without_foreign_types(declaration: str, name: str) -> tuple[str, str]:
    kind = declaration.split()[0]
    if "*" in declaration:
        return f"{'const ' * (kind == 'const')}void *{name}", name
    return f"{FOREIGN_TYPES.get(kind, kind)} {name}", name


def _as_provided(command: Command, provider: ElementTree.Element) -> Command:
    if provider.get("platform"):
        command = replace(command, parameters=tuple(
            _without_foreign_types(*parameter) for parameter in command.parameters))
    return replace(command, of_instance_extension=(command.owner == "device"
                                                   and provider.get("type") == "instance"))


def read_colour_formats(path: str) -> list[str]:
    """Those that a pass could draw to, by their names in the core of Vulkan."""
    root = ElementTree.parse(path).getroot()
    core = {enum.attrib["name"] for enum in root.iterfind("enums[@name='VkFormat']/enum")}
    return [form.attrib["name"] for form in root.iterfind("formats/format")
            if form.attrib["name"] in core and not form.get("compressed")
            and form.find("component[@name='R']") is not None]


def read_commands(path: str) -> dict[str, Command]:
    root = ElementTree.parse(path).getroot()
    elements = [element for element in root.iterfind("commands/command") if _is_for_vulkan(element)]
    if not any(element.get("tasks") for element in elements):
        sys.exit(f"{path} is too old: Vulkan headers 1.3.239 or later are needed")

    aliases = [element.attrib for element in elements if element.get("alias")]
    providers = _providers(root)
    commands = {command.name: command for command in map(_parse_prototype, NEWER_COMMANDS)}
    for command in (_parse(element) for element in elements if not element.get("alias")):
        names = (command.name, *(each["name"] for each in aliases if each["alias"] == command.name))
        commands |= {name: _as_provided(replace(command, name=name, names=names), providers[name])
                     for name in names if name in providers and command.owner}
    return commands

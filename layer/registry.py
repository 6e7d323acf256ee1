"""Reads the commands of the Vulkan registry, vk.xml."""

import xml.etree.ElementTree as ElementTree
from dataclasses import dataclass, replace

# Provisional commands are left out: the driver's may not have the signature that we were built for.
LINUX_PLATFORMS = ("xcb", "xlib", "xlib_xrandr", "wayland", "directfb")
# What their commands take by value, so that the build needs no window system's headers.
FOREIGN_TYPES = {"xcb_visualid_t": "uint32_t", "VisualID": "unsigned long",
                 "RROutput": "unsigned long"}


@dataclass(frozen=True)
class Command:
    name: str
    result: str
    parameters: tuple[tuple[str, str], ...]  # Each a declaration and its name.
    base: str  # The command that this is an alias of, or its own name.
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
    return Command(name, element.findtext("proto/type", ""), parameters, name, is_work,
                   is_work and (synchronises or element.get("renderpass") == "outside"))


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
    parsed = (_parse(element) for element in elements if not element.get("alias"))
    commands = {command.name: command for command in parsed}
    for element in elements:
        if alias := element.get("alias"):
            name = element.attrib["name"]
            commands[name] = replace(commands[alias], name=name)
    providers = _providers(root)
    return {name: _as_provided(command, providers[name]) for name, command in commands.items()
            if name in providers and command.owner}

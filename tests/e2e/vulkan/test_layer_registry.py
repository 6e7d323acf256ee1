"""What the layer hooks does not depend on the version of the registry that it is built with."""

import re
import sys
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from harness import BUILD, SOURCE, run

(REGISTRY,) = re.findall(r"VULKAN_REGISTRY:\w+=(.*)", (BUILD / "CMakeCache.txt").read_text())
# The oldest that we build with. Under scripts/test-current it is not the build's.
SYSTEM_REGISTRY = "/usr/share/vulkan/registry/vk.xml"


def generate(registry, **options):
    return run(sys.executable, "-B", SOURCE / "layer/generate.py", registry, ".", **options)


def passing(parameters):
    """Their types, but for those that old headers have no name for."""
    wide = "uint64_t|VkFlags64|VkShaderEXT|.*SessionARM|.*DecompressionMethodFlags.*"
    return ["pointer" if "*" in text else re.sub(wide, "64 bits", text.split()[0])
            for text in parameters.split(", ")]


def hooks(registry):
    """Of each command that is hooked below `calls`: when, what it takes, and what it calls."""
    generate(registry)
    source = Path("hooks.c").read_text()
    parameters = dict(re.findall(r"VKAPI_CALL hook_(\w+)\((.*)\)", source))
    bodies = dict(re.findall(r"VKAPI_CALL hook_(\w+)\(.*\n\{\n((?: .*\n)*)", source))
    return {name: (when, passing(parameters[name]), re.findall(r"(?i)ittg_\w+", bodies[name]))
            for name, when in re.findall(r"\)hook_(\w+), (.*)\}", source)
            if not re.search("DETAIL_CALLS.*NEED_NONE", when)}


def edited(edit):
    tree = ElementTree.parse(REGISTRY)
    edit(tree.getroot())
    tree.write("vk.xml")
    return "vk.xml"


def test_the_systems_registry_gives_the_same_hooks_as_the_builds():
    found = hooks(REGISTRY)
    assert {"CmdDispatch", "CmdCopyMemoryIndirectKHR", "MapMemory2", "WaitForPresent2KHR",
            "GetSwapchainTimingPropertiesEXT"} < found.keys()
    assert hooks(SYSTEM_REGISTRY) == found


def test_work_stays_hooked_when_a_registry_comes_to_allow_it_within_a_pass():
    def allow(root):
        for command in root.iterfind("commands/command[@renderpass='outside']"):
            command.set("renderpass", "both")

    assert hooks(edited(allow)) == hooks(REGISTRY)


def test_a_command_that_a_registry_promotes_is_hooked_under_both_names():
    promoted = {"WaitForPresentKHR": "WaitForPresent",
                "CmdEndQueryIndexedEXT": "CmdEndQueryIndexed"}

    def promote(root):
        for old, new in promoted.items():
            root.find(f"commands/command/proto[name='vk{old}']/name").text = f"vk{new}"
            ElementTree.SubElement(root.find("commands"), "command", name=f"vk{old}",
                                   alias=f"vk{new}")
            ElementTree.SubElement(root.find("feature/require"), "command", name=f"vk{new}")

    before = hooks(REGISTRY)
    assert hooks(edited(promote)) == before | {new: before[old] for old, new in promoted.items()}


def test_a_registry_that_lacks_a_hooked_command_stops_the_build():
    def rename(root):
        root.find("commands/command/proto[name='vkWaitForPresentKHR']/name").text = "vkOther"

    assert "lacks vkWaitForPresentKHR" in generate(edited(rename), status=1).stderr

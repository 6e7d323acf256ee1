"""What the layer does in each command, and from which level on. Aliases follow their command.

The snippets are C. They see the command's parameters, `owner` (the layer's device or instance),
`call`, `next` (the function below) and, in `after`, `result`.
"""

from dataclasses import dataclass

from registry import Command


@dataclass(frozen=True)
class Hook:
    detail: str = "PASSES"  # The lowest level at which the program is given the hook.
    role: str = ""  # If set, the call is timed at that level, and not just at CALLS.
    before: str = ""
    instead: str = ""  # Calls `next` itself.
    after: str = ""  # Outside the timed span, so that our work is not charged to the call.
    needed_earlier: str = "NEVER"  # See enum ittg_need.
    flags: str = "0"  # See enum ittg_name_flags.


def _if_made(snippet: str) -> str:
    return f"if (result == VK_SUCCESS) {snippet}"


def _name(kind: str, handle: str, text: str) -> str:
    return f"ittg_object_name(owner, {kind}, pNameInfo->{handle}, pNameInfo->{text})"


def _forget(kind: str, handle: str, detail: str = "PASSES") -> Hook:
    return Hook(detail, before=f"ittg_object_forget(&owner->objects.{kind}, ITTG_KEY({handle}))")


def _label(action: str, text: str = "") -> Hook:
    argument = f", {text}" if text else ""
    return Hook(before=f"ittg_label_{action}(owner, commandBuffer{argument})")


def _queue_label(kind: str, text: str) -> Hook:
    return Hook(before=f"ittg_queue_label(owner, queue, ITTG_MARK_{kind}, {text})")


def _boundaries(count: str, infos: str) -> str:
    return f"ittg_boundaries_follow(owner, {count}, {infos}, sizeof(*{infos}))"


def _submit(function: str) -> Hook:
    return Hook("SUBMITS", "SUBMIT", needed_earlier="WITH_FRAME_BOUNDARIES",
                instead=f"{function}(owner, next, queue, submitCount, pSubmits, fence)",
                after=f"{_boundaries('submitCount', 'pSubmits')}; {_COLLECT}")


_COLLECT = "ittg_device_collect(owner, result)"
_GPU_WAIT = Hook("FRAMES", "GPU_WAIT", after=_COLLECT)
_IDLE_WAIT = Hook("FRAMES", "GPU_WAIT", after=_COLLECT, flags="ITTG_NAME_WAITS_FOR_ALL_WORK")
_POLL = Hook("SUBMITS", after="if (result != VK_NOT_READY) " + _COLLECT)
_PASS_END = Hook(after="ittg_pass_end(owner, commandBuffer)")
_LABEL_TEXT = "pLabelInfo ? pLabelInfo->pLabelName : NULL"
_MARKER_TEXT = "pMarkerInfo ? pMarkerInfo->pMarkerName : NULL"

HOOKS: dict[str, Hook] = {
    # Frames
    "vkCreateSwapchainKHR": Hook(
        "FRAMES", "NONE", after=_if_made("ittg_swapchains_add(owner, 1, pCreateInfo, pSwapchain)")),
    "vkCreateSharedSwapchainsKHR": Hook(
        "FRAMES", "NONE",
        after=_if_made("ittg_swapchains_add(owner, swapchainCount, pCreateInfos, pSwapchains)")),
    "vkDestroySwapchainKHR": Hook(
        "FRAMES", "NONE", before="ittg_swapchain_forget(owner, swapchain)"),
    "vkQueuePresentKHR": Hook(
        "FRAMES", "PRESENT", after="ittg_swapchains_presented(owner, pPresentInfo); "
                                   f"{_boundaries('1', 'pPresentInfo')}; {_COLLECT}"),
    "vkDestroySurfaceKHR": Hook("FRAMES", before="ittg_surface_forget(owner, surface)"),
    "vkWaitForPresentKHR": Hook("FRAMES", "PRESENT"),
    "vkWaitForPresent2KHR": Hook("FRAMES", "PRESENT"),
    "vkAcquireNextImageKHR": Hook("FRAMES", "ACQUIRE"),
    "vkAcquireNextImage2KHR": Hook("FRAMES", "ACQUIRE"),

    # Waits, after which results are likely to be ready
    "vkWaitForFences": _GPU_WAIT,
    "vkWaitSemaphores": _GPU_WAIT,
    "vkQueueWaitIdle": _IDLE_WAIT,
    "vkDeviceWaitIdle": _IDLE_WAIT,
    "vkGetQueryPoolResults": _GPU_WAIT,
    "vkGetFenceStatus": _POLL,
    "vkGetSemaphoreCounterValue": _POLL,

    # Queues
    "vkGetDeviceQueue": Hook(
        "SUBMITS", after="ittg_queue_add(owner, *pQueue, queueFamilyIndex, queueIndex)"),
    "vkGetDeviceQueue2": Hook(
        "SUBMITS",
        after="ittg_queue_add(owner, *pQueue, pQueueInfo->queueFamilyIndex, "
              "pQueueInfo->queueIndex)"),
    "vkQueueSubmit": _submit("ittg_queue_submit"),
    "vkQueueSubmit2": _submit("ittg_queue_submit2"),
    "vkQueueBindSparse": Hook(role="NONE", needed_earlier="WITH_FRAME_BOUNDARIES",
                              after=_boundaries("bindInfoCount", "pBindInfo")),
    "vkQueueBeginDebugUtilsLabelEXT": _queue_label("QUEUE_LABEL_BEGIN", _LABEL_TEXT),
    "vkQueueInsertDebugUtilsLabelEXT": _queue_label("LABEL_POINT", _LABEL_TEXT),
    "vkQueueEndDebugUtilsLabelEXT": _queue_label("QUEUE_LABEL_END", "NULL"),

    # Objects that spans are named after
    "vkSetDebugUtilsObjectNameEXT": Hook(
        "SUBMITS", before=_name("pNameInfo->objectType", "objectHandle", "pObjectName")),
    "vkDebugMarkerSetObjectNameEXT": Hook(  # The two enumerations agree on the core objects.
        "SUBMITS", before=_name("(VkObjectType)pNameInfo->objectType", "object", "pObjectName")),
    "vkCreateRenderPass": Hook(
        after=_if_made("ittg_render_pass_add(owner, *pRenderPass, pCreateInfo)")),
    "vkCreateRenderPass2": Hook(
        after=_if_made("ittg_render_pass_add2(owner, *pRenderPass, pCreateInfo)")),
    "vkDestroyRenderPass": _forget("render_passes", "renderPass"),
    "vkDestroyFramebuffer": _forget("framebuffers", "framebuffer"),
    "vkDestroyImageView": _forget("image_views", "imageView"),
    "vkDestroyPipeline": _forget("pipelines", "pipeline", "CALLS"),

    # The life of command buffers
    "vkCreateCommandPool": Hook(after=_if_made("ittg_pool_add(owner, *pCommandPool, pCreateInfo)")),
    "vkResetCommandPool": Hook(before="ittg_pool_reset(owner, commandPool)"),
    "vkDestroyCommandPool": Hook(before="ittg_pool_forget(owner, commandPool)"),
    "vkAllocateCommandBuffers": Hook(
        after=_if_made("ittg_buffers_add(owner, pAllocateInfo, pCommandBuffers)")),
    "vkFreeCommandBuffers": Hook(
        before="ittg_buffers_forget(owner, commandBufferCount, pCommandBuffers)"),
    "vkResetCommandBuffer": Hook(before="ittg_buffer_reset(owner, commandBuffer)"),

    # Recording
    "vkBeginCommandBuffer": Hook(
        after=_if_made("ittg_recording_begin(owner, commandBuffer, pBeginInfo)")),
    "vkEndCommandBuffer": Hook(before="ittg_recording_end(owner, commandBuffer)"),
    "vkCmdExecuteCommands": Hook(
        before="ittg_recording_execute(owner, commandBuffer, commandBufferCount, pCommandBuffers)"),
    "vkCmdBeginRenderPass": Hook(
        before="ittg_pass_begin(owner, commandBuffer, pRenderPassBegin, contents)"),
    "vkCmdBeginRenderPass2": Hook(
        before="ittg_pass_begin(owner, commandBuffer, pRenderPassBegin, "
               "pSubpassBeginInfo->contents)"),
    "vkCmdNextSubpass": Hook(after="ittg_pass_next(owner, commandBuffer, contents)"),
    "vkCmdNextSubpass2": Hook(
        after="ittg_pass_next(owner, commandBuffer, pSubpassBeginInfo->contents)"),
    "vkCmdEndRenderPass": _PASS_END,
    "vkCmdEndRenderPass2": _PASS_END,
    "vkCmdBeginRendering": Hook(
        instead="ittg_rendering_begin(owner, next, commandBuffer, pRenderingInfo)"),
    "vkCmdEndRendering": _PASS_END,
    "vkCmdEndRendering2EXT": _PASS_END,
    "vkCmdEndRendering2KHR": _PASS_END,
    "vkCmdBeginPerTileExecutionQCOM": Hook(
        before="ittg_recording_per_tile(owner, commandBuffer, true)"),
    "vkCmdEndPerTileExecutionQCOM": Hook(
        after="ittg_recording_per_tile(owner, commandBuffer, false)"),
    "vkCmdBindPipeline": Hook(
        "CALLS", before="ittg_bind_pipeline(owner, commandBuffer, pipelineBindPoint, pipeline)"),
    "vkCmdBindShadersEXT": Hook(
        "CALLS", before="ittg_bind_shaders(owner, commandBuffer, stageCount, pStages)"),
    "vkCmdBeginDebugUtilsLabelEXT": _label("begin", _LABEL_TEXT),
    "vkCmdInsertDebugUtilsLabelEXT": _label("insert", _LABEL_TEXT),
    "vkCmdEndDebugUtilsLabelEXT": _label("end"),
    "vkCmdDebugMarkerBeginEXT": _label("begin", _MARKER_TEXT),
    "vkCmdDebugMarkerInsertEXT": _label("insert", _MARKER_TEXT),
    "vkCmdDebugMarkerEndEXT": _label("end"),
}

# The calls that can hitch: they compile, allocate, map or upload.
HOOKS.update(dict.fromkeys((
    "vkCreateGraphicsPipelines", "vkCreateComputePipelines", "vkCreateRayTracingPipelinesKHR",
    "vkCreateRayTracingPipelinesNV", "vkCreateShaderModule", "vkCreateShadersEXT",
    "vkCreatePipelineCache", "vkGetPipelineCacheData", "vkMergePipelineCaches",
    "vkDeferredOperationJoinKHR", "vkBuildAccelerationStructuresKHR", "vkCreateDescriptorPool",
    "vkAllocateMemory", "vkFreeMemory", "vkMapMemory", "vkMapMemory2", "vkMapMemory2KHR",
    "vkUnmapMemory", "vkFlushMappedMemoryRanges", "vkInvalidateMappedMemoryRanges",
    "vkCreateImage", "vkCopyMemoryToImage", "vkCopyMemoryToImageEXT",
    "vkCopyImageToMemory", "vkCopyImageToMemoryEXT",
), Hook(role="NONE")))

# These have no generated hook: entry.c hands out functions of its own.
_BY_HAND = ("vkCreateDevice", "vkDestroyDevice", "vkDestroyInstance", "vkGetDeviceProcAddr",
            "vkGetInstanceProcAddr")

# Work that takes the GPU no time worth a hook below CALLS.
_TRIFLES = ("vkCmdSetEvent", "vkCmdResetEvent", "vkCmdResetQueryPool")

_SHADER_WORK = {"vkCmdDraw": "GRAPHICS", "vkCmdDispatch": "COMPUTE", "vkCmdTraceRays": "RAYS"}


def hook_of(command: Command) -> Hook | None:
    if command.name in _BY_HAND:
        return None
    if hook := HOOKS.get(command.name) or HOOKS.get(command.base):
        return hook

    # recording.h says why the layer must see such work.
    shows_place = command.is_work_outside_passes and not command.name.startswith(_TRIFLES)
    need = "WITH_DYNAMIC_RENDERING" if shows_place else "NEVER"
    for prefix, kind in _SHADER_WORK.items():
        if command.name.startswith(prefix):
            return Hook(
                "CALLS", needed_earlier=need,
                before="struct ittg_buffer *timed = "
                       f"ittg_shader_work_begin(owner, commandBuffer, ITTG_{kind}, &call)",
                after="ittg_shader_work_end(owner, timed)")
    if command.is_work:
        return Hook("CALLS", needed_earlier=need,
                    before=f"ittg_recording_work(owner, commandBuffer, {int(shows_place)})")
    return Hook("CALLS")


def _newer(name: str, result: str, *declarations: str) -> Command:
    parameters = tuple((text, text.split()[-1].lstrip("*")) for text in declarations)
    return Command(name, result, parameters, name)


# Newer than some registries that we build with, and either called by the layer or a change to the
# state that it follows.
NEWER_COMMANDS = (
    *(_newer(name, "void", "VkCommandBuffer commandBuffer", "const void *pInfo")
      for name in ("vkCmdEndRendering2EXT", "vkCmdEndRendering2KHR",
                   "vkCmdBeginPerTileExecutionQCOM", "vkCmdEndPerTileExecutionQCOM")),
    _newer("vkCmdBindShadersEXT", "void", "VkCommandBuffer commandBuffer", "uint32_t stageCount",
           "const VkShaderStageFlagBits *pStages", "const void *pShaders"),
    _newer("vkGetPhysicalDeviceCalibrateableTimeDomainsKHR", "VkResult",
           "VkPhysicalDevice physicalDevice", "uint32_t *pCount", "VkTimeDomainEXT *pDomains"),
)

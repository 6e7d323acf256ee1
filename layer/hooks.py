"""Which device commands the layer hooks, and what each hook does. Aliases follow their command.

The snippets are C. They see the command's parameters, `owner` (the layer's device), `next` (the
function below) and, in `after`, `result`.
"""

from dataclasses import dataclass

from registry import Command


@dataclass(frozen=True)
class Hook:
    detail: str = "PASSES"  # The lowest level at which the program is given the hook.
    role: str = ""  # If set, the call is timed.
    before: str = ""
    instead: str = ""  # Calls `next` itself.
    after: str = ""  # Outside the timed span, so that our work is not charged to the call.
    only_with_dynamic_rendering: bool = False
    of_instance_extension: bool = False  # The loader may offer it through the instance alone.


def _if_made(snippet: str) -> str:
    return f"if (result == VK_SUCCESS) {snippet}"


def _name(kind: str, handle: str, text: str) -> str:
    return f"ittg_object_name(owner, {kind}, pNameInfo->{handle}, pNameInfo->{text})"


def _forget(kind: str, handle: str) -> Hook:
    return Hook(before=f"ittg_object_forget(&owner->objects.{kind}, ITTG_KEY({handle}))")


def _label(action: str, text: str = "", debug_utils: bool = True) -> Hook:
    argument = f", {text}" if text else ""
    return Hook(before=f"ittg_label_{action}(owner, commandBuffer{argument})",
                of_instance_extension=debug_utils)


def _queue_label(kind: str, text: str) -> Hook:
    return Hook(before=f"ittg_queue_label(owner, queue, ITTG_MARK_{kind}, {text})",
                of_instance_extension=True)


_COLLECT = "ittg_device_collect(owner, result)"
_GPU_WAIT = Hook("FRAMES", "GPU_WAIT", after=_COLLECT)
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
        "FRAMES", "PRESENT", after="ittg_swapchains_presented(owner, pPresentInfo); " + _COLLECT),
    "vkWaitForPresentKHR": Hook("FRAMES", "PRESENT"),
    "vkWaitForPresent2KHR": Hook("FRAMES", "PRESENT"),
    "vkAcquireNextImageKHR": Hook("FRAMES", "ACQUIRE"),
    "vkAcquireNextImage2KHR": Hook("FRAMES", "ACQUIRE"),

    # Waits, after which results are likely to be ready
    "vkWaitForFences": _GPU_WAIT,
    "vkWaitSemaphores": _GPU_WAIT,
    "vkQueueWaitIdle": _GPU_WAIT,
    "vkDeviceWaitIdle": _GPU_WAIT,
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
    "vkQueueSubmit": Hook(
        "SUBMITS", "SUBMIT", after=_COLLECT,
        instead="ittg_queue_submit(owner, next, queue, submitCount, pSubmits, fence)"),
    "vkQueueSubmit2": Hook(
        "SUBMITS", "SUBMIT", after=_COLLECT,
        instead="ittg_queue_submit2(owner, next, queue, submitCount, pSubmits, fence)"),
    "vkQueueBeginDebugUtilsLabelEXT": _queue_label("QUEUE_LABEL_BEGIN", _LABEL_TEXT),
    "vkQueueInsertDebugUtilsLabelEXT": _queue_label("LABEL_POINT", _LABEL_TEXT),
    "vkQueueEndDebugUtilsLabelEXT": _queue_label("QUEUE_LABEL_END", "NULL"),

    # Objects that spans are named after
    "vkSetDebugUtilsObjectNameEXT": Hook(
        "SUBMITS", of_instance_extension=True,
        before=_name("pNameInfo->objectType", "objectHandle", "pObjectName")),
    "vkDebugMarkerSetObjectNameEXT": Hook(  # The two enumerations agree on the core objects.
        "SUBMITS", before=_name("(VkObjectType)pNameInfo->objectType", "object", "pObjectName")),
    "vkCreateRenderPass": Hook(
        after=_if_made("ittg_render_pass_add(owner, *pRenderPass, pCreateInfo)")),
    "vkCreateRenderPass2": Hook(
        after=_if_made("ittg_render_pass_add2(owner, *pRenderPass, pCreateInfo)")),
    "vkDestroyRenderPass": _forget("render_passes", "renderPass"),
    "vkDestroyFramebuffer": _forget("framebuffers", "framebuffer"),
    "vkDestroyImageView": _forget("image_views", "imageView"),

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
    "vkCmdBeginDebugUtilsLabelEXT": _label("begin", _LABEL_TEXT),
    "vkCmdInsertDebugUtilsLabelEXT": _label("insert", _LABEL_TEXT),
    "vkCmdEndDebugUtilsLabelEXT": _label("end"),
    "vkCmdDebugMarkerBeginEXT": _label("begin", _MARKER_TEXT, debug_utils=False),
    "vkCmdDebugMarkerInsertEXT": _label("insert", _MARKER_TEXT, debug_utils=False),
    "vkCmdDebugMarkerEndEXT": _label("end", debug_utils=False),
}

# The calls that can hitch: they compile, allocate, map or upload.
HOOKS.update(dict.fromkeys((
    "vkCreateGraphicsPipelines", "vkCreateComputePipelines", "vkCreateRayTracingPipelinesKHR",
    "vkCreateRayTracingPipelinesNV", "vkCreateShaderModule", "vkCreateShadersEXT",
    "vkCreatePipelineCache", "vkGetPipelineCacheData", "vkMergePipelineCaches",
    "vkDeferredOperationJoinKHR", "vkBuildAccelerationStructuresKHR", "vkCreateDescriptorPool",
    "vkAllocateMemory", "vkFreeMemory", "vkMapMemory", "vkMapMemory2", "vkMapMemory2KHR",
    "vkUnmapMemory", "vkFlushMappedMemoryRanges", "vkInvalidateMappedMemoryRanges",
    "vkCreateImage", "vkQueueBindSparse", "vkCopyMemoryToImage", "vkCopyMemoryToImageEXT",
    "vkCopyImageToMemory", "vkCopyImageToMemoryEXT",
), Hook(role="NONE")))

# For every other command that the registry calls work outside a pass. recording.h gives the reason.
WORK_HOOK = Hook(before="ittg_recording_work(owner, commandBuffer)",
                 only_with_dynamic_rendering=True)

# Commands that the layer calls but need not hook.
CALLED = (
    "vkDestroyDevice", "vkCreateFence", "vkDestroyFence", "vkResetFences", "vkCreateEvent",
    "vkDestroyEvent", "vkGetEventStatus", "vkResetEvent", "vkCreateQueryPool", "vkDestroyQueryPool",
    "vkCreateBuffer", "vkDestroyBuffer", "vkGetBufferMemoryRequirements", "vkBindBufferMemory",
    "vkCmdWriteTimestamp", "vkCmdResetQueryPool", "vkCmdCopyQueryPoolResults",
    "vkCmdPipelineBarrier", "vkCmdSetEvent",
)

# Newer than some registries that we build with. Missing one would leave a pass open for good.
NEWER_COMMANDS = tuple(
    Command(name, "void", (("VkCommandBuffer commandBuffer", "commandBuffer"),
                           ("const void *pRenderingEndInfo", "pRenderingEndInfo")), name)
    for name in ("vkCmdEndRendering2EXT", "vkCmdEndRendering2KHR"))

"""What the layer does in each command, and from which level on. Aliases follow their command.

The snippets are C. They see the command's parameters, `owner` (the layer's device or instance),
`call`, `next` (the function below) and, in `after`, `result`.
"""

from dataclasses import dataclass, replace

from registry import Command


@dataclass(frozen=True)
class Hook:
    detail: str = "PASSES"  # The lowest level at which the program is given the hook.
    role: str = ""  # Any, even NONE, has the call timed at that level, and not just at CALLS.
    before: str = ""
    within: str = ""  # Also before the call, but inside the timed span.
    instead: str = ""  # Calls the function below itself.
    times_itself: bool = False  # `instead` also decides on the span.
    after: str = ""  # Outside the timed span, so that our work is not charged to the call.
    needed_earlier: str = "NONE"  # See enum ittg_vk_hook_need.
    flags: str = "0"  # See enum ittg_name_flags.


def _if_made(snippet: str) -> str:
    return f"if (result == VK_SUCCESS) {snippet}"


def _name(kind: str, handle: str, text: str) -> str:
    return f"ittg_vk_object_set_name(owner, {kind}, pNameInfo->{handle}, pNameInfo->{text})"


def _forget(kind: str, handle: str) -> Hook:
    return Hook(before=f"ittg_vk_object_forget(&owner->{kind}, ITTG_HANDLE_KEY({handle}))")


def _forget_code(kind: str, handle: str) -> Hook:
    return Hook(before=f"ittg_vk_code_forget(&owner->{kind}, ITTG_HANDLE_KEY({handle}))")


def _compile(kind: str, count: str, infos: str, handles: str, deferred: str = "0") -> Hook:
    return Hook(role="NONE",
                before="struct ittg_vk_new_codes *codes = "
                       f"ittg_vk_codes_of_{kind}(owner, {count}, {infos})",
                within="ittg_vk_codes_record(codes)",
                after=f"ittg_vk_codes_keep(codes, result, {handles}, ITTG_HANDLE_KEY({deferred}))")


def _pipelines(kind: str, deferred: str = "0") -> Hook:
    return _compile(kind, "createInfoCount", "pCreateInfos", "pPipelines", deferred)


def _shader_work(kind: str, size: str = "", before: str = "") -> Hook:
    """`size` gives its counts, if the CPU has them."""
    return Hook("CALLS",
                before=f"{before}struct ittg_vk_cmd_buffer *timed = "
                       f"ittg_vk_commands_begin_shaders(owner, commandBuffer, {kind})",
                after=f"if (timed) ittg_vk_commands_end_shaders(timed, {kind}, &call, "
                      f"{size or '(struct ittg_draw_facts){0}'})")


def _generated(function: str) -> Hook:
    choose = ("enum ittg_vk_pipeline_kind kind = "
              f"ittg_vk_commands_{function}(owner, commandBuffer, pGeneratedCommandsInfo); ")
    return replace(_shader_work("kind", before=choose), needed_earlier="DYNAMIC_RENDERING")


def _if_timed(function: str, *arguments: str) -> str:
    """Calls the function on the layer's state for the command buffer, if that can hold stamps."""
    return ("struct ittg_vk_cmd_buffer *timed = ittg_vk_cmd_buffer_timed(owner, commandBuffer); "
            f"if (timed) {function}({', '.join(('timed', *arguments))})")


def _pass_begin(contents: str) -> Hook:
    return Hook(before=_if_timed("ittg_vk_commands_begin_pass", "pRenderPassBegin"),
                after="if (timed) ittg_vk_commands_enter_pass(timed, "
                      f"pRenderPassBegin->renderPass, {contents})")


def _queue_label(kind: str, text: str) -> Hook:
    return Hook(before=f"ittg_vk_queue_add_label(owner, queue, ITTG_GPU_MARK_{kind}, {text})")


def _boundaries(count: str, infos: str) -> str:
    return f"ittg_vk_frames_find_boundaries(owner, {count}, {infos}, sizeof(*{infos}))"


def _refresh(properties: str) -> Hook:
    return Hook("FRAMES", after=_if_made(
        f"ittg_vk_frames_note_refresh(owner, swapchain, {properties}->refreshDuration)"))


def _submit(function: str) -> Hook:
    return Hook("SUBMITS", "SUBMIT", needed_earlier="FRAME_BOUNDARIES",
                instead=f"{function}(owner, next, queue, submitCount, pSubmits, fence)",
                after=f"{_boundaries('submitCount', 'pSubmits')}; {_COLLECT}")


def _wait(function: str, arguments: str, flags: str = "0") -> Hook:
    return Hook("FRAMES", "GPU_WAIT", flags=flags, times_itself=True,
                instead=f"ittg_vk_wait_{function}(owner, &call, {arguments})")


def _poll(function: str, arguments: str) -> Hook:
    return replace(_wait(f"poll_{function}", arguments), detail="SUBMITS", role="")


def _signal_by_host(kind: str, handle: str) -> Hook:
    return Hook("SUBMITS",
                before=f"ittg_vk_signals_set(&owner->{kind}, ITTG_HANDLE_KEY({handle}), 0)")


def _forget_signals(kind: str, handle: str) -> Hook:
    return Hook("SUBMITS",
                before=f"ittg_vk_signals_forget(&owner->{kind}, ITTG_HANDLE_KEY({handle}))")


_COLLECT = "ittg_vk_queues_collect(owner, result)"
_PASS_END = Hook(after=_if_timed("ittg_vk_commands_end_pass"))
_LABEL_END = Hook(before=_if_timed("ittg_vk_commands_end_label"))
_LABEL_TEXT = "pLabelInfo ? pLabelInfo->pLabelName : NULL"
_MARKER_TEXT = "pMarkerInfo ? pMarkerInfo->pMarkerName : NULL"

HOOKS: dict[str, Hook] = {
    # Frames
    "vkCreateSwapchainKHR": Hook(
        "FRAMES", "NONE",
        after=_if_made("ittg_vk_frames_add_swapchains(owner, 1, pCreateInfo, pSwapchain)")),
    "vkCreateSharedSwapchainsKHR": Hook(
        "FRAMES", "NONE",
        after=_if_made(
            "ittg_vk_frames_add_swapchains(owner, swapchainCount, pCreateInfos, pSwapchains)")),
    "vkDestroySwapchainKHR": Hook(
        "FRAMES", "NONE", before="ittg_vk_frames_forget_swapchain(owner, swapchain)"),
    "vkQueuePresentKHR": Hook(
        "FRAMES", "PRESENT", within="ittg_vk_dependencies_present(owner, queue, pPresentInfo)",
        after="ittg_vk_frames_presented(owner, pPresentInfo); "
              f"{_boundaries('1', 'pPresentInfo')}; {_COLLECT}"),
    "vkDestroySurfaceKHR": Hook("FRAMES", before="ittg_vk_frames_forget_surface(owner, surface)"),
    "vkGetRefreshCycleDurationGOOGLE": _refresh("pDisplayTimingProperties"),
    "vkGetSwapchainTimingPropertiesEXT": _refresh(
        "((struct ittg_vk_swapchain_timing *)pSwapchainTimingProperties)"),
    "vkWaitForPresentKHR": Hook("FRAMES", "PRESENT"),
    "vkWaitForPresent2KHR": Hook("FRAMES", "PRESENT"),
    "vkAcquireNextImageKHR": Hook(
        "FRAMES", "ACQUIRE",
        before="ittg_vk_dependencies_acquire(owner, swapchain, semaphore, fence)"),
    "vkAcquireNextImage2KHR": Hook(
        "FRAMES", "ACQUIRE",
        before="ittg_vk_dependencies_acquire(owner, pAcquireInfo->swapchain, "
               "pAcquireInfo->semaphore, pAcquireInfo->fence)"),

    # Waits and polls
    "vkWaitForFences": _wait("for_fences", "fenceCount, pFences, waitAll, timeout"),
    "vkWaitSemaphores": _wait("for_semaphores", "next, pWaitInfo, timeout"),
    "vkQueueWaitIdle": _wait("until_idle", "queue", "ITTG_NAME_WAITS_FOR_ALL_WORK"),
    "vkDeviceWaitIdle": _wait("until_idle", "VK_NULL_HANDLE", "ITTG_NAME_WAITS_FOR_ALL_WORK"),
    "vkGetQueryPoolResults": _wait(
        "for_queries", "queryPool, firstQuery, queryCount, dataSize, pData, stride, flags"),
    "vkGetFenceStatus": _poll("fence", "fence"),
    "vkGetSemaphoreCounterValue": _poll("semaphore", "next, semaphore, pValue"),
    "vkGetEventStatus": _poll("event", "event"),

    # These hold a frame back until the GPU has caught up.
    "vkAntiLagUpdateAMD": Hook("FRAMES", "GPU_WAIT"),
    "vkLatencySleepNV": Hook("FRAMES", "GPU_WAIT"),

    # The objects that they wait for
    "vkImportFenceFdKHR": _signal_by_host("fences", "pImportFenceFdInfo->fence"),
    "vkDestroyFence": _forget_signals("fences", "fence"),
    "vkCreateEvent": Hook("SUBMITS", after=_if_made("ittg_vk_signals_add_event(owner, *pEvent)")),
    "vkSetEvent": _signal_by_host("events", "event"),
    "vkDestroyEvent": _forget_signals("events", "event"),
    "vkCreateQueryPool": Hook("SUBMITS", after=_if_made(
        "ittg_vk_signals_add_query_pool(owner, *pQueryPool, pCreateInfo->queryCount)")),
    "vkDestroyQueryPool": _forget_signals("query_pools", "queryPool"),
    "vkCreateSemaphore": Hook(
        "SUBMITS", after=_if_made("ittg_vk_semaphore_add(owner, *pSemaphore, pCreateInfo)")),
    "vkImportSemaphoreFdKHR": Hook(
        "SUBMITS", before="ittg_vk_semaphore_share(owner, pImportSemaphoreFdInfo->semaphore)"),
    "vkSignalSemaphore": Hook(
        "SUBMITS",
        before="ittg_vk_semaphore_signal(owner, pSignalInfo->semaphore, pSignalInfo->value, 0)"),
    "vkDestroySemaphore": Hook("SUBMITS", before="ittg_vk_semaphore_forget(owner, semaphore)"),

    # Queues
    "vkGetDeviceQueue": Hook(
        "SUBMITS", after="ittg_vk_queue_add(owner, *pQueue, queueFamilyIndex, queueIndex)"),
    "vkGetDeviceQueue2": Hook(
        "SUBMITS",
        after="ittg_vk_queue_add(owner, *pQueue, pQueueInfo->queueFamilyIndex, "
              "pQueueInfo->queueIndex)"),
    "vkQueueSubmit": _submit("ittg_vk_submit"),
    "vkQueueSubmit2": _submit("ittg_vk_submit2"),
    "vkQueueBindSparse": Hook(
        "SUBMITS", "NONE", needed_earlier="FRAME_BOUNDARIES",
        before="ittg_vk_dependencies_bind_sparse(owner, bindInfoCount, pBindInfo, fence)",
        after=_boundaries("bindInfoCount", "pBindInfo")),
    "vkQueueBeginDebugUtilsLabelEXT": _queue_label("BEGIN", _LABEL_TEXT),
    "vkQueueInsertDebugUtilsLabelEXT": _queue_label("POINT", _LABEL_TEXT),
    "vkQueueEndDebugUtilsLabelEXT": _queue_label("END", "NULL"),

    # Objects that spans are named after
    "vkSetDebugUtilsObjectNameEXT": Hook(
        "SUBMITS", before=_name("pNameInfo->objectType", "objectHandle", "pObjectName")),
    "vkDebugMarkerSetObjectNameEXT": Hook(  # The two enumerations agree on the core objects.
        "SUBMITS", before=_name("(VkObjectType)pNameInfo->objectType", "object", "pObjectName")),
    "vkCreateRenderPass": Hook(
        after=_if_made("ittg_vk_object_add_pass(owner, *pRenderPass, pCreateInfo)")),
    "vkCreateRenderPass2": Hook(
        after=_if_made("ittg_vk_object_add_pass2(owner, *pRenderPass, pCreateInfo)")),
    "vkDestroyRenderPass": _forget("render_passes", "renderPass"),
    "vkDestroyFramebuffer": _forget("framebuffers", "framebuffer"),
    "vkDestroyImageView": _forget("image_views", "imageView"),
    "vkDestroyImage": _forget("images", "image"),
    "vkCreateFramebuffer": Hook(
        after=_if_made("ittg_vk_object_add_framebuffer(owner, *pFramebuffer, pCreateInfo)")),
    "vkCreateImage": Hook(
        role="NONE", after=_if_made("ittg_vk_object_add_image(owner, *pImage, pCreateInfo)")),
    "vkCreateImageView": Hook(
        after=_if_made("ittg_vk_object_add_view(owner, *pView, pCreateInfo)")),

    # Shaders and pipelines
    "vkCreateShaderModule": _compile("modules", "1", "pCreateInfo", "pShaderModule"),
    "vkCreateShadersEXT": _compile("shaders", "createInfoCount", "pCreateInfos", "pShaders"),
    "vkCreateGraphicsPipelines": _pipelines("graphics"),
    "vkCreateComputePipelines": _pipelines("compute"),
    "vkCreateRayTracingPipelinesKHR": _pipelines("rays", "deferredOperation"),
    "vkCreateRayTracingPipelinesNV": _pipelines("nv_rays"),
    "vkDeferredOperationJoinKHR": Hook(
        role="NONE", within="ittg_vk_codes_join(owner, operation)",
        after=_if_made("ittg_vk_codes_end_deferred(owner, operation, true)")),
    "vkGetDeferredOperationResultKHR": Hook(
        after="if (result != VK_NOT_READY) ittg_vk_codes_end_deferred(owner, operation, true)"),
    "vkDestroyDeferredOperationKHR": Hook(
        before="ittg_vk_codes_end_deferred(owner, operation, false)"),
    "vkDestroyShaderModule": _forget_code("modules", "shaderModule"),
    "vkDestroyShaderEXT": _forget_code("shaders", "shader"),
    "vkDestroyPipeline": _forget_code("pipelines", "pipeline"),

    # The life of command buffers
    "vkCreateCommandPool": Hook(
        "SUBMITS", after=_if_made("ittg_vk_cmd_pool_add(owner, *pCommandPool, pCreateInfo, "
                                  "__builtin_return_address(0))")),
    "vkResetCommandPool": Hook(before="ittg_vk_cmd_pool_reset(owner, commandPool)"),
    "vkDestroyCommandPool": Hook("SUBMITS", before="ittg_vk_cmd_pool_forget(owner, commandPool)"),
    "vkAllocateCommandBuffers": Hook(
        "SUBMITS",
        after=_if_made("ittg_vk_cmd_buffers_add(owner, pAllocateInfo, pCommandBuffers)")),
    "vkFreeCommandBuffers": Hook(
        "SUBMITS", before="ittg_vk_cmd_buffers_forget(owner, commandBufferCount, pCommandBuffers)"),
    "vkResetCommandBuffer": Hook(before="ittg_vk_cmd_buffer_reset(owner, commandBuffer)"),

    # Recording
    "vkBeginCommandBuffer": Hook(
        "SUBMITS", after=_if_made("ittg_vk_commands_begin(owner, commandBuffer, pBeginInfo)")),
    "vkEndCommandBuffer": Hook(before=_if_timed("ittg_vk_commands_end")),
    "vkCmdExecuteCommands": Hook(
        "SUBMITS", instead="ittg_vk_commands_execute(owner, next, commandBuffer, "
                           "commandBufferCount, pCommandBuffers)"),
    "vkCmdBeginRenderPass": _pass_begin("contents"),
    "vkCmdBeginRenderPass2": _pass_begin("pSubpassBeginInfo->contents"),
    "vkCmdNextSubpass": Hook(after=_if_timed("ittg_vk_commands_next_subpass", "contents")),
    "vkCmdNextSubpass2": Hook(
        after=_if_timed("ittg_vk_commands_next_subpass", "pSubpassBeginInfo->contents")),
    "vkCmdEndRenderPass": _PASS_END,
    "vkCmdEndRenderPass2": _PASS_END,
    "vkCmdBeginRendering": Hook(
        instead="ittg_vk_commands_begin_rendering(owner, next, commandBuffer, pRenderingInfo)"),
    "vkCmdEndRendering": _PASS_END,
    "vkCmdEndRendering2EXT": _PASS_END,
    "vkCmdEndRendering2KHR": _PASS_END,
    "vkCmdBeginPerTileExecutionQCOM": Hook(
        before=_if_timed("ittg_vk_commands_set_per_tile", "true")),
    "vkCmdEndPerTileExecutionQCOM": Hook(
        after=_if_timed("ittg_vk_commands_set_per_tile", "false")),
    "vkCmdBindPipeline": Hook(
        "CALLS",
        before=_if_timed("ittg_vk_commands_bind_pipeline", "pipelineBindPoint, pipeline")),
    "vkCmdBindShadersEXT": Hook(
        "CALLS",
        before=_if_timed("ittg_vk_commands_bind_shaders", "stageCount, pStages, pShaders")),
    "vkCmdBindPipelineShaderGroupNV": Hook(
        "CALLS",
        before=_if_timed("ittg_vk_commands_bind_pipeline", "pipelineBindPoint, pipeline")),
    "vkCmdExecuteGeneratedCommandsEXT": _generated("generate"),
    "vkCmdExecuteGeneratedCommandsNV": _generated("generate_nv"),
    "vkCmdBeginDebugUtilsLabelEXT": Hook(
        before=_if_timed("ittg_vk_commands_begin_label", _LABEL_TEXT)),
    "vkCmdInsertDebugUtilsLabelEXT": Hook(
        before=_if_timed("ittg_vk_commands_insert_label", _LABEL_TEXT)),
    "vkCmdEndDebugUtilsLabelEXT": _LABEL_END,
    "vkCmdDebugMarkerBeginEXT": Hook(
        before=_if_timed("ittg_vk_commands_begin_label", _MARKER_TEXT)),
    "vkCmdDebugMarkerInsertEXT": Hook(
        before=_if_timed("ittg_vk_commands_insert_label", _MARKER_TEXT)),
    "vkCmdDebugMarkerEndEXT": _LABEL_END,
}

# The other calls that can hitch: they allocate, map or upload.
HOOKS.update(dict.fromkeys((
    "vkCreatePipelineCache", "vkGetPipelineCacheData", "vkMergePipelineCaches",
    "vkBuildAccelerationStructuresKHR", "vkCreateDescriptorPool",
    "vkAllocateMemory", "vkFreeMemory", "vkMapMemory", "vkMapMemory2", "vkMapMemory2KHR",
    "vkUnmapMemory", "vkFlushMappedMemoryRanges", "vkInvalidateMappedMemoryRanges",
    "vkCopyMemoryToImage", "vkCopyMemoryToImageEXT",
    "vkCopyImageToMemory", "vkCopyImageToMemoryEXT",
), Hook(role="NONE")))

# These have no generated hook: entry.c hands out functions of its own.
_BY_HAND = ("vkCreateDevice", "vkDestroyDevice", "vkDestroyInstance", "vkGetDeviceProcAddr",
            "vkGetInstanceProcAddr")

# Work that takes the GPU no time worth a hook below CALLS.
_INSTANT_WORK = ("vkCmdSetEvent", "vkCmdResetEvent", "vkCmdResetQueryPool")

# The commands whose effect the host can wait for: the device's map, the object, and the first and
# the number of its queries.
_ONE_QUERY = ("query_pools", "queryPool", "query, 1")
_SIGNALS = {
    "vkCmdSetEvent": ("events", "event", "0, 1"),
    "vkCmdSetEvent2": ("events", "event", "0, 1"),
    "vkCmdEndQuery": _ONE_QUERY,
    "vkCmdEndQueryIndexedEXT": _ONE_QUERY,
    "vkCmdWriteTimestamp": _ONE_QUERY,
    "vkCmdWriteTimestamp2": _ONE_QUERY,
    "vkCmdWriteMicromapsPropertiesEXT": ("query_pools", "queryPool", "firstQuery, micromapCount"),
    **dict.fromkeys(("vkCmdWriteAccelerationStructuresPropertiesKHR",
                     "vkCmdWriteAccelerationStructuresPropertiesNV"),
                    ("query_pools", "queryPool", "firstQuery, accelerationStructureCount")),
}

_SHADER_WORK = {"vkCmdDraw": "GRAPHICS", "vkCmdDispatch": "COMPUTE", "vkCmdTraceRays": "RAYS"}


def _size_of(command: Command) -> str:
    """The registry names the counts alike in all commands."""
    names = {name for _, name in command.parameters}
    sizes = {
        "vertexCount": "ittg_gpu_draw_size(ITTG_DRAW_VERTICES, vertexCount, instanceCount)",
        "indexCount": "ittg_gpu_draw_size(ITTG_DRAW_INDICES, indexCount, instanceCount)",
        "pVertexInfo": "ittg_vk_multi_draw_size(ITTG_DRAW_VERTICES, drawCount, pVertexInfo, "
                       "stride, instanceCount)",
        "pIndexInfo": "ittg_vk_multi_draw_size(ITTG_DRAW_INDICES, drawCount, pIndexInfo, stride, "
                      "instanceCount)",
        "taskCount": "ittg_gpu_draw_size(ITTG_DRAW_GROUPS, taskCount, 1)",
        "groupCountX":
            "ittg_gpu_grid_size(ITTG_DRAW_GROUPS, groupCountX, groupCountY, groupCountZ)",
        "depth": "ittg_gpu_grid_size(ITTG_DRAW_RAYS, width, height, depth)",
    }
    return next((size for name, size in sizes.items() if name in names), "")


def unknown_names(commands: dict[str, Command]) -> set[str]:
    """Those that this file has a hook for, and that would go without."""
    return {*HOOKS, *_SIGNALS} - commands.keys()


def hook_of(command: Command) -> Hook | None:
    if command.name in _BY_HAND:
        return None
    if hooks := [HOOKS[name] for name in command.names if name in HOOKS]:
        return hooks[0]

    hook = _plain_hook_of(command)
    signals = [_SIGNALS[name] for name in command.names if name in _SIGNALS]
    if not signals:
        return hook
    kind, handle, queries = signals[0]
    note = ("ittg_vk_signals_record(owner, commandBuffer, (struct ittg_vk_signalled_range)"
            f"{{&owner->{kind}, ITTG_HANDLE_KEY({handle}), {queries}}})")
    # Below CALLS, other work matters only if it shows that no pass is suspended.
    condition = "owner->detail == ITTG_DETAIL_CALLS" if hook.needed_earlier == "NONE" else "true"
    return Hook("SUBMITS", before=f"{note}; if ({condition}) {{ {hook.before}; }}")


def _plain_hook_of(command: Command) -> Hook:
    # commands.h says why the layer must see such work.
    outside = command.is_work_outside_passes and not command.name.startswith(_INSTANT_WORK)
    need = "DYNAMIC_RENDERING" if outside else "NONE"
    for prefix, kind in _SHADER_WORK.items():
        if command.name.startswith(prefix):
            return replace(_shader_work(f"ITTG_VK_{kind}", _size_of(command)), needed_earlier=need)
    if command.is_work:
        return Hook("CALLS", needed_earlier=need,
                    before=_if_timed("ittg_vk_commands_other_work", f"{int(outside)}"))
    return Hook("CALLS")

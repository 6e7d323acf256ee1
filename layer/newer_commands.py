"""The commands that the layer acts on or calls, and that some registries which we build with lack.

With these, a layer that was built on an old system records the same on a new driver. Each is a C
prototype in the types of the oldest headers.
"""

_RECORDS = "(VkCommandBuffer commandBuffer"

NEWER_COMMANDS = (
    *(f"void vkCmd{name}{_RECORDS}, const void *pInfo)" for name in (
        "EndRendering2EXT", "EndRendering2KHR",
        "BeginPerTileExecutionQCOM", "EndPerTileExecutionQCOM", "DispatchTileQCOM",
        "BuildClusterAccelerationStructureIndirectNV", "BuildPartitionedAccelerationStructuresNV",
        "CopyMemoryIndirectKHR", "CopyMemoryToImageIndirectKHR", "CopyTensorARM",
        "DecompressMemoryEXT")),
    f"void vkCmdBindShadersEXT{_RECORDS}, uint32_t stageCount, "
    "const VkShaderStageFlagBits *pStages, const void *pShaders)",
    f"void vkCmdConvertCooperativeVectorMatrixNV{_RECORDS}, uint32_t count, const void *pInfos)",
    f"void vkCmdDecompressMemoryIndirectCountEXT{_RECORDS}, VkFlags64 method, "
    "VkDeviceAddress commands, VkDeviceAddress count, uint32_t most, uint32_t stride)",
    f"void vkCmdDispatchDataGraphARM{_RECORDS}, uint64_t session, const void *pInfo)",
    f"void vkCmdExecuteGeneratedCommandsEXT{_RECORDS}, VkBool32 isPreprocessed, "
    "const void *pGeneratedCommandsInfo)",
    f"void vkCmdPreprocessGeneratedCommandsEXT{_RECORDS}, const void *pInfo, "
    "VkCommandBuffer state)",
    f"void vkCmdUpdatePipelineIndirectBufferNV{_RECORDS}, VkPipelineBindPoint point, "
    "VkPipeline pipeline)",

    *(f"VkResult vkCopy{way}{suffix}(VkDevice device, const void *pInfo)"
      for way in ("MemoryToImage", "ImageToMemory") for suffix in ("", "EXT")),
    *(f"VkResult vkMapMemory2{suffix}(VkDevice device, const void *pInfo, void **ppData)"
      for suffix in ("", "KHR")),
    "VkResult vkCreateShadersEXT(VkDevice device, uint32_t createInfoCount, "
    "const void *pCreateInfos, const void *pAllocator, void *pShaders)",
    "void vkDestroyShaderEXT(VkDevice device, uint64_t shader, const void *pAllocator)",
    "VkResult vkGetPhysicalDeviceCalibrateableTimeDomainsKHR(VkPhysicalDevice physicalDevice, "
    "uint32_t *pCount, VkTimeDomainEXT *pDomains)",
    "VkResult vkGetSwapchainTimingPropertiesEXT(VkDevice device, VkSwapchainKHR swapchain, "
    "void *pSwapchainTimingProperties, uint64_t *pCounter)",
    "void vkAntiLagUpdateAMD(VkDevice device, const void *pData)",
    "VkResult vkLatencySleepNV(VkDevice device, VkSwapchainKHR swapchain, const void *pSleepInfo)",
    "VkResult vkWaitForPresent2KHR(VkDevice device, VkSwapchainKHR swapchain, const void *pInfo)",
)

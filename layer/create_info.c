#include "layer/create_info.h"

#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

const void *ittg_vk_chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *node = chain;
    while (node && node->sType != type)
        node = node->pNext;
    return node;
}

void *ittg_vk_chain_find_loader(const void *chain, VkStructureType type, int function)
{
    /* The instance's structure begins as the device's does. */
    const VkLayerDeviceCreateInfo *info = ittg_vk_chain_find(chain, type);
    while (info && (int)info->function != function)
        info = ittg_vk_chain_find(info->pNext, type);
    return (void *)info;
}

bool ittg_vk_names_contain(const char *const *names, uint32_t count, const char *name)
{
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(names[i], name) == 0)
            return true;
    }
    return false;
}

const char **ittg_vk_names_with(const char *const *names, uint32_t count, const char *name)
{
    const char **all = calloc((size_t)count + 1, sizeof(*all));
    if (!all)
        return NULL;
    for (uint32_t i = 0; i < count; i++)
        all[i] = names[i];
    all[count] = name;
    return all;
}

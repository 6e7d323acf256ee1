/* Reading, and adding to, the structures that a program passes. Any thread may call. */
#ifndef ITTG_LAYER_CREATE_INFO_H
#define ITTG_LAYER_CREATE_INFO_H

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

/* The first structure of that type in a pNext chain, or NULL. */
const void *ittg_vk_chain_find(const void *chain, VkStructureType type);

/* The loader's structure of that type and `function`, which the layer may write to. */
void *ittg_vk_chain_find_loader(const void *chain, VkStructureType type, int function);

bool ittg_vk_names_contain(const char *const *names, uint32_t count, const char *name);

/* A copy with `name` added, to be freed; NULL without memory. */
const char **ittg_vk_names_with(const char *const *names, uint32_t count, const char *name);

#endif

/* Tables of Vulkan functions by name, for the quirks layer and the test driver. */
#ifndef ITTG_TESTS_SUPPORT_VULKAN_FUNCTION_TABLE_H
#define ITTG_TESTS_SUPPORT_VULKAN_FUNCTION_TABLE_H

#include <vulkan/vulkan.h>

/* A table ends with a null name. */
struct ittg_hook {
    const char *name;
    PFN_vkVoidFunction function;
};

/* Compiles only if the function has the type that Vulkan gives that name. */
/* clang-format off */
#define ITTG_HOOK(name, function) \
    {#name, (PFN_vkVoidFunction)_Generic(&(function), PFN_##name: (function))}
/* clang-format on */

#endif

/* Uses the APIs that its arguments name, in their order, and links none of their libraries. */
#include "tests/support/gl/rig.h"

#include <dlfcn.h>
#include <ittnotify.h>
#include <string.h>
#include <vulkan/vulkan_core.h>

static void use_itt(void)
{
    __itt_domain *domain = __itt_domain_create("app");

    __itt_task_begin(domain, __itt_null, __itt_null, __itt_string_handle_create("task"));
    __itt_task_end(domain);
}

static bool use_vulkan(void)
{
    PFN_vkCreateInstance create = dlsym(dlopen("libvulkan.so.1", RTLD_NOW), "vkCreateInstance");
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    VkInstance instance;

    return create(&info, NULL, &instance) == VK_SUCCESS;
}

static void use_gl(void)
{
    functions_open("dlsym-proc", "libEGL.so.1", "libEGL.so.1");
    struct rig rig = rig_open("egl-pbuffer", "core");

    scene_clear();
    rig_swap(&rig, rig.surface);
    rig_close(&rig);
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "itt") == 0)
            use_itt();
        else if (strcmp(argv[i], "gl") == 0)
            use_gl();
        else if (!use_vulkan())
            return 1;
    }
    return 0;
}

/* Usage: itt-before-vulkan PLUGIN. Sets up ITT, and a plugin, before Vulkan loads any layer. */
#include "tests/support/itt/annotate.h"

#include <dlfcn.h>
#include <vulkan/vulkan.h>

static void work_in(void *plugin, const char *name, long count)
{
    REQUIRE(plugin);
    void (*work)(const char *, long) = dlsym(plugin, "plugin_work");
    REQUIRE(work);
    work(name, count);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    __itt_domain *domain = __itt_domain_create("early");
    __itt_string_handle *handle = __itt_string_handle_create("early handle");
    __itt_thread_set_name("named early");
    void *plugin = dlopen(argv[1], RTLD_NOW);
    work_in(plugin, "loaded before", 1); /* The next load takes over its objects. */
    dlclose(plugin);
    plugin = dlopen(argv[1], RTLD_NOW);
    run_tasks(domain, "before the layer", 3);
    begin(domain, "around the layer");

    VkInstance instance;
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO};
    REQUIRE(vkCreateInstance(&info, NULL, &instance) == VK_SUCCESS);

    __itt_task_end(domain);
    REQUIRE(__itt_domain_create("early") == domain);
    REQUIRE(__itt_string_handle_create("early handle") == handle);
    run_tasks(domain, "early handle", 10);
    run_tasks(__itt_domain_create("late"), "early handle", 20);
    work_in(plugin, "loaded before", 30);

    dlclose(plugin);
    REQUIRE(!dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD));
    vkDestroyInstance(instance, NULL);
    work_in(dlopen(argv[1], RTLD_NOW), "loaded after", 40);
    run_tasks(domain, "after the instance", 50);
    return 0;
}

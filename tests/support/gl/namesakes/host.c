/* host [local | global PLUGIN...]: opens the plugins, and calls use_library in the last one, or
 * else in itself. The first has been loaded and unloaded before. */
#include <dlfcn.h>
#include <string.h>

int main(int argc, char **argv)
{
    int flags = RTLD_LAZY | (argc > 1 && strcmp(argv[1], "global") == 0 ? RTLD_GLOBAL : RTLD_LOCAL);
    void *plugin = argc > 2 ? dlopen(argv[2], flags) : RTLD_DEFAULT;
    if (plugin)
        dlclose(plugin);
    for (int i = 2; i < argc; i++)
        plugin = dlopen(argv[i], flags);

    void (*use_library)(void) = dlsym(plugin, "use_library");
    if (use_library)
        use_library();
    return !use_library;
}

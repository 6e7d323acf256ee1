/* gl-host PLUGIN ARGUMENTS...: knows no GL. Twice, it opens the plugin privately, plays a scenario
 * in it, and closes it. */
#include <dlfcn.h>

int main(int argc, char **argv)
{
    for (int round = 0; round < 2; round++) {
        void *plugin = dlopen(argv[1], RTLD_LAZY | RTLD_LOCAL);
        int (*play)(int, char **) = plugin ? dlsym(plugin, "play_scenario") : 0;
        if (!play || play(argc - 2, argv + 2) != 0)
            return 1;
        dlclose(plugin);
    }
    return 0;
}

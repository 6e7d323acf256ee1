/* For sanitized builds. What an unloaded driver had kept in its globals would look leaked. */
#include <dlfcn.h>

__attribute__((visibility("default"))) int dlclose(void *handle)
{
    (void)handle;
    return 0;
}

#include "runtime/sibling.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

void *ittg_open_sibling(const char *name)
{
    char path[PATH_MAX];
    Dl_info recorder;
    const char *own = dladdr(ittg_open_sibling, &recorder) ? recorder.dli_fname : "";
    const char *slash = strrchr(own, '/');

    snprintf(path, sizeof(path), "%.*s%s", slash ? (int)(slash + 1 - own) : 0, own, name);
    return dlopen(path, RTLD_NOW | RTLD_LOCAL);
}

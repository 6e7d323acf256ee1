#include "library.h"

#include "abi.h"

#include <dlfcn.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>

/* AT_BASE alone would not tell: it is also zero when the dynamic linker is run as a command. */
static bool program_is_static(void)
{
    const ElfW(Phdr) *segments = (const void *)getauxval(AT_PHDR);
    for (size_t i = 0, count = getauxval(AT_PHNUM); i < count; i++) {
        if (segments[i].p_type == PT_INTERP)
            return false;
    }
    return getauxval(AT_BASE) == 0;
}

/* The GL preload loads the runtime into every process, and starts it only in those that use GL. */
static void *open_running_runtime(void)
{
    void *runtime = dlopen(ITTG_COLLECTOR_SONAME, RTLD_LAZY | RTLD_NOLOAD);
    const int *binding = runtime ? dlsym(runtime, ITTG_BINDING_SYMBOL) : NULL;
    return binding && __atomic_load_n(binding, __ATOMIC_SEQ_CST) ? runtime : NULL;
}

void *ittg_library_open_collector(const char *variable)
{
    static bool warned;
    const char *path = secure_getenv(variable);
    bool named = path && *path;

    /* A collector would bring a second libc, which knows nothing of the first one's threads. */
    if (program_is_static()) {
        if (named && !__atomic_exchange_n(&warned, true, __ATOMIC_RELAXED))
            fputs("itt-trace: this program is linked with -static, so its ITT calls cannot be "
                  "recorded. It runs on.\n",
                  stderr);
        return NULL;
    }
    void *library = named ? dlopen(path, RTLD_LAZY) : NULL;
    return library ? library : open_running_runtime();
}

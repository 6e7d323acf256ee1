#include "runtime/gpu_module.h"

#include "runtime/definitions.h"
#include "runtime/process.h"
#include "runtime/system.h"
#include "runtime/warning.h"
#include "util/guest.h"

#include <dlfcn.h>
#include <stdio.h>

void ittg_gpu_module_load(const struct ittg_settings *settings)
{
    static bool tried;

    if (!settings->gpu_metrics || ittg_process_file.header->flags & ITTG_FILE_SUPERVISED ||
        __atomic_exchange_n(&tried, true, __ATOMIC_RELAXED))
        return;

    ITTG_AS_GUEST;
    void *module = ittg_system_open_library(ITTG_GPU_MODULE_NAME);
    ittg_gpu_module_function *start = module ? dlsym(module, ITTG_GPU_MODULE_ENTRY) : NULL;
    if (start) {
        start(settings, ittg_process_file.path);
        return;
    }

    char text[PATH_MAX];
    snprintf(text, sizeof(text),
             "No Intel GPU counters: the sampler cannot be loaded (%s). Use `itt-trace record`, "
             "which also samples for 32-bit programs.",
             dlerror());
    ittg_warning_print("%s", text);
    ittg_define_note(text);
}

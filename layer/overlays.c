#include "layer/overlays.h"

#include "runtime/overlay_name.h"
#include "util/guest.h"

#include <dlfcn.h>
#include <stddef.h>

static Dl_info module_of(const void *code)
{
    ITTG_AS_GUEST;
    Dl_info module;
    return dladdr(code, &module) ? module : (Dl_info){0};
}

void ittg_vk_overlays_note_look_up(struct ittg_vk_overlays *overlays, const void *caller,
                                   const void *loader)
{
    const void *module = module_of(caller).dli_fbase;
    if (!module || module == module_of(loader).dli_fbase)
        return;
    for (uint32_t i = 0; i < ITTG_VK_MAX_LAYERS_ABOVE; i++) {
        const void *held = NULL;
        if (__atomic_compare_exchange_n(&overlays->modules[i], &held, module, false,
                                        __ATOMIC_RELAXED, __ATOMIC_RELAXED) ||
            held == module)
            return;
    }
}

uint32_t ittg_vk_overlays_note_pool(struct ittg_vk_overlays *overlays, const void *caller)
{
    if (!__atomic_load_n(&overlays->modules[0], __ATOMIC_RELAXED))
        return 0;

    Dl_info module = module_of(caller);
    for (uint32_t i = 0; module.dli_fbase && i < ITTG_VK_MAX_LAYERS_ABOVE; i++) {
        if (__atomic_load_n(&overlays->modules[i], __ATOMIC_RELAXED) == module.dli_fbase)
            return ittg_define_overlay_name(module.dli_fname);
    }
    __atomic_store_n(&overlays->program_made_pool, true, __ATOMIC_RELAXED);
    return 0;
}

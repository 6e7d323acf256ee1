/*
 * What a program's static part finds with dlsym in libitt_trace.so. That gives this library's own
 * definitions, so each passes the call on to the process's recorder, which may be a preload's.
 *
 * The JIT API fixes the last two names, and programs use them for functions of their own. A preload
 * would put them in those functions' place, but this library is only ever opened privately.
 */
#include "itt/collector/collector.h"

ITTG_EXPORT int ittg_collector_is_binding;
ITTG_EXPORT ittg_itt_init_function __itt_api_init;
ITTG_EXPORT ittg_progress_function ittg_collector_progress;
ITTG_EXPORT ittg_jit_initialize_function Initialize;
ITTG_EXPORT ittg_jit_notify_function NotifyEvent;

void __itt_api_init(struct ittg_itt_global *global, int groups)
{
    ittg_collector_bind_global(global, groups);
}

void ittg_collector_progress(enum ittg_progress_call call, const char *label)
{
    ittg_collector_note_progress(call, label);
}

unsigned Initialize(void)
{
    return ittg_collector_start_jit();
}

unsigned NotifyEvent(unsigned event_type, void *data)
{
    return ittg_collector_notify_jit(event_type, data, __builtin_return_address(0));
}

/*
 * libitt_trace.so, which the ITT and JIT variables name. It is an auxiliary filter on the recorder:
 * a look-up in it finds that library's symbols first, so a process has one recorder. Its own copy
 * of the same code serves only where the file has been copied or linked to by itself.
 *
 * The JIT API fixes these two names, and programs use them for functions of their own. The preloads
 * put the recorder in the global scope, where they would take those functions' place. So they are
 * here, in a library that is only ever opened privately.
 */
#include "itt/collector/collector.h"

ITTG_EXPORT ittg_jit_initialize_function Initialize;
ITTG_EXPORT ittg_jit_notify_function NotifyEvent;

unsigned Initialize(void)
{
    return ittg_collector_start_jit();
}

unsigned NotifyEvent(unsigned event_type, void *data)
{
    return ittg_collector_notify_jit(event_type, data, __builtin_return_address(0));
}

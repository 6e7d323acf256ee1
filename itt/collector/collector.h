/* What the recorder exports as an ITT collector, for itt/entry.c. Any thread may call. */
#ifndef ITTG_ITT_COLLECTOR_COLLECTOR_H
#define ITTG_ITT_COLLECTOR_COLLECTOR_H

#include "itt/api/abi.h"
#include "itt/api/progress.h"
#include "runtime/runtime.h"

/* Starts the recorder and fills the module's slots, with null functions if it cannot start. Nothing
 * of `global` is kept, as its module may be unloaded unannounced. */
ITTG_EXPORT ittg_itt_init_function ittg_collector_bind_global;

/* These are the JIT agent. The first starts the recorder, and may be called
 * more than once. `caller` is an address in the compiler's module. */
ITTG_EXPORT unsigned ittg_collector_start_jit(void);
ITTG_EXPORT unsigned ittg_collector_notify_jit(unsigned event_type, void *data, const void *caller);

/* Records OmniTrace's progress points. */
ITTG_EXPORT ittg_progress_function ittg_collector_note_progress;

/* Binds the modules built on our static library that have no collector yet. Its presence also
 * tells our collector from anyone else's. */
ITTG_EXPORT void ittg_collector_bind_modules(void);
#define ITTG_COLLECTOR_SYMBOL "ittg_collector_bind_modules"

#endif

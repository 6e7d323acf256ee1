/* Binds a module's slots to the parts of the collector, and controls the recording. */
#include "itt/collector/collector.h"

#include "itt/collector/calls.h"
#include "runtime/listener.h"
#include "runtime/thread.h"

#include <string.h>

static const char *api_version(void)
{
    return "itt-trace " ITT_TRACE_VERSION;
}

/* The GPU's work is recorded with the calls that submit it, so every scope means everything. */
static void pause_scoped(__itt_collection_scope scope)
{
    (void)scope;
    ittg_run_pause();
}

static void resume_scoped(__itt_collection_scope scope)
{
    (void)scope;
    ittg_run_resume();
}

static const struct ittg_itt_call control_calls[] = {
    ITTG_ITT_CALL(api_version, api_version),
    ITTG_ITT_CALL(pause, ittg_run_pause),
    ITTG_ITT_CALL(pause_scoped, pause_scoped),
    ITTG_ITT_CALL(resume, ittg_run_resume),
    ITTG_ITT_CALL(resume_scoped, resume_scoped),
    ITTG_ITT_CALL(detach, ittg_run_finish),
    {0},
};

static void *implementation_of(const struct ittg_itt_row *row, const struct ittg_settings *settings)
{
    /* Sync calls outnumber all others many times over, so they stay unbound unless asked for. */
    bool binds_sync = settings->sync || ITTG_HAS_LISTENER;
    const struct ittg_itt_call *const lists[] = {
        control_calls,          ittg_itt_clock_calls,
        ittg_itt_counter_calls, ittg_itt_frame_calls,
        ittg_itt_marker_calls,  ittg_itt_metadata_calls,
        ittg_itt_name_calls,    ittg_itt_relation_calls,
        ittg_itt_task_calls,    binds_sync ? ittg_itt_sync_calls : NULL,
    };

    for (size_t i = 0; i < sizeof(lists) / sizeof(lists[0]); i++) {
        for (const struct ittg_itt_call *call = lists[i]; call && call->name; call++) {
            if (strcmp(call->name, row->name) == 0)
                return call->function;
        }
    }
    return row->null_function;
}

static void bind_parts(const struct ittg_itt_global *global)
{
    for (const struct ittg_itt_thread *thread = global->threads; thread; thread = thread->next) {
        if (thread->name && thread->tid)
            ittg_thread_set_name_by_tid((uint32_t)thread->tid, thread->name);
    }
    ittg_itt_names_bind(global);
    ittg_itt_counters_bind(global);
    ittg_itt_metadata_bind();
}

void ittg_collector_bind_global(struct ittg_itt_global *global, int groups)
{
    const struct ittg_settings *settings = ittg_runtime_start();
    if (settings)
        bind_parts(global);

    /* The last row goes first: other threads are already calling, and a begin that arrived before
     * its end was bound would stay open for good. */
    const struct ittg_itt_row *row = global->rows;
    while (row->name)
        row++;
    while (row-- > global->rows) {
        void *function =
            settings && row->group & groups ? implementation_of(row, settings) : row->null_function;
        __atomic_store_n(row->slot, function, __ATOMIC_RELEASE);
    }
}

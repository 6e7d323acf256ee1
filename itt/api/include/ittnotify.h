/*
 * The ITT API: name the tasks, frames, counters and threads of a program for a profiler.
 * ittnotify_calls.h has the signatures, and ittnotify_types.h the types.
 *
 * Link each module that uses it with the static library (`pkg-config itt-trace`). With no
 * collector a call costs one load and one branch, and one with no result does not evaluate its
 * arguments. Define INTEL_NO_ITTNOTIFY_API to compile the calls out.
 *
 * Any thread may make any call, but not from a signal handler. Texts are copied. Objects are never
 * freed, and equal texts give the same object.
 */
#ifndef ITT_TRACE_ITTNOTIFY_H
#define ITT_TRACE_ITTNOTIFY_H

/* It serves every dialect from C89 and C++98 on, whatever warnings a program turns on. */
#pragma GCC system_header

#include "ittnotify_calls.h"
#include "ittnotify_pointers.h"
#include "ittnotify_types.h"

#ifdef __cplusplus
extern "C" {
#endif

#define ITT_TRACE_TYPE(result, call, groups, parameters, arguments) \
    typedef result __itt_##call##_function parameters;
#define ITT_TRACE_VOID_TYPE(call, groups, parameters, ...) \
    ITT_TRACE_TYPE(void, call, groups, parameters, ())
ITT_TRACE_CALLS(ITT_TRACE_VOID_TYPE, ITT_TRACE_TYPE, ITT_TRACE_VOID_TYPE)

#ifndef INTEL_NO_ITTNOTIFY_API

/* Each call goes through a slot that the collector fills, and that is null without one. Everything
 * is hidden, so that every module keeps its own. */
#pragma GCC visibility push(hidden)

#define ITT_TRACE_POINTER(call) __itt_##call##_ptr__3_0
#define ITT_TRACE_LOAD(call) __atomic_load_n(&__itt_##call##_ptr__3_0, __ATOMIC_ACQUIRE)

#define ITT_TRACE_SLOT(call, ...) extern __itt_##call##_function *__itt_##call##_ptr__3_0;
#define ITT_TRACE_VALUE_SLOT(result, call, groups, parameters, arguments) \
    ITT_TRACE_SLOT(call, groups)                                          \
    static __inline__ result itt_trace_##call parameters                  \
    {                                                                     \
        __itt_##call##_function *itt_trace_call = ITT_TRACE_LOAD(call);   \
        return itt_trace_call ? itt_trace_call arguments : (result)0;     \
    }
ITT_TRACE_CALLS(ITT_TRACE_SLOT, ITT_TRACE_VALUE_SLOT, ITT_TRACE_SLOT)

__itt_domain_create_function itt_trace_always_domain_create;
__itt_string_handle_create_function itt_trace_always_string_handle_create;
__itt_thread_set_name_function itt_trace_always_thread_set_name;
__itt_counter_create_function itt_trace_always_counter_create;
__itt_counter_create_typed_function itt_trace_always_counter_create_typed;
__itt_counter_create_v3_function itt_trace_always_counter_create_v3;

/* Looks for a collector first, if no call has yet. */
__itt_collection_state __itt_get_collection_state(void);

/* The handler is kept for collectors that report through it. Returns the one before. */
__itt_error_handler_t *__itt_set_error_handler(__itt_error_handler_t *handler);

#pragma GCC visibility pop

#define ITT_TRACE_ALWAYS(call, result, arguments) itt_trace_always_##call arguments
#define ITT_TRACE_VALUE(call, result, arguments) itt_trace_##call arguments
#define ITT_TRACE_STATUS(call, arguments) itt_trace_##call arguments

#define ITT_TRACE_CALL(call, arguments)                                 \
    __extension__({                                                     \
        __itt_##call##_function *itt_trace_call = ITT_TRACE_LOAD(call); \
        if (itt_trace_call)                                             \
            itt_trace_call arguments;                                   \
    })

#define ITT_TRACE_IN_DOMAIN(call, domain, arguments)                    \
    __extension__({                                                     \
        __itt_##call##_function *itt_trace_call = ITT_TRACE_LOAD(call); \
        if (itt_trace_call) {                                           \
            const __itt_domain *itt_trace_domain = (domain);            \
            if (itt_trace_domain && itt_trace_domain->flags)            \
                itt_trace_call arguments;                               \
        }                                                               \
    })

#else

/* A plain zero would draw a warning where the status is not used. */
static __inline__ __attribute__((always_inline)) int itt_trace_no_status(void)
{
    return 0;
}

#define ITT_TRACE_POINTER(call) 0
#define ITT_TRACE_ALWAYS(call, result, arguments) ((result)0)
#define ITT_TRACE_VALUE(call, result, arguments) ((result)0)
#define ITT_TRACE_STATUS(call, arguments) itt_trace_no_status()
#define ITT_TRACE_CALL(call, arguments) ((void)0)
#define ITT_TRACE_IN_DOMAIN(call, domain, arguments) ((void)0)
#define __itt_get_collection_state() __itt_collection_collector_absent
#define __itt_set_error_handler(handler) ((__itt_error_handler_t *)0)

#endif

#define ITT_TRACE_WITH_DOMAIN(call, domain, ...) \
    ITT_TRACE_IN_DOMAIN(call, domain, (itt_trace_domain, __VA_ARGS__))

/* Domains, strings and threads. The first three work with no collector too, so that one which is
 * loaded later knows the names. */
#define __itt_domain_create(...) ITT_TRACE_ALWAYS(domain_create, __itt_domain *, (__VA_ARGS__))
#define __itt_string_handle_create(...) \
    ITT_TRACE_ALWAYS(string_handle_create, __itt_string_handle *, (__VA_ARGS__))
#define __itt_thread_set_name(...) ITT_TRACE_ALWAYS(thread_set_name, void, (__VA_ARGS__))
#define __itt_thread_ignore() ITT_TRACE_CALL(thread_ignore, ())

/* NULL and zero with no collector. */
#define __itt_api_version() ITT_TRACE_VALUE(api_version, const char *, ())
#define __itt_get_timestamp() ITT_TRACE_VALUE(get_timestamp, __itt_timestamp, ())

/* Control over the whole recording. A detach is final. */
#define __itt_pause() ITT_TRACE_CALL(pause, ())
#define __itt_resume() ITT_TRACE_CALL(resume, ())
#define __itt_detach() ITT_TRACE_CALL(detach, ())
#define __itt_pause_scoped(...) ITT_TRACE_CALL(pause_scoped, (__VA_ARGS__))
#define __itt_resume_scoped(...) ITT_TRACE_CALL(resume_scoped, (__VA_ARGS__))
#define __itt_enable_attach() ITT_TRACE_CALL(enable_attach, ())

/* Tasks nest on a thread: an end closes the newest of its domain. Both ids may be __itt_null. */
#define __itt_task_begin(domain, ...) ITT_TRACE_WITH_DOMAIN(task_begin, domain, __VA_ARGS__)
#define __itt_task_begin_fn(domain, ...) ITT_TRACE_WITH_DOMAIN(task_begin_fn, domain, __VA_ARGS__)
#define __itt_task_begin_ex(domain, ...) ITT_TRACE_WITH_DOMAIN(task_begin_ex, domain, __VA_ARGS__)
#define __itt_task_begin_fn_ex(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(task_begin_fn_ex, domain, __VA_ARGS__)
#define __itt_task_end(domain) ITT_TRACE_IN_DOMAIN(task_end, domain, (itt_trace_domain))
#define __itt_task_end_ex(domain, ...) ITT_TRACE_WITH_DOMAIN(task_end_ex, domain, __VA_ARGS__)

/* These are matched by an id that is not null, and may end in any order. */
#define __itt_task_begin_overlapped(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(task_begin_overlapped, domain, __VA_ARGS__)
#define __itt_task_begin_overlapped_ex(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(task_begin_overlapped_ex, domain, __VA_ARGS__)
#define __itt_task_end_overlapped(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(task_end_overlapped, domain, __VA_ARGS__)
#define __itt_task_end_overlapped_ex(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(task_end_overlapped_ex, domain, __VA_ARGS__)
#define __itt_region_begin(domain, ...) ITT_TRACE_WITH_DOMAIN(region_begin, domain, __VA_ARGS__)
#define __itt_region_end(domain, ...) ITT_TRACE_WITH_DOMAIN(region_end, domain, __VA_ARGS__)

/* A frame may end on another thread. `id` points to an id or is NULL, and pairs the two calls. A
 * submitted frame has times from __itt_get_timestamp; an end of __itt_timestamp_none means now. */
#define __itt_frame_begin_v3(domain, ...) ITT_TRACE_WITH_DOMAIN(frame_begin_v3, domain, __VA_ARGS__)
#define __itt_frame_end_v3(domain, ...) ITT_TRACE_WITH_DOMAIN(frame_end_v3, domain, __VA_ARGS__)
#define __itt_frame_submit_v3(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(frame_submit_v3, domain, __VA_ARGS__)

/* Instants. */
#define __itt_marker(domain, ...) ITT_TRACE_WITH_DOMAIN(marker, domain, __VA_ARGS__)
#define __itt_marker_ex(domain, ...) ITT_TRACE_WITH_DOMAIN(marker_ex, domain, __VA_ARGS__)

/* An id may be reused once it is destroyed. A relation reads "head RELATION tail". */
#define __itt_id_create(domain, ...) ITT_TRACE_WITH_DOMAIN(id_create, domain, __VA_ARGS__)
#define __itt_id_create_ex(domain, ...) ITT_TRACE_WITH_DOMAIN(id_create_ex, domain, __VA_ARGS__)
#define __itt_id_destroy(domain, ...) ITT_TRACE_WITH_DOMAIN(id_destroy, domain, __VA_ARGS__)
#define __itt_id_destroy_ex(domain, ...) ITT_TRACE_WITH_DOMAIN(id_destroy_ex, domain, __VA_ARGS__)
#define __itt_task_group(domain, ...) ITT_TRACE_WITH_DOMAIN(task_group, domain, __VA_ARGS__)
#define __itt_relation_add(domain, ...) ITT_TRACE_WITH_DOMAIN(relation_add, domain, __VA_ARGS__)
#define __itt_relation_add_ex(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(relation_add_ex, domain, __VA_ARGS__)
#define __itt_relation_add_to_current(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(relation_add_to_current, domain, __VA_ARGS__)
#define __itt_relation_add_to_current_ex(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(relation_add_to_current_ex, domain, __VA_ARGS__)

/* Metadata. A null id means the current task; a length of 0 or -1, a text that ends with a zero. */
#define __itt_metadata_add(domain, ...) ITT_TRACE_WITH_DOMAIN(metadata_add, domain, __VA_ARGS__)
#define __itt_metadata_str_add(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(metadata_str_add, domain, __VA_ARGS__)
#define __itt_metadata_add_with_scope(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(metadata_add_with_scope, domain, __VA_ARGS__)
#define __itt_metadata_str_add_with_scope(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(metadata_str_add_with_scope, domain, __VA_ARGS__)
#define __itt_formatted_metadata_add(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(formatted_metadata_add, domain, __VA_ARGS__)
#define __itt_formatted_metadata_add_overlapped(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(formatted_metadata_add_overlapped, domain, __VA_ARGS__)

/* The program's own clocks, for the _ex calls, and tracks that stand in for the calling thread. */
#define __itt_clock_domain_create(...) \
    ITT_TRACE_VALUE(clock_domain_create, __itt_clock_domain *, (__VA_ARGS__))
#define __itt_clock_domain_reset() ITT_TRACE_CALL(clock_domain_reset, ())
#define __itt_track_group_create(...) \
    ITT_TRACE_VALUE(track_group_create, __itt_track_group *, (__VA_ARGS__))
#define __itt_track_create(...) ITT_TRACE_VALUE(track_create, __itt_track *, (__VA_ARGS__))
#define __itt_set_track(...) ITT_TRACE_CALL(set_track, (__VA_ARGS__))

/* Counters, which are u64 unless typed. `value` points to a value of the counter's type. */
#define __itt_counter_create(...) ITT_TRACE_ALWAYS(counter_create, __itt_counter, (__VA_ARGS__))
#define __itt_counter_create_typed(...) \
    ITT_TRACE_ALWAYS(counter_create_typed, __itt_counter, (__VA_ARGS__))
#define __itt_counter_create_v3(...) \
    ITT_TRACE_ALWAYS(counter_create_v3, __itt_counter, (__VA_ARGS__))
#define __itt_counter_destroy(...) ITT_TRACE_CALL(counter_destroy, (__VA_ARGS__))
#define __itt_counter_inc(...) ITT_TRACE_CALL(counter_inc, (__VA_ARGS__))
#define __itt_counter_dec(...) ITT_TRACE_CALL(counter_dec, (__VA_ARGS__))
#define __itt_counter_inc_delta(...) ITT_TRACE_CALL(counter_inc_delta, (__VA_ARGS__))
#define __itt_counter_dec_delta(...) ITT_TRACE_CALL(counter_dec_delta, (__VA_ARGS__))
#define __itt_counter_set_value(...) ITT_TRACE_CALL(counter_set_value, (__VA_ARGS__))
#define __itt_counter_set_value_v3(...) ITT_TRACE_CALL(counter_set_value_v3, (__VA_ARGS__))
#define __itt_counter_set_value_ex(...) ITT_TRACE_CALL(counter_set_value_ex, (__VA_ARGS__))
#define __itt_bind_context_metadata_to_counter(...) \
    ITT_TRACE_CALL(bind_context_metadata_to_counter, (__VA_ARGS__))
#define __itt_counter_inc_v3(domain, ...) ITT_TRACE_WITH_DOMAIN(counter_inc_v3, domain, __VA_ARGS__)
#define __itt_counter_dec_v3(domain, ...) ITT_TRACE_WITH_DOMAIN(counter_dec_v3, domain, __VA_ARGS__)
#define __itt_counter_inc_delta_v3(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(counter_inc_delta_v3, domain, __VA_ARGS__)
#define __itt_counter_dec_delta_v3(domain, ...) \
    ITT_TRACE_WITH_DOMAIN(counter_dec_delta_v3, domain, __VA_ARGS__)

/* Events and marks belong to a thread. One that starts and never ends is an instant. */
#define __itt_event_create(...) ITT_TRACE_VALUE(event_create, __itt_event, (__VA_ARGS__))
#define __itt_event_start(...) ITT_TRACE_STATUS(event_start, (__VA_ARGS__))
#define __itt_event_end(...) ITT_TRACE_STATUS(event_end, (__VA_ARGS__))
#define __itt_mark_create(...) ITT_TRACE_VALUE(mark_create, __itt_mark_type, (__VA_ARGS__))
#define __itt_mark(...) ITT_TRACE_STATUS(mark, (__VA_ARGS__))
#define __itt_mark_global(...) ITT_TRACE_STATUS(mark_global, (__VA_ARGS__))
#define __itt_mark_off(...) ITT_TRACE_STATUS(mark_off, (__VA_ARGS__))
#define __itt_mark_global_off(...) ITT_TRACE_STATUS(mark_global_off, (__VA_ARGS__))

/* Custom synchronisation: a wait starts, is given up or succeeds; the object is about to be
 * released. */
#define __itt_sync_create(...) ITT_TRACE_CALL(sync_create, (__VA_ARGS__))
#define __itt_sync_rename(...) ITT_TRACE_CALL(sync_rename, (__VA_ARGS__))
#define __itt_sync_destroy(...) ITT_TRACE_CALL(sync_destroy, (__VA_ARGS__))
#define __itt_sync_prepare(...) ITT_TRACE_CALL(sync_prepare, (__VA_ARGS__))
#define __itt_sync_cancel(...) ITT_TRACE_CALL(sync_cancel, (__VA_ARGS__))
#define __itt_sync_acquired(...) ITT_TRACE_CALL(sync_acquired, (__VA_ARGS__))
#define __itt_sync_releasing(...) ITT_TRACE_CALL(sync_releasing, (__VA_ARGS__))
#define __itt_fsync_prepare(...) ITT_TRACE_CALL(fsync_prepare, (__VA_ARGS__))
#define __itt_fsync_cancel(...) ITT_TRACE_CALL(fsync_cancel, (__VA_ARGS__))
#define __itt_fsync_acquired(...) ITT_TRACE_CALL(fsync_acquired, (__VA_ARGS__))
#define __itt_fsync_releasing(...) ITT_TRACE_CALL(fsync_releasing, (__VA_ARGS__))

/* Older forms of calls above. */
#define __itt_thr_name_set(...) ITT_TRACE_STATUS(thr_name_set, (__VA_ARGS__))
#define __itt_thr_ignore() ITT_TRACE_CALL(thr_ignore, ())
#define __itt_frame_create(...) ITT_TRACE_VALUE(frame_create, __itt_frame, (__VA_ARGS__))
#define __itt_frame_begin(...) ITT_TRACE_CALL(frame_begin, (__VA_ARGS__))
#define __itt_frame_end(...) ITT_TRACE_CALL(frame_end, (__VA_ARGS__))
#define __itt_sync_set_name(...) ITT_TRACE_CALL(sync_set_name, (__VA_ARGS__))
#define __itt_notify_sync_name(...) ITT_TRACE_STATUS(notify_sync_name, (__VA_ARGS__))
#define __itt_notify_sync_prepare(...) ITT_TRACE_CALL(notify_sync_prepare, (__VA_ARGS__))
#define __itt_notify_sync_cancel(...) ITT_TRACE_CALL(notify_sync_cancel, (__VA_ARGS__))
#define __itt_notify_sync_acquired(...) ITT_TRACE_CALL(notify_sync_acquired, (__VA_ARGS__))
#define __itt_notify_sync_releasing(...) ITT_TRACE_CALL(notify_sync_releasing, (__VA_ARGS__))

/* The rest reach other collectors. itt-trace does not show them. */
#define __itt_histogram_create(...) \
    ITT_TRACE_VALUE(histogram_create, __itt_histogram *, (__VA_ARGS__))
#define __itt_histogram_submit(...) ITT_TRACE_CALL(histogram_submit, (__VA_ARGS__))
#define __itt_pt_region_create(...) \
    ITT_TRACE_VALUE(pt_region_create, __itt_pt_region, (__VA_ARGS__))
#define __itt_heap_function_create(...) \
    ITT_TRACE_VALUE(heap_function_create, __itt_heap_function, (__VA_ARGS__))
#define __itt_heap_allocate_begin(...) ITT_TRACE_CALL(heap_allocate_begin, (__VA_ARGS__))
#define __itt_heap_allocate_end(...) ITT_TRACE_CALL(heap_allocate_end, (__VA_ARGS__))
#define __itt_heap_free_begin(...) ITT_TRACE_CALL(heap_free_begin, (__VA_ARGS__))
#define __itt_heap_free_end(...) ITT_TRACE_CALL(heap_free_end, (__VA_ARGS__))
#define __itt_heap_reallocate_begin(...) ITT_TRACE_CALL(heap_reallocate_begin, (__VA_ARGS__))
#define __itt_heap_reallocate_end(...) ITT_TRACE_CALL(heap_reallocate_end, (__VA_ARGS__))
#define __itt_heap_internal_access_begin() ITT_TRACE_CALL(heap_internal_access_begin, ())
#define __itt_heap_internal_access_end() ITT_TRACE_CALL(heap_internal_access_end, ())
#define __itt_heap_record_memory_growth_begin() ITT_TRACE_CALL(heap_record_memory_growth_begin, ())
#define __itt_heap_record_memory_growth_end() ITT_TRACE_CALL(heap_record_memory_growth_end, ())
#define __itt_heap_reset_detection(...) ITT_TRACE_CALL(heap_reset_detection, (__VA_ARGS__))
#define __itt_heap_record(...) ITT_TRACE_CALL(heap_record, (__VA_ARGS__))
#define __itt_module_load(...) ITT_TRACE_CALL(module_load, (__VA_ARGS__))
#define __itt_module_unload(...) ITT_TRACE_CALL(module_unload, (__VA_ARGS__))
#define __itt_module_load_with_sections(...) \
    ITT_TRACE_CALL(module_load_with_sections, (__VA_ARGS__))
#define __itt_module_unload_with_sections(...) \
    ITT_TRACE_CALL(module_unload_with_sections, (__VA_ARGS__))
#define __itt_stack_caller_create() ITT_TRACE_VALUE(stack_caller_create, __itt_caller, ())
#define __itt_stack_caller_destroy(...) ITT_TRACE_CALL(stack_caller_destroy, (__VA_ARGS__))
#define __itt_stack_callee_enter(...) ITT_TRACE_CALL(stack_callee_enter, (__VA_ARGS__))
#define __itt_stack_callee_leave(...) ITT_TRACE_CALL(stack_callee_leave, (__VA_ARGS__))
#define __itt_suppress_push(...) ITT_TRACE_CALL(suppress_push, (__VA_ARGS__))
#define __itt_suppress_pop() ITT_TRACE_CALL(suppress_pop, ())
#define __itt_suppress_mark_range(...) ITT_TRACE_CALL(suppress_mark_range, (__VA_ARGS__))
#define __itt_suppress_clear_range(...) ITT_TRACE_CALL(suppress_clear_range, (__VA_ARGS__))
#define __itt_model_site_begin(...) ITT_TRACE_CALL(model_site_begin, (__VA_ARGS__))
#define __itt_model_site_beginA(...) ITT_TRACE_CALL(model_site_beginA, (__VA_ARGS__))
#define __itt_model_site_beginAL(...) ITT_TRACE_CALL(model_site_beginAL, (__VA_ARGS__))
#define __itt_model_site_end(...) ITT_TRACE_CALL(model_site_end, (__VA_ARGS__))
#define __itt_model_site_end_2() ITT_TRACE_CALL(model_site_end_2, ())
#define __itt_model_task_begin(...) ITT_TRACE_CALL(model_task_begin, (__VA_ARGS__))
#define __itt_model_task_beginA(...) ITT_TRACE_CALL(model_task_beginA, (__VA_ARGS__))
#define __itt_model_task_beginAL(...) ITT_TRACE_CALL(model_task_beginAL, (__VA_ARGS__))
#define __itt_model_iteration_taskA(...) ITT_TRACE_CALL(model_iteration_taskA, (__VA_ARGS__))
#define __itt_model_iteration_taskAL(...) ITT_TRACE_CALL(model_iteration_taskAL, (__VA_ARGS__))
#define __itt_model_task_end(...) ITT_TRACE_CALL(model_task_end, (__VA_ARGS__))
#define __itt_model_task_end_2() ITT_TRACE_CALL(model_task_end_2, ())
#define __itt_model_lock_acquire(...) ITT_TRACE_CALL(model_lock_acquire, (__VA_ARGS__))
#define __itt_model_lock_acquire_2(...) ITT_TRACE_CALL(model_lock_acquire_2, (__VA_ARGS__))
#define __itt_model_lock_release(...) ITT_TRACE_CALL(model_lock_release, (__VA_ARGS__))
#define __itt_model_lock_release_2(...) ITT_TRACE_CALL(model_lock_release_2, (__VA_ARGS__))
#define __itt_model_record_allocation(...) ITT_TRACE_CALL(model_record_allocation, (__VA_ARGS__))
#define __itt_model_record_deallocation(...) \
    ITT_TRACE_CALL(model_record_deallocation, (__VA_ARGS__))
#define __itt_model_induction_uses(...) ITT_TRACE_CALL(model_induction_uses, (__VA_ARGS__))
#define __itt_model_reduction_uses(...) ITT_TRACE_CALL(model_reduction_uses, (__VA_ARGS__))
#define __itt_model_observe_uses(...) ITT_TRACE_CALL(model_observe_uses, (__VA_ARGS__))
#define __itt_model_clear_uses(...) ITT_TRACE_CALL(model_clear_uses, (__VA_ARGS__))
#define __itt_model_disable_push(...) ITT_TRACE_CALL(model_disable_push, (__VA_ARGS__))
#define __itt_model_disable_pop() ITT_TRACE_CALL(model_disable_pop, ())
#define __itt_model_aggregate_task(...) ITT_TRACE_CALL(model_aggregate_task, (__VA_ARGS__))
#define __itt_av_save(...) ITT_TRACE_STATUS(av_save, (__VA_ARGS__))
#define __itt_memory_read(...) ITT_TRACE_CALL(memory_read, (__VA_ARGS__))
#define __itt_memory_write(...) ITT_TRACE_CALL(memory_write, (__VA_ARGS__))
#define __itt_memory_update(...) ITT_TRACE_CALL(memory_update, (__VA_ARGS__))
#define __itt_state_get() ITT_TRACE_VALUE(state_get, __itt_state_t, ())
#define __itt_state_set(...) ITT_TRACE_VALUE(state_set, __itt_state_t, (__VA_ARGS__))
#define __itt_thr_mode_set(...) ITT_TRACE_VALUE(thr_mode_set, __itt_thr_state_t, (__VA_ARGS__))
#define __itt_obj_mode_set(...) ITT_TRACE_VALUE(obj_mode_set, __itt_obj_state_t, (__VA_ARGS__))

/* These do nothing. Objects may have been handed to other modules, so none is released. */
#define __itt_release_resources() ((void)0)
#define __itt_mark_pt_region_begin(region) ((void)(region))
#define __itt_mark_pt_region_end(region) ((void)(region))

#ifdef __cplusplus
}
#endif

#endif

/* Part of <ittnotify.h>: the signature of every call that goes to a collector. */
#ifndef ITT_TRACE_ITTNOTIFY_CALLS_H
#define ITT_TRACE_ITTNOTIFY_CALLS_H

#pragma GCC system_header

/* Each has a name, the groups that it is in, parameters and arguments. Collectors bind from the
 * last to the first, so an end comes after its begin. */
/* clang-format off */
#define ITT_TRACE_CALLS(VOID, VALUE, VARIADIC) \
    VALUE(__itt_domain *, domain_create, STRUCTURE, (const char *name), (name)) \
    VALUE(__itt_string_handle *, string_handle_create, STRUCTURE, (const char *name), (name)) \
    VOID(thread_set_name, THREAD, (const char *name), (name)) \
    VOID(thread_ignore, THREAD, (void), ()) \
    VALUE(const char *, api_version, ANY, (void), ()) \
    VALUE(__itt_timestamp, get_timestamp, STRUCTURE, (void), ()) \
    VOID(pause, LEGACY_CONTROL, (void), ()) \
    VOID(resume, LEGACY_CONTROL, (void), ()) \
    VOID(detach, LEGACY_CONTROL, (void), ()) \
    VOID(pause_scoped, CONTROL, (__itt_collection_scope scope), (scope)) \
    VOID(resume_scoped, CONTROL, (__itt_collection_scope scope), (scope)) \
    VOID(enable_attach, ALL, (void), ()) \
    VOID(task_begin, STRUCTURE, (const __itt_domain *domain, __itt_id id, __itt_id parent, \
        __itt_string_handle *name), (domain, id, parent, name)) \
    VOID(task_begin_fn, STRUCTURE, (const __itt_domain *domain, __itt_id id, __itt_id parent, \
        void *function), (domain, id, parent, function)) \
    VOID(task_begin_ex, STRUCTURE, (const __itt_domain *domain, __itt_clock_domain *clock, \
        unsigned long long ticks, __itt_id id, __itt_id parent, __itt_string_handle *name), \
        (domain, clock, ticks, id, parent, name)) \
    VOID(task_begin_fn_ex, STRUCTURE, (const __itt_domain *domain, __itt_clock_domain *clock, \
        unsigned long long ticks, __itt_id id, __itt_id parent, void *function), (domain, clock, \
        ticks, id, parent, function)) \
    VOID(task_end, STRUCTURE, (const __itt_domain *domain), (domain)) \
    VOID(task_end_ex, STRUCTURE, (const __itt_domain *domain, __itt_clock_domain *clock, \
        unsigned long long ticks), (domain, clock, ticks)) \
    VOID(task_begin_overlapped, STRUCTURE, (const __itt_domain *domain, __itt_id id, \
        __itt_id parent, __itt_string_handle *name), (domain, id, parent, name)) \
    VOID(task_begin_overlapped_ex, STRUCTURE, (const __itt_domain *domain, \
        __itt_clock_domain *clock, unsigned long long ticks, __itt_id id, __itt_id parent, \
        __itt_string_handle *name), (domain, clock, ticks, id, parent, name)) \
    VOID(task_end_overlapped, STRUCTURE, (const __itt_domain *domain, __itt_id id), (domain, id)) \
    VOID(task_end_overlapped_ex, STRUCTURE, (const __itt_domain *domain, \
        __itt_clock_domain *clock, unsigned long long ticks, __itt_id id), (domain, clock, ticks, \
        id)) \
    VOID(region_begin, STRUCTURE, (const __itt_domain *domain, __itt_id id, __itt_id parent, \
        __itt_string_handle *name), (domain, id, parent, name)) \
    VOID(region_end, STRUCTURE, (const __itt_domain *domain, __itt_id id), (domain, id)) \
    VOID(frame_begin_v3, STRUCTURE, (const __itt_domain *domain, __itt_id *id), (domain, id)) \
    VOID(frame_end_v3, STRUCTURE, (const __itt_domain *domain, __itt_id *id), (domain, id)) \
    VOID(frame_submit_v3, STRUCTURE, (const __itt_domain *domain, __itt_id *id, \
        __itt_timestamp begin, __itt_timestamp end), (domain, id, begin, end)) \
    VOID(marker, STRUCTURE, (const __itt_domain *domain, __itt_id id, __itt_string_handle *name, \
        __itt_scope scope), (domain, id, name, scope)) \
    VOID(marker_ex, STRUCTURE, (const __itt_domain *domain, __itt_clock_domain *clock, \
        unsigned long long ticks, __itt_id id, __itt_string_handle *name, __itt_scope scope), \
        (domain, clock, ticks, id, name, scope)) \
    VOID(id_create, STRUCTURE, (const __itt_domain *domain, __itt_id id), (domain, id)) \
    VOID(id_create_ex, STRUCTURE, (const __itt_domain *domain, __itt_clock_domain *clock, \
        unsigned long long ticks, __itt_id id), (domain, clock, ticks, id)) \
    VOID(id_destroy, STRUCTURE, (const __itt_domain *domain, __itt_id id), (domain, id)) \
    VOID(id_destroy_ex, STRUCTURE, (const __itt_domain *domain, __itt_clock_domain *clock, \
        unsigned long long ticks, __itt_id id), (domain, clock, ticks, id)) \
    VOID(task_group, STRUCTURE, (const __itt_domain *domain, __itt_id id, __itt_id parent, \
        __itt_string_handle *name), (domain, id, parent, name)) \
    VOID(relation_add, STRUCTURE, (const __itt_domain *domain, __itt_id head, \
        __itt_relation relation, __itt_id tail), (domain, head, relation, tail)) \
    VOID(relation_add_ex, STRUCTURE, (const __itt_domain *domain, __itt_clock_domain *clock, \
        unsigned long long ticks, __itt_id head, __itt_relation relation, __itt_id tail), (domain, \
        clock, ticks, head, relation, tail)) \
    VOID(relation_add_to_current, STRUCTURE, (const __itt_domain *domain, __itt_relation relation, \
        __itt_id tail), (domain, relation, tail)) \
    VOID(relation_add_to_current_ex, STRUCTURE, (const __itt_domain *domain, \
        __itt_clock_domain *clock, unsigned long long ticks, __itt_relation relation, \
        __itt_id tail), (domain, clock, ticks, relation, tail)) \
    VOID(metadata_add, STRUCTURE, (const __itt_domain *domain, __itt_id id, \
        __itt_string_handle *key, __itt_metadata_type type, size_t count, void *data), (domain, \
        id, key, type, count, data)) \
    VOID(metadata_str_add, STRUCTURE, (const __itt_domain *domain, __itt_id id, \
        __itt_string_handle *key, const char *text, size_t length), (domain, id, key, text, \
        length)) \
    VOID(metadata_add_with_scope, STRUCTURE, (const __itt_domain *domain, __itt_scope scope, \
        __itt_string_handle *key, __itt_metadata_type type, size_t count, void *data), (domain, \
        scope, key, type, count, data)) \
    VOID(metadata_str_add_with_scope, STRUCTURE, (const __itt_domain *domain, __itt_scope scope, \
        __itt_string_handle *key, const char *text, size_t length), (domain, scope, key, text, \
        length)) \
    VARIADIC(formatted_metadata_add, STRUCTURE, (const __itt_domain *domain, \
        __itt_string_handle *format, ...)) \
    VARIADIC(formatted_metadata_add_overlapped, STRUCTURE, (const __itt_domain *domain, \
        __itt_id id, __itt_string_handle *format, ...)) \
    VALUE(__itt_clock_domain *, clock_domain_create, STRUCTURE, (__itt_get_clock_info_fn read, \
        void *data), (read, data)) \
    VOID(clock_domain_reset, STRUCTURE, (void), ()) \
    VALUE(__itt_track_group *, track_group_create, STRUCTURE, (__itt_string_handle *name, \
        __itt_track_group_type type), (name, type)) \
    VALUE(__itt_track *, track_create, STRUCTURE, (__itt_track_group *group, \
        __itt_string_handle *name, __itt_track_type type), (group, name, type)) \
    VOID(set_track, STRUCTURE, (__itt_track *track), (track)) \
    VALUE(__itt_counter, counter_create, COUNTER, (const char *name, const char *domain), (name, \
        domain)) \
    VALUE(__itt_counter, counter_create_typed, COUNTER, (const char *name, const char *domain, \
        __itt_metadata_type type), (name, domain, type)) \
    VALUE(__itt_counter, counter_create_v3, COUNTER, (const __itt_domain *domain, \
        const char *name, __itt_metadata_type type), (domain, name, type)) \
    VOID(counter_destroy, COUNTER, (__itt_counter counter), (counter)) \
    VOID(counter_inc, COUNTER, (__itt_counter counter), (counter)) \
    VOID(counter_dec, COUNTER, (__itt_counter counter), (counter)) \
    VOID(counter_inc_delta, COUNTER, (__itt_counter counter, unsigned long long delta), (counter, \
        delta)) \
    VOID(counter_dec_delta, COUNTER, (__itt_counter counter, unsigned long long delta), (counter, \
        delta)) \
    VOID(counter_set_value, COUNTER, (__itt_counter counter, void *value), (counter, value)) \
    VOID(counter_set_value_v3, COUNTER, (__itt_counter counter, void *value), (counter, value)) \
    VOID(counter_set_value_ex, COUNTER, (__itt_counter counter, __itt_clock_domain *clock, \
        unsigned long long ticks, void *value), (counter, clock, ticks, value)) \
    VOID(bind_context_metadata_to_counter, STRUCTURE, (__itt_counter counter, size_t count, \
        __itt_context_metadata *metadata), (counter, count, metadata)) \
    VOID(counter_inc_v3, STRUCTURE, (const __itt_domain *domain, __itt_string_handle *name), \
        (domain, name)) \
    VOID(counter_dec_v3, STRUCTURE, (const __itt_domain *domain, __itt_string_handle *name), \
        (domain, name)) \
    VOID(counter_inc_delta_v3, STRUCTURE, (const __itt_domain *domain, __itt_string_handle *name, \
        unsigned long long delta), (domain, name, delta)) \
    VOID(counter_dec_delta_v3, STRUCTURE, (const __itt_domain *domain, __itt_string_handle *name, \
        unsigned long long delta), (domain, name, delta)) \
    VALUE(__itt_event, event_create, LEGACY_MARK, (const char *name, int length), (name, length)) \
    VALUE(int, event_start, LEGACY_MARK, (__itt_event event), (event)) \
    VALUE(int, event_end, LEGACY_MARK, (__itt_event event), (event)) \
    VALUE(__itt_mark_type, mark_create, MARK, (const char *name), (name)) \
    VALUE(int, mark, MARK, (__itt_mark_type mark, const char *parameter), (mark, parameter)) \
    VALUE(int, mark_global, MARK, (__itt_mark_type mark, const char *parameter), (mark, \
        parameter)) \
    VALUE(int, mark_off, MARK, (__itt_mark_type mark), (mark)) \
    VALUE(int, mark_global_off, MARK, (__itt_mark_type mark), (mark)) \
    VOID(sync_create, ANY_SYNC, (void *address, const char *type, const char *name, \
        int attributes), (address, type, name, attributes)) \
    VOID(sync_rename, ANY_SYNC, (void *address, const char *name), (address, name)) \
    VOID(sync_destroy, ANY_SYNC, (void *address), (address)) \
    VOID(sync_prepare, SYNC, (void *address), (address)) \
    VOID(sync_cancel, SYNC, (void *address), (address)) \
    VOID(sync_acquired, SYNC, (void *address), (address)) \
    VOID(sync_releasing, SYNC, (void *address), (address)) \
    VOID(fsync_prepare, FSYNC, (void *address), (address)) \
    VOID(fsync_cancel, FSYNC, (void *address), (address)) \
    VOID(fsync_acquired, FSYNC, (void *address), (address)) \
    VOID(fsync_releasing, FSYNC, (void *address), (address)) \
    VALUE(int, thr_name_set, LEGACY_THREAD, (const char *name, int length), (name, length)) \
    VOID(thr_ignore, LEGACY_THREAD, (void), ()) \
    VALUE(__itt_frame, frame_create, FRAME, (const char *domain), (domain)) \
    VOID(frame_begin, FRAME, (__itt_frame frame), (frame)) \
    VOID(frame_end, FRAME, (__itt_frame frame), (frame)) \
    VOID(sync_set_name, LEGACY_SYNC, (void *address, const char *type, const char *name, \
        int attributes), (address, type, name, attributes)) \
    VALUE(int, notify_sync_name, LEGACY_SYNC, (void *address, const char *type, int type_length, \
        const char *name, int length, int attributes), (address, type, type_length, name, length, \
        attributes)) \
    VOID(notify_sync_prepare, LEGACY_SYNC, (void *address), (address)) \
    VOID(notify_sync_cancel, LEGACY_SYNC, (void *address), (address)) \
    VOID(notify_sync_acquired, LEGACY_SYNC, (void *address), (address)) \
    VOID(notify_sync_releasing, LEGACY_SYNC, (void *address), (address)) \
    VALUE(__itt_histogram *, histogram_create, STRUCTURE, (const __itt_domain *domain, \
        const char *name, __itt_metadata_type x_type, __itt_metadata_type y_type), (domain, name, \
        x_type, y_type)) \
    VOID(histogram_submit, STRUCTURE, (__itt_histogram *histogram, size_t count, void *x, \
        void *y), (histogram, count, x, y)) \
    VALUE(__itt_pt_region, pt_region_create, STRUCTURE, (const char *name), (name)) \
    VALUE(__itt_heap_function, heap_function_create, HEAP, (const char *name, const char *domain), \
        (name, domain)) \
    VOID(heap_allocate_begin, HEAP, (__itt_heap_function heap, size_t size, int initialized), \
        (heap, size, initialized)) \
    VOID(heap_allocate_end, HEAP, (__itt_heap_function heap, void **address, size_t size, \
        int initialized), (heap, address, size, initialized)) \
    VOID(heap_free_begin, HEAP, (__itt_heap_function heap, void *address), (heap, address)) \
    VOID(heap_free_end, HEAP, (__itt_heap_function heap, void *address), (heap, address)) \
    VOID(heap_reallocate_begin, HEAP, (__itt_heap_function heap, void *address, size_t size, \
        int initialized), (heap, address, size, initialized)) \
    VOID(heap_reallocate_end, HEAP, (__itt_heap_function heap, void *address, void **new_address, \
        size_t size, int initialized), (heap, address, new_address, size, initialized)) \
    VOID(heap_internal_access_begin, HEAP, (void), ()) \
    VOID(heap_internal_access_end, HEAP, (void), ()) \
    VOID(heap_record_memory_growth_begin, HEAP, (void), ()) \
    VOID(heap_record_memory_growth_end, HEAP, (void), ()) \
    VOID(heap_reset_detection, HEAP, (unsigned mask), (mask)) \
    VOID(heap_record, HEAP, (unsigned mask), (mask)) \
    VOID(module_load, MODULE, (void *start, void *end, const char *path), (start, end, path)) \
    VOID(module_unload, MODULE, (void *start), (start)) \
    VOID(module_load_with_sections, MODULE, (__itt_module_object *object), (object)) \
    VOID(module_unload_with_sections, MODULE, (__itt_module_object *object), (object)) \
    VALUE(__itt_caller, stack_caller_create, STITCH, (void), ()) \
    VOID(stack_caller_destroy, STITCH, (__itt_caller caller), (caller)) \
    VOID(stack_callee_enter, STITCH, (__itt_caller caller), (caller)) \
    VOID(stack_callee_leave, STITCH, (__itt_caller caller), (caller)) \
    VOID(suppress_push, SUPPRESS, (unsigned mask), (mask)) \
    VOID(suppress_pop, SUPPRESS, (void), ()) \
    VOID(suppress_mark_range, SUPPRESS, (__itt_suppress_mode_t mode, unsigned mask, void *address, \
        size_t size), (mode, mask, address, size)) \
    VOID(suppress_clear_range, SUPPRESS, (__itt_suppress_mode_t mode, unsigned mask, \
        void *address, size_t size), (mode, mask, address, size)) \
    VOID(model_site_begin, MODEL, (__itt_model_site *site, __itt_model_site_instance *instance, \
        const char *name), (site, instance, name)) \
    VOID(model_site_beginA, MODEL, (const char *name), (name)) \
    VOID(model_site_beginAL, MODEL, (const char *name, size_t size), (name, size)) \
    VOID(model_site_end, MODEL, (__itt_model_site *site, __itt_model_site_instance *instance), \
        (site, instance)) \
    VOID(model_site_end_2, MODEL, (void), ()) \
    VOID(model_task_begin, MODEL, (__itt_model_task *task, __itt_model_task_instance *instance, \
        const char *name), (task, instance, name)) \
    VOID(model_task_beginA, MODEL, (const char *name), (name)) \
    VOID(model_task_beginAL, MODEL, (const char *name, size_t size), (name, size)) \
    VOID(model_iteration_taskA, MODEL, (const char *name), (name)) \
    VOID(model_iteration_taskAL, MODEL, (const char *name, size_t size), (name, size)) \
    VOID(model_task_end, MODEL, (__itt_model_task *task, __itt_model_task_instance *instance), \
        (task, instance)) \
    VOID(model_task_end_2, MODEL, (void), ()) \
    VOID(model_lock_acquire, MODEL, (void *address), (address)) \
    VOID(model_lock_acquire_2, MODEL, (void *address), (address)) \
    VOID(model_lock_release, MODEL, (void *address), (address)) \
    VOID(model_lock_release_2, MODEL, (void *address), (address)) \
    VOID(model_record_allocation, MODEL, (void *address, size_t size), (address, size)) \
    VOID(model_record_deallocation, MODEL, (void *address), (address)) \
    VOID(model_induction_uses, MODEL, (void *address, size_t size), (address, size)) \
    VOID(model_reduction_uses, MODEL, (void *address, size_t size), (address, size)) \
    VOID(model_observe_uses, MODEL, (void *address, size_t size), (address, size)) \
    VOID(model_clear_uses, MODEL, (void *address), (address)) \
    VOID(model_disable_push, MODEL, (__itt_model_disable what), (what)) \
    VOID(model_disable_pop, MODEL, (void), ()) \
    VOID(model_aggregate_task, MODEL, (size_t count), (count)) \
    VALUE(int, av_save, ARRAYS, (void *data, int rank, const int *dimensions, int type, \
        const char *path, int column_order), (data, rank, dimensions, type, path, column_order)) \
    VOID(memory_read, LEGACY, (void *address, size_t size), (address, size)) \
    VOID(memory_write, LEGACY, (void *address, size_t size), (address, size)) \
    VOID(memory_update, LEGACY, (void *address, size_t size), (address, size)) \
    VALUE(__itt_state_t, state_get, LEGACY, (void), ()) \
    VALUE(__itt_state_t, state_set, LEGACY, (__itt_state_t state), (state)) \
    VALUE(__itt_thr_state_t, thr_mode_set, LEGACY, (__itt_thr_prop_t property, \
        __itt_thr_state_t state), (property, state)) \
    VALUE(__itt_obj_state_t, obj_mode_set, LEGACY, (__itt_obj_prop_t property, \
        __itt_obj_state_t state), (property, state))
/* clang-format on */

#endif

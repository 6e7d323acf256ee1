/* Every family of ITT and JIT calls, with results that do not depend on timing. The tests build it
 * as C and as C++, against our headers and library and against Intel's. */
#define INTEL_ITTNOTIFY_API_PRIVATE
#include <ittnotify.h>
#include <jitprofiling.h>
#include <legacy/ittnotify.h>

#include <pthread.h>
#include <string.h>
#include <unistd.h>

#define NAME(text) __itt_string_handle_create(text)
#define ID(number) __itt_id_make(NULL, number)

#ifdef __cplusplus
extern "C" {
#endif
__attribute__((visibility("default"))) void *exported_function(void *argument);
#ifdef __cplusplus
}
#endif

static __itt_domain *app;
static __itt_counter early_counter;
static unsigned long long microseconds = 5000000;
static char lock, code[256];
static pthread_barrier_t waiting;

static void run_thread(void *(*body)(void *))
{
    pthread_t thread;
    pthread_create(&thread, NULL, body, NULL);
    pthread_join(thread, NULL);
}

/* Intel's static part makes these by itself, as no call has loaded the collector yet. */
static void create_early(void)
{
    __itt_context_metadata unit = {__itt_context_units, (void *)"bytes"};

    app = __itt_domain_create("app");
    early_counter = __itt_counter_create_v3(app, "memory", __itt_metadata_u64);
    __itt_bind_context_metadata_to_counter(early_counter, 1, &unit);
}

void *exported_function(void *argument)
{
    __itt_formatted_metadata_add_overlapped(app, ID(12), NAME("%s"), "by the helper");
    __itt_thread_set_name("helper");
    __itt_task_end_overlapped(app, ID(12));
    return argument;
}

static void tasks(void)
{
    __itt_id_create(app, ID(1));
    __itt_task_group(app, ID(1), __itt_null, NAME("level"));
    for (int i = 0; i < 3; i++) {
        __itt_id_create(app, ID(2));
        __itt_task_begin(app, ID(2), ID(1), NAME(i ? "load" : "first load"));
        __itt_task_begin_fn(app, __itt_null, ID(2), (void *)exported_function);
        __itt_task_end(app);
        __itt_task_end(app);
        __itt_id_destroy(app, ID(2));
    }

    __itt_relation_add(app, ID(11), __itt_relation_is_dependent_on, ID(10));
    __itt_task_begin_overlapped(app, ID(10), __itt_null, NAME("read"));
    __itt_task_begin_overlapped(app, ID(11), __itt_null, NAME("decode"));
    __itt_task_end_overlapped(app, ID(10));
    __itt_task_begin_overlapped(app, ID(12), __itt_null, NAME("handed over"));
    __itt_formatted_metadata_add_overlapped(app, ID(11), NAME("%s"), "png");
    __itt_task_end_overlapped(app, ID(11));
    run_thread(exported_function);

    __itt_region_begin(app, ID(20), __itt_null, NAME("loading"));
    __itt_task_begin(app, __itt_null, __itt_null, NAME("upload"));
    __itt_relation_add_to_current(app, __itt_relation_is_continuation_of, ID(11));
    __itt_task_end(app);
    __itt_region_end(app, ID(20));
}

static void read_microseconds(__itt_clock_info *info, void *data)
{
    info->clock_freq = 1000000;
    info->clock_base = *(unsigned long long *)data;
}

static void own_times(void)
{
    __itt_clock_domain *clock = __itt_clock_domain_create(read_microseconds, &microseconds);
    __itt_track_group *group =
        __itt_track_group_create(NAME("device"), __itt_track_group_type_normal);
    __itt_track *track = __itt_track_create(group, NAME("DMA"), __itt_track_type_normal);

    __itt_task_begin_ex(app, clock, microseconds, __itt_null, __itt_null, NAME("timed outer"));
    __itt_task_begin_ex(app, clock, microseconds + 100, __itt_null, __itt_null,
                        NAME("timed inner"));
    __itt_metadata_str_add(app, __itt_null, NAME("about"), "inner", (size_t)-1);
    __itt_task_end_ex(app, clock, microseconds + 400);
    __itt_task_end_ex(app, clock, microseconds + 1000);

    microseconds = 1ULL << 62; /* In nanoseconds this is past 64 bits. */
    __itt_clock_domain_reset();
    __itt_set_track(track);
    __itt_task_begin_ex(app, clock, microseconds - 50, __itt_null, __itt_null, NAME("timed copy"));
    __itt_task_end_ex(app, clock, microseconds + 200);
    __itt_marker_ex(app, clock, microseconds + 200, __itt_null, NAME("copied"), __itt_scope_task);
    __itt_task_begin(app, __itt_null, __itt_null, NAME("on the track"));
    __itt_task_end(app);
    __itt_set_track(NULL);

    __itt_task_begin_overlapped_ex(app, clock, microseconds, ID(30), __itt_null, NAME("timed a"));
    __itt_task_begin_overlapped_ex(app, clock, microseconds + 10, ID(31), __itt_null,
                                   NAME("timed b"));
    __itt_task_end_overlapped_ex(app, clock, microseconds + 20, ID(30));
    __itt_task_end_overlapped_ex(app, clock, microseconds + 50, ID(31));

    __itt_timestamp now = __itt_get_timestamp();
    __itt_task_begin_ex(app, NULL, now - 7000, __itt_null, __itt_null, NAME("timed by ours"));
    __itt_task_end_ex(app, NULL, now);
}

static void metadata(void)
{
    short sizes[] = {-3, 4};
    float scale = 0.5F;
    unsigned long long largest = ~0ULL;

    __itt_task_begin(app, ID(40), __itt_null, NAME("described"));
    __itt_metadata_add(app, __itt_null, NAME("sizes"), __itt_metadata_s16, 2, sizes);
    __itt_metadata_str_add(app, __itt_null, NAME("file"), "a.png and more", 5);
    __itt_formatted_metadata_add(app, NAME("[%s] %d%% %hu %llu %ls %f"), "x", -1, 2, largest,
                                 L"\u5f71", 1.5);
    __itt_task_end(app);
    __itt_metadata_add(app, ID(40), NAME("scale"), __itt_metadata_float, 1, &scale);

    __itt_marker(app, __itt_null, NAME("ready"), __itt_scope_global);
    __itt_metadata_add_with_scope(app, __itt_scope_marker, NAME("largest"), __itt_metadata_u64, 1,
                                  &largest);
    __itt_metadata_str_add_with_scope(app, __itt_scope_global, NAME("build"), "debug", 0);
    __itt_metadata_str_add_with_scope(app, __itt_scope_track, NAME("role"), "main", 4);
}

static void counters(void)
{
    unsigned long long huge = ~0ULL - 1;
    double heat = -1.25;
    short balance = -7;
    __itt_counter jobs = __itt_counter_create("jobs", "app");

    __itt_counter_inc(jobs);
    __itt_counter_inc_delta(__itt_counter_create("jobs", "app"), 9);
    __itt_counter_dec(jobs);
    __itt_counter_dec_delta(jobs, 5);
    __itt_counter_destroy(jobs);

    __itt_counter_set_value_v3(early_counter, &huge);
    __itt_counter_inc(early_counter);
    __itt_counter_set_value(__itt_counter_create_typed("heat", NULL, __itt_metadata_double), &heat);
    __itt_counter_set_value_ex(__itt_counter_create_typed("heat", NULL, __itt_metadata_s16), NULL,
                               __itt_get_timestamp(), &balance);

    __itt_counter_inc_v3(app, NAME("by name"));
    __itt_counter_inc_delta_v3(app, NAME("by name"), 4);
    __itt_counter_dec_v3(app, NAME("by name"));
    __itt_counter_dec_delta_v3(app, NAME("by name"), 6);
}

static void *ignored_thread(void *argument)
{
    __itt_task_begin(app, __itt_null, __itt_null, NAME("before ignoring"));
    __itt_thread_ignore();
    __itt_task_begin(app, __itt_null, __itt_null, NAME("ignored"));
    __itt_marker(app, __itt_null, NAME("ignored"), __itt_scope_global);
    __itt_task_end(app);
    __itt_task_end(app);
    return argument;
}

static void older_calls(void)
{
    __itt_event event = __itt_event_create("event and more", 5);
    __itt_mark_type mark = __itt_mark_create("mark");
    __itt_frame frame = __itt_frame_create("old frames");

    __itt_thr_name_set("main and more", 4);
    __itt_event_start(event); /* Never ended, so an instant. */
    __itt_event_start(event);
    __itt_event_end(event);
    __itt_mark(mark, "why");
    __itt_mark_off(mark);
    __itt_frame_begin(frame);
    __itt_frame_end(frame);
    run_thread(ignored_thread);
}

static void control(void)
{
    __itt_pause();
    __itt_marker(app, __itt_null, NAME("paused"), __itt_scope_global);
    __itt_resume_scoped(__itt_collection_scope_all);
    __itt_marker(app, __itt_null, NAME("resumed"), __itt_scope_track);
    __itt_pause_scoped(__itt_collection_scope_host);
    __itt_marker(app, __itt_null, NAME("paused"), __itt_scope_global);
    __itt_resume();
}

static void *waiter(void *argument)
{
    __itt_thread_set_name("waiter");
    __itt_sync_prepare(&lock);
    pthread_barrier_wait(&waiting);
    pthread_barrier_wait(&waiting);
    __itt_sync_acquired(&lock);
    __itt_fsync_prepare(&lock);
    __itt_fsync_cancel(&lock);
    return argument;
}

static void synchronise(void)
{
    pthread_t thread;

    __itt_sync_create(&lock, "spin lock", "first name", __itt_attr_mutex);
    __itt_sync_rename(&lock, "queue lock");
    __itt_notify_sync_acquired(&lock);
    pthread_barrier_init(&waiting, NULL, 2);
    pthread_create(&thread, NULL, waiter, NULL);
    pthread_barrier_wait(&waiting);
    usleep(2000);
    __itt_sync_releasing(&lock);
    pthread_barrier_wait(&waiting);
    pthread_join(thread, NULL);
    __itt_sync_destroy(&lock);
}

static void generate_code(void)
{
    LineNumberInfo lines[] = {{16, 7}, {64, 9}};
    iJIT_Method_Load_V2 load;
    iJIT_Method_Inline_Load inlined;
    iJIT_Method_Load later;

    if (iJIT_IsProfilingActive() != iJIT_SAMPLING_ON)
        return;
    memset(&load, 0, sizeof(load));
    load.method_id = iJIT_GetNewMethodID();
    load.method_name = (char *)"shade";
    load.module_name = (char *)"scripts";
    load.source_file_name = (char *)"shade.lua";
    load.method_load_address = code;
    load.method_size = 64;
    load.line_number_table = lines;
    load.line_number_size = 2;
    iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED_V2, &load);

    memset(&inlined, 0, sizeof(inlined));
    inlined.method_id = iJIT_GetNewMethodID();
    inlined.parent_method_id = load.method_id;
    inlined.method_name = (char *)"dot";
    inlined.method_load_address = code + 16;
    inlined.method_size = 8;
    iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_INLINE_LOAD_FINISHED, &inlined);

    memset(&later, 0, sizeof(later));
    later.method_id = iJIT_GetNewMethodID();
    later.method_name = (char *)"blur";
    later.method_load_address = code + 32;
    later.method_size = 100;
    iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &later);
    later.method_name = NULL;
    later.method_size = 120;
    iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_UPDATE, &later);
    iJIT_NotifyEvent(iJVM_EVENT_TYPE_SHUTDOWN, NULL);
}

static void calls_that_are_not_shown(void)
{
    __itt_heap_function heap = __itt_heap_function_create("pool", "app");
    __itt_histogram *histogram =
        __itt_histogram_create(app, "sizes", __itt_metadata_u64, __itt_metadata_u64);
    __itt_caller caller = __itt_stack_caller_create();
    void *block = code;

    __itt_heap_allocate_begin(heap, 8, 0);
    __itt_heap_allocate_end(heap, &block, 8, 0);
    __itt_heap_record(__itt_heap_leaks);
    __itt_histogram_submit(histogram, 1, NULL, &microseconds);
    __itt_module_load(code, code + sizeof(code), "generated");
    __itt_module_unload(code);
    __itt_stack_callee_enter(caller);
    __itt_stack_callee_leave(caller);
    __itt_suppress_push(__itt_suppress_all_errors);
    __itt_suppress_pop();
    __itt_model_site_beginA("site");
    __itt_model_site_end_2();
    __itt_memory_read(code, 1);
}

int main(void)
{
    create_early();
    tasks();
    own_times();
    metadata();
    counters();
    older_calls();
    synchronise();
    generate_code();
    calls_that_are_not_shown();
    control();
    __itt_detach();
    __itt_resume();
    __itt_marker(app, __itt_null, NAME("detached"), __itt_scope_global);
    return (__itt_get_collection_state() == __itt_collection_init_successful) !=
           (__itt_task_begin_ptr != 0);
}

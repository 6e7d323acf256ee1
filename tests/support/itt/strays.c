/* The rest of the API, used untidily, at length, or across a pause, a fork or a dlclose. */
#include "tests/support/itt/scenarios.h"

#include <dlfcn.h>
#include <jitprofiling.h>
#include <math.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define NAME(text) __itt_string_handle_create(text)
#define ID(number) __itt_id_make(NULL, number)

void scenario_stray_calls(long unused)
{
    (void)unused;
    const __itt_domain *domain = test_domain;
    __itt_timestamp now = __itt_get_timestamp();
    double not_a_number = NAN;

    begin(domain, "around");
    __itt_task_begin_overlapped(domain, __itt_null, __itt_null, NAME("null id"));
    __itt_task_end_overlapped(domain, ID(1));
    __itt_task_begin_overlapped(domain, ID(2), __itt_null, NAME("reused"));
    __itt_task_begin_overlapped(domain, ID(2), __itt_null, NAME("reused"));
    __itt_task_end_overlapped(domain, ID(2));
    __itt_region_begin(domain, ID(3), __itt_null, NAME("repeated"));
    __itt_region_begin(domain, ID(3), __itt_null, NAME("repeated"));
    __itt_region_end(domain, ID(3));
    __itt_region_begin(domain, ID(4), __itt_null, NULL);

    __itt_task_begin_ex(domain, NULL, now, __itt_null, __itt_null, NAME("plain end"));
    begin(domain, "timed end");
    __itt_task_end_ex(domain, NULL, now);
    __itt_task_end(domain);
    __itt_task_begin_ex(domain, NULL, now, __itt_null, __itt_null, NAME("backwards"));
    __itt_task_end_ex(domain, NULL, now - 1);
    __itt_marker_ex(domain, NULL, now * 1000 + (1ULL << 59), __itt_null, NAME("bad \xff"), 99);

    __itt_metadata_str_add(domain, ID(5), NAME("of nothing"), "text", 0);
    __itt_metadata_str_add(domain, __itt_null, NAME("no text"), NULL, 4);
    __itt_metadata_add(domain, __itt_null, NAME("no type"), 77, 1, &now);
    __itt_formatted_metadata_add(domain, NAME("%s %n %s %"), (char *)NULL);
    __itt_formatted_metadata_add(domain, NULL, 1);
    __itt_relation_add_to_current(domain, 1234, ID(3));
    __itt_event_start(-5);
    __itt_event_end(__itt_event_create(NULL, 3));
    __itt_counter_inc(NULL);
    __itt_counter_set_value(__itt_counter_create("never set", NULL), NULL);
    __itt_counter_set_value(__itt_counter_create_typed("nan", NULL, __itt_metadata_double),
                            &not_a_number);
    __itt_sync_prepare(NULL);
    __itt_sync_rename(&now, NULL);
    REQUIRE(!__itt_clock_domain_create(NULL, NULL));
    REQUIRE(!iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, NULL));
    REQUIRE(!iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED,
                              &(iJIT_Method_Load){.method_id = 1}));
    __itt_task_end(domain);
}

static void begin_each_kind(const char *name)
{
    __itt_task_begin_overlapped(test_domain, ID(1), __itt_null, NAME(name));
    __itt_task_begin_ex(test_domain, NULL, __itt_get_timestamp(), __itt_null, __itt_null,
                        NAME(name));
    __itt_region_begin(test_domain, ID(2), __itt_null, NAME(name));
    __itt_sync_prepare(&test_domain);
}

static void end_each_kind(void)
{
    __itt_sync_acquired(&test_domain);
    __itt_region_end(test_domain, ID(2));
    __itt_task_end_ex(test_domain, NULL, __itt_get_timestamp());
    __itt_task_end_overlapped(test_domain, ID(1));
}

/* The pause hides an end and a begin, and leaves what looks like one long span of each kind. */
void scenario_pairs_across_a_pause(long unused)
{
    (void)unused;
    __itt_counter counter = __itt_counter_create("total", NULL);

    begin_each_kind("cut");
    __itt_counter_inc(counter);
    __itt_pause();
    end_each_kind();
    __itt_counter_inc_delta(counter, 10);
    begin_each_kind("hidden");
    __itt_resume();
    end_each_kind();
    __itt_counter_inc(counter);
    begin_each_kind("whole");
    end_each_kind();
}

static void *count_up(void *unused)
{
    for (int i = 0; i < 20000; i++)
        __itt_counter_inc_v3(test_domain, NAME("shared"));
    return unused;
}

void scenario_racing_counter(long threads)
{
    run_threads(threads, count_up);
}

static void load_method(const char *name, void *address)
{
    static LineNumberInfo lines[600];
    iJIT_Method_Load load = {
        iJIT_GetNewMethodID(), (char *)name, address, 600, 600, lines, 0, NULL, NULL};

    for (unsigned i = 0; i < 600; i++)
        lines[599 - i] = (LineNumberInfo){i + 1, 1000 + i};
    REQUIRE(iJIT_NotifyEvent(iJVM_EVENT_TYPE_METHOD_LOAD_FINISHED, &load));
}

/* Everything that a program may make anew for ever. Prints its peak memory in KiB. */
void scenario_churn(long rounds)
{
    __itt_counter counter = __itt_counter_create("rounds", NULL);
    char line[256];

    for (long i = 1; i <= rounds; i++) {
        void *object = (void *)(i * 64);
        __itt_id_create(test_domain, ID(i));
        __itt_task_begin_overlapped(test_domain, ID(i), __itt_null, NAME("request"));
        snprintf(line, sizeof(line), "request %ld", i);
        __itt_metadata_str_add(test_domain, ID(i), NAME("path"), line, 0);
        __itt_sync_create(object, "lock", NULL, 0);
        __itt_sync_prepare(object);
        __itt_sync_acquired(object);
        __itt_counter_inc(counter);
        if (i % 100 == 0)
            load_method(line, (void *)4096);
        __itt_task_end_overlapped(test_domain, ID(i));
    }

    FILE *status = fopen("/proc/self/status", "r");
    REQUIRE(status);
    while (fgets(line, sizeof(line), status)) {
        if (strncmp(line, "RssAnon:", 8) == 0)
            printf("%ld\n", strtol(line + 8, NULL, 10));
    }
    fclose(status);
}

static void use_inherited(__itt_counter counter, __itt_event event, __itt_track *track)
{
    __itt_counter_inc(counter);
    __itt_event_start(event);
    __itt_event_end(event);
    __itt_sync_prepare(&test_domain);
    __itt_sync_acquired(&test_domain);
    __itt_set_track(track);
    run_tasks(test_domain, "on the track", 1);
    __itt_set_track(NULL);
}

void scenario_objects_across_a_fork(long unused)
{
    (void)unused;
    __itt_counter counter = __itt_counter_create("inherited", NULL);
    __itt_event event = __itt_event_create("event", 5);
    __itt_track *track = __itt_track_create(NULL, NAME("track"), __itt_track_type_normal);

    __itt_sync_create(&test_domain, NULL, "lock", 0);
    use_inherited(counter, event, track);
    __itt_task_begin_ex(test_domain, NULL, __itt_get_timestamp(), __itt_null, __itt_null,
                        NAME("around the fork"));
    pid_t child = fork();
    if (child == 0) {
        run_tasks(test_domain, "in the child", 2);
        use_inherited(counter, event, track);
        exit(0);
    }
    REQUIRE(waitpid(child, NULL, 0) == child);
    __itt_task_end(test_domain);
}

/* TEST_PLUGIN names the module. */
void scenario_reload_plugin(long rounds)
{
    for (long i = 0; i < rounds; i++) {
        void *plugin = dlopen(getenv("TEST_PLUGIN"), RTLD_NOW);
        REQUIRE(plugin);
        const __itt_domain *(*make_objects)(void) = dlsym(plugin, "plugin_make_objects");
        REQUIRE(make_objects);
        const __itt_domain *domain = make_objects();
        REQUIRE(dlclose(plugin) == 0 && !dlopen(getenv("TEST_PLUGIN"), RTLD_NOW | RTLD_NOLOAD));

        __itt_clock_domain_reset();
        REQUIRE(strcmp(domain->nameA, "plugin") == 0);
        run_tasks(domain, "after dlclose", 1);
    }
}

void scenario_dropped_domains(long count)
{
    begin(test_domain, "around");
    for (long i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof(name), "noise %ld", i);
        __itt_domain *domain = __itt_domain_create(name);
        REQUIRE(!domain->flags);
        domain->flags = 1; /* As Intel's samples do. */
        run_tasks(domain, "dropped", 2);
        __itt_counter_inc(__itt_counter_create("dropped", name));
    }
    __itt_counter_inc(__itt_counter_create("kept", "test"));
    __itt_task_end(test_domain);
}

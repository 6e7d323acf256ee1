#include "runtime/runtime.h"

#include "runtime/arena.h"
#include "runtime/background.h"
#include "runtime/frame_deadline.h"
#include "runtime/gpu_module.h"
#include "runtime/listener.h"
#include "runtime/on_hitch.h"
#include "runtime/own_totals.h"
#include "runtime/process.h"
#include "runtime/ring_space.h"
#include "runtime/signs_of_life.h"
#include "runtime/system.h"
#include "runtime/thread_events.h"
#include "runtime/warning.h"
#include "util/guest.h"

#include <stdlib.h>
#include <string.h>

#define EXIT_LOCK_WAIT_S 1

static struct ittg_settings settings;
static struct ittg_command_route command; /* Its run_id is zero unless there is a run to join. */
static bool started;

/* Programs write over their environment to set their title. */
static const char *lasting_copy(const char *text)
{
    char *copy = text ? ittg_arena_allocate(strlen(text) + 1) : NULL;
    return copy ? memcpy(copy, text, strlen(text) + 1) : text;
}

static void read_settings(void)
{
    settings = ittg_default_settings;
    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        const struct ittg_option *option = &ittg_options[i];
        const char *text = secure_getenv(option->variable);
        if (text && *text && !option->parse(&settings, text))
            ittg_warning_print("%s=\"%s\": expected %s. Using the default.", option->variable, text,
                               option->valid_forms);
    }
    command = ittg_command_route_read();
    settings.domains = lasting_copy(settings.domains);
    settings.gpu_metrics = lasting_copy(settings.gpu_metrics);
}

static int open_capture(void)
{
    struct ittg_run_file *file = &ittg_process_file;
    struct ittg_run_request request = ittg_settings_request(&settings);
    request.run_id = command.run_id;
    request.command = command;
    request.identity = ittg_system_process_identity();

    int error = ittg_run_file_open(file, &request);
    if (error)
        return error;
    char notice[1024];
    if (ittg_run_file_notice(file, settings.output, notice, sizeof(notice)))
        ittg_warning_print("%s", notice);
    bool is_supervised = file->header->flags & ITTG_FILE_SUPERVISED;
    if (!is_supervised && (settings.sample_hz || settings.functions))
        ittg_warning_print(
            "ITT_TRACE_SAMPLE and ITT_TRACE_FUNCTIONS work only under `itt-trace record`. "
            "Recording without them.");
    else
        file->leaves_reserve = settings.functions;
    error = ittg_space_start() ?: ittg_background_start() ?: ittg_frame_deadline_start();
    error = error ?: ittg_own_totals_start(settings.causes && !is_supervised);
    ittg_signs_of_life_start(&settings);
    if (!error && ittg_process_is_ring())
        error = ittg_ring_space_start(file) ?: ittg_on_hitch_start(settings.hitch_ns);
    return error;
}

/* This does not run again in a forked child, which becomes a writer only at its first event. */
static void start(void)
{
    ITTG_AS_GUEST;
    if (!settings.output)
        read_settings();
    ittg_clock_choose(settings.monotonic_clock);
    ittg_thread_all_cold = ITTG_HAS_LISTENER;
    struct ittg_clock_pair_record first_pair = ittg_clock_read_pair();

    int error = ittg_process_start() ?: ittg_thread_start() ?: open_capture();
    error = error ?: ittg_definitions_start(&first_pair);
    if (error) {
        ittg_warning_print("cannot record to %s: %s. The program runs on.", settings.output,
                           ittg_run_file_error_text(error));
        ittg_command_socket_tell_of_failure(&command, error);
    } else {
        __atomic_store_n(&started, true, __ATOMIC_RELEASE);
    }
}

const struct ittg_settings *ittg_runtime_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (started)
        ittg_gpu_module_load(&settings);
    return started ? &settings : NULL;
}

bool ittg_runtime_records_api(const char *api)
{
    return ittg_settings_keep_api(&settings, api);
}

bool ittg_runtime_join(const char *path, uint64_t run)
{
    if (!settings.output) {
        settings = ittg_default_settings;
        settings.output = lasting_copy(path);
        command.run_id = run;
    }
    return ittg_runtime_start();
}

bool ittg_runtime_join_as_observer(const char *path, uint64_t run)
{
    if (!ittg_runtime_join(path, run))
        return false;
    ittg_define_record(&(struct ittg_record){.kind = ITTG_RECORD_OBSERVER});
    return true;
}

void ittg_runtime_use_reserve(void)
{
    ittg_process_may_use_reserve = true;
}

/* Everything stays usable afterwards, for other threads. */
static void finish(int status, void *unused)
{
    (void)status;
    (void)unused;
    if (!__atomic_load_n(&started, __ATOMIC_ACQUIRE) || ittg_thread_self() == &ittg_thread_busy)
        return;

    ittg_signs_of_life_note_exit();
    ittg_frame_deadline_finish();
    /* A signal handler may have called exit while its own thread held the lock. */
    if (!ittg_process_lock_within(EXIT_LOCK_WAIT_S))
        return;
    ittg_thread_seal_locked(ittg_thread_self());
    ittg_definitions_finish_locked();
    ittg_process_unlock();
}

/* A preload's destructors come before those of the libraries that use it. A handler that is added
 * now runs after them all. */
__attribute__((destructor)) static void finish_last(void)
{
    if (on_exit(finish, NULL) != 0)
        finish(0, NULL);
}

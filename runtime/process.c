#include "runtime/process.h"

#include "runtime/clock.h"
#include "runtime/definitions.h"
#include "runtime/guest.h"
#include "runtime/runtime.h"
#include "runtime/system.h"
#include "runtime/thread.h"

#include <stdlib.h>

#define EXIT_LOCK_WAIT_S 1

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ittg_settings settings;
static struct ittg_run_file file;
static bool started;

struct ittg_run_file *ittg_process_file(void)
{
    return &file;
}

void ittg_process_lock(void)
{
    pthread_mutex_lock(&lock);
}

void ittg_process_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

bool ittg_process_try_lock(void)
{
    return pthread_mutex_trylock(&lock) == 0;
}

bool ittg_process_has_stopped(void)
{
    return __atomic_load_n(&file.header->stop_reason, __ATOMIC_RELAXED) != ITTG_STOP_NONE;
}

void ittg_process_stop(int error)
{
    uint32_t running = ITTG_STOP_NONE;
    uint32_t reason = error == EOVERFLOW ? ITTG_STOP_SIZE_LIMIT : ITTG_STOP_ERROR;
    if (!__atomic_compare_exchange_n(&file.header->stop_reason, &running, reason, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    if (reason == ITTG_STOP_ERROR)
        __atomic_store_n(&file.header->stop_errno, (uint32_t)error, __ATOMIC_RELAXED);
    ittg_warn("stopped recording to %s: %s. The program runs on.", file.path,
              ittg_run_file_error_text(error));
}

static void before_fork(void)
{
    ittg_process_lock();
    ittg_space_before_fork();
}

static void after_fork_in_parent(void)
{
    ittg_space_after_fork(false);
    ittg_process_unlock();
}

/* The child becomes a writer only at its first event: most children just exec. */
static void after_fork_in_child(void)
{
    ITTG_AS_GUEST;
    ittg_space_after_fork(true);
    ittg_definitions_forget_writer();
    ittg_thread_forget_all();
    ittg_process_unlock();
}

static void read_settings(void)
{
    settings = ittg_default_settings;
    for (size_t i = 0; i < ITTG_OPTION_COUNT; i++) {
        const struct ittg_option *option = &ittg_options[i];
        const char *text = secure_getenv(option->variable);
        if (text && *text && !option->parse(&settings, text))
            ittg_warn("%s=\"%s\": expected %s. Using the default.", option->variable, text,
                      option->valid_forms);
    }
}

static void start(void)
{
    ITTG_AS_GUEST;
    read_settings();
    ittg_clock_choose(settings.monotonic_clock);
    struct ittg_clock_pair_record first_pair = ittg_clock_read_pair();

    const char *run_id = secure_getenv(ITTG_RUN_ID_VARIABLE);
    struct ittg_run_request request = {
        .path = settings.output,
        .size_limit = settings.max_size,
        .run_id = run_id ? strtoull(run_id, NULL, 16) : 0,
        .identity = ittg_process_identity(),
    };
    int error = ittg_thread_start();
    if (!error)
        error = ittg_run_file_open(&file, &request);
    if (!error)
        error = pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    if (error) {
        ittg_warn("cannot record to %s: %s. The program runs on.", settings.output,
                  ittg_run_file_error_text(error));
        return;
    }
    if (file.diverted)
        ittg_warn("another run is writing %s, so this one goes to %s", settings.output, file.path);

    ittg_space_start(&file);
    ittg_definitions_start(&first_pair);
    __atomic_store_n(&started, true, __ATOMIC_RELEASE);
}

const struct ittg_settings *ittg_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    return started ? &settings : NULL;
}

/* Everything stays usable afterwards, for other threads and for later destructors. */
__attribute__((destructor)) static void finish(void)
{
    if (!__atomic_load_n(&started, __ATOMIC_ACQUIRE) || ittg_thread_is_busy())
        return;

    /* A signal handler may have called exit while its own thread held the lock. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_LOCK_WAIT_S;
    if (pthread_mutex_timedlock(&lock, &deadline) != 0)
        return;
    ittg_thread_seal_locked();
    ittg_definitions_finish_locked();
    ittg_process_unlock();
}

#include "runtime/process.h"

#include "runtime/apart.h"
#include "runtime/arena.h"
#include "runtime/clock.h"
#include "runtime/definitions.h"
#include "runtime/gpu_module.h"
#include "runtime/hitches.h"
#include "runtime/observer.h"
#include "runtime/runtime.h"
#include "runtime/slots.h"
#include "runtime/system.h"
#include "runtime/thread_life.h"
#include "runtime/warning.h"
#include "util/guest.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXIT_LOCK_WAIT_S 1

static pthread_mutex_t *lock;
static struct ittg_settings settings;
static uint64_t run_id; /* Of the run to join, or zero. */
static bool started, uses_reserve;

struct ittg_run_file ittg_process_file;
__thread volatile bool ittg_holds_process_lock;

void ittg_process_lock(void)
{
    ittg_holds_process_lock = true;
    pthread_mutex_lock(lock);
}

void ittg_process_unlock(void)
{
    pthread_mutex_unlock(lock);
    ittg_holds_process_lock = false;
}

bool ittg_process_try_lock(void)
{
    return pthread_mutex_trylock(lock) == 0;
}

bool ittg_process_has_stopped(void)
{
    uint32_t reason = __atomic_load_n(&ittg_process_file.header->stop_reason, __ATOMIC_RELAXED);
    return reason != ITTG_STOP_NONE && !(reason == ITTG_STOP_SIZE_LIMIT && uses_reserve);
}

void ittg_use_reserve(void)
{
    uses_reserve = true;
}

struct claim {
    size_t least, wanted;
    struct ittg_file_range *range;
    int error;
};

static void make_claim(void *data)
{
    struct claim *claim = data;
    claim->error =
        ittg_run_file_claim(&ittg_process_file, claim->least, claim->wanted, claim->range);
}

/* False if the file cannot be opened afresh: it has been renamed, or the program has changed user.
 */
__attribute__((noinline)) /* Its large frame stays off the program's stacks. */
static bool
make_claim_apart(struct claim *claim)
{
    struct ittg_run_file reopened = ittg_process_file;
    reopened.descriptor = -1;
    claim->error = ittg_run_file_claim(&reopened, claim->least, claim->wanted, claim->range);
    return reopened.descriptor >= 0 && close(reopened.descriptor) == 0;
}

int ittg_process_claim(size_t least, size_t wanted, struct ittg_file_range *range)
{
    struct claim claim = {.least = least, .wanted = wanted, .range = range};
    if (!ittg_is_apart() || ittg_has_entered_sandbox() || !make_claim_apart(&claim))
        ittg_run_errand(make_claim, &claim);
    return claim.error;
}

void ittg_process_stop(int error)
{
    uint32_t running = ITTG_STOP_NONE;
    uint32_t reason = error == EOVERFLOW ? ITTG_STOP_SIZE_LIMIT : ITTG_STOP_ERROR;
    if (!__atomic_compare_exchange_n(&ittg_process_file.header->stop_reason, &running, reason,
                                     false, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        return;
    if (reason == ITTG_STOP_ERROR)
        __atomic_store_n(&ittg_process_file.header->stop_errno, (uint32_t)error, __ATOMIC_RELAXED);
    ittg_warning_print("stopped recording to %s: %s. The program runs on.", ittg_process_file.path,
                       error == ENOENT ? "it was removed" : ittg_run_file_error_text(error));
}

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
    run_id = strtoull(secure_getenv(ITTG_RUN_ID_VARIABLE) ?: "0", NULL, 16);
    settings.domains = lasting_copy(settings.domains);
    settings.gpu_metrics = lasting_copy(settings.gpu_metrics);
}

static int open_capture(void)
{
    struct ittg_run_file *file = &ittg_process_file;
    struct ittg_run_request request = ittg_settings_request(&settings);
    request.run_id = run_id;
    request.identity = ittg_process_identity();

    int error = ittg_run_file_open(file, &request);
    char surprise[1024];
    if (!error && ittg_run_file_surprise(file, settings.output, surprise, sizeof(surprise)))
        ittg_warning_print("%s", surprise);
    if (!error && !(file->header->flags & ITTG_FILE_SUPERVISED) &&
        (settings.sample_hz || settings.functions))
        ittg_warning_print(
            "ITT_TRACE_SAMPLE and ITT_TRACE_FUNCTIONS work only under `itt-trace record`. "
            "Recording without them.");
    else if (!error)
        file->leaves_reserve = settings.functions;
    if (!error)
        error = ittg_space_start();
    if (!error && ittg_process_is_ring())
        error = ittg_slots_start(file) ?: ittg_hitches_start(settings.hitch_ns);
    return error;
}

/* A forked child becomes a writer only at its first event: most children just exec. */
static void start(void)
{
    ITTG_AS_GUEST;
    if (!settings.output)
        read_settings();
    ittg_clock_choose(settings.monotonic_clock);
    ittg_threads_cold = ITTG_IS_OBSERVED;
    struct ittg_clock_pair_record first_pair = ittg_clock_read_pair();

    lock = ittg_arena_allocate_unforked(sizeof(*lock));
    int error = lock ? pthread_atfork(NULL, NULL, ittg_arena_wipe_unforked) : ENOMEM;
    if (!error)
        error = ittg_thread_start();
    if (!error)
        error = open_capture();
    if (!error)
        error = ittg_definitions_start(&first_pair);
    if (error)
        ittg_warning_print("cannot record to %s: %s. The program runs on.", settings.output,
                           ittg_run_file_error_text(error));
    else
        __atomic_store_n(&started, true, __ATOMIC_RELEASE);
}

const struct ittg_settings *ittg_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (started)
        ittg_gpu_module_load(&settings);
    return started ? &settings : NULL;
}

bool ittg_records_api(const char *api)
{
    return ittg_settings_keep_api(&settings, api);
}

bool ittg_start_beside(const char *path, uint64_t run)
{
    if (!settings.output) {
        settings = ittg_default_settings;
        settings.output = lasting_copy(path);
        run_id = run;
    }
    return ittg_start();
}

bool ittg_start_observing(const char *path, uint64_t run)
{
    if (!ittg_start_beside(path, run))
        return false;
    ittg_define(&(struct ittg_record){.kind = ITTG_RECORD_OBSERVER});
    return true;
}

/* Everything stays usable afterwards, for other threads and for later destructors. */
__attribute__((destructor)) static void finish(void)
{
    if (!__atomic_load_n(&started, __ATOMIC_ACQUIRE) || ittg_self() == &ittg_busy_thread)
        return;

    /* A signal handler may have called exit while its own thread held the lock. */
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += EXIT_LOCK_WAIT_S;
    if (pthread_mutex_timedlock(lock, &deadline) != 0)
        return;
    ittg_holds_process_lock = true;
    ittg_thread_seal_locked();
    ittg_definitions_finish_locked();
    ittg_process_unlock();
}

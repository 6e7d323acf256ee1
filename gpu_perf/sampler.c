#include "gpu_perf/sampler.h"

#include "capture/format.h"
#include "gpu_perf/descriptor.h"
#include "gpu_perf/drm_clients.h"
#include "gpu_perf/kernel_file.h"
#include "gpu_perf/oa_unit.h"
#include "runtime/fd_table.h"
#include "runtime/thread_poll.h"
#include "util/time.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#define MS INT64_C(1000000)

/* The GPU takes the samples, so waking seldom loses none. */
#define WAKE_INTERVAL_NS (50 * MS)
#define WAKES_PER_FDINFO 2
#define CLAIM_INTERVAL_NS (100 * MS)

/* Programs tend to open the GPU early, and a search reads the link of every descriptor. */
#define LONGEST_SEARCH_INTERVAL_NS (1000 * MS)

/* Stopping times out only if the program calls exit while it holds a lock of the recorder's. */
#define LONGEST_STOP_S 5

/* proc(5): in stat, the state follows the name, and num_threads is 17 fields on. */
#define FIELDS_FROM_STATE_TO_THREADS 17

#define DESCRIPTORS 3

struct ittg_gpu_sampler {
    struct ittg_gpu_sampling sampling;
    struct ittg_drm_devices devices;
    struct ittg_drm_clients clients;
    pthread_t thread;
    sem_t stop;

    int descriptors[DESCRIPTORS]; /* These were opened before the thread started. */
    sem_t has_descriptors;
    pthread_t outer_thread;
    bool is_apart;

    bool has_claim;
    bool is_writing;
    struct ittg_pauses pauses;
    int64_t started_ns;
    int64_t next_search_ns;

    bool awaits_choice; /* There are several OA units, and the program has yet to use one. */
    const struct ittg_drm_device *sampled;
    struct ittg_oa_unit *unit; /* NULL unless it is running. */
    struct ittg_metric_tracks tracks;
};

static bool can_write(struct ittg_gpu_sampler *sampler)
{
    sampler->is_writing = sampler->is_writing || sampler->sampling.start_writing();
    return sampler->is_writing;
}

__attribute__((format(printf, 2, 3))) static void tell(struct ittg_gpu_sampler *sampler,
                                                       const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);

    sampler->sampling.warn(text);
    if (can_write(sampler))
        ittg_define_note(text);
}

static void refuse(struct ittg_gpu_sampler *sampler, const char *cause)
{
    tell(sampler, "No Intel GPU counters: %s", cause);
}

static void take_interval(void *context, const struct ittg_oa_interval *interval)
{
    struct ittg_gpu_sampler *sampler = context;

    if (ittg_pauses_cover(&sampler->pauses, interval->begin_ns, interval->end_ns))
        ittg_metric_tracks_close(&sampler->tracks);
    else
        ittg_metric_tracks_put(&sampler->tracks, interval);
}

static void start_unit(struct ittg_gpu_sampler *sampler, const struct ittg_drm_device *device)
{
    struct ittg_oa_request request = {sampler->sampling.set, sampler->sampling.period_ns,
                                      take_interval, sampler};
    struct ittg_problem problem;
    char domain[64];

    if (request.period_ns > ITTG_LONGEST_GPU_PERIOD_NS) {
        request.period_ns = ITTG_LONGEST_GPU_PERIOD_NS;
        tell(sampler, "Intel GPU counters are sampled every 5 s, which is the longest period.");
    }
    struct ittg_oa_unit *unit = ittg_oa_unit_open(device, &problem);
    if (!unit || !ittg_oa_unit_start(unit, &request, &problem)) {
        refuse(sampler, problem.text);
    } else if (can_write(sampler)) {
        snprintf(domain, sizeof(domain), ITTG_WHOLE_GPU_DOMAIN " (%s)", device->card);
        ittg_metric_tracks_define(&sampler->tracks, domain, &unit->metrics, unit->set);
        sampler->sampled = device;
        __atomic_store_n(&sampler->unit, unit, __ATOMIC_RELEASE);
        return;
    }
    ittg_oa_unit_close(unit);
}

/* `problem` is NULL if all went well. */
static void stop_unit(struct ittg_gpu_sampler *sampler, const struct ittg_problem *problem)
{
    struct ittg_oa_unit *unit = __atomic_exchange_n(&sampler->unit, NULL, __ATOMIC_ACQ_REL);
    struct ittg_problem gaps;

    ittg_oa_decoder_break(&unit->decoder);
    ittg_metric_tracks_close(&sampler->tracks);
    if (problem)
        tell(sampler, "Intel GPU counters stopped early: %s", problem->text);
    else if (!unit->decoder.longest_step_ticks)
        refuse(sampler, "the stream opened, but gave no reports. Try `itt-trace doctor "
                        "--self-check`, and a newer kernel.");
    else if (!sampler->tracks.intervals)
        refuse(sampler, "the recording was paused or over for as long as they were sampled. Resume "
                        "it, or give it a longer --duration.");
    if (ittg_oa_decoder_describe_gaps(&unit->decoder, &gaps))
        tell(sampler, "%s", gaps.text);
    ittg_oa_unit_close(unit);
}

static void choose_unit(struct ittg_gpu_sampler *sampler)
{
    struct ittg_problem problem;
    size_t count = ittg_oa_count_units(&sampler->devices, &problem);
    const struct ittg_drm_device *device = sampler->devices.each;

    sampler->awaits_choice = count > 1;
    if (count == 0) {
        refuse(sampler, problem.text);
    } else if (count == 1) {
        while (!ittg_drm_device_is_i915(device))
            device++;
        start_unit(sampler, device);
    }
}

static void sample_clients(struct ittg_gpu_sampler *sampler)
{
    struct ittg_drm_clients *clients = &sampler->clients;
    bool had_problem = *clients->problem.text;
    int64_t now_ns = (int64_t)ittg_monotonic_ns();

    if (ittg_drm_clients_begin_round(clients, now_ns) || now_ns >= sampler->next_search_ns) {
        int64_t interval_ns = (now_ns - sampler->started_ns) / 4;
        ittg_drm_clients_search(clients, sampler->sampling.is_in_program);
        sampler->next_search_ns =
            now_ns +
            (interval_ns < LONGEST_SEARCH_INTERVAL_NS ? interval_ns : LONGEST_SEARCH_INTERVAL_NS);
    }
    if (!clients->first || !can_write(sampler))
        return;
    ittg_drm_clients_sample(clients, &sampler->pauses);
    if (!had_problem && *clients->problem.text)
        tell(sampler, "%s", clients->problem.text);

    const struct ittg_drm_device *busiest = ittg_drm_clients_busiest(clients);
    if (sampler->awaits_choice && busiest && ittg_drm_device_is_i915(busiest)) {
        sampler->awaits_choice = false;
        start_unit(sampler, busiest);
    }
}

/* A program may end by ending its last thread, and ours must not keep it alive. */
static bool is_last_thread(const struct ittg_gpu_sampler *sampler)
{
    int own_threads = pthread_equal(pthread_self(), sampler->outer_thread) ? 1 : 2;
    char status[512];
    ittg_kernel_file_read("/proc/self/stat", status, sizeof(status));
    const char *field = strrchr(status, ')');
    if (!field || strncmp(field, ") Z", strlen(") Z")) != 0)
        return false;

    for (int i = 0; field && i <= FIELDS_FROM_STATE_TO_THREADS; i++)
        field = strchr(field + 1, ' ');
    return field && strtol(field, NULL, 10) <= 1 + own_threads; /* The dead main thread counts. */
}

/* An open stream keeps the GPU awake, and other profilers out. */
static bool has_ended_for_good(const struct ittg_gpu_sampler *sampler)
{
    return sampler->is_writing && ittg_run_has_finished();
}

static bool wait_to_go_on(struct ittg_gpu_sampler *sampler, int64_t wait_ns)
{
    uint64_t wake_ns = ittg_monotonic_ns() + (uint64_t)wait_ns;
    struct timespec wake = {(time_t)(wake_ns / (1000 * MS)), (long)(wake_ns % (1000 * MS))};

    return sem_clockwait(&sampler->stop, CLOCK_MONOTONIC, &wake) != 0;
}

static bool try_to_begin(struct ittg_gpu_sampler *sampler)
{
    sampler->has_claim = !sampler->sampling.claim || sampler->sampling.claim();
    if (!sampler->has_claim)
        return false;

    sampler->started_ns = (int64_t)ittg_monotonic_ns();
    if (sampler->sampling.set)
        choose_unit(sampler);
    return true;
}

/* The process that samples may be a launcher, which ends before its game. It is false if we end
 * first. */
static bool wait_for_claim(struct ittg_gpu_sampler *sampler)
{
    while (!sampler->has_claim && !try_to_begin(sampler)) {
        if (ittg_run_has_finished() || is_last_thread(sampler) ||
            !wait_to_go_on(sampler, CLAIM_INTERVAL_NS))
            return false;
    }
    return true;
}

static void finish(struct ittg_gpu_sampler *sampler)
{
    const struct ittg_drm_device *busiest = ittg_drm_clients_busiest(&sampler->clients);
    struct ittg_problem problem;

    if (sampler->unit)
        stop_unit(sampler, ittg_oa_unit_drain(sampler->unit, &problem) ? NULL : &problem);
    ittg_drm_clients_close(&sampler->clients);

    if (sampler->awaits_choice)
        refuse(sampler, "there are several Intel GPUs, and the program was not seen to use any. "
                        "Telling which it uses takes Linux 5.19 or later.");
    else if (sampler->sampled && busiest && busiest != sampler->sampled)
        tell(sampler, "Intel GPU counters are of %s, but the program ran mostly on %s (%s).",
             sampler->sampled->card, busiest->card, busiest->driver);
}

static void sample(void *data)
{
    struct ittg_gpu_sampler *sampler = data;
    struct ittg_problem problem;

    sampler->is_apart = ittg_fd_table_is_private();
    sem_post(&sampler->has_descriptors);
    if (!wait_for_claim(sampler))
        return;
    for (unsigned wakes = 0; !has_ended_for_good(sampler); wakes++) {
        if (sampler->unit && !ittg_oa_unit_read(sampler->unit, &problem))
            stop_unit(sampler, &problem);
        if (!sampler->unit || wakes % WAKES_PER_FDINFO == 0) {
            sample_clients(sampler);
            if (sampler->sampling.is_in_program && is_last_thread(sampler))
                break;
        }
        if (!wait_to_go_on(sampler, WAKE_INTERVAL_NS * (sampler->unit ? 1 : WAKES_PER_FDINFO)))
            break;
    }
    if (has_ended_for_good(sampler) && sampler->clients.first)
        ittg_drm_clients_sample(&sampler->clients, &sampler->pauses);
    finish(sampler);
}

static void *run(void *data)
{
    struct ittg_gpu_sampler *sampler = data;

    sampler->outer_thread = pthread_self();
    pthread_setname_np(pthread_self(), ITTG_GPU_THREAD_NAME);
    if (sampler->sampling.is_in_program)
        ittg_fd_table_run_private(sample, sampler, sampler->descriptors, DESCRIPTORS);
    else
        sample(sampler);
    return NULL;
}

/* Returns an errno value. The program's signals must not come to our thread. */
static int start_thread(struct ittg_gpu_sampler *sampler)
{
    sigset_t all, before;

    sampler->descriptors[0] = sampler->sampling.claim_descriptor;
    sampler->descriptors[1] = sampler->unit ? sampler->unit->node : -1;
    sampler->descriptors[2] = sampler->unit ? sampler->unit->stream : -1;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int error = pthread_create(&sampler->thread, NULL, run, sampler);
    /* The program must not go on while the descriptors are still in its table. */
    while (!error && sem_wait(&sampler->has_descriptors) != 0)
        continue;
    for (size_t i = 0; sampler->is_apart && i < DESCRIPTORS; i++)
        ittg_descriptor_close(&sampler->descriptors[i]);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

struct ittg_gpu_sampler *ittg_gpu_sampler_start(const struct ittg_gpu_sampling *sampling)
{
    struct ittg_gpu_sampler *sampler = calloc(1, sizeof(*sampler));
    if (!sampler)
        return NULL;

    sampler->sampling = *sampling;
    sampler->clients.devices = &sampler->devices;
    sem_init(&sampler->stop, false, 0);
    sem_init(&sampler->has_descriptors, false, 0);
    ittg_drm_devices_find(&sampler->devices);
    try_to_begin(sampler);

    if (sampler->devices.count) {
        int error = start_thread(sampler);
        if (!error)
            return sampler;
        tell(sampler, "The GPU is not sampled: no thread can be started (%s).", strerror(error));
    }
    ittg_oa_unit_close(sampler->unit);
    free(sampler);
    return NULL;
}

void ittg_gpu_sampler_stop(struct ittg_gpu_sampler *sampler)
{
    struct timespec deadline;

    if (!sampler)
        return;
    sem_post(&sampler->stop);
    clock_gettime(CLOCK_MONOTONIC, &deadline);
    deadline.tv_sec += LONGEST_STOP_S;
    int error = sampler->sampling.is_in_program
                    ? pthread_clockjoin_np(sampler->thread, NULL, CLOCK_MONOTONIC, &deadline)
                    : pthread_join(sampler->thread, NULL);
    if (!error)
        free(sampler);
}

void ittg_gpu_sampler_close_descriptors(struct ittg_gpu_sampler *sampler)
{
    if (sampler && sampler->unit) {
        ittg_descriptor_close(&sampler->unit->stream);
        ittg_descriptor_close(&sampler->unit->node);
    }
}

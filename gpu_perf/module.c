#include "runtime/gpu_module.h"

#include "gpu_perf/descriptor.h"
#include "gpu_perf/sampler.h"
#include "runtime/warning.h"
#include "util/guest.h"

/* A write lock on this byte of the capture makes a process the one sampler of its run. */
#define SAMPLER_BYTE (ITTG_LIVE_BYTE + 1)

static struct ittg_gpu_sampler *sampler;
static int claim = -1;

/* The kernel lifts the lock however the process ends, so that another can take over. */
static bool claim_run(void)
{
    struct flock lock = {.l_type = F_WRLCK, .l_start = SAMPLER_BYTE, .l_len = 1};

    if (claim >= 0 && !ittg_descriptor_is_ours(claim))
        return false; /* The program has closed it. */
    /* With no locks, the kernel still allows only one stream. */
    return claim < 0 || fcntl(claim, F_OFD_SETLK, &lock) == 0 ||
           (errno != EAGAIN && errno != EACCES);
}

static void drop_sampler_in_child(void)
{
    int error = errno;

    ittg_gpu_sampler_close_descriptors(sampler);
    ittg_descriptor_close(&claim);
    sampler = NULL;
    errno = error;
}

static bool is_writing_already(void)
{
    return true;
}

static void warn(const char *text)
{
    ittg_warning_print("%s", text);
}

void ittg_gpu_module_start(const struct ittg_settings *settings, const char *capture)
{
    if (pthread_atfork(NULL, NULL, drop_sampler_in_child) != 0)
        return;
    claim = ittg_descriptor_mark(open(capture, O_RDWR | O_CLOEXEC));
    sampler = ittg_gpu_sampler_start(&(struct ittg_gpu_sampling){
        .set = settings->gpu_metrics,
        .period_ns = settings->gpu_period_ns,
        .is_in_program = true,
        .claim_descriptor = claim,
        .claim = claim_run,
        .start_writing = is_writing_already,
        .warn = warn,
    });
}

/* The runtime finishes only after every destructor. */
__attribute__((destructor)) static void stop(void)
{
    ITTG_AS_GUEST;
    ittg_gpu_sampler_stop(__atomic_exchange_n(&sampler, NULL, __ATOMIC_ACQ_REL));
}

#include "gpu_perf/oa_errors.h"
#include "gpu_perf/kernel_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* libc has no name or text for the kernel's own ENOTSUPP. */
#define KERNEL_ENOTSUPP 524

#define PARANOID_TEXT                                                                          \
    "the kernel lets only privileged processes sample the whole GPU. Run `sudo sysctl "        \
    "dev.i915.perf_stream_paranoid=0`, which lets every user do so until the next boot and "   \
    "changes nothing else; or give one run of `itt-trace record` CAP_PERFMON, as counters.md " \
    "shows."
#define NO_OA_TEXT                                                                               \
    "the kernel has no OA support for this GPU. That takes Haswell or later, and a kernel that " \
    "is newer than the GPU."

/* Returns `otherwise` if the file cannot be read. */
static uint64_t read_sysctl(const char *path, uint64_t otherwise)
{
    char text[32];
    return ittg_kernel_file_read(path, text, sizeof(text)) ? strtoull(text, NULL, 10) : otherwise;
}

/* Too high a rate and a lack of privilege share EACCES, and the user must not be sent to a sysctl
 * that is already set. */
static void explain_denial(uint64_t report_period_ns, struct ittg_problem *problem)
{
    uint64_t limit_hz = read_sysctl("/proc/sys/dev/i915/oa_max_sample_rate", UINT64_MAX);
    uint64_t rate_hz = report_period_ns ? 1000000000 / report_period_ns : 0;

    if (rate_hz > limit_hz)
        ittg_problem_set(problem,
                         "%" PRIu64 " reports a second is above the kernel's limit of %" PRIu64
                         ". Choose a longer --gpu-period, or raise the sysctl "
                         "dev.i915.oa_max_sample_rate.",
                         rate_hz, limit_hz);
    else if (read_sysctl("/proc/sys/dev/i915/perf_stream_paranoid", 1))
        ittg_problem_set(problem, PARANOID_TEXT);
    else
        ittg_problem_set(problem, "access was denied, although dev.i915.perf_stream_paranoid is 0. "
                                  "Look for a sandbox or a security module that forbids it.");
}

void ittg_oa_explain_config_error(const char *card, const char *set, int error,
                                  struct ittg_problem *problem)
{
    if (error == EACCES)
        explain_denial(0, problem);
    else if (error == KERNEL_ENOTSUPP || error == ENODEV)
        ittg_problem_set(problem, NO_OA_TEXT);
    else if (error == EADDRINUSE)
        ittg_problem_set(problem,
                         "the kernel has the set %s already, but its id is not in "
                         "/sys/class/drm/%s/metrics. In a container, mount /sys.",
                         set, card);
    else if (error == EINVAL)
        ittg_problem_set(problem,
                         "the kernel does not allow the registers of the set %s. Try another "
                         "set, or a newer kernel.",
                         set);
    else
        ittg_problem_set(problem, "the set %s cannot be loaded: %s. See `dmesg`.", set,
                         strerror(error));
}

void ittg_oa_explain_open_error(const char *set, uint64_t report_period_ns, int error,
                                struct ittg_problem *problem)
{
    if (error == EACCES)
        explain_denial(report_period_ns, problem);
    else if (error == KERNEL_ENOTSUPP || error == ENODEV)
        ittg_problem_set(problem, NO_OA_TEXT);
    else if (error == EBUSY)
        ittg_problem_set(problem, "another profiler is using the GPU's counters, and there "
                                  "can be only one. Stop it, and try again.");
    else if (error == EINVAL || error == ENOENT)
        ittg_problem_set(problem,
                         "the kernel rejected the stream's parameters for the set %s (%s). "
                         "It may be too old for this GPU: try a newer kernel.",
                         set, strerror(error));
    else
        ittg_problem_set(problem, "the stream cannot be opened: %s. See `dmesg`.", strerror(error));
}

void ittg_oa_explain_read_error(int error, struct ittg_problem *problem)
{
    if (error == EIO)
        ittg_problem_set(problem, "the kernel disabled the stream, or found its buffer "
                                  "corrupt. See `dmesg`, and record again.");
    else if (error == ENOSPC)
        ittg_problem_set(problem, "the kernel has a record that is too large to read. It may "
                                  "be newer than this itt-trace knows: try a later release.");
    else if (error == EBADF)
        ittg_problem_set(problem, "the program closed the sampler's descriptors. Use "
                                  "`itt-trace record`, which samples from outside it.");
    else
        ittg_problem_set(problem, "the stream cannot be read: %s. See `dmesg`.", strerror(error));
}

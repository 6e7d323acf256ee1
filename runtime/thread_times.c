#include "runtime/thread_times.h"

#include "runtime/system.h"
#include "runtime/thread_events.h"
#include "runtime/thread_poll.h"
#include "util/fd.h"
#include "util/guest.h"

#include <sys/stat.h>

/* The time spent queued is in a file, which costs many times as much as the clock. It cannot
 * have grown by more than the time off the CPU, so it is read only once that is this much. */
#define REREAD_AFTER_OFF_CPU_NS 1000000

/* The system calls take less than this by themselves. */
#define READING_NS 100000

#define QUEUE_FILE "/proc/thread-self/schedstat"

/* With cold caches, opening the file costs more than all else in a frame, so the first few threads
 * keep it open. None closes it, as the number may be the program's by then. */
#define MAX_KEPT_FILES 4u

struct kept_file {
    uint32_t tid; /* This is zero if there is no file. A forked child has its parent's. */
    int descriptor;
    dev_t device;
    ino_t inode;
};

static __thread struct {
    struct kept_file file;
    uint64_t due_ns;
    uint64_t off_cpu_ns; /* This is from the last reading of the file. Only differences count. */
    uint64_t queued_ns;
} last __attribute__((tls_model("initial-exec")));

/* Two readings may come together after a quiet time, so that a short frame has both its edges. */
static bool is_due(uint64_t now_ns)
{
    if (now_ns < last.due_ns)
        return false;
    bool was_quiet = now_ns - last.due_ns > ITTG_THREAD_TIMES_PERIOD_NS;
    last.due_ns = was_quiet ? now_ns : last.due_ns + ITTG_THREAD_TIMES_PERIOD_NS;
    return true;
}

static bool is_still_open(const struct kept_file *file)
{
    struct stat status;
    return file->tid == ittg_thread_self()->stream.tid && fstat(file->descriptor, &status) == 0 &&
           status.st_dev == file->device && status.st_ino == file->inode;
}

static bool keep_open(struct kept_file *file)
{
    static uint32_t count;
    struct stat status;

    file->tid = 0;
    if (__atomic_load_n(&count, __ATOMIC_RELAXED) >= MAX_KEPT_FILES ||
        __atomic_fetch_add(&count, 1, __ATOMIC_RELAXED) >= MAX_KEPT_FILES)
        return false;
    int descriptor = ittg_fd_move_high(open(QUEUE_FILE, O_RDONLY | O_CLOEXEC));
    if (descriptor >= 0 && fstat(descriptor, &status) == 0)
        *file = (struct kept_file){ittg_thread_self()->stream.tid, descriptor, status.st_dev,
                                   status.st_ino};
    return file->tid;
}

static void read_queue_file(char *text, size_t size)
{
    if (is_still_open(&last.file) || keep_open(&last.file))
        ittg_thread_file_reread(last.file.descriptor, text, size);
    else
        ittg_system_read_file(QUEUE_FILE, text, size);
}

/* Returns the total at `edge_ns`. */
static uint64_t read_queued_ns(uint64_t edge_ns)
{
    struct ittg_schedstat totals;
    char text[64];

    read_queue_file(text, sizeof(text));
    if (!ittg_schedstat_parse(text, &totals))
        return ITTG_QUEUED_UNKNOWN;

    /* Reading the CPU clock can end the thread's turn. That wait belongs to the next frame. */
    uint64_t since_ns = ittg_monotonic_ns() - edge_ns, queued_ns = totals.queued_ns;
    return since_ns > READING_NS && since_ns < queued_ns ? queued_ns - since_ns : queued_ns;
}

void ittg_thread_times_note(uint64_t ticks, uint64_t now_ns)
{
    if (!is_due(now_ns))
        return;

    ITTG_AS_GUEST;
    struct timespec running;
    if (clock_gettime(CLOCK_THREAD_CPUTIME_ID, &running) != 0)
        return;
    struct ittg_thread_times_record times = {
        .ticks = ticks,
        .running_ns = (uint64_t)running.tv_sec * 1000000000 + (uint64_t)running.tv_nsec,
    };
    uint64_t off_cpu_ns = now_ns - times.running_ns;
    if (last.queued_ns != ITTG_QUEUED_UNKNOWN &&
        (int64_t)(off_cpu_ns - last.off_cpu_ns) > REREAD_AFTER_OFF_CPU_NS) {
        last.off_cpu_ns = off_cpu_ns;
        last.queued_ns = read_queued_ns(now_ns);
    }
    times.queued_ns = last.queued_ns;
    ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_THREAD_TIMES, times), 0, 0);
}

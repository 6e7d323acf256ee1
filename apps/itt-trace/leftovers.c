#include "apps/itt-trace/leftovers.h"

#include "apps/itt-trace/child_process.h"
#include "apps/itt-trace/commands.h"
#include "capture/control.h"
#include "cpu_perf/host/pid_map.h"
#include "cpu_perf/host/watcher/watched_process.h"
#include "symbols/mapped_range.h"
#include "util/time.h"

#include <string.h>
#include <unistd.h>

#define MS UINT64_C(1000000)
#define LOOK_PERIOD_NS (250 * MS)

/* A game that has yet to draw is loading, so it works. A daemon rests, and if it does not, it still
 * never draws. */
#define LONGEST_REST_NS (2000 * MS)
#define LONGEST_LOADING_NS (60000 * MS)
#define LEAST_WORK_NS (LOOK_PERIOD_NS / 50)

/* Ctrl-C reaches the game too, and its last events are worth this long. */
#define STOPPING_NS (500 * MS)

struct leftovers {
    const struct ittg_run_file *file;
    uint64_t frames, cpu_ns; /* At the last look. */
    uint64_t drew_ns, worked_ns;
    bool has_drawn; /* Since the program's exit. */
};

static GArray *list_descendants(void)
{
    GArray *pids = g_array_new(false, false, sizeof(pid_t));

    g_array_append_val(pids, (pid_t){getpid()});
    for (guint i = 0; i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);
        g_autoptr(GDir) threads = g_dir_open(path, 0, NULL);
        for (const char *tid; threads && (tid = g_dir_read_name(threads));)
            ittg_thread_list_children(pid, (pid_t)strtol(tid, NULL, 10), pids);
    }
    return g_array_remove_index(pids, 0);
}

static uint64_t cpu_ns_of(pid_t pid)
{
    struct timespec time = {0};
    clockid_t clock;

    if (clock_getcpuclockid(pid, &clock) == 0)
        clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000 * MS + (uint64_t)time.tv_nsec;
}

/* A container has the capture at another path, but with the same inode. */
static bool maps_capture(pid_t pid, const struct ittg_run_file *file)
{
    g_autofree char *maps = ittg_mapped_range_read_all(pid);
    g_autofree char *inode = g_strdup_printf(" %" G_GUINT64_FORMAT " ", (uint64_t)file->inode);

    return maps && strstr(maps, inode);
}

/* The deadline of a process that has crashed stays in the header. */
static bool owes_a_frame(pid_t pid, const struct ittg_file_header *header)
{
    uint32_t own_pid = ittg_thread_ids_read((uint32_t)pid, (uint32_t)pid).pid;

    for (size_t i = 0; i < ITTG_DEADLINE_SLOTS; i++) {
        if (__atomic_load_n(&header->frames_due_ns[i], __ATOMIC_RELAXED) &&
            __atomic_load_n(&header->frames_due_from[i], __ATOMIC_RELAXED) == own_pid)
            return true;
    }
    return false;
}

static bool may_be_a_game(struct leftovers *leftovers, uint64_t now_ns)
{
    const struct ittg_file_header *header = leftovers->file->header;
    uint64_t frames = __atomic_load_n(&header->frames, __ATOMIC_RELAXED), cpu_ns = 0;

    if (ittg_control_word(header) == ITTG_CONTROL_FINISHED || header->stop_reason)
        return false;
    if (frames != leftovers->frames) {
        leftovers->frames = frames;
        leftovers->drew_ns = leftovers->worked_ns = now_ns;
        leftovers->has_drawn = true;
        return true;
    }

    g_autoptr(GArray) pids = list_descendants();
    bool has_writer = false, is_frame_owed = false;
    for (guint i = 0; i < pids->len; i++) {
        pid_t pid = g_array_index(pids, pid_t, i);
        cpu_ns += cpu_ns_of(pid);
        if (!is_frame_owed && maps_capture(pid, leftovers->file)) {
            has_writer = true;
            is_frame_owed = owes_a_frame(pid, header);
        }
    }
    if (cpu_ns > leftovers->cpu_ns + LEAST_WORK_NS && leftovers->cpu_ns)
        leftovers->worked_ns = now_ns;
    leftovers->cpu_ns = cpu_ns;

    /* A game that is frozen, minimised or not being recorded counts no frames for a long time. */
    if (is_frame_owed && leftovers->has_drawn)
        return true;
    if (has_writer && ittg_control_is_paused(ittg_control_word(header))) {
        leftovers->drew_ns = now_ns;
        /* With --delay or --paused, the user still waits for the recording to begin. */
        if (header->paused_ns == header->created_ns)
            leftovers->worked_ns = now_ns;
    }
    return now_ns - leftovers->worked_ns < LONGEST_REST_NS &&
           now_ns - leftovers->drew_ns < LONGEST_LOADING_NS;
}

bool ittg_leftovers_wait(const struct ittg_run_file *file, bool stop_requested)
{
    uint64_t exit_ns = ittg_monotonic_ns();
    struct leftovers leftovers = {file, file->header->frames, .drew_ns = exit_ns,
                                  .worked_ns = exit_ns};
    bool has_told = false;

    while (!stop_requested && !ittg_child_stop_is_pending()) {
        if (ittg_child_wait_for_orphans(LOOK_PERIOD_NS))
            return false;
        uint64_t now_ns = ittg_monotonic_ns();
        if (!may_be_a_game(&leftovers, now_ns))
            return true;
        if (!has_told && now_ns - exit_ns > 2 * LONGEST_REST_NS) {
            ittg_command_say("the program has exited, but what it started runs on, and is being "
                             "recorded. Ctrl-C stops that.");
            has_told = true;
        }
    }
    return !ittg_child_wait_for_orphans(STOPPING_NS);
}

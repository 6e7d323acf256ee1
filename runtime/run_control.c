#include "runtime/run_control.h"

#include "capture/control.h"
#include "runtime/process.h"
#include "runtime/thread.h"
#include "util/time.h"

/* The coarse clock is several times cheaper, and behind by one scheduler tick at most. */
#define COARSE_CLOCK_LAG_NS 20000000

static bool is_nearly_due(const struct ittg_file_header *header)
{
    uint64_t due_ns = __atomic_load_n(&header->resume_at_ns, __ATOMIC_RELAXED)
                          ?: __atomic_load_n(&header->finish_at_ns, __ATOMIC_RELAXED);
    return due_ns && ittg_read_clock_ns(CLOCK_MONOTONIC_COARSE) + COARSE_CLOCK_LAG_NS >= due_ns;
}

static void change(bool (*step)(struct ittg_file_header *, uint64_t))
{
    if (step(ittg_process_file.header, ittg_monotonic_ns()))
        ittg_thread_close_all_hot_paths();
}

uint32_t ittg_run_control_word(void)
{
    if (is_nearly_due(ittg_process_file.header))
        change(ittg_control_apply_schedule);
    return ittg_control_word(ittg_process_file.header);
}

/* A delay that has run out must take effect first, or it would undo this pause. */
void ittg_run_pause(void)
{
    ittg_run_control_word();
    ittg_control_pause(ittg_process_file.header, ittg_monotonic_ns());
    /* Do this even if another process paused first, since our threads may not have seen that. */
    ittg_thread_close_all_hot_paths();
}

void ittg_run_resume(void)
{
    ittg_run_control_word();
    change(ittg_control_resume);
}

void ittg_run_finish(void)
{
    change(ittg_control_finish);
}

bool ittg_run_is_paused(void)
{
    return ittg_control_is_paused(ittg_run_control_word());
}

bool ittg_run_has_finished(void)
{
    return ittg_run_control_word() == ITTG_CONTROL_FINISHED || ittg_process_has_stopped();
}

uint32_t ittg_run_pause_count(void)
{
    uint32_t word = ittg_control_word(ittg_process_file.header);
    return word / 2 + word % 2;
}

struct ittg_run_control ittg_run_read_control(void)
{
    const struct ittg_file_header *header = ittg_process_file.header;
    uint32_t word = ittg_run_control_word();

    return (struct ittg_run_control){word, __atomic_load_n(&header->paused_ns, __ATOMIC_RELAXED),
                                     __atomic_load_n(&header->resumed_ns, __ATOMIC_RELAXED)};
}

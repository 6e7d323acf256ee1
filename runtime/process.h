/* What the whole recorder shares in one process: the capture file and the lock. Any thread may
 * call, once the recorder has started. */
#ifndef ITTG_RUNTIME_PROCESS_H
#define ITTG_RUNTIME_PROCESS_H

#include "capture/run_file.h"

extern __attribute__((visibility("hidden"))) struct ittg_run_file ittg_process_file;

/* If this is set, the process writes on after others have stopped at the size limit. */
extern __attribute__((visibility("hidden"))) bool ittg_process_may_use_reserve;

/* Makes the lock. Returns zero or an errno value, like the other steps of the start-up. */
int ittg_process_start(void);

static inline bool ittg_process_is_ring(void)
{
    return ittg_process_file.header->ring_slot_size;
}

/* The lock guards definitions and the list of threads. Functions named _locked need it. Nothing
 * that could call back into the recorder, such as malloc, may run under it. */
void ittg_process_lock(void);
void ittg_process_unlock(void);
bool ittg_process_try_lock(void);
bool ittg_process_lock_within(time_t seconds);

/* This is set before the thread waits for the lock, so that a signal handler knows to keep out. */
extern __thread volatile bool ittg_process_lock_is_mine
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* Calls ittg_run_file_claim from any table of descriptors. The caller serialises calls. */
int ittg_process_claim(size_t least, size_t wanted, struct ittg_file_range *range);

/* Ends the recording of the whole run. Only the first process to do so tells the user. */
void ittg_process_stop(int error);
bool ittg_process_has_stopped(void);

#endif

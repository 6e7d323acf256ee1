/* The recorder's life in one process: start, stop and exit. Any thread, after ittg_start. */
#ifndef ITTG_RUNTIME_PROCESS_H
#define ITTG_RUNTIME_PROCESS_H

#include "capture/run_file.h"

extern __attribute__((visibility("hidden"))) struct ittg_run_file ittg_process_file;

static inline bool ittg_process_is_ring(void)
{
    return ittg_process_file.header->ring_slot_size;
}

/* The recorder's lock, for definitions and for threads coming and going. Nothing that could call
 * back into the recorder, such as malloc, may run under it. */
void ittg_process_lock(void);
void ittg_process_unlock(void);
bool ittg_process_try_lock(void);

/* Set from before the thread waits for it, so that a signal handler knows to keep out. */
extern __thread volatile bool ittg_holds_process_lock
    __attribute__((tls_model("initial-exec"), visibility("hidden")));

/* ittg_run_file_claim, for a thread in any table of descriptors. The caller serialises calls. */
int ittg_process_claim(size_t least, size_t wanted, struct ittg_file_range *range);

/* Ends the recording of the whole run. Only the first process to do so tells the user. */
void ittg_process_stop(int error);
bool ittg_process_has_stopped(void);

#endif

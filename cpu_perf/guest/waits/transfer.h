/* Times a call that reads or writes a descriptor, and records whom it may wake. As waits.h. */
#ifndef ITTG_CPU_PERF_GUEST_WAITS_TRANSFER_H
#define ITTG_CPU_PERF_GUEST_WAITS_TRANSFER_H

#include "cpu_perf/guest/waits/descriptors.h"
#include "cpu_perf/guest/waits/waits.h"

struct ittg_transfer {
    struct ittg_timed_call wait;
    struct ittg_descriptor descriptor;
    uint32_t *writers; /* Where it is counted; or NULL. */
};

/* `kind` is what the call would be on a file: ITTG_WAIT_FILE_READ, _WRITE or _SYNC. */
void ittg_transfer_begin(struct ittg_transfer *transfer, struct ittg_call_site site, int number,
                         enum ittg_wait_kind kind);
void ittg_transfer_end(struct ittg_transfer *transfer, bool has_failed);

/* Ends a wait of the kind ITTG_WAIT_FILE_OPEN, with the new descriptor or -1. */
void ittg_transfer_end_open(struct ittg_timed_call *wait, int number);

/* Records a wait that has ended because the descriptor became ready to read, or else to write. */
void ittg_transfer_record_ready(struct ittg_timed_call *wait, int number, bool can_read);

/* Call before a descriptor is closed, and ittg_descriptor_forget afterwards. */
void ittg_transfer_before_close(int number);

#endif

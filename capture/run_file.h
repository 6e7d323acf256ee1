/*
 * Creates or joins the file of a run, and grows it, without ever overwriting another capture.
 *
 * Every writer holds a shared flock, which those who open the file test; readers test
 * ITTG_LIVE_BYTE instead. If nobody holds one, the run has finished. The header's mapping
 * holds that lock as well as the descriptor does, so it outlives a program that closes every
 * descriptor. The caller serialises calls on one file. Errors are errno values; zero is success.
 */
#ifndef ITTG_CAPTURE_RUN_FILE_H
#define ITTG_CAPTURE_RUN_FILE_H

#include "capture/command_socket.h"
#include "capture/format.h"

#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

struct ittg_run_file {
    struct ittg_file_header *header; /* It is mapped shared, for the life of the process. */
    int descriptor;
    dev_t device;
    ino_t inode;
    /* If set, this may run the job that grows the file where no other thread can replace the
     * descriptor. It returns false if it has not run it. */
    bool (*run_guarded)(void (*job)(void *), void *data, int descriptor);
    bool leaves_reserve;  /* Set it to stop short of the size limit, leaving room for symbols. */
    bool uses_other_path; /* Another run was still writing to the path asked for. */
    unsigned
        moved_aside_as; /* If this is not zero, a file that was no capture now has this number. */
    struct ittg_command_route command; /* It has a key if the command handed us the file. */
    char path[PATH_MAX];               /* It is absolute. */
};

struct ittg_run_request {
    const char *path;
    bool supervise;  /* Start a new run whatever is there. */
    uint64_t run_id; /* If not zero, join this run, even if renamed, or fail with ESTALE. */
    struct ittg_command_route command; /* It is asked if the path does not lead to that run. */
    uint64_t identity; /* By this, a process rejoins a file that it wrote before an exec. */

    /* These apply if the file is created. */
    uint64_t size_limit;
    bool ring; /* A ring has exactly `size_limit` bytes. */
    bool paused;
    uint64_t delay_ns;
    uint64_t duration_ns;
};

int ittg_run_file_open(struct ittg_run_file *file, const struct ittg_run_request *request);

/* Takes a writer number, and notes the identity for a later exec. */
uint32_t ittg_run_file_add_writer(struct ittg_run_file *file, uint64_t identity);

/* Maps all of a ring, for the life of the process. A slot may have no disk space before its first
 * MADV_POPULATE_WRITE. */
int ittg_run_file_map_ring(const struct ittg_run_file *file, void **memory);

/* Gives back the slots that a ring never reached, but for a few that this process may still take.
 * No other process may be writing. */
void ittg_run_file_shrink_ring(const struct ittg_run_file *file);

/* This range of the file belongs to this process alone, is backed by disk space and is zeroed. */
struct ittg_file_range {
    char *begin;
    char *end;
    void *mapping; /* Unmap this. It starts before `begin` where pages are larger than blocks. */
    size_t mapping_size;
};

/* Claims at least `least` bytes and about `wanted`, a power of two; both are whole blocks. Forked
 * children do not inherit the mapping. Fails with EOVERFLOW at the file's size limit, and with
 * ENOENT if the file was removed. */
int ittg_run_file_claim(struct ittg_run_file *file, size_t least, size_t wanted,
                        struct ittg_file_range *range);

/* If opening the file did anything that the user should hear of, puts that in `text`. */
bool ittg_run_file_notice(const struct ittg_run_file *file, const char *asked_path, char *text,
                          size_t size);

/* Puts the errors above into words. The text is static. */
const char *ittg_run_file_error_text(int error);

#endif

/* What kind of wait a system call of another process is, and on what. Any thread may call. */
#ifndef ITTG_CPU_PERF_HOST_WATCHER_SYSTEM_CALL_H
#define ITTG_CPU_PERF_HOST_WATCHER_SYSTEM_CALL_H

#include "capture/format.h"

#include <glib.h>
#include <sys/types.h>

struct ittg_system_call {
    long number;
    uint64_t arguments[6];
    uint64_t sp, pc;
};

struct ittg_blocked_in {
    enum ittg_wait_kind kind;
    char *name; /* For g_free; or NULL. */
    uint64_t object;
    uint64_t pc, sp; /* Both are zero if they are not known. */
    uint32_t word_size;
    uint64_t wine_call; /* As in struct ittg_registers, once its stack has been copied. */
    struct {
        uint64_t address; /* Zero unless it is in a futex call. */
        uint32_t value;
    } futex;
};

/* Fills in the kind, the name and the object. `in` has the word size. */
void ittg_system_call_explain(pid_t pid, const struct ittg_system_call *call,
                              struct ittg_blocked_in *in);

/* Returns how many bytes came before the first that could not be read. */
size_t ittg_remote_memory_read(pid_t pid, uint64_t address, void *bytes, size_t size);

/* Returns the name by which people know one of the process's files, for g_free. */
char *ittg_file_name_to_show(pid_t pid, const char *path);

#endif

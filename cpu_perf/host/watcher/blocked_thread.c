#include "cpu_perf/host/watcher/blocked_thread.h"

#include "cpu_perf/sample_shm.h"
#include "runtime/thread_poll.h"
#include "symbols/pe/wine_stack.h"
#include "util/wine_call.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* The kernel's flags for a thread that is ending, or that a fatal signal has reached. */
#define IS_EXITING 0x4u
#define IS_SIGNALLED 0x400u

struct thread_status {
    char state;
    uint32_t flags;
    uint64_t major_faults;
};

static struct thread_status read_status_file(const char *path)
{
    struct thread_status status = {0};
    g_autofree char *text = NULL;
    const char *after_name =
        g_file_get_contents(path, &text, NULL, NULL) ? strrchr(text, ')') : NULL;

    if (after_name)
        sscanf(after_name, ") %c %*s %*s %*s %*s %*s %" SCNu32 " %*s %*s %" SCNu64, &status.state,
               &status.flags, &status.major_faults);
    return status;
}

static struct thread_status read_status(pid_t pid, pid_t tid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/stat", pid, tid);
    return read_status_file(path);
}

bool ittg_thread_lives(pid_t pid, pid_t tid)
{
    struct thread_status status = read_status(pid, tid);
    return status.state && !(status.flags & (IS_EXITING | IS_SIGNALLED));
}

struct ittg_disk_use ittg_thread_disk_use(pid_t pid, pid_t tid)
{
    static const char field[] = "\nread_bytes:";
    char text[256];

    ittg_thread_file_read((uint32_t)pid, (uint32_t)tid, "io", text, sizeof(text));
    const char *found = strstr(text, field);
    return (struct ittg_disk_use){read_status(pid, tid).major_faults,
                                  found ? strtoull(found + strlen(field), NULL, 10) : 0};
}

uint64_t ittg_process_major_faults(pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/stat", pid);
    return read_status_file(path).major_faults;
}

/* The file has the number, its arguments, sp and pc; or outside a call, only -1, sp and pc. */
static enum ittg_glimpse read_call(pid_t pid, pid_t tid, struct ittg_system_call *call)
{
    char text[256], *rest;
    int descriptor = ittg_thread_file_open((uint32_t)pid, (uint32_t)tid, "syscall");
    bool is_read = ittg_thread_file_reread(descriptor, text, sizeof(text));
    int error = errno;

    if (descriptor >= 0)
        close(descriptor);
    errno = error;
    if (!is_read)
        return error == EPERM || error == EACCES ? ITTG_GLIMPSE_REFUSED : ITTG_GLIMPSE_RUNNING;

    *call = (struct ittg_system_call){.number = strtol(text, &rest, 10)};
    for (size_t i = 0; call->number >= 0 && i < G_N_ELEMENTS(call->arguments); i++)
        call->arguments[i] = strtoull(rest, &rest, 16);
    call->sp = strtoull(rest, &rest, 16);
    call->pc = strtoull(rest, &rest, 16);
    return call->pc ? ITTG_GLIMPSE_BLOCKED : ITTG_GLIMPSE_RUNNING;
}

enum ittg_glimpse ittg_blocked_thread_look(pid_t pid, pid_t tid, struct ittg_blocked_in *in)
{
    struct ittg_system_call call;
    enum ittg_glimpse glimpse = read_call(pid, tid, &call);

    if (glimpse != ITTG_GLIMPSE_BLOCKED)
        return glimpse;
    *in = (struct ittg_blocked_in){
        .pc = call.pc, .sp = call.sp, .word_size = (call.pc | call.sp) > UINT32_MAX ? 8 : 4};
    if (call.number >= 0)
        ittg_system_call_explain(pid, &call, in);
    else if (g_ascii_toupper(read_status(pid, tid).state) == 'T')
        in->name = g_strdup("(stopped)");
    else
        in->kind = ITTG_WAIT_PAGE_FAULT;
    return glimpse;
}

bool ittg_blocked_thread_look_unprivileged(pid_t pid, pid_t tid, struct ittg_blocked_in *in)
{
    char state = read_status(pid, tid).state, function[128];

    if (state != 'D' && state != 'S')
        return false;
    ittg_thread_file_read((uint32_t)pid, (uint32_t)tid, "wchan", function, sizeof(function));
    *in = (struct ittg_blocked_in){
        .name = g_ascii_isdigit(*function) || !*function ? NULL : g_strdup(function)};
    return true;
}

/* Puts the Windows stack after the call, as struct ittg_registers says. Returns the new size. */
static size_t add_windows_stack(pid_t pid, struct ittg_blocked_in *in, uint8_t *stack, size_t size)
{
    size_t offset = ittg_wine_stack_find_call(stack, in->sp, size);
    struct ittg_wine_call call;

    if (offset == size)
        return size;
    memcpy(&call, stack + offset, sizeof(call));
    in->wine_call = in->sp + offset;
    size = offset + sizeof(call);
    return size + ittg_remote_memory_read(pid, call.rsp, stack + size, ITTG_STACK_COPY_SIZE);
}

GBytes *ittg_blocked_thread_copy_stack(pid_t pid, pid_t tid, struct ittg_blocked_in *in)
{
    uint8_t stack[2 * ITTG_STACK_COPY_SIZE];
    struct ittg_system_call call;
    size_t size = ittg_remote_memory_read(pid, in->sp, stack, ITTG_STACK_COPY_SIZE);

    in->wine_call = 0;
    size = add_windows_stack(pid, in, stack, size);
    return size && read_call(pid, tid, &call) == ITTG_GLIMPSE_BLOCKED && call.sp == in->sp &&
                   call.pc == in->pc
               ? g_bytes_new(stack, size)
               : NULL;
}

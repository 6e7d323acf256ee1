/* The command's end of capture/command_socket.h. A process has one server, whose thread starts with
 * the first offer and lasts until the process exits. Any thread may call. */
#ifndef ITTG_CPU_PERF_HOST_COMMAND_SERVER_H
#define ITTG_CPU_PERF_HOST_COMMAND_SERVER_H

#include <glib.h>
#include <stdint.h>
#include <sys/types.h>

/* A process that loaded the recorder and could not write to the capture. */
struct ittg_absent_process {
    char name[64]; /* It is printable. */
    uid_t user;
    int error;
};

/* Gives the file to those processes of the run that are of our own user, and sets the variables
 * that lead them here. The name is static. The descriptor must stay open until it is withdrawn. */
void ittg_command_server_offer(const char *name, int descriptor, uint64_t run_id,
                               char ***environment);
void ittg_command_server_withdraw(int descriptor);

/* Returns the first few different ones that have said so by now. The caller frees the array. */
GArray *ittg_command_server_list_absent(void);

#endif

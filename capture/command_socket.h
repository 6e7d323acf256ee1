/*
 * How a process reaches the command when paths lead nowhere, as in a container: to ask for one of
 * the run's files, or to say that it cannot record. Any thread may call, but no signal handler.
 * Calls may change errno.
 *
 * The command listens at an abstract socket. No such name crosses into another network namespace,
 * so a program that builds containers connects as it starts, and its children inherit the
 * connection.
 */
#ifndef ITTG_CAPTURE_COMMAND_SOCKET_H
#define ITTG_CAPTURE_COMMAND_SOCKET_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct sockaddr_un;

/* In this variable `itt-trace record` gives its process tree the run's id, in hexadecimal. */
#define ITTG_RUN_ID_VARIABLE "ITT_TRACE_RUN_ID"

/* Anyone can find the socket, and read the run's id in the capture. This secret, in hexadecimal,
 * shows that a message is from a process of the run. */
#define ITTG_RUN_KEY_VARIABLE "ITT_TRACE_RUN_KEY"

/* The inherited connection's descriptor and inode, with a colon between them. */
#define ITTG_CONNECTION_VARIABLE "ITT_TRACE_CONNECTION"

/* The capture's name among the files. Shared memory has that of its variable. */
#define ITTG_COMMAND_FILE_CAPTURE "capture"

/* A request for a file carries a socket for the answer, which is one byte and a descriptor. */
struct ittg_command_message {
    uint64_t key;
    int32_t error; /* Why the sender cannot record; zero in a request. */
    char name[52]; /* Of the sender, or in a request of the file. */
};

/* A copy of what the variables say, since programs write over their environment. */
struct ittg_command_route {
    uint64_t run_id;
    uint64_t key; /* Zero if there is no command. */
    int64_t seccomp_filters;
    int connection;
    uint64_t connection_inode;
};

struct ittg_command_route ittg_command_route_read(void);

/* Returns the address's length. */
unsigned ittg_command_socket_address(struct sockaddr_un *address, uint64_t run_id);

/* Returns a descriptor, which the caller closes, or -1. Only the command's own user gets one. */
int ittg_command_socket_ask(const struct ittg_command_route *route, const char *file,
                            long patience_s);

/* Has the command name this process as missing from the capture. */
void ittg_command_socket_tell_of_failure(const struct ittg_command_route *route, int error);

/* Sends the bytes with a descriptor, and never waits longer than the socket allows. */
bool ittg_command_socket_send(int socket, const void *bytes, size_t size, int descriptor,
                              int flags);

#endif

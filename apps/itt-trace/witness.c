#include "apps/itt-trace/witness.h"

#include "apps/itt-trace/environment.h"

#include <glib.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define WITNESS_NAME "signal-witness"

/* Only for a witness that someone has stopped. */
#define LONGEST_ANSWER_S 5

struct ittg_witness ittg_witness_start(void)
{
    g_autofree char *path = ittg_path_in_tree(HELPERS_FROM_EXECUTABLE "/" WITNESS_NAME);
    posix_spawn_file_actions_t actions;
    pid_t pid;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct ittg_witness){0};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = LONGEST_ANSWER_S},
               sizeof(struct timeval));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    int error =
        posix_spawn(&pid, path, &actions, NULL, (char *[]){WITNESS_NAME, NULL}, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error)
        close(ends[0]);
    return (struct ittg_witness){error ? 0 : pid, ends[0]};
}

/* Linux signals the members of a group newest first, so the witness has its copy by now. */
bool ittg_witness_saw(struct ittg_witness *witness, const siginfo_t *signal)
{
    int sender;

    if (witness->pid && send(witness->channel, &signal->si_signo, sizeof(int), MSG_NOSIGNAL) > 0 &&
        TEMP_FAILURE_RETRY(recv(witness->channel, &sender, sizeof(sender), 0)) > 0)
        return sender == signal->si_pid;
    ittg_witness_stop(witness);
    return false;
}

void ittg_witness_stop(struct ittg_witness *witness)
{
    if (!witness->pid)
        return;
    /* If it has been reaped already, its pid may be someone else's. */
    if (waitpid(witness->pid, NULL, WNOHANG) == 0) {
        kill(witness->pid, SIGKILL);
        waitpid(witness->pid, NULL, 0);
    }
    close(witness->channel);
    witness->pid = 0;
}

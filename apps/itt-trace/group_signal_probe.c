#include "apps/itt-trace/group_signal_probe.h"

#include "apps/itt-trace/installation.h"

#include <glib.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define PROBE_NAME "group-signal-probe"

/* The probe answers at once, unless someone has suspended it. */
#define LONGEST_ANSWER_S 5

struct ittg_group_signal_probe ittg_group_signal_probe_start(void)
{
    g_autofree char *path = ittg_installation_path(HELPERS_FROM_EXECUTABLE "/" PROBE_NAME);
    posix_spawn_file_actions_t actions;
    pid_t pid;
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return (struct ittg_group_signal_probe){0};
    setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = LONGEST_ANSWER_S},
               sizeof(struct timeval));
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDIN_FILENO);
    int error =
        posix_spawn(&pid, path, &actions, NULL, (char *[]){PROBE_NAME, NULL}, (char *[]){NULL});
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    if (error)
        close(ends[0]);
    return (struct ittg_group_signal_probe){error ? 0 : pid, ends[0]};
}

/* Linux signals the members of a group newest first, so the probe has its copy by now. */
bool ittg_group_signal_probe_also_got(struct ittg_group_signal_probe *probe,
                                      const siginfo_t *signal)
{
    int sender;

    if (probe->pid && send(probe->channel, &signal->si_signo, sizeof(int), MSG_NOSIGNAL) > 0 &&
        TEMP_FAILURE_RETRY(recv(probe->channel, &sender, sizeof(sender), 0)) > 0)
        return sender == signal->si_pid;
    ittg_group_signal_probe_stop(probe);
    return false;
}

void ittg_group_signal_probe_stop(struct ittg_group_signal_probe *probe)
{
    if (!probe->pid)
        return;
    /* If it has been reaped already, its pid may be someone else's. */
    if (waitpid(probe->pid, NULL, WNOHANG) == 0) {
        kill(probe->pid, SIGKILL);
        waitpid(probe->pid, NULL, 0);
    }
    close(probe->channel);
    probe->pid = 0;
}

#include "apps/itt-trace/child_process.h"

#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/group_signal_probe.h"
#include "util/time.h"

#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shells use these exit statuses. */
#define STATUS_NOT_EXECUTABLE 126
#define STATUS_NOT_FOUND 127
#define STATUS_SIGNAL_BASE 128

/* The program gets this back, as it would have inherited it without us. */
struct signal_state {
    sigset_t mask;
    struct sigaction on_child;
};

/* Signals that suspend a process are left alone, so that the shell sees the whole job stop. */
static void hold_signals(sigset_t *held, struct signal_state *before)
{
    static const int signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGXFSZ};

    sigemptyset(held);
    for (size_t i = 0; i < sizeof(signals) / sizeof(signals[0]); i++)
        sigaddset(held, signals[i]);
    sigprocmask(SIG_BLOCK, held, &before->mask);
    /* If SIGCHLD were ignored, the kernel would throw the program's status away. */
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &before->on_child);
}

/* The child waits for a byte on `channel`, and answers with an errno value if it cannot exec.
 * GLib's spawning resets ignored signals, which would undo `nohup`. Returns zero or an errno value.
 */
static int fork_waiting(char **command, char **environment, const struct signal_state *signals,
                        pid_t *pid, int *channel)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return errno;

    *pid = fork();
    if (*pid == 0) {
        close(ends[0]);
        if (read(ends[1], &(char){0}, 1) != 1)
            _exit(1);
        sigaction(SIGCHLD, &signals->on_child, NULL);
        sigprocmask(SIG_SETMASK, &signals->mask, NULL);
        execvpe(command[0], command, environment);
        _exit(write(ends[1], &errno, sizeof(int)) < 0);
    }
    int error = *pid < 0 ? errno : 0;
    close(ends[1]);
    if (error)
        close(ends[0]);
    *channel = ends[0];
    return error;
}

/* Returns zero, or the errno value of a failed exec. */
static int let_exec(int channel)
{
    int error;
    if (send(channel, "", 1, MSG_NOSIGNAL) != 1 ||
        read(channel, &error, sizeof(error)) != sizeof(error))
        error = 0;
    close(channel);
    return error;
}

/* The program needs no second copy of a signal that went to the whole group. A terminal sends its
 * signals there, except that only a session's leader hears of a hang-up. */
static bool should_forward(const siginfo_t *signal, pid_t program,
                           struct ittg_group_signal_probe *probe)
{
    bool program_got_it =
        ittg_group_signal_probe_also_got(probe, signal) && getpgid(program) == getpgrp();

    if (signal->si_code != SI_KERNEL)
        return !program_got_it && signal->si_pid != program && signal->si_pid != getpid();
    if (signal->si_signo == SIGHUP)
        return getsid(0) == getpid();
    return signal->si_signo != SIGINT && signal->si_signo != SIGQUIT;
}

static bool asks_to_stop(int signal)
{
    return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

static struct ittg_child_end wait_for_end(pid_t program, const sigset_t *held,
                                          struct ittg_group_signal_probe *probe)
{
    uint64_t stop_asked_ns = 0;

    for (;;) {
        siginfo_t signal;
        if (sigwaitinfo(held, &signal) < 0)
            continue;
        if (signal.si_signo != SIGCHLD) {
            if (!stop_asked_ns && asks_to_stop(signal.si_signo))
                stop_asked_ns = ittg_monotonic_ns();
            if (should_forward(&signal, program, probe))
                kill(program, signal.si_signo);
            continue;
        }

        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == program)
                return (struct ittg_child_end){
                    .kind = WIFEXITED(status) ? ITTG_EXIT_STATUS : ITTG_EXIT_SIGNAL,
                    .code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
                    .pid = program,
                    .stop_asked_ns = stop_asked_ns};
        }
    }
}

static bool has_live_children(void)
{
    pid_t ended;
    while ((ended = waitpid(-1, NULL, WNOHANG)) > 0)
        continue;
    return ended == 0;
}

bool ittg_child_wait_for_orphans(uint64_t most_ns)
{
    uint64_t until_ns = ittg_monotonic_ns() + most_ns;
    sigset_t child;

    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    while (has_live_children()) {
        uint64_t now_ns = ittg_monotonic_ns();
        if (now_ns >= until_ns)
            return false;
        sigtimedwait(&child, NULL, &(struct timespec){.tv_nsec = (long)(until_ns - now_ns)});
    }
    return true;
}

bool ittg_child_stop_is_pending(void)
{
    sigset_t pending;

    sigpending(&pending);
    for (int signal = 1; signal < NSIG; signal++) {
        if (asks_to_stop(signal) && sigismember(&pending, signal))
            return true;
    }
    return false;
}

struct ittg_child_end ittg_child_run(char **command, char **environment,
                                     ittg_child_before_exec_function *before_exec, void *data)
{
    static struct signal_state before;
    static sigset_t held;
    pid_t program = 0;

    if (!sigismember(&held, SIGCHLD))
        hold_signals(&held, &before);
    /* Adopting orphans shows whether a launcher has left its game running. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    int channel = -1, error = fork_waiting(command, environment, &before, &program, &channel);
    if (error)
        return (struct ittg_child_end){.kind = ITTG_EXIT_NOT_STARTED, .code = error};

    /* The probe starts after the fork, so that it gets no signal which the program has missed. */
    struct ittg_group_signal_probe probe = ittg_group_signal_probe_start();
    if (before_exec)
        before_exec(program, data);
    struct ittg_child_end end = {.kind = ITTG_EXIT_NOT_STARTED, .code = let_exec(channel)};
    if (!end.code)
        end = wait_for_end(program, &held, &probe);
    ittg_group_signal_probe_stop(&probe);
    end.left_processes = end.kind != ITTG_EXIT_NOT_STARTED && has_live_children();
    return end;
}

int ittg_child_shell_status(const struct ittg_child_end *end, const char *program)
{
    if (end->kind != ITTG_EXIT_NOT_STARTED)
        return end->kind == ITTG_EXIT_SIGNAL ? STATUS_SIGNAL_BASE + end->code : end->code;
    ittg_command_say("cannot run %s: %s", program, g_strerror(end->code));
    return end->code == ENOENT || end->code == ENOTDIR ? STATUS_NOT_FOUND : STATUS_NOT_EXECUTABLE;
}

void ittg_child_raise_own_file_limit(void)
{
    struct rlimit limit;

    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

#include "apps/itt-trace/program.h"

#include "apps/itt-trace/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* What the program would have inherited. */
struct signal_state {
    sigset_t mask;
    struct sigaction on_child;
};

static void do_nothing(G_GNUC_UNUSED int number)
{
}

/* Unlike ignoring the signal, a handler is not passed on to the program. */
static void survive(int number)
{
    if (signal(number, do_nothing) == SIG_IGN)
        signal(number, SIG_IGN);
}

void ittg_survive_failed_writes(void)
{
    survive(SIGPIPE);
    survive(SIGXFSZ);
}

/* Those that stop a process are left alone, so that the shell sees the whole job stop. */
static void hold_signals(sigset_t *held, struct signal_state *before)
{
    static const int signals[] = {SIGCHLD, SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                  SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE, SIGXFSZ};

    sigemptyset(held);
    for (size_t i = 0; i < sizeof(signals) / sizeof(signals[0]); i++)
        sigaddset(held, signals[i]);
    sigprocmask(SIG_BLOCK, held, &before->mask);
    /* If it were ignored, the kernel would throw the program's status away. */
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

static int let_exec(int channel)
{
    int error;
    if (send(channel, "", 1, MSG_NOSIGNAL) != 1 ||
        read(channel, &error, sizeof(error)) != sizeof(error))
        error = 0;
    close(channel);
    return error;
}

/* A terminal signals the whole job, so the program has those already; but it tells only a
 * session's leader that it has hung up. */
static bool is_for_program(const siginfo_t *signal, pid_t program, struct ittg_witness *witness)
{
    bool has_it = ittg_witness_saw(witness, signal) && getpgid(program) == getpgrp();

    if (signal->si_code != SI_KERNEL)
        return !has_it && signal->si_pid != program && signal->si_pid != getpid();
    if (signal->si_signo == SIGHUP)
        return getsid(0) == getpid();
    return signal->si_signo != SIGINT && signal->si_signo != SIGQUIT;
}

static bool asks_to_stop(int signal)
{
    return signal == SIGHUP || signal == SIGINT || signal == SIGQUIT || signal == SIGTERM;
}

static struct ittg_program_end wait_for_end(pid_t program, const sigset_t *held,
                                            struct ittg_witness *witness)
{
    bool had_ctrl_c = false, signalled = false;

    for (;;) {
        siginfo_t signal;
        if (sigwaitinfo(held, &signal) < 0)
            continue;
        had_ctrl_c |= signal.si_signo == SIGINT && signal.si_code == SI_KERNEL;
        if (signal.si_signo != SIGCHLD) {
            if (is_for_program(&signal, program, witness))
                kill(program, signal.si_signo);
            signalled |= asks_to_stop(signal.si_signo);
            continue;
        }

        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended != program)
                continue;
            if (WIFEXITED(status))
                return (struct ittg_program_end){
                    .kind = ITTG_EXIT_STATUS, .code = WEXITSTATUS(status), .signalled = signalled};
            return (struct ittg_program_end){.kind = ITTG_EXIT_SIGNAL,
                                             .code = WTERMSIG(status),
                                             .signalled = signalled,
                                             .by_ctrl_c = had_ctrl_c && WTERMSIG(status) == SIGINT};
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

bool ittg_stop_is_pending(void)
{
    sigset_t pending;

    sigpending(&pending);
    for (int signal = 1; signal < NSIG; signal++) {
        if (asks_to_stop(signal) && sigismember(&pending, signal))
            return true;
    }
    return false;
}

struct ittg_program_end ittg_run_program(char **command, char **environment,
                                         ittg_before_exec_function *before_exec, void *data)
{
    static struct signal_state before;
    static sigset_t held;
    pid_t program = 0;

    if (!sigismember(&held, SIGCHLD))
        hold_signals(&held, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* To learn whether a launcher has left its game running. */
    int channel = -1, error = fork_waiting(command, environment, &before, &program, &channel);
    if (error)
        return (struct ittg_program_end){.kind = ITTG_EXIT_NOT_STARTED, .code = error};

    /* After the fork, so that it sees no signal which the program has missed. */
    struct ittg_witness witness = ittg_witness_start();
    before_exec(program, data);
    struct ittg_program_end end = {.kind = ITTG_EXIT_NOT_STARTED, .code = let_exec(channel)};
    if (!end.code)
        end = wait_for_end(program, &held, &witness);
    ittg_witness_stop(&witness);
    end.left_processes = end.kind != ITTG_EXIT_NOT_STARTED && has_live_children();
    return end;
}

/* These report a death by signal N as 128+N, so to them the status is the same either way. */
static bool parent_is_shell(void)
{
    static const char *const shells[] = {"bash", "dash", "fish", "zsh", NULL};
    g_autofree char *link = g_strdup_printf("/proc/%d/exe", getppid());
    g_autofree char *path = g_file_read_link(link, NULL);

    return path && g_strv_contains(shells, basename(path));
}

void ittg_pass_on_ctrl_c(const struct ittg_program_end *end)
{
    sigset_t interrupt;

    if (!end->by_ctrl_c || !parent_is_shell())
        return;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    raise(SIGINT);
    pthread_sigmask(SIG_UNBLOCK, &interrupt, NULL);
}

#include "apps/itt-trace/program.h"

#include "apps/itt-trace/witness.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <signal.h>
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

    /* A socket of ours must not stand in for a closed stream. The program still finds it closed. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
    }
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
    bool signalled = false;

    for (;;) {
        siginfo_t signal;
        if (sigwaitinfo(held, &signal) < 0)
            continue;
        if (signal.si_signo != SIGCHLD) {
            if (is_for_program(&signal, program, witness))
                kill(program, signal.si_signo);
            signalled |= asks_to_stop(signal.si_signo);
            continue;
        }

        int status;
        for (pid_t ended; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == program)
                return (struct ittg_program_end){
                    .kind = WIFEXITED(status) ? ITTG_EXIT_STATUS : ITTG_EXIT_SIGNAL,
                    .code = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status),
                    .signalled = signalled};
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

#include "apps/itt-trace/traced_run.h"

#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/environment.h"
#include "cpu_perf/host/command_server.h"
#include "runtime/runtime.h"
#include "util/time.h"

#include <errno.h>
#include <fcntl.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

static bool has_joined;

static void do_nothing(G_GNUC_UNUSED int number)
{
}

/* Unlike ignoring the signal, a handler is not passed on to the program. */
static void survive_signal(int number)
{
    if (signal(number, do_nothing) == SIG_IGN)
        signal(number, SIG_IGN);
}

/* This keeps a warning that cannot be written from doing harm. */
static void survive_failed_writes(void)
{
    survive_signal(SIGPIPE);
    survive_signal(SIGXFSZ);

    /* A socket of ours must not stand in for a closed stream. The program still finds it closed. */
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
    }
}

bool ittg_traced_run_open(struct ittg_traced_run *run, const struct ittg_settings *settings,
                          GError **error)
{
    struct ittg_run_request request = ittg_settings_request(settings);
    char notice[2 * PATH_MAX];

    request.supervise = true;
    survive_failed_writes();
    int failure = ittg_run_file_open(&run->file, &request);
    if (failure == ENOSPC || failure == EDQUOT || failure == EFBIG) {
        ittg_command_say("cannot record to %s: %s. The program runs untraced.", settings->output,
                         ittg_run_file_error_text(failure));
        return false;
    }
    if (failure)
        return ITTG_COMMAND_FAIL(error, "cannot record to %s: %s", settings->output,
                                 ittg_run_file_error_text(failure));
    if (ittg_run_file_notice(&run->file, settings->output, notice, sizeof(notice)))
        ittg_command_say("%s", notice);
    run->settings = settings;
    run->shown_path = run->file.uses_other_path ? run->file.path : settings->output;
    return true;
}

char **ittg_traced_run_environment(const struct ittg_traced_run *run, char *const *flags)
{
    char **environment = ittg_environment_for_tracing(&run->file, run->settings, flags);

    ittg_command_server_offer(ITTG_COMMAND_FILE_CAPTURE, run->file.descriptor,
                              run->file.header->run_id, &environment);
    return environment;
}

bool ittg_traced_run_join(const struct ittg_traced_run *run)
{
    static GMutex lock;
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lock);

    has_joined =
        has_joined || ittg_runtime_join_as_observer(run->file.path, run->file.header->run_id);
    return has_joined;
}

uint32_t ittg_traced_run_program_writers(const struct ittg_traced_run *run)
{
    return run->file.header->writers - has_joined;
}

static char *describe_absence(const struct ittg_absent_process *process, const char *path)
{
    if (process->user == geteuid())
        return g_strdup_printf("%s is not recorded: it could not write to %s (%s).%s",
                               process->name, path, ittg_run_file_error_text(process->error),
                               process->error == ENOENT
                                   ? " If it is in a sandbox, choose an output that it can see."
                                   : "");

    const struct passwd *account = getpwuid(process->user);
    g_autofree char *user =
        account ? g_strdup(account->pw_name) : g_strdup_printf("%u", process->user);
    return g_strdup_printf(
        "%s is not recorded: it runs as user %s, and could not write to %s (%s). Run "
        "itt-trace as that user.",
        process->name, user, path, ittg_run_file_error_text(process->error));
}

static void tell_of_absences(const struct ittg_traced_run *run)
{
    g_autoptr(GArray) absent = ittg_command_server_list_absent();

    run->file.header->lacks_processes = absent->len > 0;
    for (guint i = 0; i < absent->len; i++) {
        g_autofree char *text = describe_absence(
            &g_array_index(absent, struct ittg_absent_process, i), run->shown_path);
        ittg_command_say("%s", text);
        if (ittg_traced_run_join(run))
            ittg_define_note(text);
    }
}

void ittg_traced_run_end(const struct ittg_traced_run *run, const struct ittg_child_end *end)
{
    const struct ittg_settings *settings = run->settings;

    ittg_command_server_withdraw(run->file.descriptor);
    tell_of_absences(run);
    if (settings->causes || settings->sample_hz || settings->functions)
        run->file.header->observed_until_ns = ittg_monotonic_ns();
    if (!end->left_processes)
        ittg_run_file_shrink_ring(&run->file);
    run->file.header->program_pid = (uint32_t)end->pid;
    run->file.header->stop_asked_ns = end->stop_asked_ns;
    run->file.header->exit_code = (uint32_t)end->code;
    __atomic_store_n(&run->file.header->exit_kind, end->kind, __ATOMIC_RELEASE);
    if (end->kind == ITTG_EXIT_SIGNAL)
        ittg_command_say("the program was ended by signal %d (%s)", end->code,
                         g_strsignal(end->code));
}

char *ittg_traced_run_quoted_path(const struct ittg_traced_run *run)
{
    static const char plain[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "._/+-";
    const char *path = run->shown_path;
    g_autofree char *not_a_flag = g_strconcat(*path == '-' ? "./" : "", path, NULL);

    return path[strspn(path, plain)] ? g_shell_quote(not_a_flag) : g_strdup(not_a_flag);
}

/* itt-trace causal: runs a program under virtual speed-up experiments, and ranks the results. */
#include "analysis/causal/wording.h"
#include "analysis/load/load.h"
#include "apps/itt-trace/causal_options.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/environment.h"
#include "apps/itt-trace/installation.h"
#include "apps/itt-trace/traced_run.h"
#include "util/time.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#define TERMINAL_UPDATE_NS 500000000
#define LOG_UPDATE_NS 10000000000
#define ERASE_LINE "\r\x1b[K"

/* Fewer experiments than this may agree by chance. */
#define MIN_EXPERIMENTS_PER_CURVE 10

struct causal_session {
    struct ittg_causal_options *options;
    struct ittg_traced_run run;
    struct ittg_scheduler *scheduler; /* NULL if the program runs with no experiments. */

    /* While the program runs, only the thread that runs the experiments may touch these. */
    unsigned runs;
    unsigned experiments;
    double widest_pct; /* This was the widest error of a gain at the last check. */
    uint64_t shown_ns;
    bool has_status_line;
};

static void show_progress(unsigned experiments, void *data)
{
    struct causal_session *session = data;
    uint64_t now_ns = ittg_monotonic_ns();

    session->experiments = experiments;
    if (now_ns - session->shown_ns < TERMINAL_UPDATE_NS)
        return;
    bool on_terminal = tcgetpgrp(STDERR_FILENO) == getpgrp() && g_strcmp0(g_getenv("TERM"), "dumb");
    if (!on_terminal && now_ns - session->shown_ns < LOG_UPDATE_NS)
        return;

    g_autoptr(GString) line = g_string_new(NULL);
    if (session->options->most_runs > 1)
        g_string_printf(line, "run %u of at most %u, ", session->runs, session->options->most_runs);
    g_string_append_printf(line, "%u experiment%s so far", experiments,
                           experiments == 1 ? "" : "s");
    if (isfinite(session->widest_pct))
        g_string_append_printf(line, ", within ± %.1f", session->widest_pct);
    if (on_terminal)
        fprintf(stderr, ERASE_LINE "itt-trace: %s\r", line->str);
    else
        ittg_command_say("%s", line->str);
    session->has_status_line |= on_terminal;
    session->shown_ns = now_ns;
}

static void begin_run(G_GNUC_UNUSED pid_t program, void *data)
{
    struct causal_session *session = data;
    g_autoptr(GError) error = NULL;

    if (!session->scheduler || !ittg_traced_run_join(&session->run))
        return;
    if (session->options->most_runs == 1) /* Later runs would inherit the limit. */
        ittg_child_raise_own_file_limit();
    if (!ittg_scheduler_begin_run(session->scheduler, &error))
        ittg_command_say("warning: cannot run experiments: %s.", error->message);
}

/* If the capture cannot be read, it tells the user and returns NULL. */
static struct ittg_causal *read_profile(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct ittg_timeline *timeline = ittg_timeline_load(path, &error);
    struct ittg_selection all;
    struct ittg_causal *causal = timeline && ittg_selection_init(&all, timeline, NULL, NULL, &error)
                                     ? ittg_causal_profile(timeline, &all)
                                     : NULL;

    if (error)
        ittg_command_say("%s", error->message);
    ittg_timeline_free(timeline);
    return causal;
}

static bool is_precise(struct causal_session *session)
{
    struct ittg_causal *causal = read_profile(session->run.file.path);
    const struct ittg_curve *first = NULL;
    unsigned curves = 0; /* Count one progress point only, as an experiment serves them all. */
    double widest_pct = 0;

    if (!causal)
        return true; /* More runs will not help. */
    /* A curve that replay has replaced may become the better one after more runs. */
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, causal->curves, NULL, NULL);
    g_ptr_array_extend(all, causal->too_unsure, NULL, NULL);
    for (guint i = 0; i < all->len; i++) {
        const struct ittg_curve *curve = all->pdata[i];
        if (curve->method != ITTG_METHOD_EXPERIMENT)
            continue;
        first = first ?: curve;
        widest_pct = fmax(widest_pct, ittg_curve_headline(curve).error_pct);
        curves += curve->point == first->point && curve->point_kind == first->point_kind;
    }
    /* Where replay has overruled the experiments, more of them will not help. */
    bool is_overruled =
        !curves && causal->curves->len && session->experiments >= 3 * MIN_EXPERIMENTS_PER_CURVE;
    ittg_causal_free(causal);
    session->widest_pct = curves ? widest_pct : INFINITY;
    return is_overruled || (session->widest_pct <= session->options->precision_pct &&
                            session->experiments >= MIN_EXPERIMENTS_PER_CURVE * curves);
}

static struct ittg_child_end run_until_precise(struct causal_session *session, char **environment)
{
    const struct ittg_causal_options *options = session->options;

    /* Each check of the precision loads the whole capture, so the checks grow rarer. */
    for (unsigned next_check = 1;;) {
        session->runs++;
        struct ittg_child_end end =
            ittg_child_run(options->recording.command, environment, begin_run, session);
        bool may_help = session->scheduler && ittg_scheduler_end_run(session->scheduler);
        if (session->has_status_line)
            fputs(ERASE_LINE, stderr);
        if (!may_help || options->most_runs == 1 || end.stop_asked_ns)
            return end;
        if (end.kind != ITTG_EXIT_STATUS || end.code) {
            ittg_command_say("the program failed, so it is not run again");
            return end;
        }

        bool is_last = session->runs == options->most_runs;
        if (session->runs == next_check || is_last) {
            next_check += next_check / 4 + 1;
            if (is_precise(session))
                return end;
        }
        if (is_last)
            ittg_command_say("stopped at --max-runs %u, before every gain was known to within ± %g",
                             options->most_runs, options->precision_pct);
        if (is_last || ittg_child_stop_is_pending())
            return end;
    }
}

static void tell_results(const struct causal_session *session, const struct ittg_child_end *end)
{
    struct ittg_causal *causal = read_profile(session->run.file.path);
    if (!causal)
        return;

    g_autofree char *quoted = ittg_traced_run_quoted_path(&session->run);
    ittg_command_say("wrote %s: %u experiment%s in %u run%s", session->run.shown_path,
                     session->experiments, session->experiments == 1 ? "" : "s", session->runs,
                     session->runs == 1 ? "" : "s");
    if (end->left_processes)
        ittg_command_say(
            "processes that the program started are still running, but the experiments "
            "ended with it: name the game itself, not its launcher");
    if (causal->curves->len)
        ittg_command_say(
            "for the curves, run `itt-trace report %s --table causal` or `itt-gpuview %s`", quoted,
            quoted);
    ittg_causal_print(stderr, causal);
    ittg_causal_free(causal);
}

static char **prepare(struct causal_session *session)
{
    struct ittg_causal_options *options = session->options;
    char **environment = ittg_traced_run_environment(&session->run, options->recording.flags);

    options->plan.show_progress = show_progress;
    options->plan.data = session;
    session->scheduler = ittg_scheduler_new(&options->plan, session->run.file.header, &environment);
    if (session->scheduler) {
        ittg_environment_add_preload(&environment, ITTG_CAUSAL_PRELOAD);
        ittg_environment_add_preload(&environment, ITTG_TIMER_PRELOAD);
        ittg_environment_add_preload(&environment, ITTG_WAITS_PRELOAD);
    } else {
        ittg_command_say("warning: cannot run experiments: %s.", g_strerror(errno));
    }
    g_unsetenv("DEBUGINFOD_URLS"); /* Otherwise libdw would stop to download debug files. */
    return environment;
}

static struct ittg_child_end run_experiments(struct causal_session *session)
{
    g_auto(GStrv) environment = prepare(session);
    struct ittg_child_end end = run_until_precise(session, environment);

    if (session->scheduler)
        session->experiments = ittg_scheduler_finish(session->scheduler);
    ittg_traced_run_end(&session->run, &end);
    if (end.kind != ITTG_EXIT_NOT_STARTED)
        tell_results(session, &end);
    return end;
}

int ittg_causal_main(int argc, char **argv, GError **error)
{
    __attribute__((cleanup(ittg_causal_options_clear))) struct ittg_causal_options options = {0};
    struct causal_session session = {
        .options = &options, .widest_pct = INFINITY, .shown_ns = ittg_monotonic_ns()};

    if (!ittg_causal_options_parse(&options, argc, argv, error))
        return ITTG_STATUS_ERROR;
    char **command = options.recording.command;
    if (!*command) {
        ittg_command_say("name a program, as in `itt-trace causal -- ./game`");
        return ITTG_STATUS_ERROR;
    }

    bool is_open = ittg_traced_run_open(&session.run, &options.recording.settings, error);
    if (*error)
        return ITTG_STATUS_ERROR;
    struct ittg_child_end end =
        is_open ? run_experiments(&session) : ittg_child_run(command, environ, NULL, NULL);
    return ittg_child_shell_status(&end, *command);
}

/* itt-trace causal: runs a program under virtual speed-up experiments, and ranks the results. */
#include "apps/itt-trace/causal.h"

#include "analysis/causal/results.h"
#include "analysis/text.h"
#include "apps/itt-trace/commands.h"
#include "apps/itt-trace/companions.h"
#include "apps/itt-trace/environment.h"
#include "apps/itt-trace/outcome.h"
#include "util/time.h"

#include <errno.h>
#include <math.h>
#include <unistd.h>

#define CAUSAL_PRELOAD "libitt_trace_causal.so"

#define TERMINAL_UPDATE_NS 500000000
#define LOG_UPDATE_NS 10000000000
#define ERASE_LINE "\r\x1b[K"

/* A few experiments may agree by chance. */
#define LEAST_EXPERIMENTS_A_CURVE 10

struct session {
    struct ittg_causal_request *request;
    struct ittg_run run;
    struct ittg_conductor *conductor; /* NULL if the program runs with no experiments. */

    /* The conductor's thread uses these during a run. */
    unsigned runs;
    unsigned experiments;
    double widest_pct; /* Of the intervals, when last worked out. */
    uint64_t shown_ns;
    bool has_status_line;
};

static void show_progress(unsigned experiments, void *data)
{
    struct session *session = data;
    uint64_t now_ns = ittg_monotonic_ns();

    session->experiments = experiments;
    if (now_ns - session->shown_ns < TERMINAL_UPDATE_NS)
        return;
    bool on_terminal = tcgetpgrp(STDERR_FILENO) == getpgrp() && g_strcmp0(g_getenv("TERM"), "dumb");
    if (!on_terminal && now_ns - session->shown_ns < LOG_UPDATE_NS)
        return;

    g_autoptr(GString) line = g_string_new(NULL);
    if (session->request->most_runs > 1)
        g_string_printf(line, "run %u of at most %u, ", session->runs, session->request->most_runs);
    g_string_append_printf(line, "%u experiment%s so far", experiments,
                           experiments == 1 ? "" : "s");
    if (isfinite(session->widest_pct))
        g_string_append_printf(line, ", within ± %.1f", session->widest_pct);
    if (on_terminal)
        fprintf(stderr, ERASE_LINE "itt-trace: %s\r", line->str);
    else
        ittg_complain("%s", line->str);
    session->has_status_line |= on_terminal;
    session->shown_ns = now_ns;
}

static void begin_run(G_GNUC_UNUSED pid_t program, void *data)
{
    struct session *session = data;
    g_autoptr(GError) error = NULL;

    if (!session->conductor || !ittg_companion_join(&session->run))
        return;
    if (session->request->most_runs == 1) /* Later runs would inherit it. */
        ittg_allow_many_files();
    if (!ittg_conductor_begin_run(session->conductor, &error))
        ittg_complain("warning: cannot run experiments: %s.", error->message);
}

/* NULL, and the user has been told, if the capture cannot be read. */
static struct ittg_causal *read_profile(const char *path)
{
    g_autoptr(GError) error = NULL;
    struct ittg_timeline *timeline = ittg_timeline_load(path, &error);
    struct ittg_selection all;
    struct ittg_causal *causal = timeline && ittg_select(&all, timeline, NULL, NULL, &error)
                                     ? ittg_causal_profile(timeline, &all)
                                     : NULL;

    if (error)
        ittg_complain("%s", error->message);
    ittg_timeline_free(timeline);
    return causal;
}

static bool is_precise(struct session *session)
{
    struct ittg_causal *causal = read_profile(session->run.file->path);
    const struct ittg_curve *first = NULL;
    unsigned curves = 0; /* Of one point, since an experiment serves them all. */
    double widest_pct = 0;

    if (!causal)
        return true; /* More runs will not help. */
    /* More runs may yet make the outdone ones the better. */
    g_autoptr(GPtrArray) all = g_ptr_array_new();
    g_ptr_array_extend(all, causal->curves, NULL, NULL);
    g_ptr_array_extend(all, causal->outdone, NULL, NULL);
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
        !curves && causal->curves->len && session->experiments >= 3 * LEAST_EXPERIMENTS_A_CURVE;
    ittg_causal_free(causal);
    session->widest_pct = curves ? widest_pct : INFINITY;
    return is_overruled || (session->widest_pct <= session->request->precision_pct &&
                            session->experiments >= LEAST_EXPERIMENTS_A_CURVE * curves);
}

static struct ittg_program_end run_until_precise(struct session *session, char **environment)
{
    const struct ittg_causal_request *request = session->request;

    /* Each look loads the whole capture, so they grow rarer. */
    for (unsigned next_look = 1;;) {
        session->runs++;
        struct ittg_program_end end =
            ittg_run_program(request->recording.command, environment, begin_run, session);
        bool may_help = session->conductor && ittg_conductor_end_run(session->conductor);
        if (session->has_status_line)
            fputs(ERASE_LINE, stderr);
        if (!may_help || request->most_runs == 1 || end.signalled)
            return end;
        if (end.kind != ITTG_EXIT_STATUS || end.code) {
            ittg_complain("the program failed, so it is not run again");
            return end;
        }

        bool is_last = session->runs == request->most_runs;
        if (session->runs == next_look || is_last) {
            next_look += next_look / 4 + 1;
            if (is_precise(session))
                return end;
        }
        if (is_last)
            ittg_complain("stopped at --max-runs %u, before every gain was known to within ± %g",
                          request->most_runs, request->precision_pct);
        if (is_last || ittg_stop_is_pending())
            return end;
    }
}

static void tell_results(const struct session *session, const struct ittg_program_end *end)
{
    const struct ittg_run_file *file = session->run.file;
    const char *shown_path = file->diverted ? file->path : session->run.settings->output;

    if (end->kind == ITTG_EXIT_SIGNAL)
        ittg_complain("the program was ended by signal %d (%s)", end->code, g_strsignal(end->code));
    struct ittg_causal *causal = read_profile(file->path);
    if (!causal)
        return;

    g_autofree char *word = ittg_path_as_word(shown_path);
    ittg_complain("wrote %s: %u experiment%s in %u run%s", shown_path, session->experiments,
                  session->experiments == 1 ? "" : "s", session->runs,
                  session->runs == 1 ? "" : "s");
    if (end->left_processes)
        ittg_complain("processes that the program started are still running, but the experiments "
                      "ended with it: name the game itself, not its launcher");
    if (causal->curves->len)
        ittg_complain(
            "for the curves, run `itt-trace report %s --table causal` or `itt-gpuview %s`", word,
            word);
    ittg_print_causal(stderr, causal);
    ittg_causal_free(causal);
}

static char **prepare(struct session *session)
{
    struct ittg_causal_request *request = session->request;
    char **environment =
        ittg_traced_environment(session->run.file, session->run.settings, request->recording.flags);

    request->plan.show_progress = show_progress;
    request->plan.data = session;
    session->conductor =
        ittg_conductor_new(&request->plan, session->run.file->header, &environment);
    if (session->conductor) {
        ittg_add_preload(&environment, CAUSAL_PRELOAD);
        ittg_add_preload(&environment, ITTG_TIMER_PRELOAD);
    } else {
        ittg_complain("warning: cannot run experiments: %s.", g_strerror(errno));
    }
    g_unsetenv("DEBUGINFOD_URLS"); /* Or libdw would stop to download debug files. */
    return environment;
}

static int experiment(struct ittg_causal_request *request)
{
    const struct ittg_settings *settings = &request->recording.settings;
    if (!*request->recording.command) {
        ittg_complain("name a program, as in `itt-trace causal -- ./game`");
        return ITTG_STATUS_ERROR;
    }

    struct ittg_run_file file;
    struct session session = {.request = request,
                              .run = {settings, ittg_open_capture(&file, settings) ? &file : NULL},
                              .widest_pct = INFINITY,
                              .shown_ns = ittg_monotonic_ns()};
    g_auto(GStrv) environment = session.run.file ? prepare(&session) : g_get_environ();
    struct ittg_program_end end = run_until_precise(&session, environment);

    if (session.conductor)
        session.experiments = ittg_conductor_finish(session.conductor);
    if (session.run.file)
        ittg_note_end(&file, &end);
    if (end.kind == ITTG_EXIT_NOT_STARTED)
        ittg_complain("cannot run %s: %s", request->recording.command[0], g_strerror(end.code));
    else if (session.run.file)
        tell_results(&session, &end);
    return ittg_status_of(&end);
}

int ittg_causal_main(int argc, char **argv)
{
    struct ittg_causal_request request = {0};
    g_autoptr(GError) error = NULL;
    int status = ITTG_STATUS_ERROR;

    if (ittg_read_causal_request(&request, argc, argv, &error))
        status = experiment(&request);
    else
        ittg_complain("%s", error->message);
    ittg_causal_request_clear(&request);
    return status;
}

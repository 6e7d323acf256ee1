#include "analysis/answers/verdict.h"

#include "analysis/text.h"
#include "analysis/wait_kind.h"

#include <math.h>

#define NAME_WIDTH 40
#define PATH_WIDTH 56
#define NOTABLE_PART 10 /* Less than a tenth of a frame is not worth a word. */

static const struct {
    const char *title;
    const char *advice;
} verdicts[ITTG_BOUND_COUNT] = {
    [ITTG_BOUND_UNKNOWN] =
        {"No verdict", "The frames were reported too long after they ran to tell work from sleep."},
    [ITTG_BOUND_CPU] = {"CPU-bound", "Cut that thread's work, or move some to other threads;\n"
                                     "less GPU work would not help."},
    [ITTG_BOUND_GPU] = {"GPU-bound", "Cut the GPU's work;\nfaster CPU code would not help."},
    [ITTG_BOUND_PRESENT] =
        {"Present-bound",
         "Vsync or the window system sets the pace.\nTurn vsync off to see the next limit."},
    [ITTG_BOUND_SYNC] =
        {"Sync-bound",
         "The CPU and the GPU take turns.\nWait for an older frame, so that they overlap."},
    [ITTG_BOUND_IDLE] =
        {"Mostly idle",
         "Neither the CPU nor the GPU is the limit: look for a frame limiter or I/O."},
};

#define DURATION(ns) ittg_format_duration(ns).text

/* ---- The verdict ---- */

struct ittg_verdict ittg_verdict_of(const struct ittg_explainer *explainer,
                                    const struct ittg_selection *selection)
{
    struct ittg_pacing pacing = ittg_pacing_of(explainer->meter, selection);

    return (struct ittg_verdict){explainer->timeline, selection->series, pacing,
                                 ittg_explainer_usual_costs(explainer, selection->series, &pacing)};
}

const struct ittg_cause *ittg_verdict_top(const struct ittg_verdict *verdict)
{
    const struct ittg_usual_costs *costs = &verdict->costs;
    enum ittg_bound bound = verdict->pacing.typical.bound;
    bool on_gpu = bound == ITTG_BOUND_GPU ||
                  (bound == ITTG_BOUND_SYNC && costs->on_gpu.ns > costs->on_cpu.ns);

    return on_gpu ? &costs->on_gpu : &costs->on_cpu;
}

static uint32_t frame_thread_of(const struct ittg_verdict *verdict)
{
    return verdict->series->frames[verdict->pacing.first + verdict->pacing.frames / 2].thread;
}

static bool is_bound_by_other_thread(const struct ittg_verdict *verdict)
{
    const struct ittg_frame_figures *typical = &verdict->pacing.typical;
    return typical->bound == ITTG_BOUND_CPU && typical->critical_thread != ITTG_NO_INDEX &&
           typical->critical_thread != frame_thread_of(verdict);
}

/* A thread of another process than `beside` has that process's name too, unless it is the same. */
static void add_thread(GString *text, const struct ittg_timeline *timeline, uint32_t thread,
                       uint32_t beside)
{
    const struct ittg_actor *actors = ittg_wait_graph_of(timeline)->actors;
    const struct ittg_process *process = &timeline->processes[actors[thread].process];

    ittg_text_append_name(text, actors[thread].name, NAME_WIDTH);
    if (actors[thread].process != actors[beside].process &&
        !g_str_equal(process->name, actors[thread].name)) {
        g_string_append(text, " of ");
        ittg_text_append_name(text, process->name, NAME_WIDTH);
    }
    if (thread != beside && g_str_equal(actors[thread].name, actors[beside].name))
        g_string_append_printf(text, " [%u]", actors[thread].tid);
}

static unsigned percent_of_frames(const struct ittg_pacing *pacing, enum ittg_bound bound)
{
    return (unsigned)(100 * pacing->by_bound[bound] / pacing->frames);
}

static bool gaps_dominate(const struct ittg_pacing *pacing)
{
    return pacing->between_share > 0.5;
}

static void add_share(GString *text, const struct ittg_verdict *verdict)
{
    const struct ittg_pacing *pacing = &verdict->pacing;
    enum ittg_bound bound = pacing->typical.bound;

    if (is_bound_by_other_thread(verdict)) {
        g_string_append_printf(text, " (%.0f%% of the time%s)", 100 * pacing->critical_share,
                               verdict->costs.inferred ? ", inferred" : "");
        return;
    }
    if (!bound || pacing->frames == 1)
        return;
    g_string_append_printf(text, " (%u%% of frames", percent_of_frames(pacing, bound));
    for (enum ittg_bound other = ITTG_BOUND_CPU; other < ITTG_BOUND_COUNT; other++) {
        if (other != bound && pacing->by_bound[other] * NOTABLE_PART >= pacing->frames)
            g_string_append_printf(text, "; %s %u%%", ittg_bound_name(other),
                                   percent_of_frames(pacing, other));
    }
    g_string_append_c(text, ')');
}

void ittg_verdict_add_headline(GString *text, const struct ittg_verdict *verdict, size_t hitches)
{
    const struct ittg_timeline *timeline = verdict->timeline;
    const struct ittg_pacing *pacing = &verdict->pacing;
    enum ittg_bound bound = pacing->typical.bound;
    bool elsewhere = !gaps_dominate(pacing) && is_bound_by_other_thread(verdict);

    g_string_append(text, gaps_dominate(pacing) ? "Mostly between frames" : verdicts[bound].title);
    if (elsewhere) {
        g_string_append(text, " on thread ");
        add_thread(text, timeline, pacing->typical.critical_thread, frame_thread_of(verdict));
    }
    if (isfinite(pacing->fps))
        g_string_append_printf(text, " at %.1f fps", pacing->fps);
    if (ittg_process_software_device(timeline, verdict->series->process))
        g_string_append(text, " on a software renderer");
    if (gaps_dominate(pacing))
        g_string_append_printf(text, " (%.0f%% of the time)", 100 * pacing->between_share);
    else
        add_share(text, verdict);

    if (verdict->costs.mostly_in && !gaps_dominate(pacing) &&
        (bound == ITTG_BOUND_CPU || bound == ITTG_BOUND_IDLE)) {
        g_string_append(text, ", mostly in ");
        ittg_text_append_name(text, verdict->costs.mostly_in, NAME_WIDTH);
    }
    if (hitches != ITTG_HITCHES_UNSAID)
        g_string_append_printf(text, ", with %s hitch%s",
                               hitches ? ittg_format_count(hitches).text : "no",
                               hitches == 1 ? "" : "es");
    if (elsewhere) {
        g_string_append(text, ". ");
        add_thread(text, timeline, frame_thread_of(verdict), frame_thread_of(verdict));
        g_string_append(text, verdict->costs.inferred ? " seems to wait for it" : " waits for it");
    }
}

static bool is_notable(int64_t part_ns, int64_t frame_ns)
{
    return part_ns > 0 && part_ns >= frame_ns / NOTABLE_PART;
}

char *ittg_verdict_gpu_time(int64_t sure_ns, int64_t busy_ns, int64_t frame_ns)
{
    return is_notable(busy_ns - sure_ns, frame_ns)
               ? g_strconcat(DURATION(sure_ns), " to ", DURATION(busy_ns), NULL)
               : g_strdup(DURATION(busy_ns));
}

void ittg_verdict_add_typical(GString *text, const struct ittg_verdict *verdict)
{
    const struct ittg_pacing *pacing = &verdict->pacing;
    const struct ittg_frame_figures *frame = &pacing->typical;
    const struct {
        int64_t ns;
        const char *format;
    } parts[] = {
        {frame->cpu_busy_ns, "works for %s"},
        {frame->gpu_wait_ns, "waits %s for the GPU"},
        {frame->present_wait_ns, "waits %s to present"},
        {frame->lock_wait_ns, "waits %s for locks"},
        {frame->asleep_ns,
         is_bound_by_other_thread(verdict) ? "waits %s for other threads" : "sleeps for %s"},
    };
    const char *joint = ": its thread ";

    g_string_append_printf(text, "A typical frame takes %s", DURATION(frame->duration_ns));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (i ? !is_notable(parts[i].ns, frame->duration_ns) : parts[i].ns == ITTG_NO_TIME)
            continue;
        g_string_append(text, joint);
        g_string_append_printf(text, parts[i].format, DURATION(parts[i].ns));
        joint = ", ";
    }
    if (pacing->typical_gpu_busy_ns != ITTG_NO_TIME) {
        g_autofree char *time = ittg_verdict_gpu_time(
            pacing->typical_gpu_sure_ns, pacing->typical_gpu_busy_ns, frame->duration_ns);
        g_string_append_printf(text, ";\nthe GPU works for %s", time);
    }
    g_string_append_c(text, '.');
}

static void add_surroundings(GString *text, const struct ittg_timeline *timeline,
                             const struct ittg_cause *cause)
{
    g_autoptr(GArray) path = ittg_cause_path(timeline, cause);

    /* The innermost spans tell the most, so the outer ones go until the rest fit. */
    for (guint first = 0; first < path->len; first++) {
        g_autofree char *rest = g_strjoinv(ITTG_PATH_SEPARATOR, (char **)path->data + first);
        g_autofree char *safe = ittg_text_escape(rest);
        if (ittg_text_width(safe) <= PATH_WIDTH || first + 1 == path->len) {
            g_string_append(text, first ? ", in …" ITTG_PATH_SEPARATOR : ", in ");
            ittg_text_append_name(text, rest, PATH_WIDTH);
            return;
        }
    }
}

/* Tells how to see more, by what the capture does not have yet. */
static const char *way_to_see_more(const struct ittg_verdict *verdict)
{
    const struct ittg_profile *profile = verdict->timeline->profile;

    if (!(profile->sampling_flags & ITTG_SAMPLING_CAUSES) && !profile->frame_count)
        return "`itt-trace record` with causes on, or ITT tasks,";
    bool runs = verdict->pacing.typical.bound != ITTG_BOUND_IDLE;
    return runs && profile->sampling_flags == ITTG_SAMPLING_CAUSES
               ? "ITT tasks or `record --sample`"
               : "ITT tasks";
}

static void add_largest_cost(GString *text, const struct ittg_verdict *verdict,
                             const struct ittg_cause *cost)
{
    if (!cost->kind)
        return;
    if (cost->kind == ITTG_CAUSE_UNTRACED) {
        g_string_append_printf(
            text, "\n%s of the frame is in no task or traced call;\n%s would show where.",
            DURATION(cost->ns), way_to_see_more(verdict));
        return;
    }
    g_string_append_printf(text, "\nThe largest part on the %s is \"",
                           cost->kind == ITTG_CAUSE_PASS ? "GPU" : "CPU");
    ittg_text_append_name(text, cost->name, NAME_WIDTH);
    g_string_append_printf(text, "\", at %s", DURATION(cost->ns));

    /* A pass often has a name of our making, and only the labels around it are the program's. */
    if (cost->kind == ITTG_CAUSE_PASS || cost->function != ITTG_NO_INDEX)
        add_surroundings(text, verdict->timeline, cost);
    g_string_append_c(text, '.');
}

void ittg_verdict_add_advice(GString *text, const struct ittg_verdict *verdict)
{
    enum ittg_bound bound = verdict->pacing.typical.bound;

    if (gaps_dominate(&verdict->pacing)) {
        g_string_append(text, "Look between one frame's end and the next one's begin: for a frame "
                              "limiter, a present, I/O or other work.\nMark the whole loop as the "
                              "frame to get a verdict on it.");
        return;
    }
    g_string_append(text, verdicts[bound].advice);
    if (bound == ITTG_BOUND_CPU || bound == ITTG_BOUND_SYNC || bound == ITTG_BOUND_IDLE)
        add_largest_cost(text, verdict, &verdict->costs.on_cpu);
    if (bound == ITTG_BOUND_GPU || bound == ITTG_BOUND_SYNC)
        add_largest_cost(text, verdict, &verdict->costs.on_gpu);
}

char **ittg_verdict_caveats(const struct ittg_verdict *verdict)
{
    const struct ittg_pacing *pacing = &verdict->pacing;
    g_autoptr(GStrvBuilder) caveats = g_strv_builder_new();
    const struct ittg_frame_figures *frame = &pacing->typical;
    g_autofree char *busy =
        g_strdup_printf("The machine was busy: %s of the thread's work is a wait for a free core.",
                        DURATION(frame->preempted_ns));
    g_autofree char *between = g_strdup_printf("%.0f%% of the time lies between the frames.\n"
                                               "It counts in the fps, but not in the verdict.",
                                               100 * pacing->between_share);

    if (is_notable(frame->preempted_ns, frame->duration_ns))
        g_strv_builder_add(caveats, busy);
    if (pacing->between_share * NOTABLE_PART >= 1 && !gaps_dominate(pacing))
        g_strv_builder_add(caveats, between);
    if (is_notable(pacing->typical_gpu_busy_ns - pacing->typical_gpu_sure_ns, frame->duration_ns))
        g_strv_builder_add(caveats, "GL's timestamps also count the GPU's waits for commands, so "
                                    "the verdict takes the lower figure.");
    if (frame->bound == ITTG_BOUND_PRESENT && pacing->typical_gpu_busy_ns == ITTG_NO_TIME)
        g_strv_builder_add(caveats,
                           "With no GPU times, a present that waits for the GPU looks the same.");
    if (is_bound_by_other_thread(verdict) && verdict->costs.inferred)
        g_strv_builder_add(caveats, "No record shows what the frames waited for, so this is the "
                                    "thread that worked meanwhile.");
    if (ittg_process_software_device(verdict->timeline, verdict->series->process))
        g_strv_builder_add(caveats, "The \"GPU\" here is a driver that draws on the CPU.\n"
                                    "A real one may give another verdict.");
    return g_strv_builder_end(caveats);
}

/* ---- Hitches ---- */

/* "Render waited 77 ms for a lock that Loader held in decode_png". */
static void add_held_lock(GString *text, const struct ittg_timeline *timeline,
                          const struct ittg_frame *frame, const struct ittg_cause *cause)
{
    const struct ittg_graph_wait *lock = ittg_cause_held_lock(cause);
    int64_t waited_ns = MIN(lock->end_ns, frame->end_ns) - MAX(lock->begin_ns, frame->begin_ns);

    add_thread(text, timeline, cause->step.via_actor, frame->thread);
    g_string_append_printf(text, " waited %s for ", DURATION(MAX(waited_ns, cause->ns)));
    if (lock->name != ITTG_NO_INDEX) {
        g_string_append(text, "the lock ");
        ittg_text_append_name(text, timeline->names[lock->name].text, NAME_WIDTH);
    }
    g_string_append(text, lock->name != ITTG_NO_INDEX ? ", which " : "a lock that ");
    add_thread(text, timeline, cause->step.actor, cause->step.via_actor);
    g_string_append(text, " held in ");
    ittg_text_append_name(text, cause->name, PATH_WIDTH);
}

static void add_manner(GString *text, const struct ittg_timeline *timeline,
                       const struct ittg_cause *cause)
{
    const struct ittg_graph_wait *wait = cause->step.wait;
    bool is_recorded = wait && wait->source == ITTG_WAIT_FROM_RECORD;

    if (cause->kind == ITTG_CAUSE_PASS) {
        g_string_append(text, " on the GPU");
    } else if (cause->kind == ITTG_CAUSE_SLEEP && is_recorded && cause->function != ITTG_NO_INDEX) {
        g_string_append(text, wait->kind == ITTG_WAIT_CLOCK_SPIN ? " of spinning" : " of sleep");
    } else if (cause->kind == ITTG_CAUSE_WAIT) {
        g_string_append(text, " of waiting");
        if (is_recorded && wait->kind != ITTG_WAIT_UNKNOWN)
            g_string_append_printf(text, " for %s", ittg_wait_kinds[wait->kind].noun);
        if (is_recorded && wait->name != ITTG_NO_INDEX) {
            g_string_append(text, " (");
            ittg_text_append_name(text, timeline->names[wait->name].text, NAME_WIDTH);
            g_string_append_c(text, ')');
        }
    }
}

static void add_other_thread(GString *text, const struct ittg_timeline *timeline,
                             const struct ittg_frame *frame, const struct ittg_cause *cause)
{
    if (cause->kind == ITTG_CAUSE_PASS || cause->step.actor == frame->thread)
        return;
    g_string_append(text, " on ");
    add_thread(text, timeline, cause->step.actor, frame->thread);
    if (cause->step.inferred)
        g_string_append(text, " (inferred)");
}

/* The cause must be known. */
static void add_cause(GString *text, const struct ittg_timeline *timeline,
                      const struct ittg_frame *frame, const struct ittg_explanation *why)
{
    const struct ittg_cause *cause = &why->cause;

    g_string_append(text, ";\n");
    if (ittg_cause_held_lock(cause) && cause->kind != ITTG_CAUSE_PREEMPTION) {
        add_held_lock(text, timeline, frame, cause);
        return;
    }
    ittg_text_append_name(text, cause->name, cause->step.wait ? PATH_WIDTH : NAME_WIDTH);
    g_string_append_printf(text, " +%s", DURATION(cause->ns));
    add_manner(text, timeline, cause);
    add_other_thread(text, timeline, frame, cause);
    add_surroundings(text, timeline, cause);
    if (why->function) {
        g_string_append(text, ";\nmostly ");
        ittg_text_append_name(text, why->function, NAME_WIDTH);
    }
    if (why->meanwhile.kind) {
        g_string_append(text, ";\nmeanwhile ");
        ittg_text_append_name(text, why->meanwhile.name, NAME_WIDTH);
        add_other_thread(text, timeline, frame, &why->meanwhile);
    }
}

struct ittg_explanation ittg_verdict_add_hitch(GString *text,
                                               const struct ittg_explainer *explainer,
                                               const struct ittg_series *series,
                                               const struct ittg_hitch *hitch)
{
    struct ittg_explanation why = ittg_hitch_explain(explainer, series, hitch);

    g_string_append_printf(text, "frame %zu: %s, usually %s", hitch->index,
                           DURATION(hitch->duration_ns), DURATION(hitch->typical_ns));
    if (why.cause.kind)
        add_cause(text, explainer->timeline, &series->frames[hitch->index], &why);
    return why;
}

#include "analysis/answers/verdict.h"

#include "analysis/answers/beat.h"
#include "analysis/answers/hitch_text.h"
#include "analysis/query.h"
#include "analysis/text.h"

#include <math.h>

#define NOTABLE_PART 10 /* Less than a tenth of a frame is not worth a word. */

static const struct {
    const char *title;
    const char *advice;
} verdicts[ITTG_BOUND_COUNT] = {
    [ITTG_BOUND_UNKNOWN] =
        {"No verdict", "The frames were reported too long after they ran to tell work from sleep."},
    [ITTG_BOUND_CPU] = {"CPU-bound", " does, or move some to other threads;\n"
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

struct ittg_verdict ittg_verdict_of(const struct ittg_explainer *explainer,
                                    const struct ittg_selection *selection)
{
    struct ittg_pacing pacing = ittg_pacing_of(explainer->meter, selection);

    return (struct ittg_verdict){
        explainer->timeline,
        selection->series,
        pacing,
        ittg_explainer_usual_costs(explainer, selection->series, &pacing),
        pacing.typical.paced_by
            ? ittg_headroom_of(explainer->timeline, explainer->meter, selection->series, &pacing)
            : (struct ittg_headroom){0},
        ittg_stamp_cost_of(explainer->timeline, selection->series, &pacing)};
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
    return !ittg_judgement_is_mixed(&verdict->pacing.judgement) &&
           typical->bound == ITTG_BOUND_CPU && typical->critical_thread != ITTG_NO_INDEX &&
           typical->critical_thread != frame_thread_of(verdict);
}

static bool gaps_dominate(const struct ittg_pacing *pacing)
{
    return pacing->between_share > 0.5;
}

static void add_critical_thread(GString *text, const struct ittg_verdict *verdict)
{
    if (is_bound_by_other_thread(verdict))
        ittg_thread_text_add(text, verdict->timeline, verdict->pacing.judgement.critical_thread,
                             frame_thread_of(verdict));
    else
        g_string_append(text, "the frame thread");
}

/* Whether the critical thread shares the path with others like it. */
static bool has_company(const struct ittg_judgement *judgement)
{
    return judgement->critical_share < judgement->others_share * 2 / 3;
}

static void add_shares(GString *text, const struct ittg_judgement *judgement)
{
    enum ittg_bound bound = judgement->bound;

    g_string_append_printf(text, " (%s%s%.0f%% of the time",
                           ittg_judgement_is_mixed(judgement) ? ittg_bound_name(bound) : "",
                           ittg_judgement_is_mixed(judgement) ? " " : "",
                           100 * judgement->shares[bound]);
    for (enum ittg_bound other = ITTG_BOUND_CPU; other < ITTG_BOUND_COUNT; other++) {
        if (other != bound && judgement->shares[other] * NOTABLE_PART >= 1)
            g_string_append_printf(text, "; %s %.0f%%", ittg_bound_name(other),
                                   100 * judgement->shares[other]);
    }
    g_string_append_c(text, ')');
}

static void add_share(GString *text, const struct ittg_verdict *verdict)
{
    const struct ittg_judgement *judgement = &verdict->pacing.judgement;

    if (is_bound_by_other_thread(verdict))
        g_string_append_printf(
            text, " (%.0f%% of the time%s)",
            100 * (has_company(judgement) ? judgement->others_share : judgement->critical_share),
            verdict->costs.inferred ? ", inferred" : "");
    else if (judgement->bound && verdict->pacing.frames > 1)
        add_shares(text, judgement);
}

static const char *title_of(const struct ittg_judgement *judgement)
{
    return ittg_judgement_is_mixed(judgement) ? "Mixed" : verdicts[judgement->bound].title;
}

/* Paced frames may be nearly full of work. */
static const char *title_of_run(const struct ittg_verdict *verdict)
{
    const struct ittg_pacing *pacing = &verdict->pacing;
    bool is_busy =
        pacing->typical.paced_by == ITTG_PACER_LIMITER &&
        !ittg_judgement_is_mixed(&pacing->judgement) &&
        2 * MAX(verdict->headroom.cpu_ns, verdict->headroom.gpu_ns) > verdict->headroom.budget_ns;

    return is_busy ? "Held by a limiter" : title_of(&pacing->judgement);
}

void ittg_verdict_add_phase(GString *text, const struct ittg_verdict *verdict,
                            const struct ittg_judged_phase *phase)
{
    const struct ittg_judgement *judgement = &phase->judgement;
    uint32_t thread = verdict->series->frames[phase->phase.frames.last].thread;
    bool is_plain = !phase->phase.is_loading && !ittg_judgement_is_mixed(judgement);

    g_string_append_printf(text, "frames %zu-%zu, %s: %s", phase->phase.frames.first,
                           phase->phase.frames.last, DURATION(phase->duration_ns),
                           phase->phase.is_loading ? "Loading" : title_of(judgement));
    if (is_plain && judgement->bound == ITTG_BOUND_CPU &&
        judgement->critical_thread != ITTG_NO_INDEX && judgement->critical_thread != thread) {
        g_string_append(text, " on thread ");
        ittg_thread_text_add(text, verdict->timeline, judgement->critical_thread, thread);
    }
    if (isfinite(phase->fps))
        g_string_append_printf(text, " at %.1f fps", phase->fps);
}

void ittg_verdict_add_headline(GString *text, const struct ittg_verdict *verdict, size_t hitches)
{
    const struct ittg_timeline *timeline = verdict->timeline;
    const struct ittg_pacing *pacing = &verdict->pacing;
    enum ittg_bound bound = pacing->typical.bound;
    bool is_plain = !gaps_dominate(pacing) && !ittg_judgement_is_mixed(&pacing->judgement) &&
                    !pacing->too_few_frames;
    bool elsewhere = is_plain && is_bound_by_other_thread(verdict);

    g_string_append(text, gaps_dominate(pacing)    ? "Mostly between frames"
                          : pacing->too_few_frames ? verdicts[ITTG_BOUND_UNKNOWN].title
                                                   : title_of_run(verdict));
    if (elsewhere) {
        g_string_append(text, " on thread ");
        add_critical_thread(text, verdict);
        g_string_append(text, has_company(&pacing->judgement) ? " and others" : "");
    }
    if (isfinite(pacing->fps))
        g_string_append_printf(text, " at %.1f fps", pacing->fps);
    if (ittg_process_software_device(timeline, verdict->series->process))
        g_string_append(text, " on a software renderer");
    if (gaps_dominate(pacing))
        g_string_append_printf(text, " (%.0f%% of the time)", 100 * pacing->between_share);
    else if (!pacing->too_few_frames)
        add_share(text, verdict);

    if (verdict->costs.mostly_in.kind && is_plain &&
        (bound == ITTG_BOUND_CPU || bound == ITTG_BOUND_IDLE)) {
        g_string_append(text, ", mostly in ");
        ittg_cause_text_add_name(text, &verdict->costs.mostly_in, ITTG_NAME_WIDTH);
        if (verdict->costs.within_task.kind)
            ittg_cause_text_add_name(g_string_append(text, ITTG_PATH_SEPARATOR),
                                     &verdict->costs.within_task, ITTG_NAME_WIDTH);
    }
    if (hitches != ITTG_HITCHES_UNSAID)
        g_string_append_printf(text, ", with %s hitch%s",
                               hitches ? ittg_format_count(hitches).text : "no",
                               hitches == 1 ? "" : "es");
    if (elsewhere) {
        g_string_append(text, ". ");
        ittg_thread_text_add(text, timeline, frame_thread_of(verdict), frame_thread_of(verdict));
        g_string_append(text, verdict->costs.inferred ? " seems to wait for " : " waits for ");
        g_string_append(text, has_company(&pacing->judgement) ? "them" : "it");
    }
}

static bool is_notable(int64_t part_ns, int64_t frame_ns)
{
    return part_ns > 0 && part_ns >= frame_ns / NOTABLE_PART;
}

char *ittg_verdict_gpu_time(int64_t sure_ns, int64_t busy_ns, int64_t frame_ns)
{
    if (busy_ns == ITTG_NO_TIME)
        return g_strconcat("at least ", DURATION(sure_ns), NULL);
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
    g_autoptr(GString) joint = g_string_new(": its thread ");

    if (is_bound_by_other_thread(verdict)) {
        ittg_thread_text_add(g_string_assign(joint, ": "), verdict->timeline,
                             frame_thread_of(verdict), frame_thread_of(verdict));
        g_string_append_c(joint, ' ');
    }
    g_string_append_printf(text, "A typical frame takes %s", DURATION(frame->duration_ns));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (i ? !is_notable(parts[i].ns, frame->duration_ns) : parts[i].ns == ITTG_NO_TIME)
            continue;
        g_string_append(text, joint->str);
        g_string_append_printf(text, parts[i].format, DURATION(parts[i].ns));
        g_string_assign(joint, ", ");
    }
    if (pacing->typical_gpu_sure_ns != ITTG_NO_TIME) {
        g_autofree char *time = ittg_verdict_gpu_time(
            pacing->typical_gpu_sure_ns, pacing->typical_gpu_busy_ns, frame->duration_ns);
        g_string_append_printf(text, ";\nthe GPU works for %s", time);
    }
    g_string_append_c(text, '.');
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
    g_string_append_printf(text, "\nThe largest part%s is \"",
                           cost->kind == ITTG_CAUSE_PASS                        ? " on the GPU"
                           : verdict->pacing.judgement.bound == ITTG_BOUND_IDLE ? ""
                                                                                : " on the CPU");
    ittg_cause_text_add_name(text, cost, ITTG_NAME_WIDTH);
    g_string_append_printf(text, "\", at %s", DURATION(cost->ns));
    if (cost->kind != ITTG_CAUSE_PASS && cost->step.actor != frame_thread_of(verdict) &&
        !is_bound_by_other_thread(verdict)) {
        g_string_append(text, " on ");
        ittg_thread_text_add(text, verdict->timeline, cost->step.actor, frame_thread_of(verdict));
    }

    /* A pass often has a name of our making, and only the labels around it are the program's. */
    if (cost->kind == ITTG_CAUSE_PASS || cost->function != ITTG_NO_INDEX)
        ittg_cause_text_add_surroundings(text, verdict->timeline, cost);
    g_string_append_c(text, '.');
}

static void add_side(GString *text, double share, const char *side, int64_t work_ns)
{
    if (share > 0)
        g_string_append_printf(text, "%.0f%%", 100 * share);
    else
        g_string_append(text, "none");
    g_string_append_printf(text, " on the %s (%s", side, DURATION(work_ns));
}

static void add_headroom(GString *text, const struct ittg_verdict *verdict)
{
    const struct ittg_headroom *headroom = &verdict->headroom;

    g_string_append_printf(text, "\nHeadroom in %s: ", DURATION(headroom->budget_ns));
    add_side(text, ittg_headroom_cpu_share(headroom), "CPU", headroom->cpu_ns);
    if (headroom->thread != ITTG_NO_INDEX) {
        g_string_append(text, " on ");
        ittg_thread_text_add(text, verdict->timeline, headroom->thread, frame_thread_of(verdict));
    }
    if (headroom->gpu_ns != ITTG_NO_TIME) {
        bool is_slowed = headroom->clock_share < 0.995;
        double share = ittg_headroom_gpu_share(headroom);
        g_string_append(text, is_slowed && share > 0 ? "),\nup to " : "),\n");
        add_side(text, share, "GPU", headroom->gpu_ns);
        if (is_slowed)
            g_string_append_printf(text, " at %.0f%% of its top clock rate",
                                   100 * headroom->clock_share);
    }
    g_string_append(text, ").");
}

static void add_pacer(GString *text, const struct ittg_verdict *verdict)
{
    struct ittg_presentation_record shown = verdict->pacing.presentation;

    if (verdict->pacing.typical.paced_by == ITTG_PACER_LIMITER)
        g_string_append(text, "A frame limiter sets the pace.");
    else if (verdict->headroom.misses_refreshes)
        g_string_append_printf(
            text, "Frames miss refreshes at %.0f Hz, and vsync holds each until the next.",
            1e9 / shown.refresh_ns);
    else
        g_string_append(text, "Vsync sets the pace.");
    add_headroom(text, verdict);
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
    if (verdict->pacing.too_few_frames) {
        g_string_append_printf(text, "That takes at least %d frames.\nRecord for longer.",
                               ITTG_LEAST_JUDGED_FRAMES);
        return;
    }
    if (ittg_judgement_is_mixed(&verdict->pacing.judgement)) {
        g_string_append(text,
                        verdict->pacing.phases->len > 1
                            ? "No one thing sets the pace.\nGive --frames a phase's frames to "
                              "judge that alone."
                            : "No one thing sets the pace.\nThe table `path` shows what takes "
                              "how much.");
        return;
    }
    if (bound == ITTG_BOUND_CPU) {
        g_string_append(text, "Cut the work that ");
        add_critical_thread(text, verdict);
    }
    if (verdict->pacing.typical.paced_by)
        add_pacer(text, verdict);
    else if (bound == ITTG_BOUND_PRESENT && ittg_vsync_is_off(verdict->pacing.presentation))
        g_string_append(text,
                        "Vsync is off, so the driver or the window system holds the presents up.");
    else
        g_string_append(text, verdicts[bound].advice);
    if (bound == ITTG_BOUND_CPU || bound == ITTG_BOUND_SYNC || bound == ITTG_BOUND_IDLE)
        add_largest_cost(text, verdict, &verdict->costs.on_cpu);
    if (bound == ITTG_BOUND_GPU || bound == ITTG_BOUND_SYNC)
        add_largest_cost(text, verdict, &verdict->costs.on_gpu);
}

char *ittg_verdict_uneven_pacing(const struct ittg_verdict *verdict)
{
    const struct ittg_alternation *turns = &verdict->pacing.alternation;

    return turns->long_frames * NOTABLE_PART < verdict->pacing.frames
               ? NULL
               : g_strdup_printf("Frames are paced unevenly: they take %s and %s by turns.\nThe "
                                 "long ones are no hitches.",
                                 DURATION(turns->long_ns), DURATION(turns->short_ns));
}

static void add_stamp_caveat(GStrvBuilder *caveats, const struct ittg_verdict *verdict)
{
    struct ittg_stamp_cost cost = verdict->stamps;
    int64_t frame_ns = verdict->pacing.typical.duration_ns;

    if (!cost.may_change_bound && !is_notable(MAX(cost.cpu_ns, cost.gpu_ns), frame_ns))
        return;
    char *text = g_strdup_printf("Timing each draw adds up to %s to a frame on the CPU,\n"
                                 "and %s on the GPU.",
                                 DURATION(cost.cpu_ns), DURATION(cost.gpu_ns));
    g_strv_builder_add(caveats, text);
    g_free(text);
    if (cost.may_change_bound)
        g_strv_builder_add(caveats, "That is enough to change the verdict.\n"
                                    "Take that from a run at the default detail.");
}

char **ittg_verdict_caveats(const struct ittg_verdict *verdict)
{
    const struct ittg_pacing *pacing = &verdict->pacing;
    g_autoptr(GStrvBuilder) caveats = g_strv_builder_new();
    const struct ittg_frame_figures *frame = &pacing->typical;
    g_autofree char *busy =
        g_strdup_printf("The machine was busy: %s of the thread's work is a wait for a free core.",
                        DURATION(frame->preempted_ns));
    g_autofree char *uneven = ittg_verdict_uneven_pacing(verdict);
    g_autofree char *between = g_strdup_printf("%.0f%% of the time lies between the frames.\n"
                                               "It counts in the fps, but not in the verdict.",
                                               100 * pacing->between_share);

    add_stamp_caveat(caveats, verdict);
    if (is_notable(frame->preempted_ns, frame->duration_ns))
        g_strv_builder_add(caveats, busy);
    if (uneven)
        g_strv_builder_add(caveats, uneven);
    if (pacing->between_share * NOTABLE_PART >= 1 && !gaps_dominate(pacing))
        g_strv_builder_add(caveats, between);
    if (pacing->typical_gpu_sure_ns != ITTG_NO_TIME &&
        (pacing->typical_gpu_busy_ns == ITTG_NO_TIME ||
         is_notable(pacing->typical_gpu_busy_ns - pacing->typical_gpu_sure_ns, frame->duration_ns)))
        g_strv_builder_add(caveats, "The GL driver starts work before it has all the commands, so "
                                    "the verdict counts only the GPU time that is sure.");
    if (frame->bound == ITTG_BOUND_PRESENT && pacing->typical_gpu_sure_ns == ITTG_NO_TIME)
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

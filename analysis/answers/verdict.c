#include "analysis/answers/verdict.h"

#include "analysis/text.h"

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
    [ITTG_BOUND_CPU] = {"CPU-bound", "Cut the frame thread's work, or move some to other threads;\n"
                                     "less GPU work would not help."},
    [ITTG_BOUND_GPU] = {"GPU-bound", "Cut the GPU's work;\nfaster CPU code would not help."},
    [ITTG_BOUND_PRESENT] =
        {"Present-bound",
         "Vsync or the window system sets the pace.\nTurn vsync off to see the next limit."},
    [ITTG_BOUND_SYNC] =
        {"Sync-bound",
         "The CPU and the GPU take turns.\nWait for an older frame, so that they overlap."},
    [ITTG_BOUND_IDLE] = {"Mostly idle", "Neither the frame thread nor the GPU is the limit: look "
                                        "for a frame limiter, I/O or another thread."},
};

#define DURATION(ns) ittg_format_duration(ns).text

/* ---- The verdict ---- */

static unsigned percent_of_frames(const struct ittg_pacing *pacing, enum ittg_bound bound)
{
    return (unsigned)(100 * pacing->by_bound[bound] / pacing->frames);
}

static bool gaps_dominate(const struct ittg_pacing *pacing)
{
    return pacing->between_share > 0.5;
}

void ittg_verdict_add_headline(GString *text, const struct ittg_timeline *timeline,
                               const struct ittg_series *series, const struct ittg_pacing *pacing)
{
    enum ittg_bound bound = pacing->typical.bound;

    g_string_append(text, gaps_dominate(pacing) ? "Mostly between frames" : verdicts[bound].title);
    if (isfinite(pacing->fps))
        g_string_append_printf(text, " at %.1f fps", pacing->fps);
    if (ittg_process_software_device(timeline, series->process))
        g_string_append(text, " on a software renderer");
    if (gaps_dominate(pacing)) {
        g_string_append_printf(text, " (%.0f%% of the time)", 100 * pacing->between_share);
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

void ittg_verdict_add_typical(GString *text, const struct ittg_pacing *pacing)
{
    const struct ittg_frame_figures *frame = &pacing->typical;
    const struct {
        int64_t ns;
        const char *format;
    } parts[] = {
        {frame->cpu_busy_ns, "works for %s"},
        {frame->gpu_wait_ns, "waits %s for the GPU"},
        {frame->present_wait_ns, "waits %s to present"},
        {frame->lock_wait_ns, "waits %s for locks"},
        {frame->asleep_ns, "sleeps for %s"},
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

static void add_largest_cost(GString *text, const struct ittg_explainer *explainer,
                             const struct ittg_series *series, const struct ittg_pacing *pacing,
                             enum ittg_worker worker)
{
    struct ittg_cause cost = ittg_explainer_largest_cost(explainer, series, pacing, worker);

    if (!cost.kind)
        return;
    if (cost.kind == ITTG_CAUSE_UNTRACED) {
        g_string_append_printf(
            text, "\n%s of the frame is in no task or traced call;\n%s would show where.",
            DURATION(cost.ns),
            pacing->typical.bound == ITTG_BOUND_IDLE ? "ITT tasks"
                                                     : "ITT tasks or `record --sample`");
        return;
    }
    g_string_append_printf(text, "\nThe largest part on the %s is \"",
                           worker == ITTG_WORKER_GPU ? "GPU" : "thread");
    ittg_text_append_name(text, cost.name, NAME_WIDTH);
    g_string_append_printf(text, "\", at %s", DURATION(cost.ns));

    /* A pass often has a name of our making, and only the labels around it are the program's. */
    if (worker == ITTG_WORKER_GPU)
        add_surroundings(text, explainer->timeline, &cost);
    g_string_append_c(text, '.');
}

void ittg_verdict_add_advice(GString *text, const struct ittg_explainer *explainer,
                             const struct ittg_series *series, const struct ittg_pacing *pacing)
{
    enum ittg_bound bound = pacing->typical.bound;

    if (gaps_dominate(pacing)) {
        g_string_append(text, "Look between one frame's end and the next one's begin: for a frame "
                              "limiter, a present, I/O or other work.\nMark the whole loop as the "
                              "frame to get a verdict on it.");
        return;
    }
    g_string_append(text, verdicts[bound].advice);
    if (bound == ITTG_BOUND_CPU || bound == ITTG_BOUND_SYNC || bound == ITTG_BOUND_IDLE)
        add_largest_cost(text, explainer, series, pacing, ITTG_WORKER_FRAME_THREAD);
    if (bound == ITTG_BOUND_GPU || bound == ITTG_BOUND_SYNC)
        add_largest_cost(text, explainer, series, pacing, ITTG_WORKER_GPU);
}

char **ittg_verdict_caveats(const struct ittg_timeline *timeline, const struct ittg_series *series,
                            const struct ittg_pacing *pacing)
{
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
    if (g_str_equal(timeline->tracks[series->frames[pacing->first].thread].name, "wined3d_cs"))
        g_strv_builder_add(caveats, "This is Wine's thread, which spins as it waits.\n"
                                    "For the game's own, set WINE_D3D_CONFIG=csmt=0.");
    if (ittg_process_software_device(timeline, series->process))
        g_strv_builder_add(caveats, "The \"GPU\" here is a driver that draws on the CPU.\n"
                                    "A real one may give another verdict.");
    return g_strv_builder_end(caveats);
}

/* ---- Hitches ---- */

void ittg_verdict_add_hitch_count(GString *text, size_t count)
{
    g_string_append_printf(text, ", with %s hitch%s", count ? ittg_format_count(count).text : "no",
                           count == 1 ? "" : "es");
}

/* The cause must be known. */
static void add_cause(GString *text, const struct ittg_timeline *timeline,
                      const struct ittg_frame *frame, const struct ittg_explanation *why)
{
    const struct ittg_cause *cause = &why->cause;

    g_string_append(text, ";\n");
    ittg_text_append_name(text, cause->name, NAME_WIDTH);
    g_string_append_printf(text, " +%s%s", DURATION(cause->ns),
                           cause->kind == ITTG_CAUSE_PASS   ? " on the GPU"
                           : cause->kind == ITTG_CAUSE_WAIT ? " of waiting"
                                                            : "");
    add_surroundings(text, timeline, cause);

    const struct ittg_cause *elsewhere = why->meanwhile.kind ? &why->meanwhile : cause;
    if (elsewhere->kind == ITTG_CAUSE_PASS || elsewhere->place.track == ITTG_NO_INDEX)
        return;
    if (why->meanwhile.kind) {
        g_string_append(text, ";\nmeanwhile ");
        ittg_text_append_name(text, elsewhere->name, NAME_WIDTH);
    }
    const struct ittg_track *track = &timeline->tracks[elsewhere->place.track];
    if (!track->tid || track->thread != frame->thread) {
        g_string_append(text, " on ");
        ittg_text_append_name(text, track->name, NAME_WIDTH);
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

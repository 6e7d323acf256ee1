#include "analysis/answers/hitch_text.h"

#include "analysis/function_name.h"
#include "analysis/pipelines.h"
#include "analysis/text.h"
#include "analysis/wait_kind.h"

#include <string.h>

#define PATH_WIDTH 56
#define DURATION(ns) ittg_format_duration(ns).text

void ittg_thread_text_add(GString *text, const struct ittg_timeline *timeline, uint32_t thread,
                          uint32_t beside)
{
    const struct ittg_actor *actors = ittg_wait_graph_of(timeline)->actors;
    const struct ittg_process *process = &timeline->processes[actors[thread].process];

    ittg_text_append_name(text, actors[thread].name, ITTG_NAME_WIDTH);
    if (actors[thread].process != actors[beside].process &&
        !g_str_equal(process->name, actors[thread].name)) {
        g_string_append(text, " of ");
        ittg_text_append_name(text, process->name, ITTG_NAME_WIDTH);
    }
    if (thread != beside && g_str_equal(actors[thread].name, actors[beside].name))
        g_string_append_printf(text, " [%u]", actors[thread].tid);
}

void ittg_cause_text_add_name(GString *text, const struct ittg_cause *cause, size_t width)
{
    bool is_function = cause->kind == ITTG_CAUSE_FUNCTION ||
                       (cause->function != ITTG_NO_INDEX &&
                        (cause->kind == ITTG_CAUSE_WAIT || cause->kind == ITTG_CAUSE_SLEEP));
    g_autofree char *name =
        is_function ? ittg_function_name_brief(cause->name, width) : g_strdup(cause->name);

    ittg_text_append_name(text, name, width);
}

void ittg_cause_text_add_surroundings(GString *text, const struct ittg_timeline *timeline,
                                      const struct ittg_cause *cause)
{
    g_autoptr(GArray) path = ittg_cause_path(timeline, cause);
    g_autoptr(GPtrArray) brief = g_ptr_array_new_with_free_func(g_free);

    for (guint i = 0; i < path->len && cause->place.track == ITTG_NO_INDEX; i++) {
        const char **name = &g_array_index(path, const char *, i);
        g_ptr_array_add(brief, ittg_function_name_brief(*name, PATH_WIDTH));
        *name = brief->pdata[i];
    }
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

/* "Render waited 77 ms for a lock that Loader held in decode_png". */
static void add_held_lock(GString *text, const struct ittg_timeline *timeline,
                          const struct ittg_frame *frame, const struct ittg_cause *cause)
{
    const struct ittg_graph_wait *lock = ittg_cause_held_lock(cause);
    int64_t waited_ns = MIN(lock->end_ns, frame->end_ns) - MAX(lock->begin_ns, frame->begin_ns);

    ittg_thread_text_add(text, timeline, cause->step.via_actor, frame->thread);
    g_string_append_printf(text, " waited %s for ", DURATION(MAX(waited_ns, cause->ns)));
    if (lock->name != ITTG_NO_INDEX) {
        g_string_append(text, "the lock ");
        ittg_text_append_name(text, timeline->names[lock->name].text, ITTG_NAME_WIDTH);
    }
    g_string_append(text, lock->name != ITTG_NO_INDEX ? ", which " : "a lock that ");
    ittg_thread_text_add(text, timeline, cause->step.actor, cause->step.via_actor);
    g_string_append(text, " held in ");
    ittg_cause_text_add_name(text, cause, PATH_WIDTH);
}

static void add_first_of(GString *text, const char *name, size_t count)
{
    ittg_text_append_name(text, name, ITTG_NAME_WIDTH);
    if (count > 1)
        g_string_append_printf(text, " and %zu more", count - 1);
}

static void add_manner(GString *text, const struct ittg_timeline *timeline,
                       const struct ittg_cause *cause)
{
    const struct ittg_graph_wait *wait = cause->step.wait;
    bool is_recorded = wait && wait->source == ITTG_WAIT_FROM_RECORD;

    if (cause->kind == ITTG_CAUSE_PASS) {
        g_string_append(text, " on the GPU");
    } else if (cause->kind == ITTG_CAUSE_COMPILE) {
        add_first_of(g_string_append(text, " compiling "), ittg_cause_object(timeline, cause),
                     ittg_compiles_at(timeline, cause->place).count);
    } else if (cause->kind == ITTG_CAUSE_SLEEP && is_recorded && cause->function != ITTG_NO_INDEX) {
        g_string_append(text, wait->kind == ITTG_WAIT_CLOCK_SPIN ? " of spinning" : " of sleep");
    } else if (cause->kind == ITTG_CAUSE_WAIT) {
        g_string_append(text, " of waiting");
        if (is_recorded && wait->kind != ITTG_WAIT_UNKNOWN)
            g_string_append_printf(text, " for %s", ittg_wait_kinds[wait->kind].noun);
        if (is_recorded && wait->name != ITTG_NO_INDEX) {
            g_string_append(text, " (");
            ittg_text_append_name(text, timeline->names[wait->name].text, ITTG_NAME_WIDTH);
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
    ittg_thread_text_add(text, timeline, cause->step.actor, frame->thread);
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
    ittg_cause_text_add_name(text, cause, cause->step.wait ? PATH_WIDTH : ITTG_NAME_WIDTH);
    g_string_append_printf(text, " +%s", DURATION(cause->ns));
    add_manner(text, timeline, cause);
    add_other_thread(text, timeline, frame, cause);
    ittg_cause_text_add_surroundings(text, timeline, cause);
    if (why->function.kind) {
        g_string_append(text, ";\nmostly ");
        ittg_cause_text_add_name(text, &why->function, ITTG_NAME_WIDTH);
    }
    if (why->first_uses.count)
        add_first_of(g_string_append(text, ";\nit is the first to draw with "),
                     why->first_uses.name, why->first_uses.count);
    if (why->meanwhile.kind) {
        g_string_append(text, ";\nmeanwhile ");
        ittg_cause_text_add_name(text, &why->meanwhile, ITTG_NAME_WIDTH);
        add_other_thread(text, timeline, frame, &why->meanwhile);
    }
}

static void add_why(GString *text, const struct ittg_timeline *timeline,
                    const struct ittg_series *series, const struct ittg_hitch *hitch,
                    const struct ittg_explanation *why)
{
    g_string_append_printf(text, ": %s, usually %s", DURATION(hitch->duration_ns),
                           DURATION(hitch->typical_ns));
    if (why->cause.kind)
        add_cause(text, timeline, &series->frames[hitch->index], why);
}

struct ittg_explanation ittg_hitch_text_add(GString *text, const struct ittg_explainer *explainer,
                                            const struct ittg_series *series,
                                            const struct ittg_hitch *hitch)
{
    struct ittg_explanation why = ittg_hitch_explain(explainer, series, hitch);

    g_string_append_printf(text, "frame %zu", hitch->index);
    add_why(text, explainer->timeline, series, hitch, &why);
    return why;
}

void ittg_finding_text_add(GString *text, const struct ittg_timeline *timeline,
                           const struct ittg_series *reported, const struct ittg_finding *finding)
{
    if (finding->count > 1) {
        g_string_append_printf(text, "%s hitches, %s in all",
                               ittg_format_count(finding->count).text,
                               DURATION(finding->excess_ns));
        if (!finding->noticed_ns && !finding->worst.while_loading)
            g_string_append_printf(text, " but none over %s", DURATION(ITTG_UNNOTICED_NS));
        if (finding->why.cause.kind) {
            g_string_append(text, ": ");
            ittg_cause_text_add_name(text, &finding->why.cause, PATH_WIDTH);
        }
        g_string_append(text, ".\nThe worst is ");
    }
    g_string_append_printf(text, "frame %zu", finding->worst.index);
    if (finding->series != reported) {
        g_string_append(text, " of ");
        ittg_text_append_name(text, finding->series->name, ITTG_NAME_WIDTH);
    }
    if (finding->worst.while_loading)
        g_string_append(text, ", while loading");
    add_why(text, timeline, finding->series, &finding->worst, &finding->why);
}

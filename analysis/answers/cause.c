#include "analysis/answers/cause.h"

#include "analysis/answers/culprits.h"
#include "analysis/answers/self_times.h"
#include "analysis/pipelines.h"
#include "analysis/query.h"

const char *ittg_cause_kind_name(enum ittg_cause_kind kind)
{
    static const char *const names[] = {NULL,       "task", "call",       "function",
                                        "pass",     "wait", "preemption", "sleep",
                                        "untraced", "io",   "page_fault", "compile"};
    return names[kind];
}

GArray *ittg_cause_path(const struct ittg_timeline *timeline, const struct ittg_cause *cause)
{
    const struct ittg_span *span = ittg_span_at(timeline, cause->place);
    GArray *path = ittg_span_path(timeline, cause->place);

    if (cause->is_within && span)
        g_array_append_val(path, timeline->names[span->name].text);
    if (cause->function == ITTG_NO_INDEX)
        return path;
    if (!path->len)
        ittg_culprit_add_callers(timeline, cause->function, path);

    /* Those two are named after their files, so their function is still to come. */
    const char *function = ittg_culprit_text(timeline, cause->function);
    if ((cause->kind == ITTG_CAUSE_IO || cause->kind == ITTG_CAUSE_PAGE_FAULT) &&
        !(path->len && g_str_equal(g_array_index(path, char *, path->len - 1), function)))
        g_array_append_val(path, function);
    return path;
}

const struct ittg_graph_wait *ittg_cause_held_lock(const struct ittg_cause *cause)
{
    const struct ittg_graph_wait *via = cause->step.via;
    return via && via->kind == ITTG_WAIT_LOCK ? via : NULL;
}

enum ittg_cause_kind ittg_cause_kind_of_call(const struct ittg_timeline *timeline,
                                             struct ittg_place place)
{
    return ittg_compiles_at(timeline, place).count ? ITTG_CAUSE_COMPILE : ITTG_CAUSE_CALL;
}

const char *ittg_cause_object(const struct ittg_timeline *timeline, const struct ittg_cause *cause)
{
    if (cause->kind == ITTG_CAUSE_COMPILE)
        return timeline->names[ittg_compiles_at(timeline, cause->place).first->name].text;

    const struct ittg_graph_wait *own = cause->step.wait, *lock = ittg_cause_held_lock(cause);
    const char *object =
        own && cause->kind != ITTG_CAUSE_PREEMPTION ? ittg_graph_wait_object(timeline, own) : NULL;

    return object || !lock ? object : ittg_graph_wait_object(timeline, lock);
}

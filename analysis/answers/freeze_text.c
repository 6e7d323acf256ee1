#include "analysis/answers/freeze_text.h"

#include "analysis/answers/culprits.h"
#include "analysis/answers/hitch_text.h"
#include "analysis/answers/self_times.h"
#include "analysis/query.h"
#include "analysis/text.h"
#include "analysis/wait_kind.h"

#define DURATION(ns) ittg_format_duration(ns).text
#define OBJECT_WIDTH 56
#define MOST_NAMED 4
#define MOST_SUSPECTS 8
#define MOST_QUEUES 4

static void add_name(GString *text, const struct ittg_freeze *freeze,
                     const struct ittg_frozen_thread *thread)
{
    ittg_thread_text_add(text, freeze->timeline, thread->actor, freeze->frame->thread);
}

static void add_holder(GString *text, const struct ittg_freeze *freeze,
                       const struct ittg_frozen_thread *thread)
{
    if (thread->holder == ITTG_NO_INDEX)
        g_string_append_printf(text, "thread %u", thread->holder_tid);
    else
        add_name(text, freeze, ittg_freeze_thread(freeze, thread->holder));
}

static void add_lock(GString *text, const struct ittg_freeze *freeze,
                     const struct ittg_frozen_thread *thread)
{
    bool is_own =
        thread->holder != ITTG_NO_INDEX && ittg_freeze_thread(freeze, thread->holder) == thread;

    g_string_append(text, thread->object ? "the lock " : "a lock");
    ittg_text_append_name(text, thread->object ?: "", OBJECT_WIDTH);
    if (!thread->holder_tid)
        return;
    g_string_append(text, is_own ? ", which it held itself" : ", which ");
    if (is_own)
        return;
    add_holder(text, freeze, thread);
    g_string_append(text, thread->holder == ITTG_NO_INDEX ? " held when it ended" : " held");
}

static void add_awaited(GString *text, const struct ittg_freeze *freeze,
                        const struct ittg_frozen_thread *thread)
{
    const struct ittg_wait_traits *traits = &ittg_wait_kinds[thread->kind];

    if (thread->kind == ITTG_WAIT_LOCK) {
        add_lock(text, freeze, thread);
    } else if (thread->holder_tid) {
        add_holder(text, freeze, thread);
        g_string_append(text, " to end");
    } else {
        g_string_append(text, traits->noun);
        if (!thread->object || g_str_has_prefix(thread->object, "0x"))
            return;
        g_string_append(text, traits->on_file ? " of " : " (");
        ittg_text_append_name(text, thread->object, OBJECT_WIDTH);
        g_string_append(text, traits->on_file ? "" : ")");
    }
}

/* " was running", or " waited for the GPU". */
static void add_doing(GString *text, const struct ittg_freeze *freeze,
                      const struct ittg_frozen_thread *thread)
{
    bool polls = thread->state == ITTG_FROZEN_POLLING;

    if (thread->kind == ITTG_WAIT_KINDS) {
        g_string_append(text, thread->state == ITTG_FROZEN_RUNNING ? " was running" : " was");
    } else if (thread->kind == ITTG_WAIT_SLEEP) {
        g_string_append(text, polls ? " kept sleeping" : " slept");
    } else if (thread->kind == ITTG_WAIT_UNKNOWN) {
        g_string_append(text, polls ? " kept waiting" : " was blocked");
        if (thread->object) {
            ittg_text_append_name(g_string_append(text, " ("), thread->object, OBJECT_WIDTH);
            g_string_append_c(text, ')');
        }
    } else {
        g_string_append(text, polls ? " kept waiting for " : " waited for ");
        add_awaited(text, freeze, thread);
    }
}

static bool has_place(const struct ittg_frozen_thread *thread)
{
    return thread->call || thread->span.track != ITTG_NO_INDEX || thread->function != ITTG_NO_INDEX;
}

static void add_place(GString *text, const struct ittg_freeze *freeze,
                      const struct ittg_frozen_thread *thread)
{
    struct ittg_cause cause = ittg_freeze_cause(freeze, thread);

    if (!has_place(thread)) {
        g_string_append(text, thread->state ? "" : " outside every task and traced call");
        return;
    }
    g_string_append(text, thread->kind == ITTG_WAIT_LOCK && thread->holder_tid ? ", in " : " in ");
    ittg_cause_text_add_name(text, &cause, OBJECT_WIDTH);
}

/* Adds the function within a task, and the spans or callers around the place. */
static void add_context(GString *text, const struct ittg_freeze *freeze,
                        const struct ittg_frozen_thread *thread)
{
    const struct ittg_timeline *timeline = freeze->timeline;
    struct ittg_cause cause = ittg_freeze_cause(freeze, thread);

    ittg_cause_text_add_surroundings(text, timeline, &cause);
    if (cause.function != ITTG_NO_INDEX || thread->function == ITTG_NO_INDEX)
        return;
    struct ittg_cause function = {ITTG_CAUSE_FUNCTION,
                                  ittg_culprit_text(timeline, thread->function),
                                  .place = ITTG_NOWHERE, .function = thread->function};
    g_string_append(text, ";\nits code was at ");
    ittg_cause_text_add_name(text, &function, OBJECT_WIDTH);
    ittg_cause_text_add_surroundings(text, timeline, &function);
}

static void add_circle(GString *text, const struct ittg_freeze *freeze)
{
    guint first = ittg_freeze_culprit(freeze)->holder, count = freeze->suspect_end - first;

    g_string_append(text, "a deadlock of ");
    for (guint i = 0; i < MIN(count, MOST_NAMED); i++) {
        g_string_append(text, !i ? "" : i + 1 == count ? " and " : ", ");
        add_name(text, freeze, ittg_freeze_thread(freeze, first + i));
    }
    if (count > MOST_NAMED)
        g_string_append_printf(text, " and %u more", count - MOST_NAMED);
    g_string_append(text, count == 1 ? " with itself" : "");
}

static void add_briefly(GString *text, const struct ittg_freeze *freeze,
                        const struct ittg_frozen_thread *thread)
{
    add_name(text, freeze, thread);
    add_doing(text, freeze, thread);
    add_place(text, freeze, thread);
}

void ittg_freeze_add_reason(GString *text, const struct ittg_freeze *freeze)
{
    const struct ittg_frozen_thread *culprit = ittg_freeze_culprit(freeze);

    if (culprit->is_deadlocked) {
        add_circle(text, freeze);
        return;
    }
    if (culprit->kind == ITTG_WAIT_GPU && freeze->pending->len)
        g_string_append(text, "a GPU hang: ");
    add_briefly(text, freeze, ittg_freeze_thread(freeze, 0));
    if (culprit != ittg_freeze_thread(freeze, 0))
        add_briefly(g_string_append(text, ", while "), freeze, culprit);
}

static bool is_in_reason(const struct ittg_freeze *freeze, const struct ittg_frozen_thread *thread)
{
    const struct ittg_frozen_thread *culprit = ittg_freeze_culprit(freeze);
    return !culprit->is_deadlocked &&
           (thread == culprit || thread == ittg_freeze_thread(freeze, 0));
}

void ittg_freeze_add_headline(GString *text, const struct ittg_freeze *freeze)
{
    size_t index = freeze->series->frame_count - 1;
    int64_t length_ns = freeze->frame->end_ns - freeze->frame->begin_ns;

    if (freeze->series->froze_between_frames && index)
        g_string_append_printf(text, "Frozen: no frame followed frame %zu for %s;\n", index - 1,
                               DURATION(length_ns));
    else
        g_string_append_printf(text, "Frozen: frame %zu never ended, and had run for %s;\n", index,
                               DURATION(length_ns));
    ittg_freeze_add_reason(text, freeze);
}

/* ---- Details ---- */

static void add_line(GStrvBuilder *lines, GString *text)
{
    g_strv_builder_add(lines, g_string_append_c(text, '.')->str);
    g_string_truncate(text, 0);
}

static void add_pending_work(GString *text, const struct ittg_freeze *freeze,
                             const struct ittg_pending_work *work)
{
    const struct ittg_timeline *timeline = freeze->timeline;
    const struct ittg_submit *submit = &timeline->submits[work->oldest];
    size_t frame = ittg_series_frame_at(freeze->series, submit->submit_ns);

    /* Results are read only within the program's own calls. */
    g_string_append(text,
                    ittg_freeze_culprit(freeze)->call ? "In flight on " : "Not seen to finish on ");
    ittg_text_append_name(text, timeline->tracks[submit->queue].name, ITTG_NAME_WIDTH);
    g_string_append_printf(text, ": %s, %sfrom ",
                           ittg_format_plural(work->count, "submission").text,
                           work->count > 1 ? "the oldest " : "");
    ittg_text_append_name(text, timeline->names[submit->call].text, ITTG_NAME_WIDTH);
    if (frame < freeze->series->frame_count)
        g_string_append_printf(text, " in frame %zu", frame);
    if (submit->draws != ITTG_NO_COUNT && submit->draws + submit->dispatches)
        g_string_append_printf(
            text, ", with %s and %s dispatch%s", ittg_format_plural(submit->draws, "draw").text,
            ittg_format_count(submit->dispatches).text, submit->dispatches == 1 ? "" : "es");
}

static bool are_alike(const struct ittg_freeze *freeze, const struct ittg_frozen_thread *one,
                      const struct ittg_frozen_thread *other)
{
    return one->state == other->state && one->kind == other->kind &&
           one->holder_tid == other->holder_tid &&
           g_str_equal(ittg_freeze_cause(freeze, one).name, ittg_freeze_cause(freeze, other).name);
}

/* Returns how many are left out. */
static guint add_other_threads(GStrvBuilder *lines, const struct ittg_freeze *freeze, bool *is_told,
                               guint most_lines)
{
    g_autoptr(GString) text = g_string_new(NULL);
    guint left = 0;

    for (guint i = 0; i < freeze->threads->len; i++) {
        const struct ittg_frozen_thread *thread = ittg_freeze_thread(freeze, i);
        guint alike = 0;
        left += !is_told[i] && !most_lines;
        if (is_told[i] || !most_lines)
            continue;
        for (guint next = i + 1; next < freeze->threads->len; next++) {
            if (!is_told[next] && are_alike(freeze, thread, ittg_freeze_thread(freeze, next))) {
                is_told[next] = true;
                alike++;
            }
        }
        add_name(text, freeze, thread);
        if (alike)
            g_string_append_printf(text, ", like %u more,", alike);
        add_doing(text, freeze, thread);
        add_place(text, freeze, thread);
        add_line(lines, text);
        most_lines--;
    }
    return left;
}

char **ittg_freeze_details(const struct ittg_freeze *freeze, guint most_others)
{
    g_autoptr(GStrvBuilder) lines = g_strv_builder_new();
    g_autoptr(GString) text = g_string_new(NULL);
    bool *is_told = g_new0(bool, freeze->threads->len);

    for (guint i = 0, told = 0; i < freeze->suspect_end && told < MOST_SUSPECTS; i++) {
        const struct ittg_frozen_thread *thread = ittg_freeze_thread(freeze, i);
        if (i && i < freeze->first_suspect)
            continue;
        add_briefly(text, freeze, thread);
        size_t brief_length = text->len;
        add_context(text, freeze, thread);
        if (text->len > brief_length || !is_in_reason(freeze, thread))
            add_line(lines, text);
        g_string_truncate(text, 0);
        is_told[i] = ++told;
    }
    for (guint i = 0; i < MIN(freeze->pending->len, MOST_QUEUES); i++) {
        add_pending_work(text, freeze,
                         &g_array_index(freeze->pending, struct ittg_pending_work, i));
        add_line(lines, text);
    }

    guint left = add_other_threads(lines, freeze, is_told, most_others);
    g_free(is_told);
    if (left && most_others) {
        g_string_printf(text, "`--table freeze` has %u more, and every stack", left);
        add_line(lines, text);
    }
    return g_strv_builder_end(lines);
}

char *ittg_frozen_stack_text(const struct ittg_timeline *timeline,
                             const struct ittg_frozen_thread *thread)
{
    uint32_t frames[ITTG_MAX_SAMPLE_DEPTH];
    if (thread->stack == ITTG_NO_INDEX)
        return NULL;

    GString *text = g_string_new(NULL);
    uint32_t depth = ittg_profile_stack(timeline->profile, thread->stack, frames);
    for (uint32_t i = 0; i < depth; i++)
        g_string_append(g_string_append(text, i ? ITTG_PATH_SEPARATOR : ""),
                        ittg_culprit_text(timeline, frames[i]));
    return g_string_free(text, false);
}

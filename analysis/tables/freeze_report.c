#include "analysis/tables/freeze_report.h"

#include "analysis/answers/culprits.h"
#include "analysis/answers/freeze_text.h"
#include "analysis/answers/self_times.h"
#include "analysis/query.h"
#include "analysis/tables/report_rows.h"
#include "analysis/wait_kind.h"

static const struct ittg_column freeze_columns[] = {
    {"track", ITTG_COLUMN_TEXT},      {"tid", ITTG_COLUMN_ID},
    {"state", ITTG_COLUMN_TEXT},      {"kind", ITTG_COLUMN_TEXT},
    {"object", ITTG_COLUMN_TEXT},     {"waited_ns", ITTG_COLUMN_DURATION},
    {"holder", ITTG_COLUMN_TEXT},     {"holder_tid", ITTG_COLUMN_ID},
    {"deadlocked", ITTG_COLUMN_FLAG}, {"submissions", ITTG_COLUMN_COUNT},
    {"path", ITTG_COLUMN_TEXT},       {"function", ITTG_COLUMN_TEXT},
    {"stack", ITTG_COLUMN_TEXT},
};

static const char *keep_spans(struct ittg_table *table, const struct ittg_timeline *timeline,
                              struct ittg_place place)
{
    const struct ittg_span *span = ittg_span_at(timeline, place);
    if (!span)
        return NULL;

    g_autoptr(GArray) names = ittg_span_path(timeline, place);
    g_array_append_val(names, timeline->names[span->name].text);
    g_autofree char *path = g_strjoinv(ITTG_PATH_SEPARATOR, (char **)names->data);
    return ittg_table_keep(table, path);
}

static struct ittg_reference frame_of(const struct ittg_freeze *freeze)
{
    return SUBJECT_IN(FRAME, freeze->series - freeze->timeline->series,
                      freeze->series->frame_count - 1);
}

static void add_thread(struct ittg_table *table, const struct ittg_freeze *freeze,
                       const struct ittg_frozen_thread *thread)
{
    const struct ittg_timeline *timeline = freeze->timeline;
    const struct ittg_actor *actors = ittg_wait_graph_of(timeline)->actors;
    const struct ittg_frozen_thread *holder =
        thread->holder == ITTG_NO_INDEX ? NULL : ittg_freeze_thread(freeze, thread->holder);
    g_autofree char *stack = ittg_frozen_stack_text(timeline, thread);

    ADD_ROW(table, freeze_columns, frame_of(freeze), TEXT(actors[thread->actor].name),
            NUMBER(actors[thread->actor].tid), TEXT(ittg_frozen_state_name(thread->state)),
            TEXT(thread->kind == ITTG_WAIT_KINDS ? NULL : ittg_wait_kinds[thread->kind].table_word),
            TEXT(thread->object),
            NUMBER(thread->since_ns == ITTG_NO_TIME
                       ? ITTG_NO_TIME
                       : MAX(freeze->frame->end_ns - thread->since_ns, 0)),
            TEXT(holder ? actors[holder->actor].name : NULL),
            NUMBER(thread->holder_tid ? thread->holder_tid : ITTG_NO_NUMBER),
            NUMBER(thread->is_deadlocked), NUMBER(ITTG_NO_NUMBER),
            TEXT(keep_spans(table, timeline, thread->span)),
            TEXT(thread->function == ITTG_NO_INDEX ? NULL
                                                   : ittg_culprit_text(timeline, thread->function)),
            TEXT(stack ? ittg_table_keep(table, stack) : NULL));
}

static void add_queue(struct ittg_table *table, const struct ittg_freeze *freeze,
                      const struct ittg_pending_work *work)
{
    const struct ittg_timeline *timeline = freeze->timeline;
    const struct ittg_submit *submit = &timeline->submits[work->oldest];
    const struct ittg_lane *lane = &timeline->tracks[submit->thread].lanes[submit->thread_lane];
    struct ittg_place call = {submit->thread, submit->thread_lane,
                              ittg_lane_find_span(lane, 0, submit->submit_ns)};

    ADD_ROW(table, freeze_columns, frame_of(freeze), TEXT(timeline->tracks[submit->queue].name),
            NUMBER(ITTG_NO_NUMBER), TEXT("pending"), TEXT(NULL), TEXT(NULL),
            NUMBER(MAX(freeze->frame->end_ns - submit->submit_ns, 0)), TEXT(NULL),
            NUMBER(ITTG_NO_NUMBER), NUMBER(ITTG_NO_NUMBER), NUMBER(work->count),
            TEXT(keep_spans(table, timeline, call)), TEXT(NULL), TEXT(NULL));
}

static void fill_freeze(struct ittg_table *table, const struct ittg_report_input *input)
{
    const struct ittg_series *series =
        ittg_selection_frozen_series(input->selection, input->timeline);
    if (!series)
        return;

    struct ittg_freeze freeze = ittg_freeze_of(input->timeline, series);
    for (guint i = 0; i < freeze.threads->len; i++) {
        if (keeps_actor(input, ittg_freeze_thread(&freeze, i)->actor))
            add_thread(table, &freeze, ittg_freeze_thread(&freeze, i));
    }
    for (guint i = 0; i < freeze.pending->len; i++) {
        const struct ittg_pending_work *work =
            &g_array_index(freeze.pending, struct ittg_pending_work, i);
        if (keeps_actor(input, input->timeline->submits[work->oldest].thread))
            add_queue(table, &freeze, work);
    }
    ittg_freeze_clear(&freeze);
    table->holds_functions = true;
}

const struct ittg_report ittg_freeze_report =
    REPORT("freeze", freeze_columns, fill_freeze,
           "A freeze is a frame that had run for a second or more, and never ended.");

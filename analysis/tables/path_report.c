#include "analysis/tables/path_report.h"

#include "analysis/answers/chosen_paths.h"
#include "analysis/answers/path_tally.h"
#include "analysis/tables/report_rows.h"

static const struct ittg_column path_columns[] = {
    {"track", ITTG_COLUMN_TEXT},
    {"kind", ITTG_COLUMN_TEXT},
    {"name", ITTG_COLUMN_TEXT},
    {"total_ns", ITTG_COLUMN_DURATION},
    {"share_pct", ITTG_COLUMN_DECIMAL},
    {"inferred", ITTG_COLUMN_FLAG},
    {"tid", ITTG_COLUMN_ID},
};

static struct ittg_reference subject_of(const struct ittg_path_part *part)
{
    if (part->cause.place.track != ITTG_NO_INDEX && !part->cause.is_within)
        return SUBJECT(NAME, part->name);
    return part->cause.kind == ITTG_CAUSE_FUNCTION ? SUBJECT(SAMPLED_FUNCTION, part->name)
                                                   : SUBJECT(CAPTURE, 0);
}

static void fill_path(struct ittg_table *table, const struct ittg_report_input *input)
{
    if (!input->selection->series)
        return;

    struct ittg_path_tally tally = ittg_path_tally_new(input->timeline, true);
    struct ittg_self_times *self_times = ittg_self_times_new(input->timeline);
    struct ittg_chosen_paths paths = ittg_chosen_paths_new(input->selection);
    double total_ns = 0;

    while (ittg_chosen_paths_next(&paths)) {
        ittg_path_tally_add_frame(&tally, self_times, &paths.frame, paths.start);
        total_ns += (double)(paths.frame.end_ns - paths.frame.begin_ns);
    }
    ittg_path_tally_finish(&tally);
    ittg_path_tally_name_functions(&tally);
    for (guint i = 0; i < tally.parts->len; i++) {
        const struct ittg_path_part *part = ittg_path_tally_part(&tally, i);
        const struct ittg_cause *cause = &part->cause;
        const struct ittg_actor *actor = &tally.graph->actors[cause->step.actor];
        if (!keeps_actor(input, cause->step.actor))
            continue;
        ADD_ROW(table, path_columns, subject_of(part), TEXT(actor->name),
                TEXT(ittg_cause_kind_name(cause->kind)), TEXT(cause->name), NUMBER(cause->ns),
                ittg_cell_rounded(table, 100 * (double)cause->ns / total_ns),
                NUMBER(cause->step.inferred), NUMBER(actor->tid ? actor->tid : ITTG_NO_NUMBER));
    }
    sort_by(table, "total_ns");
    ittg_self_times_free(self_times);
    ittg_path_tally_clear(&tally);
    table->holds_functions = true;
}

const struct ittg_report ittg_path_report =
    REPORT("path", path_columns, fill_path, NO_FRAMES_ADVICE);

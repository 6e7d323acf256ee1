#include "analysis/selection.h"

#include "analysis/query.h"
#include "analysis/text.h"

#include <string.h>

#define LISTED_SERIES 20

bool ittg_frame_range_parse(const char *text, struct ittg_frame_range *range, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GRegex) form =
        g_regex_new("^\\s*([0-9]+)\\s*(?:(-|–|\\.\\.|:)\\s*([0-9]*)\\s*)?$", 0, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;

    /* The conversion saturates, and a later message would quote a number that nobody typed. */
    if (!g_regex_match(form, valid, 0, &match) || g_ascii_strtoull(valid, NULL, 10) >= SIZE_MAX) {
        g_set_error(error, ITTG_ERROR, 0,
                    "'%s' is not a range of frames; write 10-20, 10- or 10, counting from 0",
                    valid);
        return false;
    }

    g_auto(GStrv) parts = g_match_info_fetch_all(match);
    guint count = g_strv_length(parts);
    range->first = range->last = g_ascii_strtoull(parts[1], NULL, 10);
    if (count > 2)
        range->last = count > 3 && *parts[3] ? g_ascii_strtoull(parts[3], NULL, 10) : SIZE_MAX;
    if (range->first > range->last) {
        g_set_error(error, ITTG_ERROR, 0, "the range of frames '%s' ends before it starts", valid);
        return false;
    }
    return true;
}

static char *full_name(const struct ittg_timeline *timeline, const struct ittg_series *series)
{
    return g_strdup_printf("%s:%s@%u", series->source, series->name,
                           timeline->processes[series->process].pid);
}

enum match {
    MATCH_NONE,
    MATCH_SOURCE,
    MATCH_LOOSE,
    MATCH_EXACT,
    MATCH_FULL,
};

static enum match match_series(const struct ittg_timeline *timeline,
                               const struct ittg_series *series, const char *typed)
{
    g_autofree char *full = full_name(timeline, series);
    g_autofree char *with_source = g_strdup_printf("%s:%s", series->source, series->name);
    const char *with_pid = full + strlen(series->source) + 1;
    const char *const forms[] = {full, with_source, with_pid, series->name};
    enum match best = ittg_text_same_word(typed, series->source) ? MATCH_SOURCE : MATCH_NONE;

    for (size_t i = 0; i < G_N_ELEMENTS(forms); i++) {
        if (strcmp(typed, forms[i]) == 0)
            return forms[i] == full ? MATCH_FULL : MATCH_EXACT;
        if (ittg_text_same_word(typed, forms[i]))
            best = MATCH_LOOSE;
    }
    return best;
}

static char *list_series(const struct ittg_timeline *timeline, const GPtrArray *series)
{
    GString *list = g_string_new(NULL);

    for (guint i = 0; i < MIN(series->len, LISTED_SERIES); i++) {
        g_autofree char *name = full_name(timeline, series->pdata[i]);
        g_string_append_printf(list, "%s'%s'", i ? ", " : "", name);
    }
    if (series->len > LISTED_SERIES)
        g_string_append_printf(list, " and %u more", series->len - LISTED_SERIES);
    return g_string_free(list, false);
}

static const struct ittg_series *find_series(const struct ittg_timeline *timeline,
                                             const char *typed, GError **error)
{
    g_autoptr(GPtrArray) best = g_ptr_array_new();
    enum match best_match = MATCH_NONE;

    for (uint32_t i = 0; i < timeline->series_count; i++) {
        enum match match = match_series(timeline, &timeline->series[i], typed);
        if (match > best_match) {
            best_match = match;
            g_ptr_array_set_size(best, 0);
        }
        if (match == best_match)
            g_ptr_array_add(best, &timeline->series[i]);
    }
    if (best_match == MATCH_FULL || (best_match != MATCH_NONE && best->len == 1))
        return best->pdata[0];

    g_autofree char *list = list_series(timeline, best);
    g_set_error(error, ITTG_ERROR, 0, "%s series '%s'; choose from: %s",
                best_match == MATCH_NONE ? "unknown" : "more than one", typed, list);
    return NULL;
}

static bool narrow_to_frames(struct ittg_selection *selection, struct ittg_frame_range range,
                             GError **error)
{
    const struct ittg_series *series = selection->series;

    if (range.first >= series->frame_count) {
        g_set_error(error, ITTG_ERROR, 0, "there is no frame %zu; '%s' has frames 0-%zu",
                    range.first, series->name, series->frame_count - 1);
        return false;
    }
    range.last = MIN(range.last, series->frame_count - 1);
    selection->frames = range;
    selection->begin_ns = selection->end_ns = series->frames[range.first].begin_ns;
    for (size_t i = range.first; i <= range.last; i++) /* Frames may overlap. */
        selection->end_ns = MAX(selection->end_ns, series->frames[i].end_ns);
    return true;
}

static const struct ittg_series *first_kept_series(const struct ittg_timeline *timeline,
                                                   const struct ittg_thread_filter *only)
{
    for (uint32_t i = 0; i < timeline->series_count; i++) {
        if (ittg_filter_keeps_process(only, timeline->series[i].process))
            return &timeline->series[i];
    }
    return timeline->series;
}

bool ittg_selection_init(struct ittg_selection *selection, const struct ittg_timeline *timeline,
                         const char *series, const struct ittg_frame_range *frames, GError **error)
{
    return ittg_selection_init_filtered(selection, timeline, NULL, series, frames, error);
}

bool ittg_selection_init_filtered(struct ittg_selection *selection,
                                  const struct ittg_timeline *timeline,
                                  const struct ittg_thread_filter *only, const char *series,
                                  const struct ittg_frame_range *frames, GError **error)
{
    *selection = (struct ittg_selection){
        .narrowed = series || frames,
        .begin_ns = INT64_MIN,
        .end_ns = INT64_MAX,
        .only = only,
    };
    if (timeline->series_count == 0) {
        if (selection->narrowed)
            g_set_error(error, ITTG_ERROR, 0, "the capture has no frames to choose from");
        return !selection->narrowed;
    }

    selection->series =
        series ? find_series(timeline, series, error) : first_kept_series(timeline, only);
    if (!selection->series)
        return false;
    selection->frames.last = selection->series->frame_count - 1;
    return !frames || narrow_to_frames(selection, *frames, error);
}

struct ittg_selection ittg_selection_of_time(const struct ittg_series *series, int64_t begin_ns,
                                             int64_t end_ns)
{
    struct ittg_selection selection = {.narrowed = true, .begin_ns = begin_ns, .end_ns = end_ns};
    if (!series)
        return selection;

    size_t first =
        MIN(ittg_series_frame_at(series, begin_ns), ittg_series_find_frame(series, 0, begin_ns));
    size_t end = ittg_series_find_frame(series, first, end_ns);
    if (first < end) {
        selection.series = series;
        selection.frames = (struct ittg_frame_range){first, end - 1};
    }
    return selection;
}

const struct ittg_series *ittg_selection_frozen_series(const struct ittg_selection *selection,
                                                       const struct ittg_timeline *timeline)
{
    if (!selection->series)
        return NULL;
    if (selection->series->frames[selection->frames.last].unfinished)
        return selection->series;

    const struct ittg_series *frozen =
        selection->narrowed ? NULL : ittg_timeline_frozen_series(timeline);
    return frozen && ittg_filter_keeps_process(selection->only, frozen->process) ? frozen : NULL;
}

#include "tests/unit/invariants.h"

#include "analysis/export/export.h"
#include "analysis/query.h"
#include "analysis/tables/print.h"
#include "analysis/tables/reports.h"
#include "analysis/text.h"

#include <json.h>
#include <math.h>
#include <stdlib.h>

void printout_open(struct printout *printout)
{
    printout->file = open_memstream(&printout->text, &printout->size);
    g_assert_nonnull(printout->file);
}

static void check_json(const char *text, size_t size)
{
    struct json_tokener *tokener = json_tokener_new();

    json_tokener_set_flags(tokener, JSON_TOKENER_STRICT);
    json_object_put(json_tokener_parse_ex(tokener, text, (int)size + 1));
    g_assert_cmpint(json_tokener_get_error(tokener), ==, json_tokener_success);
    json_tokener_free(tokener);
}

/* Coverage is off here, since it would slow a fuzzer and tell it nothing. */
#ifdef __clang__
__attribute__((no_sanitize("coverage")))
#endif
static void
check_safe(const char *text)
{
    for (; *text; text++) {
        bool plain = (*text >= ' ' && *text <= '~') || *text == '\n' || (*text & 0xc0) == 0x80;
        g_assert_true(plain || !ittg_text_char_is_unsafe(g_utf8_get_char(text)));
    }
}

void printout_close(struct printout *printout, enum printer printer)
{
    g_assert_cmpint(fclose(printout->file), ==, 0);
    g_assert_true(g_utf8_validate_len(printout->text, printout->size, NULL));
    if (printer == PRINTER_TEXT)
        check_safe(printout->text);
    if (printer == PRINTER_JSON)
        check_json(printout->text, printout->size);
    free(printout->text);
}

static void check_lane(const struct ittg_timeline *timeline, const struct ittg_lane *lane)
{
    int64_t free_ns = timeline->begin_ns;

    g_assert_true(lane->span_count > 0);
    for (const struct ittg_span *span = lane->spans; span < lane->spans + lane->span_count;
         span++) {
        g_assert_true(span->begin_ns >= free_ns && span->end_ns >= span->begin_ns);
        g_assert_true(span->name < timeline->name_count);
        g_assert_true(span->submit == ITTG_NO_INDEX || span->submit < timeline->submit_count);
        free_ns = span->end_ns;
    }
    g_assert_true(free_ns <= timeline->end_ns);
}

static void check_nested(const struct ittg_lane *outer, const struct ittg_lane *inner)
{
    for (size_t i = 0, parent = 0; i < inner->span_count; i++) {
        parent = ittg_lane_find_span(outer, parent, inner->spans[i].end_ns);
        g_assert_true(parent < outer->span_count);
        g_assert_true(outer->spans[parent].begin_ns <= inner->spans[i].begin_ns);
    }
}

static void check_track(const struct ittg_timeline *timeline, const struct ittg_track *track)
{
    g_assert_true(track->process < timeline->process_count);
    g_assert_true(g_utf8_validate(track->name, -1, NULL));
    for (uint32_t i = 0; i < track->lane_count; i++) {
        check_lane(timeline, &track->lanes[i]);
        if (i && track->kind == ITTG_TRACK_THREAD)
            check_nested(&track->lanes[i - 1], &track->lanes[i]);
    }
    for (size_t i = 1; i < track->instant_count; i++)
        g_assert_true(track->instants[i - 1].time_ns <= track->instants[i].time_ns);
    for (size_t i = 0; track->counter && i < track->counter->samples.count; i++) {
        struct ittg_sample sample = ittg_packed_sample_at(&track->counter->samples, i);
        g_assert_true(sample.time_ns <= ittg_counter_sample_end_ns(track->counter, i));
        g_assert_true(sample.type != ITTG_VALUE_REAL || isfinite(sample.value.real));
    }
}

static void check_series(const struct ittg_timeline *timeline, const struct ittg_series *series)
{
    g_assert_true(series->frame_count > 0);
    for (size_t i = 0; i < series->frame_count; i++) {
        const struct ittg_frame *frame = &series->frames[i];
        g_assert_true(frame->begin_ns <= frame->end_ns && frame->thread < timeline->track_count);
        g_assert_true(i == 0 || frame[-1].begin_ns <= frame->begin_ns);
    }
}

void check_invariants(const struct ittg_timeline *timeline)
{
    g_assert_true(timeline->complete || timeline->warnings[0]);
    for (uint32_t i = 0; i < timeline->track_count; i++)
        check_track(timeline, &timeline->tracks[i]);
    for (uint32_t i = 0; i < timeline->series_count; i++)
        check_series(timeline, &timeline->series[i]);
    for (uint32_t i = 0; i < timeline->name_count; i++) {
        g_assert_true(g_utf8_validate(timeline->names[i].domain, -1, NULL));
        g_assert_true(g_utf8_validate(timeline->names[i].text, -1, NULL));
    }
    for (uint32_t i = 0; i < timeline->link_count; i++)
        g_assert_true(timeline->links[i].from_ns <= timeline->links[i].to_ns);
    for (uint32_t i = 0; i < timeline->submit_count; i++) {
        const struct ittg_submit *submit = &timeline->submits[i];
        g_assert_cmpint(timeline->tracks[submit->queue].kind, ==, ITTG_TRACK_GPU_QUEUE);
        g_assert_true(submit->gpu_begin_ns == ITTG_NO_TIME ||
                      submit->gpu_begin_ns >= submit->submit_ns ||
                      timeline->tracks[submit->queue].starts_early);
        g_assert_true(submit->gpu_lane == ITTG_NO_INDEX ||
                      submit->gpu_lane < timeline->tracks[submit->queue].lane_count);
    }
}

void check_table(struct ittg_table *table, enum printer printer)
{
    struct printout printout;

    printout_open(&printout);
    if (printer == PRINTER_TEXT)
        ittg_print_text(printout.file, table, (struct ittg_text_layout){.max_rows = 8});
    else if (printer == PRINTER_CSV)
        ittg_print_csv(printout.file, table, false);
    else
        ittg_print_json(printout.file, table);
    printout_close(&printout, printer);
    ittg_table_free(table);
}

void check_tables(const struct ittg_timeline *timeline, const struct ittg_selection *selection,
                  enum printer printer, size_t sort)
{
    const struct ittg_report *report;

    for (size_t i = 0; (report = ittg_report_at(i)); i++) {
        struct ittg_table *table = ittg_report_table(report, timeline, selection);
        if (sort)
            ittg_table_sort(table, sort % table->column_count);
        check_table(table, printer);
    }
}

static void check_text_export(bool (*write)(const struct ittg_export *, GError **),
                              struct ittg_export export, enum printer printer)
{
    g_autoptr(GError) error = NULL;
    struct printout printout;

    printout_open(&printout);
    export.out = printout.file;
    bool written = write(&export, &error);
    g_assert_true(written ? !error : error && ftell(printout.file) == 0);
    printout_close(&printout, printer);
}

void check_exports(const struct ittg_timeline *timeline, const struct ittg_selection *selection,
                   bool parse_json)
{
    struct ittg_export export = {
        .out = fopen("/dev/null", "we"), .timeline = timeline, .selection = selection};

    g_assert_true(ittg_export_perfetto(&export, NULL));
    g_assert_true(ittg_export_presentmon(&export, NULL) == (timeline->series_count > 0));
    fclose(export.out);
    check_text_export(ittg_export_chrome, export, parse_json ? PRINTER_JSON : PRINTER_CSV);
    check_text_export(ittg_export_coz, export, PRINTER_CSV);
    for (enum ittg_stack_source stacks = 0; stacks <= ITTG_STACKS_OF_SAMPLES; stacks++) {
        export.stacks = &stacks;
        check_text_export(ittg_export_folded, export, PRINTER_TEXT);
    }
}

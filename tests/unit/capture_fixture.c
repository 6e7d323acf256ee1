#include "tests/unit/capture_fixture.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

int capture_set_up(void **state)
{
    struct capture *capture = *state = new_capture();

    capture->fd = memfd_create("capture", MFD_CLOEXEC);
    g_snprintf(capture->path, sizeof(capture->path), "/proc/self/fd/%d", capture->fd);
    capture->process = add_process(capture, 100, "game");
    capture->thread = add_thread(capture->process);
    return capture->fd < 0 ? -1 : 0;
}

int capture_tear_down(void **state)
{
    struct capture *capture = *state;

    ittg_timeline_free(capture->timeline);
    close(capture->fd);
    free_capture(capture);
    return 0;
}

void save(struct capture *capture, size_t size)
{
    finish(capture);
    assert_int_equal(ftruncate(capture->fd, (off_t)size), 0);
    assert_int_equal(pwrite(capture->fd, capture->bytes, size, 0), size);
}

const struct ittg_timeline *load_saved(struct capture *capture)
{
    ittg_timeline_free(capture->timeline);
    capture->timeline = ittg_timeline_load(capture->path, NULL);
    if (capture->timeline)
        select_part(capture, NULL, NULL);
    return capture->timeline;
}

const struct ittg_timeline *load(struct capture *capture)
{
    finish(capture);
    save(capture, capture->size);
    assert_non_null(load_saved(capture));
    return capture->timeline;
}

void select_part(struct capture *capture, const char *series, const char *frames)
{
    struct ittg_frame_range range;

    assert_true(!frames || ittg_frame_range_parse(frames, &range, NULL));
    assert_true(ittg_selection_init(&capture->selection, capture->timeline, series,
                                    frames ? &range : NULL, NULL));
}

static void append_cell(GString *text, const struct ittg_column *column, union ittg_cell cell)
{
    int64_t origin = column->type == ITTG_COLUMN_INSTANT ? ORIGIN_NS : 0;

    if (ittg_cell_is_null(column, cell))
        g_string_append_c(text, '-');
    else if (column->type == ITTG_COLUMN_TEXT || column->type == ITTG_COLUMN_DECIMAL)
        g_string_append(text, cell.text);
    else
        g_string_append_printf(text, "%" PRId64, cell.number - origin);
}

char *table_text(struct capture *capture, const char *table, const char *columns)
{
    const struct ittg_timeline *timeline = capture->timeline ?: load(capture);
    struct ittg_table *made =
        ittg_report_table(ittg_report_find(table, NULL), timeline, &capture->selection);
    g_auto(GStrv) names = g_strsplit(columns, ",", 0);
    GString *text = g_string_new(NULL);

    for (size_t row = 0; row < made->rows->len; row++) {
        for (char **name = names; *name; name++) {
            int column = ittg_column_find(made->columns, made->column_count, *name, NULL);
            g_assert(column >= 0);
            append_cell(text, &made->columns[column], ittg_table_row(made, row)[column]);
            g_string_append_c(text, name[1] ? ' ' : ';');
        }
    }
    ittg_table_free(made);
    return g_string_free(text, false);
}

#include "tests/unit/script.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

int script_set_up(void **state)
{
    struct script *script = *state = new_capture();

    script->fd = memfd_create("capture", MFD_CLOEXEC);
    g_snprintf(script->path, sizeof(script->path), "/proc/self/fd/%d", script->fd);
    script->process = add_process(script, 100, "game");
    script->thread = add_thread(script->process);
    return script->fd < 0 ? -1 : 0;
}

int script_tear_down(void **state)
{
    struct script *script = *state;

    ittg_timeline_free(script->timeline);
    close(script->fd);
    free_capture(script);
    return 0;
}

void save(struct script *script, size_t size)
{
    finish(script);
    assert_int_equal(ftruncate(script->fd, (off_t)size), 0);
    assert_int_equal(pwrite(script->fd, script->bytes, size, 0), size);
}

const struct ittg_timeline *load_saved(struct script *script)
{
    ittg_timeline_free(script->timeline);
    script->timeline = ittg_timeline_load(script->path, NULL);
    if (script->timeline)
        select_part(script, NULL, NULL);
    return script->timeline;
}

const struct ittg_timeline *load(struct script *script)
{
    finish(script);
    save(script, script->size);
    assert_non_null(load_saved(script));
    return script->timeline;
}

void select_part(struct script *script, const char *series, const char *frames)
{
    struct ittg_frame_range range;

    assert_true(!frames || ittg_parse_frame_range(frames, &range, NULL));
    assert_true(
        ittg_select(&script->selection, script->timeline, series, frames ? &range : NULL, NULL));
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

char *table_text(struct script *script, const char *table, const char *columns)
{
    const struct ittg_timeline *timeline = script->timeline ?: load(script);
    struct ittg_table *made =
        ittg_report_table(ittg_find_report(table, NULL), timeline, &script->selection);
    g_auto(GStrv) names = g_strsplit(columns, ",", 0);
    GString *text = g_string_new(NULL);

    for (size_t row = 0; row < made->rows->len; row++) {
        for (char **name = names; *name; name++) {
            int column = ittg_find_column(made->columns, made->column_count, *name, NULL);
            g_assert(column >= 0);
            append_cell(text, &made->columns[column], ittg_table_row(made, row)[column]);
            g_string_append_c(text, name[1] ? ' ' : ';');
        }
    }
    ittg_table_free(made);
    return g_string_free(text, false);
}

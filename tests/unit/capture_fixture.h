/*
 * The fixture of the unit tests: a written capture that starts with one process and one thread, and
 * is loaded as a user's would be. A loaded timeline lasts until the next load.
 */
#ifndef ITTG_TESTS_UNIT_CAPTURE_FIXTURE_H
#define ITTG_TESTS_UNIT_CAPTURE_FIXTURE_H

#include "analysis/load/load.h"
#include "analysis/tables/reports.h"
#include "tests/unit/basic_events.h"
#include "tests/unit/unit.h"

int capture_set_up(void **state);
int capture_tear_down(void **state);
#define CAPTURE_TEST(test) cmocka_unit_test_setup_teardown(test, capture_set_up, capture_tear_down)

/* Finishes the capture and puts its first `size` bytes at `path`. */
void save(struct capture *capture, size_t size);

/* Saves all of the capture and loads it, with everything selected. */
const struct ittg_timeline *load(struct capture *capture);

/* Returns NULL if the file at `path` is refused. */
const struct ittg_timeline *load_saved(struct capture *capture);

/* Selects as --series and --frames do; either may be NULL. */
void select_part(struct capture *capture, const char *series, const char *frames);

/* Returns the columns of a table that are named with commas between them. Rows end in ";", cells
 * are separated by spaces, null is "-", and instants count from ORIGIN_NS. It loads if need be. */
char *table_text(struct capture *capture, const char *table, const char *columns);

#define assert_table(capture, table, columns, expected)                \
    do {                                                               \
        g_autofree char *actual = table_text(capture, table, columns); \
        assert_string_equal(actual, expected);                         \
    } while (0)

#define assert_warned(capture, part)                                            \
    do {                                                                        \
        g_autofree char *all = g_strjoinv("\n", (capture)->timeline->warnings); \
        assert_contains(all, part);                                             \
    } while (0)

#endif

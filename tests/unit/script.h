/*
 * The fixture of the unit tests: a written capture that starts with one process and one thread, and
 * is loaded as a user's would be. A loaded timeline lasts until the next load.
 */
#ifndef ITTG_TESTS_SCRIPT_H
#define ITTG_TESTS_SCRIPT_H

#include "analysis/tables/reports.h"
#include "tests/unit/basic_events.h"
#include "tests/unit/unit.h"

int script_set_up(void **state);
int script_tear_down(void **state);
#define SCRIPTED_TEST(test) cmocka_unit_test_setup_teardown(test, script_set_up, script_tear_down)

/* Finishes the script and puts its first `size` bytes at `path`. */
void save(struct script *script, size_t size);

/* Saves all of the script and loads it, with everything selected. */
const struct ittg_timeline *load(struct script *script);

/* Returns NULL if the file at `path` is refused. */
const struct ittg_timeline *load_saved(struct script *script);

/* Selects as --series and --frames do; either may be NULL. */
void select_part(struct script *script, const char *series, const char *frames);

/* Returns the columns of a table that are named with commas between them. Rows end in ";", cells
 * are separated by spaces, null is "-", and instants count from ORIGIN_NS. It loads if need be. */
char *table_text(struct script *script, const char *table, const char *columns);

#define assert_table(script, table, columns, expected)                \
    do {                                                              \
        g_autofree char *actual = table_text(script, table, columns); \
        assert_string_equal(actual, expected);                        \
    } while (0)

#define assert_warned(script, part)                                            \
    do {                                                                       \
        g_autofree char *all = g_strjoinv("\n", (script)->timeline->warnings); \
        assert_contains(all, part);                                            \
    } while (0)

#endif

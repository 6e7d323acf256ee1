/* Text for people: times, counts, names that are safe on a terminal, and words as they are typed.
 * Any thread. */
#ifndef ITTG_ANALYSIS_TEXT_H
#define ITTG_ANALYSIS_TEXT_H

#include "capture/format.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Returned by value, so `ittg_format_count(n).text` can be passed straight to printf. */
struct ittg_short_text {
    char text[32];
};

/* Three significant digits: "850 ns", "12.3 µs", "16.7 ms", "2.50 s". "-" for ITTG_NO_TIME. */
struct ittg_short_text ittg_format_duration(int64_t ns);

/* "1,234,567" */
struct ittg_short_text ittg_format_count(uint64_t count);

/* "1 frame" or "1,234 frames". The noun must be short, and take a plain "s". */
struct ittg_short_text ittg_format_plural(uint64_t count, const char *noun);

/* With every digit that it takes to read the same number back, and in any locale. */
struct ittg_short_text ittg_format_exactly(enum ittg_value_type type, union ittg_number number);

/* "-1,234,567" for any whole 64-bit number; others to six significant digits, or to the unit. */
struct ittg_short_text ittg_format_number(long double number);

/* Whether it could drive a terminal, break a line or reorder the text around it. */
bool ittg_text_char_is_unsafe(gunichar c);

/* A copy, to be freed, that is valid UTF-8. Unsafe characters are spelt out, as in "\x1b". */
char *ittg_text_escape(const char *text);

/* The terminal columns that a safe text takes. */
size_t ittg_text_width(const char *safe);

/* Ends a safe text with an ellipsis if it is wider than `width`, which is at least 1. */
void ittg_text_shorten(GString *safe, size_t width);

/* Appends a text that is first made safe, and then shortened to that width. */
GString *ittg_text_append_name(GString *text, const char *name, size_t width);

/* Equal but for letter case, spaces, hyphens and underscores. */
bool ittg_text_same_word(const char *a, const char *b);

/* The index in the NULL-terminated `choices` of what the user typed. Otherwise -1, and an error
 * that calls it a `what` and lists the choices. */
int ittg_text_choose_word(const char *typed, const char *const *choices, const char *what,
                          GError **error);

#endif

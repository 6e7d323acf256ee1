/* Parses option values as people type them, in any letter case, with spaces around them, and
 * whatever the locale. Each function returns false for a bad value. Any thread may call. */
#ifndef ITTG_UTIL_PARSE_H
#define ITTG_UTIL_PARSE_H

#include <stdbool.h>
#include <stdint.h>

#define ITTG_SPACES " \t\r\n"

/* `word` is in lower case. */
bool ittg_parse_is_word(const char *text, const char *word);

bool ittg_parse_switch(const char *text, bool *on);
bool ittg_parse_size(const char *text, uint64_t *bytes);
bool ittg_parse_rate(const char *text, uint64_t *hz);
bool ittg_parse_time(const char *text, uint64_t *ns);

/* As ittg_parse_time, or a rate such as 30fps. */
bool ittg_parse_frame_time(const char *text, uint64_t *ns);

#endif

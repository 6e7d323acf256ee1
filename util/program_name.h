/* What to call the calling process. Any thread may call, and a signal handler too. */
#ifndef ITTG_UTIL_PROGRAM_NAME_H
#define ITTG_UTIL_PROGRAM_NAME_H

#include <stdbool.h>
#include <stddef.h>

/* It compares letter by letter, since a preload may run before a sanitizer's string functions. */
static inline bool ittg_text_starts_with(const char *text, const char *start)
{
    while (*start && *text == *start)
        text++, start++;
    return !*start;
}

static inline bool ittg_text_starts_option(const char *text)
{
    return ittg_text_starts_with(text, " -") &&
           (text[2] == '-' || (text[2] >= 'a' && text[2] <= 'z'));
}

/*
 * Makes a name of argv[0], which programs rewrite. Wine puts a Windows path there. Chromium puts
 * its whole command line, in which --type says what the process is for. Servers put a title, whose
 * slashes are not a path's.
 */
static inline void ittg_program_name_of(const char *title, char *name, size_t size)
{
    static const char type_option[] = " --type=";
    const char *begin = title, *end = title, *type = "";
    bool is_title = false;
    size_t length = 0;

    for (; *end && !ittg_text_starts_option(end); end++) {
        is_title |= begin == title && ittg_text_starts_with(end, ": ");
        begin = !is_title && (*end == '/' || *end == '\\') ? end + 1 : begin;
    }
    for (const char *at = end; *at && !*type; at++)
        type = ittg_text_starts_with(at, type_option) ? at + sizeof(type_option) - 1 : "";

    while (begin < end && length + 1 < size)
        name[length++] = *begin++;
    if (*type && length + 1 < size)
        name[length++] = ' ';
    while (*type && *type != ' ' && length + 1 < size)
        name[length++] = *type++;
    name[length] = '\0';
}

#endif

/* The source lines of an ELF file's code. Addresses are the file's own. One thread at a time. */
#ifndef ITTG_SYMBOLS_SOURCE_LINES_H
#define ITTG_SYMBOLS_SOURCE_LINES_H

#include <elfutils/libdwfl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct ittg_source_line {
    char file[PATH_MAX]; /* Empty if unknown. */
    uint32_t line;
};

/* Loads the file's debug information. The file must outlive it; if NULL, no line is known. */
struct ittg_source_lines *ittg_source_lines_new(Dwfl_Module *file);
void ittg_source_lines_free(struct ittg_source_lines *lines);

void ittg_source_lines_find(struct ittg_source_lines *lines, uint64_t address,
                            struct ittg_source_line *source);

/* The first line of the function that begins at `address`. */
void ittg_source_lines_find_function(struct ittg_source_lines *lines, uint64_t address,
                                     struct ittg_source_line *source);

/* Of the calls that were inlined at `address`, the innermost in a file that is not `skipped`.
 * Leaves `source` alone if there is none. */
void ittg_source_lines_find_inlining(struct ittg_source_lines *lines, uint64_t address,
                                     bool (*skipped)(const char *file),
                                     struct ittg_source_line *source);

#endif

/* The source lines and inlined calls of an ELF file's code. Addresses are the file's own. One
 * thread at a time. */
#ifndef ITTG_SYMBOLS_ELF_SOURCE_LINES_H
#define ITTG_SYMBOLS_ELF_SOURCE_LINES_H

#include "symbols/source_frame.h"

#include <elfutils/libdwfl.h>
#include <glib.h>
#include <stdbool.h>

/* Loads the file's debug information. The file must outlive it; if NULL, no line is known. */
struct ittg_source_lines *ittg_source_lines_new(Dwfl_Module *file);
void ittg_source_lines_free(struct ittg_source_lines *lines);

bool ittg_source_lines_exist(const struct ittg_source_lines *lines);

struct ittg_source_line ittg_source_lines_find(struct ittg_source_lines *lines, uint64_t address);

/* The first line of the function that begins at `address`. */
struct ittg_source_line ittg_source_lines_find_function(struct ittg_source_lines *lines,
                                                        uint64_t address);

/* `frames` ends with the frame of the address. Puts the calls that are inlined there after it. */
void ittg_source_lines_add_inlined(struct ittg_source_lines *lines, uint64_t address,
                                   GArray *frames);

#endif

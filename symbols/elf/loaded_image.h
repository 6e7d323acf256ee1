/* Makes an ELF file of what a process has loaded, for when the file itself is gone. It has the
 * build id, the rules for unwinding and the exported names. Any thread may call. */
#ifndef ITTG_SYMBOLS_ELF_LOADED_IMAGE_H
#define ITTG_SYMBOLS_ELF_LOADED_IMAGE_H

#include "symbols/mapped_range.h"

/* These return the descriptor of a file in memory, or -1. */

/* Joins all of the process's ranges of the file that `code` is from. */
int ittg_loaded_image_copy(pid_t process, const struct ittg_mapped_range *code);

/* For one that is loaded as it is stored, as the vDSO is. */
int ittg_loaded_image_copy_whole(pid_t process, uint64_t address, size_t size);

/* A checksum of the first page of the file that `code` is from, which holds its build id. Zero if
 * it cannot be read. */
uint64_t ittg_loaded_image_header_sum(pid_t process, const struct ittg_mapped_range *code);

/* The same, of a file. */
uint64_t ittg_stored_image_header_sum(int descriptor);

#endif

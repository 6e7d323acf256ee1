/* What libdw does not give ready-made about an ELF file. Addresses are the file's own, and what is
 * returned points into the file. One thread at a time. */
#ifndef ITTG_SYMBOLS_ELF_ELF_FILE_H
#define ITTG_SYMBOLS_ELF_ELF_FILE_H

#include "symbols/symbol_table.h"

#include <elfutils/libdwfl.h>

/* What is added to the file's addresses when its code at `offset` is mapped at `begin`. */
uint64_t ittg_elf_file_bias(Dwfl_Module *file, uint64_t begin, uint64_t offset);

/* Where the system starts a program. Zero for most libraries. */
uint64_t ittg_elf_file_entry(Dwfl_Module *file);

/* The file's bytes from an address to the end of their segment. NULL if it has none there. */
const uint8_t *ittg_elf_file_bytes(Dwfl_Module *file, uint64_t address, size_t *size);

/* The bytes of its first segment of code; or NULL. */
const uint8_t *ittg_elf_file_code(Dwfl_Module *file, size_t *size);

/* The size, once unpacked, of all sections whose names begin so. */
uint64_t ittg_elf_file_section_size(Dwfl_Module *file, const char *prefix);

/* Appends the symbols of a type, STT_FUNC or STT_OBJECT. */
void ittg_elf_file_list_symbols(Dwfl_Module *file, int type, GArray *table);

/* Appends all functions that have rules for unwinding, with no names. */
void ittg_elf_file_list_nameless(Dwfl_Module *file, GArray *table);

#endif

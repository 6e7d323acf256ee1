/* A Windows program or library, as Wine runs them. Addresses are those that the file was linked at,
 * and what is returned points into the file. One thread at a time. */
#ifndef ITTG_SYMBOLS_PE_PE_FILE_H
#define ITTG_SYMBOLS_PE_PE_FILE_H

#include "symbols/pe/pdb.h"
#include "symbols/symbol_table.h"

#include <stdbool.h>

/* An entry of a 64-bit file's table for unwinding. All three count from the file's base. */
struct ittg_pe_function {
    uint32_t begin;
    uint32_t end;
    uint32_t unwind_info;
};

/* NULL if it is not such a file. The descriptor stays the caller's. */
struct ittg_pe_file *ittg_pe_file_open(int descriptor);
void ittg_pe_file_free(struct ittg_pe_file *file);

uint64_t ittg_pe_file_base(const struct ittg_pe_file *file);
uint32_t ittg_pe_file_image_size(const struct ittg_pe_file *file);

/* The file's bytes from an address to the end of their section. NULL if it has none there. */
const uint8_t *ittg_pe_file_bytes(const struct ittg_pe_file *file, uint64_t address, size_t *size);

/* Copies from an offset from the base. False if the file lacks any of the bytes. */
bool ittg_pe_file_read(const struct ittg_pe_file *file, uint64_t offset, void *copy, size_t size);

/* False if the table has no entry for the address. */
bool ittg_pe_file_find_function(const struct ittg_pe_file *file, uint64_t address,
                                struct ittg_pe_function *function);

/* Appends the functions that the COFF symbols name, or else the exported ones. */
void ittg_pe_file_list_symbols(struct ittg_pe_file *file, GArray *table);

/* Appends all functions that have rules for unwinding or are called, in order and with no names. */
void ittg_pe_file_list_nameless(const struct ittg_pe_file *file, GArray *table);

/* The bytes of its first section of code; or NULL. */
const uint8_t *ittg_pe_file_code(const struct ittg_pe_file *file, size_t *size);

bool ittg_pe_file_has_coff_symbols(const struct ittg_pe_file *file);
bool ittg_pe_file_has_dwarf(const struct ittg_pe_file *file);

/* The path that its PDB had when it was linked. It is empty if the file has only an id, and NULL if
 * it has neither. */
const char *ittg_pe_file_find_pdb(const struct ittg_pe_file *file, struct ittg_pdb_id *id);

#endif

/* Tells which build a PDB is of. llvm-symbolizer, which reads the rest, would take any file of the
 * right name. Any thread may call. */
#ifndef ITTG_SYMBOLS_PE_PDB_H
#define ITTG_SYMBOLS_PE_PDB_H

#include <stdbool.h>
#include <stdint.h>

/* As in a PE file's CodeView record. */
struct ittg_pdb_id {
    uint8_t guid[16];
    uint32_t age; /* An incremental link keeps the GUID, and counts this up. */
};

/* False unless the file is a PDB. */
bool ittg_pdb_read_id(int descriptor, struct ittg_pdb_id *id);

#endif

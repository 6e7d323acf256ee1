/* Has llvm-symbolizer read a PE file's DWARF or PDB, which libdw cannot. It runs a child process to
 * its end, so no other thread may be waiting for any child. */
#ifndef ITTG_SYMBOLS_PE_LLVM_SYMBOLIZER_H
#define ITTG_SYMBOLS_PE_LLVM_SYMBOLIZER_H

#include "symbols/source_frame.h"

#include <glib.h>
#include <stdbool.h>

struct ittg_pe_debug_files {
    int image;
    int pdb;              /* Or -1. Both descriptors stay the caller's. */
    const char *pdb_name; /* The last part of its path in the image. */
};

/* Returns, for each uint64_t of `addresses`, a GArray of struct ittg_source_frame, outermost first.
 * On failure it is NULL, and the error is set only if the program could not be run. */
GPtrArray *ittg_llvm_symbolizer_run(const struct ittg_pe_debug_files *files,
                                    const GArray *addresses, GError **error);

#endif

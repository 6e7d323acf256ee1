/* Tells one build of a file of code from another. An id is the linker's in hex: an ELF file's note,
 * or the GUID and age of a PE file's PDB. A file with neither has a checksum of its code, which
 * stripping leaves as it is. Any thread may call. */
#ifndef ITTG_SYMBOLS_BUILD_ID_H
#define ITTG_SYMBOLS_BUILD_ID_H

#include "runtime/function_name.h"

/* `code` may be NULL, and the id is then empty. */
struct ittg_build_id ittg_build_id_of_code(const uint8_t *code, size_t size);

bool ittg_build_id_is_linkers(const char *id);

#define ITTG_DEBUG_FOLDER "/usr/lib/debug"

/* Where a package would put the debug file, for g_free; NULL unless the id is a linker's. */
char *ittg_build_id_installed_path(const char *id);

/* Captures of format 1 have only the start of each id. An empty one matches nothing. */
bool ittg_build_id_matches(const char *recorded, const char *id);

#endif

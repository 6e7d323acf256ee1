/* Finds the file that says most about a build of a module, for `itt-trace symbolize`. One thread.
 */
#ifndef ITTG_SYMBOLS_SYMBOL_SEARCH_H
#define ITTG_SYMBOLS_SYMBOL_SEARCH_H

#include "symbols/module.h"

/* Each path is a file, or a folder that is searched to any depth. Files are known by their build
 * ids, whatever their names. */
struct ittg_symbol_search *ittg_symbol_search_new(char *const *paths);
void ittg_symbol_search_free(struct ittg_symbol_search *search);

/* Tries those files, the one at the module's path, the system's debug files, and last the servers
 * in DEBUGINFOD_URLS. The caller frees the module. If it has no symbols, or is NULL, `obstacle` may
 * be set to a phrase that says why, for g_free. */
struct ittg_module *ittg_symbol_search_find(struct ittg_symbol_search *search, const char *path,
                                            const char *build_id, char **obstacle);

#endif

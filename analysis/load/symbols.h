/* What any observer says of the program's functions: their symbols, the calls that are inlined into
 * them, and why some have no names. Private to analysis/load/, and used by one thread. */
#ifndef ITTG_ANALYSIS_LOAD_SYMBOLS_H
#define ITTG_ANALYSIS_LOAD_SYMBOLS_H

#include "analysis/load/loader.h"
#include "analysis/profile.h"

/* Renames the functions that have symbols, and warns of modules' faults. */
struct ittg_loaded_symbols *ittg_loaded_symbols_read(struct ittg_loader *loader);

/* Gives the profile its definitions, and frees it. */
void ittg_loaded_symbols_finish(struct ittg_loaded_symbols *symbols, struct ittg_profile *profile);

/* What a place stands for: struct ittg_stack_frame, outermost first and with no callers. NULL if it
 * is only what its own record says. */
const GArray *ittg_loaded_symbols_frames(const struct ittg_loaded_symbols *symbols,
                                         uint32_t function, uint64_t address);

struct ittg_source_position ittg_loaded_symbols_position(const struct ittg_loaded_symbols *symbols,
                                                         uint32_t function);

struct ittg_source_position ittg_source_position_keep(struct ittg_loader *loader, const char *file,
                                                      uint32_t line);

/* The function that a bound id names, which is given the origin; or ITTG_NO_INDEX. */
uint32_t ittg_loaded_function_find(struct ittg_loader *loader, uint32_t id, uint32_t origin);

#endif

/* A file of code that the program has mapped, ELF or PE: its symbols, lines and rules for
 * unwinding. Addresses are the file's own. One thread at a time may use a module. */
#ifndef ITTG_SYMBOLS_MODULE_H
#define ITTG_SYMBOLS_MODULE_H

#include "runtime/function_name.h"
#include "symbols/frame_state.h"
#include "symbols/held_file.h"
#include "symbols/source_frame.h"
#include "symbols/symbol_table.h"

struct ittg_module_options {
    const char *path;       /* As the program knows it. */
    const char *reached_at; /* Where we found it, and so may find its debug file; or NULL. */
    bool may_be_rewritten;  /* It is then copied before it is read. */
    bool is_cheap;          /* Lines are read only where that takes little time. */
    enum ittg_module_fault fault;
    GHashTable *offered; /* Paths by build id, for the parts that debug files share; or NULL. */
};

/* Takes the file, and reads it when first asked. One that cannot be read has no symbols. */
struct ittg_module *ittg_module_new(struct ittg_held_file file, struct ittg_module_options options);
void ittg_module_free(struct ittg_module *module);

const char *ittg_module_path(const struct ittg_module *module);

/* What has so far kept it from giving names. */
enum ittg_module_fault ittg_module_fault(const struct ittg_module *module);

/* How much memory a PE file takes from its header on. Zero for any other. */
uint64_t ittg_module_image_size(struct ittg_module *module);

/* What is added to the file's addresses when its code at `offset` is mapped at `begin`. */
uint64_t ittg_module_bias(struct ittg_module *module, uint64_t begin, uint64_t offset);

/* See build_id.h. It is empty if the file cannot be read. */
const char *ittg_module_build_id(struct ittg_module *module);

/* The file's bytes from the address on, which last as long as the module. NULL if it has none. */
const uint8_t *ittg_module_bytes(struct ittg_module *module, uint64_t address, size_t *size);

/* Steps from the frame that is at this address to its caller. */
enum ittg_step_result ittg_module_step(struct ittg_module *module, uint64_t address,
                                       struct ittg_frame_state *state);

/* These give what covers the address, which lasts as long as the module; or NULL. */
struct ittg_symbol *ittg_module_find_function(struct ittg_module *module, uint64_t address);
struct ittg_symbol *ittg_module_find_variable(struct ittg_module *module, uint64_t address);

/* Whether the system starts the program in this function, whose name may have been stripped. */
bool ittg_module_starts_in(struct ittg_module *module, const struct ittg_symbol *function);

/* Whether it has more names than its exports, and whether it has lines too. */
bool ittg_module_has_symbols(struct ittg_module *module);
bool ittg_module_has_lines(struct ittg_module *module);

struct ittg_source_line ittg_module_find_first_line(struct ittg_module *module,
                                                    const struct ittg_symbol *function);

/* A new array of struct ittg_source_frame, outermost first, and never empty. What is inlined from
 * the standard library, the system's headers or ours counts as the line that calls it. */
GArray *ittg_module_find_frames(struct ittg_module *module, uint64_t address);

/* ---- After the run. The debug information of a PE file takes another program to read. ---- */

/* Whether it has been used, and the next would say more than ittg_module_find_frames does. */
bool ittg_module_has_late_frames(const struct ittg_module *module);

/* An array of frames, as above, for each uint64_t of `addresses`. See llvm_symbolizer.h. */
GPtrArray *ittg_module_find_late_frames(struct ittg_module *module, const GArray *addresses);

/* Keeps the file if it is the module's PDB. */
bool ittg_module_try_pdb(struct ittg_module *module, const char *path);

#endif

/* A file of code that the program has mapped, ELF or PE: its symbols, lines and rules for
 * unwinding. Addresses are the file's own. One thread at a time may use a module. */
#ifndef ITTG_SYMBOLS_MODULE_H
#define ITTG_SYMBOLS_MODULE_H

#include "runtime/function_name.h"
#include "symbols/frame_state.h"
#include "symbols/source_lines.h"
#include "symbols/symbol_table.h"

#include <sys/types.h>

/* Holds the file open, and reads it when first asked. One that cannot be read has no symbols; nor
 * has one that was replaced during the run, and is no longer `inode`. Zero accepts any. */
struct ittg_module *ittg_module_open(const char *path, uint64_t inode);

/* Copies a module that has no file from a process's memory. NULL if that cannot be read. */
struct ittg_module *ittg_module_copy(const char *name, pid_t process, uint64_t address,
                                     size_t size);

void ittg_module_free(struct ittg_module *module);

/* It will have lines only if its own file holds them, in at most so much debug information. */
void ittg_module_limit_lines(struct ittg_module *module, uint64_t most_bytes);

/* Whether its file has been written over since it was opened. */
bool ittg_module_is_outdated(const struct ittg_module *module);

const char *ittg_module_path(const struct ittg_module *module);

/* How much memory a PE file takes from its header on. Zero for any other. */
uint64_t ittg_module_image_size(const struct ittg_module *module);

/* What is added to the file's addresses when its code at `offset` is mapped at `begin`. */
uint64_t ittg_module_bias(struct ittg_module *module, uint64_t begin, uint64_t offset);

struct ittg_build_id ittg_module_build_id(struct ittg_module *module);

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

struct ittg_source_lines *ittg_module_lines(struct ittg_module *module);

/* The id of the function's name, which is written with its symbol on first use. NULL stands for the
 * code that is in no known function. */
uint32_t ittg_module_define_function(struct ittg_module *module, struct ittg_symbol *function);

#endif

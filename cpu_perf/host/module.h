/* An ELF file that the program has mapped: its symbols and lines, through libdw. Addresses are the
 * file's own. One thread at a time may use a module. */
#ifndef ITTG_CPU_PERF_HOST_MODULE_H
#define ITTG_CPU_PERF_HOST_MODULE_H

#include "cpu_perf/function_name.h"

#include <elfutils/libdwfl.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/types.h>

/* Holds the file open, and reads it when first asked. One that cannot be read has no symbols; nor
 * has one that was replaced during the run, and is no longer `inode`. Zero accepts any. */
struct ittg_module *ittg_module_open(const char *path, uint64_t inode);

/* Copies a module that has no file from a process's memory. NULL if that cannot be read. */
struct ittg_module *ittg_module_copy(const char *name, pid_t process, uint64_t address,
                                     size_t size);

void ittg_module_free(struct ittg_module *module);

const char *ittg_module_path(const struct ittg_module *module);

/* NULL if it cannot be read. */
Elf *ittg_module_elf(struct ittg_module *module);

/* What is added to the file's addresses when its code at `offset` is mapped at `begin`. */
uint64_t ittg_module_bias(struct ittg_module *module, uint64_t begin, uint64_t offset);

/* Tells libdw that the process has it mapped. */
void ittg_module_report(struct ittg_module *module, Dwfl *process, uint64_t bias);

struct ittg_build_id ittg_module_build_id(struct ittg_module *module);

/* Writes the symbol of the function that begins at `address`. False if it has none. */
bool ittg_module_define_function(struct ittg_module *module, uint64_t address);

/* The id of the name of the function around `address`. Its symbol is written on first use. */
uint32_t ittg_module_name_function(struct ittg_module *module, uint64_t address);

/* That function's demangled name, for g_free, cut to ITTG_MAX_TEXT. NULL if it has no symbol. */
char *ittg_module_function_text(struct ittg_module *module, uint64_t address);

struct ittg_source_line {
    char file[PATH_MAX]; /* Empty if unknown. */
    uint32_t line;
};

void ittg_module_find_line(struct ittg_module *module, uint64_t address,
                           struct ittg_source_line *source);

/* Of the calls that were inlined at `address`, the innermost in a file that is not `skipped`.
 * Leaves `source` alone if there is none. */
void ittg_module_find_inlining_line(struct ittg_module *module, uint64_t address,
                                    bool (*skipped)(const char *file),
                                    struct ittg_source_line *source);

#endif

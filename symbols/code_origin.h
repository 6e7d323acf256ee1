/* Tells the program's own code, which its makers can change, from the system's and from ours. Any
 * thread may call. */
#ifndef ITTG_SYMBOLS_CODE_ORIGIN_H
#define ITTG_SYMBOLS_CODE_ORIGIN_H

#include <stdbool.h>

enum ittg_code_origin {
    ITTG_ORIGIN_PROGRAM,
    ITTG_ORIGIN_LIBRARY,   /* One of the system's, such as SDL or a graphics driver. */
    ITTG_ORIGIN_RUNTIME,   /* Start-up code, a language's standard library, or Wine's core. */
    ITTG_ORIGIN_ITT_TRACE, /* What is built into the program. Our libraries count as runtime. */
};

/* The symbol is mangled. It and the source file may be empty. A source file outranks the symbol,
 * since the program's code may be inlined into a standard template. */
enum ittg_code_origin ittg_code_origin_of(const char *module_path, const char *symbol,
                                          const char *source_file);

bool ittg_code_origin_is_our_module(const char *module_path);

/* Whether a source file is the system's or ours. */
bool ittg_code_origin_is_foreign_source(const char *source_file);

#endif

/* A piece of generated code, as a compiler's perf map or jitdump tells of it. Any thread may call.
 */
#ifndef ITTG_SYMBOLS_GENERATED_METHOD_H
#define ITTG_SYMBOLS_GENERATED_METHOD_H

#include "symbols/source_frame.h"

#include <stdbool.h>
#include <stdio.h>

struct ittg_generated_method {
    uint64_t address;
    uint64_t size;
    const char *label; /* The compiler's own text. It lasts only for the call. */
    uint64_t ns;       /* When it was loaded, on CLOCK_MONOTONIC; zero if the file does not say. */
    uint64_t offset;   /* Of its entry in the file. */
};

typedef void ittg_method_visitor(void *data, const struct ittg_generated_method *method);

/* Each visits the methods in the file's order, and returns false if any of it made no sense. An
 * entry that the file's end cuts short is passed over, as its writer may have been killed. */
bool ittg_perf_map_read(FILE *file, ittg_method_visitor *visit, void *data);
bool ittg_jitdump_read(FILE *file, ittg_method_visitor *visit, void *data);

struct ittg_method_name {
    const char *text; /* Interned. It is the same in each of a compiler's tiers. */
    struct ittg_source_line begins;
    bool is_runtimes; /* It is a stub, an interpreter or the language's own library. */
};

struct ittg_method_name ittg_method_name_parse(const char *label);

#endif

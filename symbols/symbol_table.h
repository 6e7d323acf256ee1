/* A file's functions or variables, by address. One thread at a time. */
#ifndef ITTG_SYMBOLS_SYMBOL_TABLE_H
#define ITTG_SYMBOLS_SYMBOL_TABLE_H

#include <glib.h>
#include <stdint.h>

struct ittg_symbol {
    uint64_t address;
    uint64_t size;
    const char *text; /* Mangled, and the file's own. Empty for a function that has no name. */
    uint32_t rank;    /* Of several at one address, the lowest is shown. */
    uint32_t name;    /* Its id in the capture; zero until it has been written. */
};

/* A table is a GArray of struct ittg_symbol, which must be sorted before it is searched. */
GArray *ittg_symbol_table_new(void);
void ittg_symbol_table_sort(GArray *table);

/* The symbol that covers the address, or NULL. */
struct ittg_symbol *ittg_symbol_table_find(GArray *table, uint64_t address);

#endif

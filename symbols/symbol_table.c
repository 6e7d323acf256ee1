#include "symbols/symbol_table.h"

#include "util/order.h"

#include <stdbool.h>
#include <string.h>

ITTG_DEFINE_ORDER(compare_symbols, struct ittg_symbol, ITTG_BY(address) ?: -ITTG_BY(rank) ?: strcmp(b->text, a->text))

GArray *ittg_symbol_table_new(void)
{
    return g_array_new(false, false, sizeof(struct ittg_symbol));
}

void ittg_symbol_table_sort(GArray *table)
{
    g_array_sort(table, compare_symbols);
}

struct ittg_symbol *ittg_symbol_table_find(GArray *table, uint64_t address)
{
    struct ittg_symbol *symbols = (struct ittg_symbol *)table->data;
    size_t count = ITTG_FIRST_AT_LEAST(symbols, table->len, address, address + 1);
    struct ittg_symbol *last = count ? &symbols[count - 1] : NULL;

    return last && address - last->address < last->size ? last : NULL;
}

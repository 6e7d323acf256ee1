#include "symbols/symbol_table.h"

#include "capture/writer.h"
#include "util/order.h"

#include <dlfcn.h>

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

/* The C++ runtime is loaded only for a program that needs it. */
char *ittg_symbol_demangle(const struct ittg_symbol *symbol)
{
    static char *(*demangler)(const char *, char *, size_t *, int *);
    static bool looked;
    const char *text = symbol->text;
    g_autofree char *bare = g_strndup(text, MIN(strcspn(text, "@"), 16 * ITTG_MAX_TEXT));
    bool is_mangled = g_str_has_prefix(bare, "_Z");
    int status;

    if (is_mangled && !looked) {
        void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY) ?: dlopen("libc++abi.so.1", RTLD_LAZY);
        demangler = runtime ? dlsym(runtime, "__cxa_demangle") : NULL;
        looked = true;
    }
    g_autofree char *plain = is_mangled && demangler ? demangler(bare, NULL, NULL, &status) : NULL;
    return g_strndup(plain ?: bare, ITTG_MAX_TEXT);
}

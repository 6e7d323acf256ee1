/* One file, read as each of the formats that we parse ourselves: a PE image, a PDB, a jitdump and a
 * perf map. The names in them are demangled and shortened. */
#include "analysis/function_name.h"
#include "capture/writer.h"
#include "symbols/demangle.h"
#include "symbols/generated/method.h"
#include "symbols/pe/pe_unwind.h"
#include "symbols/pe/wine_stack.h"
#include "tests/fuzz/fuzzer.h"

#include <sys/mman.h>
#include <unistd.h>

#define MOST_FUNCTIONS 16

static void read_name(const char *symbol)
{
    char *name = ittg_demangle(symbol);

    g_assert_cmpuint(strlen(name), <=, ITTG_MAX_TEXT);
    g_free(ittg_function_name_fit(name, 24));
    g_free(name);
}

static void unwind(const struct ittg_pe_file *file, uint64_t address, const uint8_t *stack,
                   size_t size)
{
    struct ittg_frame_state state = {.known = UINT64_MAX,
                                     .interrupted = address % 2,
                                     .word_size = 8,
                                     .stack = (const char *)stack,
                                     .stack_size = size};

    ittg_pe_unwind_step(file, address, &state);
}

static void read_image(int descriptor, const uint8_t *data, size_t size)
{
    struct ittg_pe_file *file = ittg_pe_file_open(descriptor);
    if (!file)
        return;

    GArray *table = ittg_symbol_table_new();
    read_name(ittg_pe_file_find_pdb(file, &(struct ittg_pdb_id){0}) ?: "");
    ittg_pe_file_has_dwarf(file);
    ittg_pe_file_list_symbols(file, table);
    ittg_pe_file_list_nameless(file, table);
    for (guint i = 0; i < MIN(table->len, MOST_FUNCTIONS); i++) {
        const struct ittg_symbol *function = &g_array_index(table, struct ittg_symbol, i);
        read_name(function->text);
        for (uint64_t offset = 0; offset < 24; offset += 5)
            unwind(file, function->address + offset, data, size);
    }
    g_array_unref(table);
    ittg_pe_file_free(file);
}

static void visit(void *size, const struct ittg_generated_method *method)
{
    g_assert_cmpuint(method->offset, <, *(size_t *)size);
    read_name(ittg_method_name_parse(method->label).text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int descriptor = memfd_create("input", 0);

    g_assert_cmpint(write(descriptor, data, size), ==, (ssize_t)size);
    read_image(descriptor, data, size);
    ittg_pdb_read_id(descriptor, &(struct ittg_pdb_id){0});
    g_assert_cmpuint(ittg_wine_stack_find_call(data, size, size), <=, size);

    FILE *file = fdopen(descriptor, "r");
    rewind(file);
    ittg_jitdump_read(file, visit, &size);
    rewind(file);
    ittg_perf_map_read(file, visit, &size);
    fclose(file);
    return 0;
}

#include "symbols/source_lines.h"

#include "util/order.h"

#include <dwarf.h>
#include <glib.h>

/* A range of a compilation unit's code. We index these ourselves, since Clang writes no index. */
struct unit_range {
    uint64_t address;
    uint64_t end;
    Dwarf_Die unit;
};

struct ittg_source_lines {
    GArray *units; /* By address. */
    Dwarf_Addr dwarf_bias;
};

ITTG_DEFINE_ORDER(compare_units, struct unit_range, ITTG_BY(address))

struct ittg_source_lines *ittg_source_lines_new(Dwfl_Module *file)
{
    struct ittg_source_lines *lines = g_new0(struct ittg_source_lines, 1);

    lines->units = g_array_new(false, false, sizeof(struct unit_range));
    for (Dwarf_Die *unit = NULL;
         file && (unit = dwfl_module_nextcu(file, unit, &lines->dwarf_bias));) {
        struct unit_range range = {.unit = *unit};
        Dwarf_Addr base;
        for (ptrdiff_t at = 0;
             (at = dwarf_ranges(unit, at, &base, &range.address, &range.end)) > 0;) {
            if (range.address) /* Zero is code that the linker dropped. */
                g_array_append_val(lines->units, range);
        }
    }
    g_array_sort(lines->units, compare_units);
    return lines;
}

void ittg_source_lines_free(struct ittg_source_lines *lines)
{
    g_array_unref(lines->units);
    g_free(lines);
}

/* A function with no prologue has several rows at its address, and only the first is its own. */
static Dwarf_Line *first_row_at(Dwarf_Die *unit, Dwarf_Addr address)
{
    Dwarf_Lines *rows;
    Dwarf_Addr found;
    size_t low = 0, high;
    bool ends;

    if (dwarf_getsrclines(unit, &rows, &high) != 0)
        return NULL;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        Dwarf_Line *row = dwarf_onesrcline(rows, middle);
        if (dwarf_lineaddr(row, &found) != 0 || dwarf_lineendsequence(row, &ends) != 0)
            return NULL;
        if (found < address || (found == address && ends))
            low = middle + 1;
        else
            high = middle;
    }
    Dwarf_Line *row = dwarf_onesrcline(rows, low);
    return row && dwarf_lineaddr(row, &found) == 0 && found == address ? row : NULL;
}

static Dwarf_Die *unit_at(struct ittg_source_lines *lines, uint64_t address)
{
    struct unit_range *ranges = (struct unit_range *)lines->units->data;

    address -= lines->dwarf_bias;
    size_t count = ITTG_FIRST_AT_LEAST(ranges, lines->units->len, address, address + 1);
    return count && address < ranges[count - 1].end ? &ranges[count - 1].unit : NULL;
}

static void name_file(Dwarf_Die *unit, const char *file, struct ittg_source_line *source)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    bool joined = *file != '/' && folder && *folder == '/';
    g_autofree char *whole = joined ? g_canonicalize_filename(file, folder) : NULL;

    g_strlcpy(source->file, whole ?: file, sizeof(source->file));
}

static void find_line(struct ittg_source_lines *lines, uint64_t address,
                      Dwarf_Line *(*find_row)(Dwarf_Die *, Dwarf_Addr),
                      struct ittg_source_line *source)
{
    Dwarf_Die *unit = unit_at(lines, address);
    Dwarf_Line *row = unit ? find_row(unit, address - lines->dwarf_bias) : NULL;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int line = 0;

    *source->file = '\0';
    if (file && dwarf_lineno(row, &line) == 0)
        name_file(unit, file, source);
    source->line = (uint32_t)MAX(line, 0);
}

void ittg_source_lines_find(struct ittg_source_lines *lines, uint64_t address,
                            struct ittg_source_line *source)
{
    find_line(lines, address, dwarf_getsrc_die, source);
}

void ittg_source_lines_find_function(struct ittg_source_lines *lines, uint64_t address,
                                     struct ittg_source_line *source)
{
    find_line(lines, address, first_row_at, source);
}

/* Moves to the function or block within `scope` that holds the address. libdw's own search misses
 * the functions that Clang puts in namespaces, and GCC in local classes. */
static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
    g_autoptr(GArray) parents = g_array_new(false, false, sizeof(Dwarf_Die));

    g_array_append_val(parents, *scope);
    for (guint i = 0; i < parents->len; i++) {
        for (int end = dwarf_child(&g_array_index(parents, Dwarf_Die, i), scope); !end;
             end = dwarf_siblingof(scope, scope)) {
            if (dwarf_haspc(scope, address) > 0)
                return true;
            if (dwarf_haschildren(scope) > 0 && dwarf_tag(scope) != DW_TAG_inlined_subroutine)
                g_array_append_val(parents, *scope);
        }
    }
    return false;
}

void ittg_source_lines_find_inlining(struct ittg_source_lines *lines, uint64_t address,
                                     bool (*skipped)(const char *file),
                                     struct ittg_source_line *source)
{
    Dwarf_Die *unit = unit_at(lines, address);
    Dwarf_Files *files;
    if (!unit || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;

    for (Dwarf_Die scope = *unit; enter_scope(&scope, address - lines->dwarf_bias);) {
        Dwarf_Attribute attribute;
        Dwarf_Word index, line;
        if (dwarf_formudata(dwarf_attr(&scope, DW_AT_call_file, &attribute), &index) != 0 ||
            dwarf_formudata(dwarf_attr(&scope, DW_AT_call_line, &attribute), &line) != 0)
            continue;
        struct ittg_source_line call = {.line = (uint32_t)line};
        name_file(unit, dwarf_filesrc(files, index, NULL, NULL) ?: "", &call);
        if (*call.file && !skipped(call.file))
            *source = call;
    }
}

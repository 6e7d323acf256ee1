#include "symbols/elf/source_lines.h"

#include "capture/writer.h"
#include "util/order.h"

#include <dwarf.h>
#include <string.h>

#define DEEPEST_SCOPE 32

/* A range of the code of a compilation unit or of a function. We index these ourselves, since Clang
 * writes no index, and libdw's search misses functions in namespaces and in local classes. */
struct code_range {
    uint64_t address;
    uint64_t end;
    Dwarf_Die owner;
};

struct ittg_source_lines {
    GArray *units;         /* By address. */
    GHashTable *functions; /* By unit, once it is needed: its functions' ranges, by address. */
    GHashTable *inlined;   /* Of struct ittg_source_frame, by the DIE that describes a function. */
    GHashTable *copies;    /* By the same: an address in its code that is not inlined. */
    Dwarf_Addr dwarf_bias;
};

ITTG_DEFINE_ORDER(compare_ranges, struct code_range, ITTG_BY(address))

static void add_ranges(GArray *ranges, Dwarf_Die *owner)
{
    struct code_range range = {.owner = *owner};
    Dwarf_Addr base;

    for (ptrdiff_t at = 0; (at = dwarf_ranges(owner, at, &base, &range.address, &range.end)) > 0;) {
        if (range.address) /* Zero is code that the linker dropped. */
            g_array_append_val(ranges, range);
    }
}

static Dwarf_Die *owner_of(GArray *all, uint64_t address)
{
    struct code_range *ranges = (struct code_range *)all->data;
    size_t count = ITTG_FIRST_AT_LEAST(ranges, all->len, address, address + 1);

    return count && address < ranges[count - 1].end ? &ranges[count - 1].owner : NULL;
}

struct ittg_source_lines *ittg_source_lines_new(Dwfl_Module *file)
{
    struct ittg_source_lines *lines = g_new0(struct ittg_source_lines, 1);

    lines->units = g_array_new(false, false, sizeof(struct code_range));
    lines->functions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    lines->copies = g_hash_table_new(NULL, NULL);
    lines->inlined = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (Dwarf_Die *unit = NULL;
         file && (unit = dwfl_module_nextcu(file, unit, &lines->dwarf_bias));)
        add_ranges(lines->units, unit);
    g_array_sort(lines->units, compare_ranges);
    return lines;
}

void ittg_source_lines_free(struct ittg_source_lines *lines)
{
    g_array_unref(lines->units);
    g_hash_table_unref(lines->functions);
    g_hash_table_unref(lines->inlined);
    g_hash_table_unref(lines->copies);
    g_free(lines);
}

bool ittg_source_lines_exist(const struct ittg_source_lines *lines)
{
    return lines->units->len;
}

/* ---- Lines ---- */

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

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static struct ittg_source_line line_in(Dwarf_Die *unit, const char *file, uint64_t line)
{
    if (!file || strlen(file) > ITTG_MAX_TEXT)
        return ITTG_UNKNOWN_LINE;

    const char *folder = text_of(unit, DW_AT_comp_dir);
    bool joined = *file != '/' && folder && *folder == '/';
    g_autofree char *whole = joined ? g_canonicalize_filename(file, folder) : NULL;
    bool fits = whole && strlen(whole) <= ITTG_MAX_TEXT;
    return (struct ittg_source_line){g_intern_string(fits ? whole : file), (uint32_t)line};
}

static struct ittg_source_line find_line(struct ittg_source_lines *lines, uint64_t address,
                                         Dwarf_Line *(*find_row)(Dwarf_Die *, Dwarf_Addr))
{
    Dwarf_Die *unit = owner_of(lines->units, address - lines->dwarf_bias);
    Dwarf_Line *row = unit ? find_row(unit, address - lines->dwarf_bias) : NULL;
    int line;

    if (!row || dwarf_lineno(row, &line) != 0)
        return ITTG_UNKNOWN_LINE;
    return line_in(unit, dwarf_linesrc(row, NULL, NULL), (uint64_t)MAX(line, 0));
}

struct ittg_source_line ittg_source_lines_find(struct ittg_source_lines *lines, uint64_t address)
{
    return find_line(lines, address, dwarf_getsrc_die);
}

struct ittg_source_line ittg_source_lines_find_function(struct ittg_source_lines *lines,
                                                        uint64_t address)
{
    return find_line(lines, address, first_row_at);
}

/* ---- Inlined calls ---- */

/* After link-time optimisation the attribute may be in another unit, which has its own files. */
static struct ittg_source_line line_of(Dwarf_Die *entry, unsigned file_name, unsigned line_name)
{
    Dwarf_Attribute file, line;
    Dwarf_Word index, number = 0;
    Dwarf_Die unit;
    Dwarf_Files *files;

    if (dwarf_formudata(dwarf_attr_integrate(entry, file_name, &file), &index) != 0 ||
        !dwarf_cu_die(file.cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
        dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return ITTG_UNKNOWN_LINE;
    dwarf_formudata(dwarf_attr_integrate(entry, line_name, &line), &number);
    return line_in(&unit, dwarf_filesrc(files, index, NULL, NULL), number);
}

static void follow(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Die target;

    if (dwarf_formref_die(dwarf_attr(entry, name, &attribute), &target))
        *entry = target;
}

static void add_function(struct ittg_source_lines *lines, GArray *ranges, Dwarf_Die function)
{
    guint first = ranges->len;

    add_ranges(ranges, &function);
    follow(&function, DW_AT_abstract_origin);
    if (ranges->len > first && !g_hash_table_contains(lines->copies, function.addr))
        g_hash_table_insert(
            lines->copies, function.addr,
            GSIZE_TO_POINTER(g_array_index(ranges, struct code_range, first).address +
                             lines->dwarf_bias));
}

static GArray *functions_in(struct ittg_source_lines *lines, Dwarf_Die *unit)
{
    GArray *ranges = g_hash_table_lookup(lines->functions, unit->addr);
    if (ranges)
        return ranges;

    g_autoptr(GArray) parents = g_array_new(false, false, sizeof(Dwarf_Die));
    ranges = g_array_new(false, false, sizeof(struct code_range));
    /* With -gsplit-dwarf, the unit only points to another in a .dwo file. */
    Dwarf_Die split = {0};
    dwarf_cu_info(unit->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    for (g_array_append_vals(parents, split.addr ? &split : unit, 1); parents->len;) {
        Dwarf_Die entry = g_array_index(parents, Dwarf_Die, parents->len - 1);
        g_array_set_size(parents, parents->len - 1);
        for (int end = dwarf_child(&entry, &entry); !end; end = dwarf_siblingof(&entry, &entry)) {
            int tag = dwarf_tag(&entry);
            if (tag == DW_TAG_subprogram)
                add_function(lines, ranges, entry);
            if (dwarf_haschildren(&entry) > 0 && tag != DW_TAG_inlined_subroutine &&
                !dwarf_hasattr(&entry, DW_AT_declaration))
                g_array_append_val(parents, entry);
        }
    }
    g_array_sort(ranges, compare_ranges);
    g_hash_table_insert(lines->functions, unit->addr, ranges);
    return ranges;
}

/* Moves to the child of `scope` that the entry is in. False if the entry is a child itself. */
static bool step_towards(Dwarf_Die *scope, const Dwarf_Die *entry)
{
    Dwarf_Die child, next;

    if (dwarf_child(scope, &child) != 0)
        return false;
    while (dwarf_siblingof(&child, &next) == 0 && next.addr <= entry->addr)
        child = next;
    if (child.addr >= entry->addr)
        return false;
    *scope = child;
    return true;
}

/* GCC mangles no function that is local to its file. A lambda is only "operator()", and the class
 * around it has its line. */
static void add_scopes(struct ittg_source_frame *frame, Dwarf_Die function)
{
    g_autoptr(GString) name = g_string_new(NULL);
    Dwarf_Die scope;

    follow(&function, DW_AT_specification);
    if (!dwarf_diecu(&function, &scope, NULL, NULL))
        return;
    for (int depth = 0; depth < DEEPEST_SCOPE && step_towards(&scope, &function); depth++) {
        int tag = dwarf_tag(&scope), line = 0;
        const char *text = text_of(&scope, DW_AT_name);
        dwarf_decl_line(&scope, &line);
        if (text || tag == DW_TAG_namespace)
            g_string_append_printf(name, "%s::", text ?: "(anonymous namespace)");
        else if (tag != DW_TAG_lexical_block)
            g_string_append_printf(name, "{lambda at line %d}::", line);
    }
    frame->function = g_intern_string(g_string_append(name, frame->function)->str);
    if (!*frame->begins.file)
        frame->begins = line_of(&scope, DW_AT_decl_file, DW_AT_decl_line);
}

static bool is_in_c(Dwarf_Die *entry)
{
    Dwarf_Die unit;
    int language = dwarf_diecu(entry, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;

    return language == DW_LANG_C89 || language == DW_LANG_C99 || language == DW_LANG_C11;
}

/* With only line tables, a C++ function has neither scopes nor a line of its own, and `update` may
 * be any class's. */
static void tell_apart_by_call(struct ittg_source_frame *frame, struct ittg_source_line call)
{
    g_autofree char *file = g_path_get_basename(call.file);
    g_autofree char *name =
        g_strdup_printf("%s [called at %s:%u]", frame->function, file, call.line);

    frame->function = g_intern_string(name);
}

/* Its line `at` is not set. */
static struct ittg_source_frame frame_of(struct ittg_source_lines *lines, Dwarf_Die function)
{
    follow(&function, DW_AT_abstract_origin);
    const struct ittg_source_frame *known = g_hash_table_lookup(lines->inlined, function.addr);
    if (known)
        return *known;

    const char *symbol =
        text_of(&function, DW_AT_linkage_name) ?: text_of(&function, DW_AT_MIPS_linkage_name);
    struct ittg_source_frame frame = {g_intern_string(symbol ?: text_of(&function, DW_AT_name) ?: ""),
                                      .begins = line_of(&function, DW_AT_decl_file, DW_AT_decl_line)};
    if (!symbol && !is_in_c(&function) && *frame.function)
        add_scopes(&frame, function);
    if (!symbol)
        frame.copy_address = GPOINTER_TO_SIZE(g_hash_table_lookup(lines->copies, function.addr));
    g_hash_table_insert(lines->inlined, function.addr, g_memdup2(&frame, sizeof(frame)));
    return frame;
}

/* Moves to the block or inlined call within `scope` that holds the address. */
static bool enter_scope(Dwarf_Die *scope, Dwarf_Addr address)
{
    for (int end = dwarf_child(scope, scope); !end; end = dwarf_siblingof(scope, scope)) {
        if (dwarf_haspc(scope, address) > 0)
            return true;
    }
    return false;
}

void ittg_source_lines_add_inlined(struct ittg_source_lines *lines, uint64_t address,
                                   GArray *frames)
{
    address -= lines->dwarf_bias;
    Dwarf_Die *unit = owner_of(lines->units, address);
    const Dwarf_Die *function = unit ? owner_of(functions_in(lines, unit), address) : NULL;
    if (!function)
        return;

    for (Dwarf_Die scope = *function;
         frames->len < ITTG_MAX_SAMPLE_DEPTH && enter_scope(&scope, address);) {
        if (dwarf_tag(&scope) != DW_TAG_inlined_subroutine)
            continue;
        struct ittg_source_frame *caller =
            &g_array_index(frames, struct ittg_source_frame, frames->len - 1);
        struct ittg_source_frame inlined = frame_of(lines, scope);
        inlined.at = caller->at;
        inlined.begins.file = *inlined.begins.file ? inlined.begins.file : inlined.at.file;
        caller->at = line_of(&scope, DW_AT_call_file, DW_AT_call_line);
        if (!inlined.begins.line && *inlined.function && *inlined.function != '_' &&
            !strstr(inlined.function, "::") && !is_in_c(&scope))
            tell_apart_by_call(&inlined, caller->at);
        g_array_append_val(frames, inlined);
    }
}

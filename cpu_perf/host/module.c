#include "cpu_perf/host/module.h"

#include "util/order.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <fcntl.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

struct symbol {
    uint64_t address;
    uint64_t size;
    const char *text; /* libdw owns it. */
    uint32_t rank;    /* Of several at one address, the lowest is shown. */
    uint32_t name;    /* Zero until it has been written. */
};

/* A range of a compilation unit's code. We index these ourselves, since Clang writes no index. */
struct unit_range {
    uint64_t address;
    uint64_t end;
    Dwarf_Die unit;
};

struct ittg_module {
    char *path;
    int descriptor;
    Dwfl *session; /* NULL until the file is first read. */
    Dwfl_Module *file;
    GArray *symbols; /* By address; NULL until first needed, like the next two. */
    GArray *nameless;
    GArray *units;
    Dwarf_Addr dwarf_bias;
};

static time_t started_s;

__attribute__((constructor)) static void note_start(void)
{
    started_s = time(NULL);
}

/* Some file systems give another inode to stat than to a mapping, so that alone proves nothing. */
static int open_file(const char *path, uint64_t inode)
{
    struct stat status;

    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        (inode && inode != status.st_ino && status.st_ctime >= started_s))
        return -1;
    return open(path, O_RDONLY | O_CLOEXEC);
}

static struct ittg_module *new_module(const char *path, int descriptor)
{
    struct ittg_module *module = g_new0(struct ittg_module, 1);

    module->path = g_strdup(path);
    module->descriptor = descriptor;
    return module;
}

struct ittg_module *ittg_module_open(const char *path, uint64_t inode)
{
    return new_module(path, open_file(path, inode));
}

struct ittg_module *ittg_module_copy(const char *name, pid_t process, uint64_t address, size_t size)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", process);
    g_autoptr(GByteArray) image = g_byte_array_sized_new((guint)size);
    int memory = open(path, O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return NULL;
    bool whole = pread(memory, image->data, size, (off_t)address) == (ssize_t)size;
    close(memory);

    int copy = whole ? memfd_create(name, MFD_CLOEXEC) : -1;
    if (copy >= 0 && write(copy, image->data, size) == (ssize_t)size)
        return new_module(name, copy);
    if (copy >= 0)
        close(copy);
    return NULL;
}

void ittg_module_free(struct ittg_module *module)
{
    g_clear_pointer(&module->symbols, g_array_unref);
    g_clear_pointer(&module->nameless, g_array_unref);
    g_clear_pointer(&module->units, g_array_unref);
    dwfl_end(module->session);
    if (module->descriptor >= 0)
        close(module->descriptor);
    g_free(module->path);
    g_free(module);
}

const char *ittg_module_path(const struct ittg_module *module)
{
    return module->path;
}

static Dwfl_Module *report(const struct ittg_module *module, Dwfl *session, uint64_t bias)
{
    int copy = module->descriptor < 0 ? -1 : fcntl(module->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy < 0)
        return NULL;

    Dwfl_Module *file = dwfl_report_elf(session, module->path, module->path, copy, bias, true);
    if (!file)
        close(copy);
    return file;
}

void ittg_module_report(struct ittg_module *module, Dwfl *process, uint64_t bias)
{
    if (ittg_module_elf(module))
        report(module, process, bias);
}

Elf *ittg_module_elf(struct ittg_module *module)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};
    GElf_Addr bias;

    if (!module->session && (module->session = dwfl_begin(&callbacks))) {
        module->file = report(module, module->session, 0);
        dwfl_report_end(module->session, NULL, NULL);
    }
    return module->file ? dwfl_module_getelf(module->file, &bias) : NULL;
}

uint64_t ittg_module_bias(struct ittg_module *module, uint64_t begin, uint64_t offset)
{
    Elf *elf = ittg_module_elf(module);
    uint64_t page_size = (uint64_t)getpagesize();
    GElf_Phdr segment;

    for (int i = 0; elf && gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            offset >= segment.p_offset / page_size * page_size &&
            offset < segment.p_offset + segment.p_filesz)
            return begin - offset + segment.p_offset - segment.p_vaddr;
    }
    return begin - offset;
}

struct ittg_build_id ittg_module_build_id(struct ittg_module *module)
{
    const unsigned char *build_id = NULL;
    GElf_Addr where;
    int size = ittg_module_elf(module) ? dwfl_module_build_id(module->file, &build_id, &where) : 0;

    return ittg_build_id_format(build_id, (size_t)MAX(size, 0));
}

/* A struct symbol and a struct unit_range both start with their address. */
static int compare_start_to_address(const void *entry, const void *address)
{
    return *(const uint64_t *)entry <= *(const uint64_t *)address ? -1 : 1;
}

/* The last entry that starts at or before the address, or NULL. */
static void *last_from(GArray *entries, uint64_t address)
{
    size_t size = g_array_get_element_size(entries);
    size_t count =
        ittg_lower_bound(entries->data, entries->len, size, &address, compare_start_to_address);

    return count ? entries->data + (count - 1) * size : NULL;
}

/* ---- Lines ---- */

ITTG_DEFINE_ORDER(compare_units, struct unit_range, ITTG_BY(address))

static void read_units(struct ittg_module *module)
{
    module->units = g_array_new(false, false, sizeof(struct unit_range));
    for (Dwarf_Die *unit = NULL;
         ittg_module_elf(module) &&
         (unit = dwfl_module_nextcu(module->file, unit, &module->dwarf_bias));) {
        struct unit_range range = {.unit = *unit};
        Dwarf_Addr base;
        for (ptrdiff_t at = 0;
             (at = dwarf_ranges(unit, at, &base, &range.address, &range.end)) > 0;) {
            if (range.address) /* Zero is code that the linker dropped. */
                g_array_append_val(module->units, range);
        }
    }
    g_array_sort(module->units, compare_units);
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

static Dwarf_Die *unit_at(struct ittg_module *module, uint64_t address)
{
    if (!module->units)
        read_units(module);

    address -= module->dwarf_bias;
    struct unit_range *range = last_from(module->units, address);
    return range && address < range->end ? &range->unit : NULL;
}

static void name_file(Dwarf_Die *unit, const char *file, struct ittg_source_line *source)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    bool joined = *file != '/' && folder && *folder == '/';
    g_autofree char *whole = joined ? g_canonicalize_filename(file, folder) : NULL;

    g_strlcpy(source->file, whole ?: file, sizeof(source->file));
}

static void find_line(struct ittg_module *module, uint64_t address,
                      Dwarf_Line *(*find_row)(Dwarf_Die *, Dwarf_Addr),
                      struct ittg_source_line *source)
{
    Dwarf_Die *unit = unit_at(module, address);
    Dwarf_Line *row = unit ? find_row(unit, address - module->dwarf_bias) : NULL;
    const char *file = row ? dwarf_linesrc(row, NULL, NULL) : NULL;
    int line = 0;

    *source->file = '\0';
    if (file && dwarf_lineno(row, &line) == 0)
        name_file(unit, file, source);
    source->line = (uint32_t)MAX(line, 0);
}

void ittg_module_find_line(struct ittg_module *module, uint64_t address,
                           struct ittg_source_line *source)
{
    find_line(module, address, dwarf_getsrc_die, source);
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

void ittg_module_find_inlining_line(struct ittg_module *module, uint64_t address,
                                    bool (*skipped)(const char *file),
                                    struct ittg_source_line *source)
{
    Dwarf_Die *unit = unit_at(module, address);
    Dwarf_Files *files;
    if (!unit || dwarf_getsrcfiles(unit, &files, NULL) != 0)
        return;

    for (Dwarf_Die scope = *unit; enter_scope(&scope, address - module->dwarf_bias);) {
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

/* ---- Symbols ---- */

ITTG_DEFINE_ORDER(compare_symbols, struct symbol, ITTG_BY(address) ?: -ITTG_BY(rank) ?: strcmp(b->text, a->text))

/* A stripped file still tells where its functions begin, in the index of its unwinding rules. Each
 * is taken to reach up to the next. The layout is the one that every linker writes. */
static void read_nameless(struct ittg_module *module, const GElf_Phdr *segment)
{
    static const uint8_t layout[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                     DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const size_t header_words = 3;
    const Elf_Data *data = elf_getdata_rawchunk(ittg_module_elf(module), (int64_t)segment->p_offset,
                                                segment->p_filesz, ELF_T_SWORD);
    size_t word_count = data ? data->d_size / sizeof(int32_t) : 0;

    if (word_count < header_words || memcmp(data->d_buf, layout, sizeof(layout)) != 0)
        return;
    const int32_t *words = data->d_buf;
    size_t count = MIN((uint32_t)words[2], (word_count - header_words) / 2);
    for (size_t i = 0; i < count; i++) {
        struct symbol symbol = {.address = segment->p_vaddr + words[header_words + 2 * i],
                                .text = ""};
        g_array_append_val(module->nameless, symbol);
    }
    g_array_sort(module->nameless, compare_symbols);
}

static void read_symbols(struct ittg_module *module)
{
    int count = ittg_module_elf(module) ? dwfl_module_getsymtab(module->file) : 0;

    module->symbols = g_array_new(false, false, sizeof(struct symbol));
    for (int i = 0; i < count; i++) {
        GElf_Sym entry;
        GElf_Word section;
        struct symbol symbol = {0};
        symbol.text =
            dwfl_module_getsym_info(module->file, i, &entry, &symbol.address, &section, NULL, NULL);
        /* A program that is not position-independent may lend an import its own address. */
        if (!symbol.text || !*symbol.text || (section == SHN_UNDEF && !entry.st_value) ||
            GELF_ST_TYPE(entry.st_info) != STT_FUNC)
            continue;
        /* This prefers "read" to "__read", and that to "__GI___read". */
        symbol.rank =
            (uint32_t)strspn(symbol.text, "_") * 2 + (GELF_ST_BIND(entry.st_info) == STB_LOCAL);
        symbol.size = MAX(entry.st_size, 1);
        g_array_append_val(module->symbols, symbol);
    }
    g_array_sort(module->symbols, compare_symbols);

    GElf_Phdr segment;
    module->nameless = g_array_new(false, false, sizeof(struct symbol));
    for (int i = 0; module->file && gelf_getphdr(ittg_module_elf(module), i, &segment); i++) {
        if (segment.p_type == PT_GNU_EH_FRAME)
            read_nameless(module, &segment);
    }
}

/* The caller frees the result. The C++ runtime is loaded only for a program that needs it. */
static char *demangle(const char *text)
{
    static char *(*demangler)(const char *, char *, size_t *, int *);
    static bool looked;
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

/* Writes the symbol on its first use, and returns the id of its name. */
static uint32_t write_symbol(struct ittg_module *module, struct symbol *symbol)
{
    if (symbol->name)
        return symbol->name;

    struct ittg_source_line source;
    g_autofree char *text = demangle(symbol->text);
    symbol->name =
        ittg_function_name_define(module->path, ittg_module_build_id(module), symbol->address);
    find_line(module, symbol->address, first_row_at, &source);

    struct ittg_symbol_record record = {symbol->name, source.line};
    ittg_define_record(&(struct ittg_record){ITTG_RECORD_SYMBOL,
                                             {{&record, sizeof(record)},
                                              {text, strlen(text) + 1},
                                              {source.file, strlen(source.file) + 1}}});
    return symbol->name;
}

static struct symbol *find_symbol(struct ittg_module *module, uint64_t address)
{
    if (!module->symbols)
        read_symbols(module);

    struct symbol *symbol = last_from(module->symbols, address);
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}

bool ittg_module_define_function(struct ittg_module *module, uint64_t address)
{
    struct symbol *symbol = find_symbol(module, address);

    if (symbol)
        write_symbol(module, symbol);
    return symbol && symbol->address == address;
}

uint32_t ittg_module_name_function(struct ittg_module *module, uint64_t address)
{
    struct symbol *symbol = find_symbol(module, address);
    if (symbol)
        return write_symbol(module, symbol);

    const struct symbol *nameless = last_from(module->nameless, address);
    return nameless ? ittg_function_name_define(module->path, ittg_module_build_id(module),
                                                nameless->address)
                    : ittg_define_name(ITTG_CATEGORY_FUNCTION, module->path, "");
}

char *ittg_module_function_text(struct ittg_module *module, uint64_t address)
{
    const struct symbol *symbol = find_symbol(module, address);
    return symbol ? demangle(symbol->text) : NULL;
}

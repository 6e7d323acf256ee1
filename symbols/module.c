#include "symbols/module.h"

#include "symbols/build_id.h"
#include "symbols/code_origin.h"
#include "symbols/elf/cfi.h"
#include "symbols/elf/elf_file.h"
#include "symbols/elf/loaded_image.h"
#include "symbols/elf/source_lines.h"
#include "symbols/pe/llvm_symbolizer.h"
#include "symbols/pe/pe_unwind.h"
#include "util/time.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Reading the lines of more than this takes a noticeable share of a core. */
#define CHEAP_DEBUG_BYTES (16u << 20)

struct ittg_module {
    char *path, *reached_at;
    bool may_be_rewritten, is_cheap;
    enum ittg_code_origin origin;
    enum ittg_module_fault fault;
    GHashTable *offered;
    GArray *files; /* Of struct ittg_held_file: its own, and then its debug files. */
    uint64_t checked_ns;
    uint64_t header_sum;
    bool is_loaded, has_changed, has_read_mark;
    struct ittg_build_id build_id;

    /* Each of these is NULL until it is first needed. */
    struct ittg_pe_file *pe;
    Dwfl *session;
    Dwfl_Module *elf;
    struct ittg_cfi *cfi;
    struct ittg_source_lines *lines;
    GArray *functions;
    GArray *nameless;
    GArray *variables;
};

static struct ittg_held_file *file_at(const struct ittg_module *module, guint index)
{
    return &g_array_index(module->files, struct ittg_held_file, index);
}

struct ittg_module *ittg_module_new(struct ittg_held_file file, struct ittg_module_options options)
{
    struct ittg_module *module = g_new(struct ittg_module, 1);

    *module = (struct ittg_module){
        .path = g_strdup(options.path),
        .reached_at = g_strdup(options.reached_at ?: options.path),
        .may_be_rewritten = options.may_be_rewritten,
        .is_cheap = options.is_cheap,
        .offered = options.offered ? g_hash_table_ref(options.offered) : NULL,
        .fault = file.descriptor < 0 ? ITTG_MODULE_LOST : options.fault,
        .files = g_array_new(false, false, sizeof(file)),
    };
    g_array_set_clear_func(module->files, (GDestroyNotify)ittg_held_file_close);
    g_array_append_val(module->files, file);
    return module;
}

void ittg_module_free(struct ittg_module *module)
{
    g_clear_pointer(&module->functions, g_array_unref);
    g_clear_pointer(&module->nameless, g_array_unref);
    g_clear_pointer(&module->variables, g_array_unref);
    g_clear_pointer(&module->lines, ittg_source_lines_free);
    g_clear_pointer(&module->cfi, ittg_cfi_free);
    g_clear_pointer(&module->pe, ittg_pe_file_free);
    g_clear_pointer(&module->offered, g_hash_table_unref);
    dwfl_end(module->session);
    g_array_unref(module->files);
    g_free(module->reached_at);
    g_free(module->path);
    g_free(module);
}

const char *ittg_module_path(const struct ittg_module *module)
{
    return module->path;
}

enum ittg_module_fault ittg_module_fault(const struct ittg_module *module)
{
    return module->fault;
}

/* ---- Files ---- */

static int duplicate(int descriptor)
{
    return fcntl(descriptor, F_DUPFD_CLOEXEC, 0);
}

/* Returns the descriptor to read it by. */
static int add_debug_file(struct ittg_module *module, int descriptor)
{
    struct ittg_held_file file = ittg_held_file_of(descriptor);

    if (module->origin == ITTG_ORIGIN_PROGRAM)
        ittg_held_file_make_private(&file);
    g_array_append_val(module->files, file);
    return file.descriptor;
}

static char *path_beside(const struct ittg_module *module, const char *name)
{
    g_autofree char *folder = g_path_get_dirname(module->reached_at);
    return g_build_filename(folder, name, NULL);
}

static bool exists_beside(const struct ittg_module *module, const char *name)
{
    g_autofree char *path = path_beside(module, name);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR);
}

/* A search that finds nothing makes libdw load curl, which takes longer than reading most files.
 * With neither a build id nor a link, it would go by a file's name alone. */
static bool may_have_debug_file(const struct ittg_module *module, const char *link)
{
    g_autofree char *installed = ittg_build_id_installed_path(module->build_id.text);
    if (installed && g_file_test(installed, G_FILE_TEST_IS_REGULAR))
        return true;
    if (!link)
        return false;

    g_autofree char *hidden = g_build_filename(".debug", link, NULL);
    g_autofree char *beside = path_beside(module, link);
    g_autofree char *mirrored = g_build_filename(ITTG_DEBUG_FOLDER, beside, NULL);
    return exists_beside(module, link) || exists_beside(module, hidden) ||
           g_file_test(mirrored, G_FILE_TEST_IS_REGULAR);
}

static int open_offered_part(const struct ittg_module *module)
{
    const char *name;
    const void *id = NULL;
    Dwarf *dwarf = module->offered ? dwfl_module_getdwarf(module->elf, &(Dwarf_Addr){0}) : NULL;
    ssize_t size = dwarf ? dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) : 0;
    const char *path =
        size > 0 ? g_hash_table_lookup(module->offered, ittg_build_id_format(id, (size_t)size).text)
                 : NULL;

    return path ? ittg_regular_file_open(path) : -1;
}

/* libdw compares build ids, or else the link's checksum. A link with no checksum is to the part
 * that several debug files share. */
static int find_debug_file(Dwfl_Module *file, void **data, const char *name, Dwarf_Addr base,
                           const char *path, const char *link, GElf_Word checksum, char **found)
{
    struct ittg_module *module = *data;
    bool is_shared_part = link && !checksum;
    if (!is_shared_part && !may_have_debug_file(module, link))
        return -1;

    int descriptor = is_shared_part ? open_offered_part(module) : -1;
    if (descriptor < 0)
        descriptor =
            dwfl_standard_find_debuginfo(file, data, name, base, path, link, checksum, found);
    if (descriptor >= 0)
        return duplicate(add_debug_file(module, descriptor));
    if (!is_shared_part && !(link && g_str_has_suffix(module->path, link)))
        module->fault = module->fault ?: ITTG_MODULE_FOREIGN_DEBUG_FILE;
    return -1;
}

static void load_elf(struct ittg_module *module)
{
    /* libdw calls the second for an object file, of which a build's folder is full. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file,
                                             .section_address = dwfl_offline_section_address};
    int descriptor = duplicate(file_at(module, 0)->descriptor);
    void **data;

    module->session = dwfl_begin(&callbacks);
    module->elf =
        dwfl_report_elf(module->session, module->path, module->reached_at, descriptor, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    if (!module->elf) {
        close(descriptor);
        return;
    }
    dwfl_module_info(module->elf, &data, NULL, NULL, NULL, NULL, NULL, NULL);
    *data = module;

    const unsigned char *bytes = NULL;
    size_t code_size = 0;
    int size = dwfl_module_build_id(module->elf, &bytes, &(GElf_Addr){0});
    const uint8_t *code = size > 0 ? NULL : ittg_elf_file_code(module->elf, &code_size);
    module->build_id = size > 0 ? ittg_build_id_format(bytes, (size_t)size)
                                : ittg_build_id_of_code(code, code_size);
}

static const char *last_part_of(const char *path)
{
    for (const char *at = path; *at; at++)
        path = *at == '/' || *at == '\\' ? at + 1 : path;
    return path;
}

static bool has_pdb(const struct ittg_module *module)
{
    return module->pe && module->files->len > 1;
}

bool ittg_module_try_pdb(struct ittg_module *module, const char *path)
{
    struct ittg_pdb_id wanted, found;
    if (has_pdb(module) || !module->pe || !ittg_pe_file_find_pdb(module->pe, &wanted))
        return false;

    struct ittg_held_file file = ittg_held_file_of(ittg_regular_file_open(path));
    if (ittg_pdb_read_id(file.descriptor, &found) && memcmp(&found, &wanted, sizeof(found)) == 0) {
        g_array_append_val(module->files, file);
        module->fault = ITTG_MODULE_SOUND;
    } else {
        ittg_held_file_close(&file);
    }
    return has_pdb(module);
}

static void load_pe(struct ittg_module *module)
{
    struct ittg_pdb_id id;
    size_t code_size = 0;
    const char *pdb = ittg_pe_file_find_pdb(module->pe, &id);
    const uint8_t *code = ittg_pe_file_code(module->pe, &code_size);

    module->build_id = pdb ? ittg_build_id_format((const uint8_t *)&id, sizeof(id))
                           : ittg_build_id_of_code(code, code_size);
    if (!pdb || !*pdb)
        return;

    /* Wine's drive Z is the root. */
    g_autofree char *beside = path_beside(module, last_part_of(pdb));
    g_autofree char *as_linked = g_strdup(pdb + (g_ascii_strncasecmp(pdb, "Z:", 2) == 0 ? 2 : 0));
    if (!ittg_module_try_pdb(module, beside) &&
        !ittg_module_try_pdb(module, g_strdelimit(as_linked, "\\", '/')) &&
        exists_beside(module, last_part_of(pdb)))
        module->fault = ITTG_MODULE_FOREIGN_DEBUG_FILE;
}

static void load(struct ittg_module *module)
{
    struct ittg_held_file *file = file_at(module, 0);

    module->is_loaded = true;
    module->origin = ittg_code_origin_of(module->path, "", "");
    if (module->may_be_rewritten)
        ittg_held_file_make_private(file);
    if (!ittg_held_file_is_intact(file))
        return;
    module->header_sum = ittg_stored_image_header_sum(file->descriptor);
    if ((module->pe = ittg_pe_file_open(file->descriptor)))
        load_pe(module);
    else
        load_elf(module);
    if (!module->pe && !module->elf)
        module->fault = module->fault ?: ITTG_MODULE_BROKEN;
}

/* Its first page holds its build id. */
static bool was_only_touched(const struct ittg_module *module)
{
    const struct ittg_held_file *file = file_at(module, 0);

    return module->elf && ittg_build_id_is_linkers(module->build_id.text) &&
           lseek(file->descriptor, 0, SEEK_END) == file->status.st_size &&
           ittg_stored_image_header_sum(file->descriptor) == module->header_sum;
}

/* What has been mapped of a file changes with it, so all use ends then. It is looked at once in
 * each of the kernel's ticks. */
static bool can_read(struct ittg_module *module)
{
    uint64_t now_ns = ittg_read_clock_ns(CLOCK_MONOTONIC_COARSE);

    if (!module->is_loaded)
        load(module);
    for (guint i = 0; now_ns != module->checked_ns && i < module->files->len; i++)
        module->has_changed |=
            !ittg_held_file_is_intact(file_at(module, i)) && (i || !was_only_touched(module));
    module->checked_ns = now_ns;
    if (module->has_changed)
        module->fault = ITTG_MODULE_LOST;
    return !module->has_changed;
}

/* Each is NULL unless the module is such a file, and can be read. */
static Dwfl_Module *elf_of(struct ittg_module *module)
{
    return can_read(module) ? module->elf : NULL;
}

static struct ittg_pe_file *pe_of(struct ittg_module *module)
{
    return can_read(module) ? module->pe : NULL;
}

const char *ittg_module_build_id(struct ittg_module *module)
{
    can_read(module);
    return module->build_id.text;
}

/* ---- Code ---- */

bool ittg_module_starts_in(struct ittg_module *module, const struct ittg_symbol *function)
{
    return function && elf_of(module) && function->address == ittg_elf_file_entry(module->elf);
}

/* This is asked of all modules, and most are never read. */
uint64_t ittg_module_image_size(struct ittg_module *module)
{
    char mark = ELFMAG0;

    if (!module->is_loaded && !module->has_read_mark) {
        module->has_read_mark = true;
        if (pread(file_at(module, 0)->descriptor, &mark, sizeof(mark), 0) > 0 && mark != ELFMAG0)
            load(module);
    }
    return module->pe ? ittg_pe_file_image_size(module->pe) : 0;
}

uint64_t ittg_module_bias(struct ittg_module *module, uint64_t begin, uint64_t offset)
{
    if (elf_of(module))
        return ittg_elf_file_bias(module->elf, begin, offset);
    return begin - offset - (module->pe ? ittg_pe_file_base(module->pe) : 0);
}

const uint8_t *ittg_module_bytes(struct ittg_module *module, uint64_t address, size_t *size)
{
    if (elf_of(module))
        return ittg_elf_file_bytes(module->elf, address, size);
    return pe_of(module) ? ittg_pe_file_bytes(module->pe, address, size) : NULL;
}

enum ittg_step_result ittg_module_step(struct ittg_module *module, uint64_t address,
                                       struct ittg_frame_state *state)
{
    if (!can_read(module))
        return ITTG_STEP_NO_RULE;
    if (module->pe)
        return ittg_pe_unwind_step(module->pe, address, state);
    if (!module->cfi && module->elf)
        module->cfi =
            ittg_cfi_new(module->elf, ittg_elf_file_section_size(module->elf, ".debug_frame") ||
                                          ittg_elf_file_section_size(module->elf, ".zdebug_frame"));
    return module->cfi ? ittg_cfi_step(module->cfi, address, state) : ITTG_STEP_NO_RULE;
}

/* ---- Symbols ---- */

struct ittg_symbol *ittg_module_find_function(struct ittg_module *module, uint64_t address)
{
    if (!can_read(module))
        return NULL;
    if (!module->functions) {
        module->functions = ittg_symbol_table_new();
        if (module->elf)
            ittg_elf_file_list_symbols(module->elf, STT_FUNC, module->functions);
        else if (module->pe)
            ittg_pe_file_list_symbols(module->pe, module->functions);
        ittg_symbol_table_sort(module->functions);
    }
    struct ittg_symbol *named = ittg_symbol_table_find(module->functions, address);
    if (named)
        return named;

    if (!module->nameless) {
        module->nameless = ittg_symbol_table_new(); /* Files keep these in order. */
        if (module->elf)
            ittg_elf_file_list_nameless(module->elf, module->nameless);
        else if (module->pe)
            ittg_pe_file_list_nameless(module->pe, module->nameless);
    }
    return ittg_symbol_table_find(module->nameless, address);
}

struct ittg_symbol *ittg_module_find_variable(struct ittg_module *module, uint64_t address)
{
    Dwarf_Addr end = 0;

    if (elf_of(module))
        dwfl_module_info(module->elf, NULL, NULL, &end, NULL, NULL, NULL, NULL);
    if (address >= end)
        return NULL;
    if (!module->variables) {
        module->variables = ittg_symbol_table_new();
        ittg_elf_file_list_symbols(module->elf, STT_OBJECT, module->variables);
        ittg_symbol_table_sort(module->variables);
    }
    return ittg_symbol_table_find(module->variables, address);
}

bool ittg_module_has_symbols(struct ittg_module *module)
{
    if (elf_of(module) && ittg_elf_file_section_size(module->elf, ".symtab"))
        return true;
    return (pe_of(module) && ittg_pe_file_has_coff_symbols(module->pe)) ||
           ittg_module_has_lines(module);
}

/* ---- Lines ---- */

static bool may_read_lines(struct ittg_module *module)
{
    if (!module->elf || !module->is_cheap)
        return module->elf;

    uint64_t size = ittg_elf_file_section_size(module->elf, ".debug_");
    return module->origin == ITTG_ORIGIN_PROGRAM && size && size <= CHEAP_DEBUG_BYTES;
}

/* NULL if the module cannot be read. */
static struct ittg_source_lines *lines_of(struct ittg_module *module)
{
    if (!can_read(module))
        return NULL;
    if (!module->lines)
        module->lines = ittg_source_lines_new(may_read_lines(module) ? module->elf : NULL);
    return module->lines;
}

bool ittg_module_has_lines(struct ittg_module *module)
{
    if (pe_of(module))
        return has_pdb(module) || ittg_pe_file_has_dwarf(module->pe);
    return lines_of(module) && ittg_source_lines_exist(module->lines);
}

struct ittg_source_line ittg_module_find_first_line(struct ittg_module *module,
                                                    const struct ittg_symbol *function)
{
    return lines_of(module) ? ittg_source_lines_find_function(module->lines, function->address)
                            : ITTG_UNKNOWN_LINE;
}

/* A row for `operator[]` would hide the loop that spends the time. */
static GArray *without_foreign_calls(GArray *frames)
{
    for (guint i = frames->len; i-- > 1;) {
        const struct ittg_source_frame *frame = &g_array_index(frames, struct ittg_source_frame, i);
        if (!*frame->function || ittg_code_origin_is_foreign_source(frame->begins.file) ||
            ittg_code_origin_of("", frame->function, "") != ITTG_ORIGIN_PROGRAM)
            g_array_remove_index(frames, i);
    }
    return frames;
}

GArray *ittg_module_find_frames(struct ittg_module *module, uint64_t address)
{
    GArray *frames = g_array_sized_new(false, false, sizeof(struct ittg_source_frame), 1);
    struct ittg_source_frame outermost = {"", ITTG_UNKNOWN_LINE, .at = ITTG_UNKNOWN_LINE};

    if (lines_of(module))
        outermost.at = ittg_source_lines_find(module->lines, address);
    g_array_append_val(frames, outermost);
    if (*outermost.at.file && module->origin != ITTG_ORIGIN_RUNTIME)
        ittg_source_lines_add_inlined(module->lines, address, frames);
    for (guint i = 1; i < frames->len; i++) {
        struct ittg_source_frame *frame = &g_array_index(frames, struct ittg_source_frame, i);
        const struct ittg_symbol *copy =
            frame->copy_address ? ittg_module_find_function(module, frame->copy_address) : NULL;
        if (copy && *copy->text)
            frame->function = g_intern_string(copy->text);
    }
    return without_foreign_calls(frames);
}

bool ittg_module_has_late_frames(const struct ittg_module *module)
{
    return module->pe && module->functions && module->origin == ITTG_ORIGIN_PROGRAM &&
           !module->has_changed && (has_pdb(module) || ittg_pe_file_has_dwarf(module->pe));
}

static GPtrArray *ask_llvm(struct ittg_module *module, const GArray *addresses)
{
    g_autoptr(GError) error = NULL;
    struct ittg_pe_debug_files files = {file_at(module, 0)->descriptor, .pdb = -1};

    if (has_pdb(module)) {
        files.pdb = file_at(module, 1)->descriptor;
        files.pdb_name = last_part_of(ittg_pe_file_find_pdb(module->pe, &(struct ittg_pdb_id){0}));
    }
    GPtrArray *answers = ittg_llvm_symbolizer_run(&files, addresses, &error);
    if (!answers || !((GArray *)answers->pdata[0])->len)
        module->fault = error ? ITTG_MODULE_NEEDS_LLVM : ITTG_MODULE_FOREIGN_DEBUG_FILE;
    return answers;
}

/* Where DWARF says nothing, the program names the nearest symbol, however far away that is. */
GPtrArray *ittg_module_find_late_frames(struct ittg_module *module, const GArray *addresses)
{
    bool asks = addresses->len && pe_of(module) && ittg_module_has_lines(module);
    g_autoptr(GPtrArray) answers = asks ? ask_llvm(module, addresses) : NULL;
    GPtrArray *all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);

    for (guint i = 0; i < addresses->len; i++) {
        GArray *frames = answers ? answers->pdata[i] : NULL;
        if (!frames || !frames->len) {
            g_ptr_array_add(all,
                            ittg_module_find_frames(module, g_array_index(addresses, uint64_t, i)));
            continue;
        }
        struct ittg_source_frame *outermost = (struct ittg_source_frame *)frames->data;
        if (!has_pdb(module) && (ittg_pe_file_has_coff_symbols(module->pe) || !outermost->at.line))
            outermost->function = "";
        g_ptr_array_add(all, without_foreign_calls(g_array_ref(frames)));
    }
    return all;
}

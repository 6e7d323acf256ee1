#include "symbols/module.h"

#include "symbols/code_origin.h"
#include "symbols/elf/cfi.h"
#include "symbols/elf/elf_file.h"
#include "symbols/pe/pe_unwind.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

#define LARGEST_COPIED_FILE (64 << 20)

struct ittg_module {
    char *path;
    int descriptor; /* Until libdw takes it. */
    struct stat status;
    uint64_t most_debug_bytes;
    struct ittg_pe_file *pe;

    /* Each of these is NULL until it is first needed. */
    Dwfl *session;
    Dwfl_Module *elf;
    struct ittg_cfi *cfi;
    struct ittg_source_lines *lines;
    GArray *functions;
    GArray *nameless;
    GArray *variables;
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
    char mark[1];

    module->path = g_strdup(path);
    module->descriptor = descriptor;
    module->most_debug_bytes = UINT64_MAX;
    if (descriptor >= 0 && fstat(descriptor, &module->status) == 0 &&
        pread(descriptor, mark, sizeof(mark), 0) > 0 && *mark != ELFMAG0)
        module->pe = ittg_pe_file_open(descriptor);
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
    g_clear_pointer(&module->functions, g_array_unref);
    g_clear_pointer(&module->nameless, g_array_unref);
    g_clear_pointer(&module->variables, g_array_unref);
    g_clear_pointer(&module->lines, ittg_source_lines_free);
    g_clear_pointer(&module->cfi, ittg_cfi_free);
    g_clear_pointer(&module->pe, ittg_pe_file_free);
    dwfl_end(module->session);
    if (module->descriptor >= 0)
        close(module->descriptor);
    g_free(module->path);
    g_free(module);
}

void ittg_module_limit_lines(struct ittg_module *module, uint64_t most_bytes)
{
    module->most_debug_bytes = most_bytes;
}

const char *ittg_module_path(const struct ittg_module *module)
{
    return module->path;
}

static bool was_rewritten(const struct stat *before, const struct stat *now)
{
    return before->st_ino == now->st_ino &&
           (before->st_size != now->st_size || before->st_mtim.tv_sec != now->st_mtim.tv_sec ||
            before->st_mtim.tv_nsec != now->st_mtim.tv_nsec);
}

bool ittg_module_is_outdated(const struct ittg_module *module)
{
    struct stat status;
    return *module->path == '/' && stat(module->path, &status) == 0 &&
           was_rewritten(&module->status, &status);
}

/* A game that reloads its code may write over a library, and libdw would then fault in its mapping.
 * Programs cannot be written while they run, and the system's libraries are replaced whole. */
static void take_private_copy(struct ittg_module *module)
{
    size_t size = (size_t)module->status.st_size;
    if (!strstr(module->path, ".so") || size > LARGEST_COPIED_FILE ||
        ittg_code_origin_of(module->path, "", "") != ITTG_ORIGIN_PROGRAM)
        return;

    struct stat status;
    int original = module->descriptor, copy = memfd_create("module", MFD_CLOEXEC);
    bool copied = copy >= 0 && sendfile(copy, original, &(off_t){0}, size) == (ssize_t)size;
    bool intact = fstat(original, &status) == 0 && !was_rewritten(&module->status, &status);

    module->descriptor = !intact ? -1 : copied ? copy : original;
    if (module->descriptor != original)
        close(original);
    if (module->descriptor != copy && copy >= 0)
        close(copy);
}

/* NULL unless it is an ELF file that can be read. */
static Dwfl_Module *elf_of(struct ittg_module *module)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_standard_find_debuginfo};

    if (module->session || module->pe || module->descriptor < 0 ||
        !(module->session = dwfl_begin(&callbacks)))
        return module->elf;
    take_private_copy(module);
    if (module->descriptor < 0)
        return NULL;
    module->elf =
        dwfl_report_elf(module->session, module->path, module->path, module->descriptor, 0, true);
    dwfl_report_end(module->session, NULL, NULL);
    if (module->elf)
        module->descriptor = -1;
    return module->elf;
}

bool ittg_module_starts_in(struct ittg_module *module, const struct ittg_symbol *function)
{
    return function && elf_of(module) && function->address == ittg_elf_file_entry(module->elf);
}

uint64_t ittg_module_image_size(const struct ittg_module *module)
{
    return module->pe ? ittg_pe_file_image_size(module->pe) : 0;
}

uint64_t ittg_module_bias(struct ittg_module *module, uint64_t begin, uint64_t offset)
{
    if (elf_of(module))
        return ittg_elf_file_bias(module->elf, begin, offset);
    return begin - offset - (module->pe ? ittg_pe_file_base(module->pe) : 0);
}

struct ittg_build_id ittg_module_build_id(struct ittg_module *module)
{
    const unsigned char *build_id = NULL;
    GElf_Addr where;
    int size = elf_of(module) ? dwfl_module_build_id(module->elf, &build_id, &where) : 0;

    return ittg_build_id_format(build_id, (size_t)MAX(size, 0));
}

const uint8_t *ittg_module_bytes(struct ittg_module *module, uint64_t address, size_t *size)
{
    if (elf_of(module))
        return ittg_elf_file_bytes(module->elf, address, size);
    return module->pe ? ittg_pe_file_bytes(module->pe, address, size) : NULL;
}

enum ittg_step_result ittg_module_step(struct ittg_module *module, uint64_t address,
                                       struct ittg_frame_state *state)
{
    if (module->pe)
        return ittg_pe_unwind_step(module->pe, address, state);
    if (!module->cfi && elf_of(module))
        module->cfi =
            ittg_cfi_new(module->elf, ittg_elf_file_section_size(module->elf, ".debug_frame") ||
                                          ittg_elf_file_section_size(module->elf, ".zdebug_frame"));
    return module->cfi ? ittg_cfi_step(module->cfi, address, state) : ITTG_STEP_NO_RULE;
}

struct ittg_symbol *ittg_module_find_function(struct ittg_module *module, uint64_t address)
{
    if (!module->functions) {
        module->functions = ittg_symbol_table_new();
        if (elf_of(module))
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

static bool may_read_lines(struct ittg_module *module)
{
    if (!elf_of(module) || module->most_debug_bytes == UINT64_MAX)
        return module->elf;

    uint64_t size = ittg_elf_file_section_size(module->elf, ".debug_");
    return size && size <= module->most_debug_bytes;
}

struct ittg_source_lines *ittg_module_lines(struct ittg_module *module)
{
    if (!module->lines)
        module->lines = ittg_source_lines_new(may_read_lines(module) ? module->elf : NULL);
    return module->lines;
}

uint32_t ittg_module_define_function(struct ittg_module *module, struct ittg_symbol *function)
{
    if (!function)
        return ittg_define_name(ITTG_CATEGORY_FUNCTION, module->path, "");
    if (function->name)
        return function->name;

    function->name =
        ittg_function_name_define(module->path, ittg_module_build_id(module), function->address);
    if (!*function->text)
        return function->name;

    struct ittg_source_line source;
    g_autofree char *text = ittg_symbol_demangle(function);
    ittg_source_lines_find_function(ittg_module_lines(module), function->address, &source);

    struct ittg_symbol_record record = {function->name, source.line};
    ittg_define_record(&(struct ittg_record){ITTG_RECORD_SYMBOL,
                                             {{&record, sizeof(record)},
                                              {text, strlen(text) + 1},
                                              {source.file, strlen(source.file) + 1}}});
    return function->name;
}

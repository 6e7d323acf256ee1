/* The layouts are those of Microsoft's "PE Format". The file may be damaged, so every part of it is
 * copied out by a function that checks its bounds. */
#include "symbols/pe/pe_file.h"

#include <stdlib.h>
#include <string.h>

#define HEADER_POINTER_OFFSET 0x3c
#define MAGIC_OF_64_BITS 0x20b
#define EXPORT_DIRECTORY 0
#define EXCEPTION_DIRECTORY 3
#define DEBUG_DIRECTORY 6
#define CODEVIEW_TYPE 2
#define FUNCTION_TYPE 0x20
#define SECTION_HOLDS_CODE 0x20
#define CALL_INSTRUCTION 0xe8
#define FUNCTION_ALIGNMENT 16
#define MOST_SEARCHED_CODE (128u << 20)

/* An export with no entry for unwinding has no known end. Beyond this it would name its neighbours.
 */
#define LARGEST_LEAF 128

struct file_header {
    char signature[4];
    uint16_t machine, section_count;
    uint32_t time, symbols_offset, symbol_count;
    uint16_t optional_size, flags;
};

struct section {
    char name[8];
    uint32_t size, begin, stored_size, stored_offset;
    uint32_t unused[3];
    uint32_t flags;
};

struct directory {
    uint32_t begin, size;
};

struct export_directory {
    uint32_t unused[5];
    uint32_t function_count, name_count, functions, names, ordinals;
};

struct debug_entry {
    uint32_t unused[3];
    uint32_t type, size, begin, stored_offset;
};

struct __attribute__((packed)) coff_symbol {
    union {
        char text[8];
        struct {
            uint32_t zero, offset;
        } long_text;
    };
    uint32_t value;
    int16_t section; /* From 1. */
    uint16_t type;
    uint8_t storage, extra_count;
};

struct ittg_pe_file {
    GMappedFile *mapped;
    struct file_header header;
    struct section *sections;
    struct directory exports, functions, debug;
    uint64_t base;
    uint32_t image_size;
    bool wide;
    GStringChunk *texts;
};

static const uint8_t *stored_bytes(const struct ittg_pe_file *file, uint64_t offset, size_t *size)
{
    size_t length = g_mapped_file_get_length(file->mapped);

    *size = offset < length ? length - offset : 0;
    return *size ? (const uint8_t *)g_mapped_file_get_contents(file->mapped) + offset : NULL;
}

static bool read_stored(const struct ittg_pe_file *file, uint64_t offset, void *copy, size_t size)
{
    size_t room;
    const uint8_t *bytes = stored_bytes(file, offset, &room);
    return bytes && room >= size && memcpy(copy, bytes, size);
}

static bool read_headers(struct ittg_pe_file *file)
{
    char mark[2];
    uint32_t start, directory_count;
    uint16_t magic;

    if (!read_stored(file, 0, mark, sizeof(mark)) || memcmp(mark, "MZ", 2) != 0 ||
        !read_stored(file, HEADER_POINTER_OFFSET, &start, sizeof(start)) ||
        !read_stored(file, start, &file->header, sizeof(file->header)) ||
        memcmp(file->header.signature, "PE\0", 4) != 0)
        return false;

    uint64_t optional = (uint64_t)start + sizeof(file->header);
    if (!read_stored(file, optional, &magic, sizeof(magic)))
        return false;
    file->wide = magic == MAGIC_OF_64_BITS;
    uint64_t directories = optional + (file->wide ? 112 : 96);
    file->sections = g_new(struct section, file->header.section_count + 1u);
    if (!read_stored(file, optional + (file->wide ? 24 : 28), &file->base, file->wide ? 8 : 4) ||
        !read_stored(file, optional + 56, &file->image_size, sizeof(file->image_size)) ||
        !read_stored(file, directories - 4, &directory_count, sizeof(directory_count)))
        return false;

    struct directory all[DEBUG_DIRECTORY + 1] = {0};
    read_stored(file, directories, all, MIN(directory_count, G_N_ELEMENTS(all)) * sizeof(*all));
    file->exports = all[EXPORT_DIRECTORY];
    file->debug = all[DEBUG_DIRECTORY];
    file->functions = file->wide ? all[EXCEPTION_DIRECTORY] : (struct directory){0};
    return read_stored(file, optional + file->header.optional_size, file->sections,
                       file->header.section_count * sizeof(*file->sections));
}

struct ittg_pe_file *ittg_pe_file_open(int descriptor)
{
    GMappedFile *mapped = g_mapped_file_new_from_fd(descriptor, false, NULL);
    if (!mapped)
        return NULL;

    struct ittg_pe_file *file = g_new0(struct ittg_pe_file, 1);
    file->mapped = mapped;
    file->texts = g_string_chunk_new(4096);
    if (read_headers(file))
        return file;
    ittg_pe_file_free(file);
    return NULL;
}

void ittg_pe_file_free(struct ittg_pe_file *file)
{
    g_mapped_file_unref(file->mapped);
    g_string_chunk_free(file->texts);
    g_free(file->sections);
    g_free(file);
}

uint64_t ittg_pe_file_base(const struct ittg_pe_file *file)
{
    return file->base;
}

uint32_t ittg_pe_file_image_size(const struct ittg_pe_file *file)
{
    return file->image_size;
}

const uint8_t *ittg_pe_file_bytes(const struct ittg_pe_file *file, uint64_t address, size_t *size)
{
    for (size_t i = 0; i < file->header.section_count; i++) {
        const struct section *section = &file->sections[i];
        uint64_t within = address - file->base - section->begin;
        if (within < section->stored_size) {
            const uint8_t *bytes = stored_bytes(file, section->stored_offset + within, size);
            *size = MIN(*size, section->stored_size - within);
            return bytes;
        }
    }
    return NULL;
}

bool ittg_pe_file_read(const struct ittg_pe_file *file, uint64_t offset, void *copy, size_t size)
{
    size_t room;
    const uint8_t *bytes = ittg_pe_file_bytes(file, file->base + offset, &room);
    return bytes && room >= size && memcpy(copy, bytes, size);
}

static const struct section *code_section(const struct ittg_pe_file *file)
{
    for (size_t i = 0; i < file->header.section_count; i++) {
        if (file->sections[i].flags & SECTION_HOLDS_CODE)
            return &file->sections[i];
    }
    return NULL;
}

const uint8_t *ittg_pe_file_code(const struct ittg_pe_file *file, size_t *size)
{
    const struct section *section = code_section(file);
    return section ? ittg_pe_file_bytes(file, file->base + section->begin, size) : NULL;
}

static bool read_function(const struct ittg_pe_file *file, size_t index,
                          struct ittg_pe_function *function)
{
    return index < file->functions.size / sizeof(*function) &&
           ittg_pe_file_read(file, file->functions.begin + index * sizeof(*function), function,
                             sizeof(*function));
}

bool ittg_pe_file_find_function(const struct ittg_pe_file *file, uint64_t address,
                                struct ittg_pe_function *function)
{
    uint64_t offset = address - file->base;

    for (size_t low = 0, high = file->functions.size / sizeof(*function); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (!read_function(file, middle, function) || offset < function->begin)
            high = middle;
        else if (offset >= function->end)
            low = middle + 1;
        else
            return true;
    }
    return false;
}

/* A function that leaves the stack alone has no entry, nor has any in a 32-bit file. What is
 * called, and is aligned as compilers align functions, is taken for one. */
static void list_called(const struct ittg_pe_file *file, GArray *table)
{
    const struct section *section = code_section(file);
    size_t size = 0;
    const uint8_t *code = ittg_pe_file_code(file, &size);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    int32_t distance;

    size = MIN(size, MOST_SEARCHED_CODE);
    for (size_t at = 0; code && at + 1 + sizeof(distance) <= size; at++) {
        if (code[at] != CALL_INSTRUCTION)
            continue;
        memcpy(&distance, code + at + 1, sizeof(distance));
        uint64_t target = at + 1 + sizeof(distance) + (uint64_t)distance;
        struct ittg_symbol symbol = {file->base + section->begin + target, size - target,
                                     .text = ""};
        if (target < size && target % FUNCTION_ALIGNMENT == 0 &&
            g_hash_table_add(seen, GSIZE_TO_POINTER(target)) &&
            !ittg_pe_file_find_function(file, symbol.address, &(struct ittg_pe_function){0}))
            g_array_append_val(table, symbol);
    }
}

void ittg_pe_file_list_nameless(const struct ittg_pe_file *file, GArray *table)
{
    struct ittg_pe_function function;

    for (size_t i = 0; read_function(file, i, &function); i++) {
        struct ittg_symbol symbol = {.address = file->base + function.begin,
                                     .size = function.end - function.begin,
                                     .text = ""};
        g_array_append_val(table, symbol);
    }
    list_called(file, table);
    ittg_symbol_table_sort(table);
}

/* ---- Symbols ---- */

static const char *text_within(const uint8_t *bytes, size_t size)
{
    return bytes && *bytes && memchr(bytes, 0, size) ? (const char *)bytes : NULL;
}

static uint64_t offset_of_texts(const struct ittg_pe_file *file)
{
    return file->header.symbols_offset + sizeof(struct coff_symbol) * file->header.symbol_count;
}

static const char *text_of_symbol(struct ittg_pe_file *file, const struct coff_symbol *entry)
{
    size_t size;

    if (entry->long_text.zero)
        return g_string_chunk_insert_len(file->texts, entry->text, sizeof(entry->text));
    const uint8_t *bytes =
        stored_bytes(file, offset_of_texts(file) + entry->long_text.offset, &size);
    return text_within(bytes, size);
}

/* They have no sizes, so each is taken to reach up to the next, or to the end of its section. */
static void list_coff_symbols(struct ittg_pe_file *file, GArray *table)
{
    struct coff_symbol entry;

    for (uint64_t i = 0;
         i < file->header.symbol_count &&
         read_stored(file, file->header.symbols_offset + i * sizeof(entry), &entry, sizeof(entry));
         i += 1u + entry.extra_count) {
        if (entry.type != FUNCTION_TYPE || entry.section < 1 ||
            entry.section > file->header.section_count)
            continue;
        const struct section *section = &file->sections[entry.section - 1];
        struct ittg_symbol symbol = {.address = file->base + section->begin + entry.value,
                                     .size = section->size - entry.value,
                                     .text = text_of_symbol(file, &entry)};
        if (!symbol.text || !(section->flags & SECTION_HOLDS_CODE) || entry.value >= section->size)
            continue;
        /* 32-bit compilers put a mark before every name. */
        symbol.text += !file->wide && strchr("_@", *symbol.text);
        symbol.rank = (uint32_t)strspn(symbol.text, "_");
        g_array_append_val(table, symbol);
    }
}

static void list_exports(const struct ittg_pe_file *file, GArray *table)
{
    struct export_directory exports;
    uint32_t name, begin;
    uint16_t ordinal;

    if (!file->exports.size ||
        !ittg_pe_file_read(file, file->exports.begin, &exports, sizeof(exports)))
        return;
    for (uint64_t i = 0;
         i < exports.name_count && ittg_pe_file_read(file, exports.names + 4 * i, &name, 4) &&
         ittg_pe_file_read(file, exports.ordinals + 2 * i, &ordinal, 2) &&
         ittg_pe_file_read(file, exports.functions + UINT64_C(4) * ordinal, &begin, 4);
         i++) {
        struct ittg_pe_function function;
        size_t size = 0;
        const uint8_t *bytes = ittg_pe_file_bytes(file, file->base + name, &size);
        struct ittg_symbol symbol = {
            .address = file->base + begin, .size = LARGEST_LEAF, .text = text_within(bytes, size)};
        if (ittg_pe_file_find_function(file, symbol.address, &function))
            symbol.size = function.end - begin;
        else if (ittg_pe_file_find_function(file, symbol.address + LARGEST_LEAF, &function))
            symbol.size = function.begin - begin;
        if (symbol.text)
            g_array_append_val(table, symbol);
    }
}

void ittg_pe_file_list_symbols(struct ittg_pe_file *file, GArray *table)
{
    list_coff_symbols(file, table);
    if (!table->len)
        list_exports(file, table);
}

/* ---- Debug information ---- */

bool ittg_pe_file_has_coff_symbols(const struct ittg_pe_file *file)
{
    return file->header.symbol_count;
}

/* A long name is a slash, and its offset among the symbols' texts. */
bool ittg_pe_file_has_dwarf(const struct ittg_pe_file *file)
{
    static const char wanted[] = ".debug_info";

    for (size_t i = 0; i < file->header.section_count; i++) {
        char name[sizeof(wanted)] = "";
        memcpy(name, file->sections[i].name, sizeof(file->sections[i].name));
        if (*name == '/' &&
            read_stored(file, offset_of_texts(file) + strtoul(name + 1, NULL, 10), name,
                        sizeof(name)) &&
            memcmp(name, wanted, sizeof(name)) == 0)
            return true;
    }
    return false;
}

const char *ittg_pe_file_find_pdb(const struct ittg_pe_file *file, struct ittg_pdb_id *id)
{
    struct debug_entry entry;
    char mark[4];

    for (uint64_t at = 0; at < file->debug.size &&
                          ittg_pe_file_read(file, file->debug.begin + at, &entry, sizeof(entry));
         at += sizeof(entry)) {
        uint64_t id_offset = entry.stored_offset + sizeof(mark);
        size_t size;
        if (entry.type == CODEVIEW_TYPE &&
            read_stored(file, entry.stored_offset, mark, sizeof(mark)) &&
            memcmp(mark, "RSDS", sizeof(mark)) == 0 &&
            read_stored(file, id_offset, id, sizeof(*id))) {
            const uint8_t *bytes = stored_bytes(file, id_offset + sizeof(*id), &size);
            return text_within(bytes, size) ?: "";
        }
    }
    return NULL;
}

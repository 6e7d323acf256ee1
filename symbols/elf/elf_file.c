#include "symbols/elf/elf_file.h"

#include <dwarf.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

static Elf *elf_of(Dwfl_Module *file)
{
    GElf_Addr bias;
    return dwfl_module_getelf(file, &bias);
}

uint64_t ittg_elf_file_bias(Dwfl_Module *file, uint64_t begin, uint64_t offset)
{
    uint64_t page_size = (uint64_t)getpagesize();
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf_of(file), i, &segment); i++) {
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) &&
            offset >= segment.p_offset / page_size * page_size &&
            offset < segment.p_offset + segment.p_filesz)
            return begin - offset + segment.p_offset - segment.p_vaddr;
    }
    return begin - offset;
}

uint64_t ittg_elf_file_entry(Dwfl_Module *file)
{
    GElf_Ehdr header;
    return gelf_getehdr(elf_of(file), &header) ? header.e_entry : 0;
}

const uint8_t *ittg_elf_file_code(Dwfl_Module *file, size_t *size)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf_of(file), i, &segment); i++) {
        /* Where code shares the first segment, stripping changes the header at its start. */
        uint64_t header_size = segment.p_offset ? 0 : sizeof(GElf_Ehdr);
        if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
            return ittg_elf_file_bytes(file, segment.p_vaddr + header_size, size);
    }
    return NULL;
}

const uint8_t *ittg_elf_file_bytes(Dwfl_Module *file, uint64_t address, size_t *size)
{
    size_t file_size;
    const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf_of(file), &file_size);
    GElf_Phdr segment;

    for (int i = 0; bytes && gelf_getphdr(elf_of(file), i, &segment); i++) {
        uint64_t within = address - segment.p_vaddr, offset = segment.p_offset + within;
        if (segment.p_type == PT_LOAD && within < segment.p_filesz && offset < file_size) {
            *size = MIN(segment.p_filesz - within, file_size - offset);
            return bytes + offset;
        }
    }
    return NULL;
}

uint64_t ittg_elf_file_section_size(Dwfl_Module *file, const char *prefix)
{
    Elf *elf = elf_of(file);
    uint64_t size = 0;
    size_t names;

    if (elf_getshdrstrndx(elf, &names) != 0)
        return 0;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Chdr packed;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (name && g_str_has_prefix(name, prefix))
            size += gelf_getchdr(section, &packed) ? packed.ch_size : header.sh_size;
    }
    return size;
}

void ittg_elf_file_list_symbols(Dwfl_Module *file, int type, GArray *table)
{
    for (int i = 0, count = dwfl_module_getsymtab(file); i < count; i++) {
        GElf_Sym entry;
        GElf_Word section;
        struct ittg_symbol symbol = {0};
        symbol.text =
            dwfl_module_getsym_info(file, i, &entry, &symbol.address, &section, NULL, NULL);
        /* A program that is not position-independent may lend an import its own address. */
        if (!symbol.text || (section == SHN_UNDEF && !entry.st_value) ||
            GELF_ST_TYPE(entry.st_info) != type || !*symbol.text)
            continue;
        /* This prefers "read" to "__read", and that to "__GI___read". */
        symbol.rank =
            (uint32_t)strspn(symbol.text, "_") * 2 + (GELF_ST_BIND(entry.st_info) == STB_LOCAL);
        symbol.size = MAX(entry.st_size, 1);
        g_array_append_val(table, symbol);
    }
}

/* A stripped file still tells where its functions begin, in the index of its unwinding rules. Each
 * is taken to reach up to the next. The layout is the one that every linker writes. */
static void read_index(Elf *elf, const GElf_Phdr *segment, GArray *table)
{
    static const uint8_t layout[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                     DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const size_t header_words = 3;
    const Elf_Data *data =
        elf_getdata_rawchunk(elf, (int64_t)segment->p_offset, segment->p_filesz, ELF_T_SWORD);
    size_t word_count = data ? data->d_size / sizeof(int32_t) : 0;

    if (word_count < header_words || memcmp(data->d_buf, layout, sizeof(layout)) != 0)
        return;
    const int32_t *words = data->d_buf;
    size_t count = MIN((uint32_t)words[2], (word_count - header_words) / 2);
    for (size_t i = 0; i < count; i++) {
        struct ittg_symbol symbol = {.address = segment->p_vaddr + words[header_words + 2 * i],
                                     .size = UINT64_MAX,
                                     .text = ""};
        g_array_append_val(table, symbol);
    }
}

void ittg_elf_file_list_nameless(Dwfl_Module *file, GArray *table)
{
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf_of(file), i, &segment); i++) {
        if (segment.p_type == PT_GNU_EH_FRAME)
            read_index(elf_of(file), &segment, table);
    }
}

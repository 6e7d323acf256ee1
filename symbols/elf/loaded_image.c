#include "symbols/elf/loaded_image.h"

#include "capture/checksum.h"

#include <fcntl.h>
#include <gelf.h>
#include <glib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define LARGEST_IMAGE (256u << 20)
#define HEADER_SIZE 4096

static int open_memory(pid_t process)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/mem", process);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool copy_range(pid_t process, const struct ittg_mapped_range *range, int image)
{
    int memory = open_memory(process);
    uint64_t size = range->end - range->begin, done = 0;
    char block[1 << 16];

    if (memory < 0)
        return false;
    for (ssize_t got; done < size && range->offset + size <= LARGEST_IMAGE; done += (uint64_t)got) {
        got = pread(memory, block, MIN(sizeof(block), size - done), (off_t)(range->begin + done));
        if (got <= 0 || pwrite(image, block, (size_t)got, (off_t)(range->offset + done)) != got)
            break;
    }
    close(memory);
    return done;
}

/* glibc has added the load address to the addresses in the dynamic section. */
static void undo_relocation(Elf *elf, uint8_t *bytes, size_t size, uint64_t loaded_at)
{
    size_t word_size = gelf_getclass(elf) == ELFCLASS64 ? 8 : 4;
    uint64_t bias = loaded_at;
    GElf_Phdr segment;

    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && !segment.p_offset)
            bias = loaded_at - segment.p_vaddr;
        for (uint64_t at = segment.p_offset;
             segment.p_type == PT_DYNAMIC && at < size && size - at >= 2 * word_size &&
             at - segment.p_offset < segment.p_filesz;
             at += 2 * word_size) {
            uint64_t tag = 0, value = 0;
            memcpy(&tag, bytes + at, word_size);
            memcpy(&value, bytes + at + word_size, word_size);
            if (value >= bias &&
                (tag == DT_SYMTAB || tag == DT_STRTAB || tag == DT_HASH || tag == DT_GNU_HASH))
                memcpy(bytes + at + word_size, &(uint64_t){value - bias}, word_size);
        }
    }
}

/* The table of sections is never loaded. */
static bool repair(int image, uint64_t loaded_at)
{
    size_t size = (size_t)lseek(image, 0, SEEK_END);
    uint8_t *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, image, 0);
    if (bytes == MAP_FAILED)
        return false;

    Elf64_Ehdr *wide = (Elf64_Ehdr *)bytes;
    Elf32_Ehdr *narrow = (Elf32_Ehdr *)bytes;
    if (bytes[EI_CLASS] == ELFCLASS64)
        wide->e_shoff = wide->e_shnum = wide->e_shstrndx = 0;
    else
        narrow->e_shoff = narrow->e_shnum = narrow->e_shstrndx = 0;

    elf_version(EV_CURRENT);
    Elf *elf = elf_memory((char *)bytes, size);
    bool is_elf = elf_kind(elf) == ELF_K_ELF;
    if (is_elf)
        undo_relocation(elf, bytes, size, loaded_at);
    elf_end(elf);
    munmap(bytes, size);
    return is_elf;
}

static int keep_if(bool is_whole, int image)
{
    if (!is_whole && image >= 0)
        close(image);
    return is_whole ? image : -1;
}

int ittg_loaded_image_copy(pid_t process, const struct ittg_mapped_range *code)
{
    g_autofree char *maps = ittg_mapped_range_read_all(process);
    int image = memfd_create("module", MFD_CLOEXEC);
    uint64_t loaded_at = 0;
    bool has_code = false;
    struct ittg_mapped_range range;

    for (char *rest = maps, *line; image >= 0 && (line = strsep(&rest, "\n"));) {
        /* The gaps between segments are mapped too, but cannot be read. */
        if (!ittg_mapped_range_parse(line, &range) || strchr(line, ' ')[1] != 'r' ||
            !ittg_mapped_ranges_share_file(&range, code) || !copy_range(process, &range, image))
            continue;
        loaded_at = loaded_at ?: range.begin;
        has_code |= range.begin == code->begin;
    }
    return keep_if(has_code && repair(image, loaded_at), image);
}

int ittg_loaded_image_copy_whole(pid_t process, uint64_t address, size_t size)
{
    struct ittg_mapped_range range = {.begin = address, .end = address + size};
    int image = memfd_create("module", MFD_CLOEXEC);

    return keep_if(image >= 0 && copy_range(process, &range, image), image);
}

static uint64_t sum_at(int descriptor, uint64_t offset)
{
    char page[HEADER_SIZE] = {0};
    return pread(descriptor, page, sizeof(page), (off_t)offset) > 0
               ? ittg_checksum(0, page, sizeof(page)) | 1
               : 0;
}

uint64_t ittg_stored_image_header_sum(int descriptor)
{
    return sum_at(descriptor, 0);
}

uint64_t ittg_loaded_image_header_sum(pid_t process, const struct ittg_mapped_range *code)
{
    g_autofree char *maps = ittg_mapped_range_read_all(process);
    struct ittg_mapped_range range;

    for (char *rest = maps, *line; (line = strsep(&rest, "\n"));) {
        if (!ittg_mapped_range_parse(line, &range) || range.offset ||
            !ittg_mapped_ranges_share_file(&range, code))
            continue;
        int memory = open_memory(process);
        uint64_t sum = sum_at(memory, range.begin);
        if (memory >= 0)
            close(memory);
        return sum;
    }
    return 0;
}

/* Runs a 64-bit Windows program that imports nothing, laid out as Wine lays one out: its header is
 * mapped from the file, and its sections are copied. This lets PE files be tested without Wine. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

static uint32_t field(const uint8_t *bytes, size_t size)
{
    uint32_t value = 0;
    return memcpy(&value, bytes, size) ? value : 0;
}

int main(int argc, char **argv)
{
    int file = open(argv[argc - 1], O_RDONLY);
    uint8_t *image =
        mmap(NULL, 1 << 20, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mmap(image, PAGE, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_FIXED, file, 0) == MAP_FAILED)
        abort();

    const uint8_t *header = image + field(image + 0x3c, 4), *optional = header + 24;
    const uint8_t *section = optional + field(header + 20, 2);
    for (uint32_t i = 0; i < field(header + 6, 2); i++, section += 40) {
        if (pread(file, image + field(section + 12, 4), field(section + 16, 4),
                  field(section + 20, 4)) < 0)
            abort();
    }
#ifdef __x86_64__
    return ((__attribute__((ms_abi)) int (*)(void))(image + field(optional + 16, 4)))();
#else
    return 1;
#endif
}

/* A compiler at run time, which puts two methods at one address in turn. Its argument is "map" or
 * "dump", for the file that tells of them; or either after "broken-". It prints its pid. */
#include "tests/support/cpu/burn.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* push %rbp; mov %rsp, %rbp; again: dec %rdi; jnz again; pop %rbp; ret */
static const uint8_t loop[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff, 0xcf, 0x75, 0xfb, 0x5d, 0xc3};

static FILE *open_dump(const char *path, bool is_broken)
{
    const uint32_t header[10] = {is_broken ? 1 : 0x4a695444, 1, sizeof(header)};
    FILE *file = fopen(path, "w+");

    if (!file || mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(file), 0) == MAP_FAILED)
        abort();
    fwrite(header, sizeof(header), 1, file);
    return file;
}

static void add_to_dump(FILE *file, const void *code, const char label[16], uint64_t index)
{
    const uint32_t head[] = {0, 56 + 16 + sizeof(loop)};
    const uint64_t fields[] = {ittg_monotonic_ns(), 0, 0, (uintptr_t)code, sizeof(loop), index};

    fwrite(head, sizeof(head), 1, file);
    fwrite(fields, sizeof(fields), 1, file);
    fwrite(label, 16, 1, file);
    fwrite(loop, sizeof(loop), 1, file);
}

int main(int argc, char **argv)
{
    static const char labels[2][16] = {"first method", "second method"};
    bool dumps = strstr(argv[argc - 1], "dump"), is_broken = strstr(argv[argc - 1], "broken");
    void *code = mmap(NULL, sizeof(loop), PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    char path[64];

    snprintf(path, sizeof(path), dumps ? "jit-%d.dump" : "/tmp/perf-%d.map", getpid());
    FILE *file = dumps ? open_dump(path, is_broken) : fopen(path, "w");
    if (!file || code == MAP_FAILED)
        abort();
    memcpy(code, loop, sizeof(loop));
    for (size_t i = 0; i < 2; i++) {
        if (dumps)
            add_to_dump(file, code, labels[i], i);
        else
            fprintf(file, "%s%p %zx %s\r\n", is_broken ? "no " : "", code, sizeof(loop), labels[i]);
        fflush(file);
        FOR_CPU_MS(200)((void (*)(long))code)(300000);
    }
    printf("%d\n", getpid());
    return 0;
}

/* A PDB is a small file system of numbered streams, each a list of blocks. The layouts are those of
 * LLVM's "The PDB File Format". */
#include "symbols/pe/pdb.h"

#include <string.h>
#include <unistd.h>

#define INFO_STREAM 1
#define GUID_OFFSET 12
#define DBI_STREAM 3
#define AGE_OFFSET 8
#define ABSENT_STREAM UINT32_MAX
#define SMALLEST_BLOCK 512

struct super_block {
    char magic[32];
    uint32_t block_size, unused[4];
    uint32_t map_block; /* It lists the blocks of the directory. */
};

struct pdb {
    int descriptor;
    struct super_block header;
};

static bool read_in_block(const struct pdb *pdb, uint32_t block, uint64_t offset, void *copy,
                          size_t size)
{
    uint64_t at = (uint64_t)block * pdb->header.block_size + offset;
    return at <= INT64_MAX && pread(pdb->descriptor, copy, size, (off_t)at) == (ssize_t)size;
}

/* The directory's words are the number of streams, each one's size, and then each one's blocks. */
static bool read_directory(const struct pdb *pdb, uint64_t index, uint32_t *word)
{
    uint64_t offset = index * sizeof(*word), size = pdb->header.block_size;
    uint32_t block;

    return read_in_block(pdb, pdb->header.map_block, offset / size * sizeof(block), &block,
                         sizeof(block)) &&
           read_in_block(pdb, block, offset % size, word, sizeof(*word));
}

static bool read_start_of_stream(const struct pdb *pdb, uint32_t stream, uint32_t offset,
                                 void *copy, size_t size)
{
    uint32_t count, stream_size = 0, block;
    if (!read_directory(pdb, 0, &count) || stream >= count)
        return false;

    uint64_t blocks_before = 0;
    for (uint32_t i = 0; i <= stream; i++) {
        blocks_before +=
            (stream_size + (uint64_t)pdb->header.block_size - 1) / pdb->header.block_size;
        if (!read_directory(pdb, 1 + i, &stream_size))
            return false;
        stream_size = stream_size == ABSENT_STREAM ? 0 : stream_size;
    }
    return stream_size >= offset + size && read_directory(pdb, 1 + blocks_before + count, &block) &&
           read_in_block(pdb, block, offset, copy, size);
}

/* Tools that add to a PDB raise the age beside its GUID, and leave that of the DBI stream. */
bool ittg_pdb_read_id(int descriptor, struct ittg_pdb_id *id)
{
    static const char magic[] = "Microsoft C/C++ MSF 7.00\r\n";
    struct pdb pdb = {.descriptor = descriptor};

    return read_in_block(&pdb, 0, 0, &pdb.header, sizeof(pdb.header)) &&
           memcmp(pdb.header.magic, magic, strlen(magic)) == 0 &&
           pdb.header.block_size >= SMALLEST_BLOCK &&
           read_start_of_stream(&pdb, INFO_STREAM, GUID_OFFSET, id->guid, sizeof(id->guid)) &&
           read_start_of_stream(&pdb, DBI_STREAM, AGE_OFFSET, &id->age, sizeof(id->age));
}

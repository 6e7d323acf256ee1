/* The layouts are those of perf's jitdump-specification.txt. */
#include "capture/writer.h"
#include "symbols/generated/method.h"

#include <glib.h>

#define MAGIC 0x4a695444u
#define TIMES_ARE_CYCLES 1u

enum {
    CODE_LOAD,
    CODE_MOVE
};

struct dump_header {
    uint32_t magic, version, size, unused[3];
    uint64_t time, flags;
};

struct entry_header {
    uint32_t kind, size;
    uint64_t time;
};

/* Its label and its code follow. */
struct code_load {
    uint64_t unused[2];
    uint64_t address, size, index;
};

struct code_move {
    uint64_t unused[3];
    uint64_t address, size, index;
};

static bool read_load(FILE *file, size_t room, GHashTable *labels,
                      struct ittg_generated_method *method)
{
    struct code_load load;
    char label[ITTG_MAX_TEXT];

    if (room < sizeof(load) || fread(&load, sizeof(load), 1, file) != 1)
        return false;
    size_t size = MIN(room - sizeof(load), sizeof(label) - 1);
    if (fread(label, 1, size, file) != size)
        return false;
    label[size] = '\0';
    method->address = load.address;
    method->size = load.size;
    method->label = g_strdup(label);
    g_hash_table_insert(labels, GSIZE_TO_POINTER(load.index), (void *)method->label);
    return true;
}

static bool read_move(FILE *file, size_t room, GHashTable *labels,
                      struct ittg_generated_method *method)
{
    struct code_move move;

    if (room < sizeof(move) || fread(&move, sizeof(move), 1, file) != 1)
        return false;
    method->address = move.address;
    method->size = move.size;
    method->label = g_hash_table_lookup(labels, GSIZE_TO_POINTER(move.index));
    return method->label;
}

bool ittg_jitdump_read(FILE *file, ittg_method_visitor *visit, void *data)
{
    struct dump_header header;
    struct entry_header entry;

    if (fread(&header, sizeof(header), 1, file) != 1)
        return true;
    if (header.magic != MAGIC || header.size < sizeof(header))
        return false;

    g_autoptr(GHashTable) labels = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    for (uint64_t at = header.size;
         fseeko(file, (off_t)at, SEEK_SET) == 0 && fread(&entry, sizeof(entry), 1, file) == 1;
         at += entry.size) {
        struct ittg_generated_method method = {
            .ns = header.flags & TIMES_ARE_CYCLES ? 0 : entry.time, .offset = at};
        if (entry.size < sizeof(entry))
            return false;
        if (entry.kind != CODE_LOAD && entry.kind != CODE_MOVE)
            continue;
        if (!(entry.kind == CODE_LOAD ? read_load : read_move)(file, entry.size - sizeof(entry),
                                                               labels, &method))
            return feof(file);
        visit(data, &method);
    }
    return true;
}

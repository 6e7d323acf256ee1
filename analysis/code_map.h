/*
 * The inside of a timeline's generated code, which load/code.c fills and code.c searches.
 *
 * A range is filed under the smallest aligned block of 2^N addresses that holds it. The ranges of
 * one block all cover its middle, so no two were there at once, and one binary search for each N
 * finds the range at an address and a time, however often the address was reused.
 */
#ifndef ITTG_ANALYSIS_CODE_MAP_H
#define ITTG_ANALYSIS_CODE_MAP_H

#include "analysis/code.h"

#define RANGE(map, index) (&g_array_index((map)->ranges, struct ittg_code_range, index))
#define DETAIL(map, index) (&g_array_index((map)->details, struct detail, index))

/* What the map knows of a range beside its public part. Indexes are ITTG_NO_INDEX for none. */
struct detail {
    uint64_t method;
    uint32_t parent, root, depth;
    uint32_t next_of_method; /* The method's range that was loaded before it. */
    uint32_t next_inline;    /* From a root through all that is inlined in it, newest first. */
    uint32_t first_line, line_count;
};

struct filed {
    uint32_t writer, level;
    uint64_t block;
    int64_t load_ns;
    uint32_t range;
};

/* A writer's address space. */
struct space {
    uint32_t process, writer;
    int64_t begin_ns;
    uint32_t first_owner, owner_count; /* The writers whose code it has, oldest first. */
};

struct ittg_code_map {
    GArray *ranges, *details; /* Side by side. */
    GArray *lines, *filed, *spaces, *owners;
    uint64_t levels; /* Bit N - 1 is set if level N has a range. Level 0 is always searched. */
};

static inline bool holds(const struct ittg_code_range *range, uint64_t address)
{
    return address - range->address < range->size;
}

static inline uint64_t block_of(uint64_t address, uint32_t level)
{
    return level < 64 ? address >> level : 0;
}

struct ittg_code_map *ittg_code_map_new(void);

/* Once all ranges are in. It may then be searched. */
void ittg_code_map_finish(struct ittg_code_map *map);
void ittg_code_map_free(struct ittg_code_map *map);

#endif

/* A range of a process's memory that holds code. It owns nothing. */
#ifndef ITTG_SYMBOLS_MAPPED_RANGE_H
#define ITTG_SYMBOLS_MAPPED_RANGE_H

#include <stdint.h>

struct ittg_mapped_range {
    uint64_t begin;
    uint64_t end;
    uint64_t offset; /* In the file. */
    uint64_t inode;
};

#endif

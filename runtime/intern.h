/* A set of texts that only grows. Any thread may use it: finding an entry takes no lock, and adding
 * one takes the recorder's. Entries last as long as the process. */
#ifndef ITTG_RUNTIME_INTERN_H
#define ITTG_RUNTIME_INTERN_H

#include "capture/writer.h"

/* Stands for the texts that came after a table was full. The static library of the ITT API has a
 * text of its own for that, with the same start. */
#define ITTG_OVERFLOW_PREFIX "(too many names"
#define ITTG_OVERFLOW_TEXT ITTG_OVERFLOW_PREFIX ")"

/* This is the first member of every entry. The rest of an entry starts as zero. */
struct ittg_interned {
    uint64_t tag;
    uint64_t number;
    uint32_t hash;
    uint32_t id; /* Ids count from 1, in the order of creation. */
    const char *domain;
    const char *text;
    struct ittg_interned *next; /* This is the next newer one. Read it under the recorder's lock. */
};

/* Set the first three members and leave the rest zero. */
struct ittg_intern_table {
    size_t entry_size;
    /* If set, this runs under the recorder's lock, before other threads can find the entry. */
    void (*added)(struct ittg_interned *entry);
    bool (*is_full)(void); /* If set, this imposes a lower limit. It also runs under the lock. */

    struct ittg_intern_index *index;
    struct ittg_interned *first, *last;
    size_t bytes;
};

/* Finds or adds an entry. Once the table is full, new keys share their tag's overflow entry.
 * Returns NULL only without memory. A NULL text counts as empty; a long one is cut at
 * ITTG_MAX_TEXT. */
struct ittg_interned *ittg_intern_numbered(struct ittg_intern_table *table, uint64_t tag,
                                           uint64_t number, const char *domain, const char *text);

static inline struct ittg_interned *ittg_intern(struct ittg_intern_table *table, uint64_t tag,
                                                const char *domain, const char *text)
{
    return ittg_intern_numbered(table, tag, 0, domain, text);
}

#endif

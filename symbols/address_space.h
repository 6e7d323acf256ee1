/* The code that a process has mapped. One thread at a time. */
#ifndef ITTG_SYMBOLS_ADDRESS_SPACE_H
#define ITTG_SYMBOLS_ADDRESS_SPACE_H

#include "symbols/mapped_range.h"
#include "symbols/module.h"

/* It starts with the mappings of `parent`, unless that is NULL. */
struct ittg_address_space *ittg_address_space_new(const struct ittg_address_space *parent);
void ittg_address_space_free(struct ittg_address_space *space);

/* Replaces what it overlaps. `module` is NULL for code in no file, and must outlive the space. */
void ittg_address_space_map(struct ittg_address_space *space, const struct ittg_mapped_range *range,
                            struct ittg_module *module);

struct ittg_code_address {
    struct ittg_module *module;
    uint64_t address; /* The module's own; without one, the process's, or zero if unmapped. */
};

struct ittg_code_address ittg_address_space_locate(struct ittg_address_space *space,
                                                   uint64_t address);

/* The static variable that holds the address, and how far into it that is; or NULL. */
struct ittg_symbol *ittg_address_space_find_variable(struct ittg_address_space *space,
                                                     uint64_t address, uint64_t *offset);

#endif

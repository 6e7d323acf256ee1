/* The objects that a module makes while no collector is bound. They are real, so that a collector
 * which arrives later can use them, and outlive the module, since others may hold them. */
#ifndef ITTG_ITT_API_EARLY_H
#define ITTG_ITT_API_EARLY_H

#include "abi.h"

enum ittg_early_kind {
    ITTG_EARLY_DOMAIN,
    ITTG_EARLY_STRING,
    ITTG_EARLY_COUNTER,
};

struct ittg_early_key {
    enum ittg_early_kind kind;
    __itt_metadata_type type; /* Except in a counter, this is zero and the domain is empty. */
    const char *domain;
    const char *name;
};

/* Returns the object, or NULL. Any thread may call, with no lock. */
void *ittg_early_find(const struct ittg_early_key *key);

/* These need the global's mutex. Past a limit on memory, one object of each kind and type stands
 * for all new names. */
void *ittg_early_create(struct ittg_itt_global *global, struct ittg_early_key key);
void ittg_early_name_thread(struct ittg_itt_global *global, const char *name);

/* For the module's destructor. Its objects stay valid, and pass to the next module that makes any.
 */
void ittg_early_leave(struct ittg_itt_global *global);

#endif

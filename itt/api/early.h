/* The objects that a module makes while no collector is bound. They are real, so that a collector
 * which arrives later can use them, and are never freed. Call with the global's mutex held. */
#ifndef ITTG_ITT_API_EARLY_H
#define ITTG_ITT_API_EARLY_H

#include "abi.h"

#include <stdbool.h>

/* The object of that name, made first if `create`; else NULL. Past a limit on memory, one shared
 * object stands for all new names. */
__itt_domain *ittg_early_domain(struct ittg_itt_global *global, const char *name, bool create);
__itt_string_handle *ittg_early_string(struct ittg_itt_global *global, const char *text,
                                       bool create);

void ittg_early_name_thread(struct ittg_itt_global *global, const char *name);

#endif

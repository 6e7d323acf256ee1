/* The files of code that a run's processes have mapped, each opened once. One thread at a time may
 * use the set, while another uses its modules. They last as long as the set. */
#ifndef ITTG_SYMBOLS_MODULE_SET_H
#define ITTG_SYMBOLS_MODULE_SET_H

#include "symbols/mapped_range.h"
#include "symbols/module.h"

/* If it `is_light`, lines are read only from the program's files, where that is cheap. */
struct ittg_module_set *ittg_module_set_new(bool is_light);
void ittg_module_set_free(struct ittg_module_set *set);

struct ittg_mapping {
    pid_t process;
    const struct ittg_mapped_range *range;
    const char *name; /* As the kernel gives it. */
    uint64_t seen_ns; /* When it is known to have been mapped, on CLOCK_MONOTONIC. */
};

/* The module of that very file; NULL for code in no file. Call it soon, while the process lives and
 * the file is as it was. */
struct ittg_module *ittg_module_set_find(struct ittg_module_set *set, struct ittg_mapping mapping);

/* ---- These two use the modules. ---- */

/* The module with this path and build, or with no id from a linker if `build_id` is empty. The file
 * at the path is tried too. NULL if there is none. */
struct ittg_module *ittg_module_set_find_build(struct ittg_module_set *set, const char *path,
                                               const char *build_id);

/* The same among those that have late frames. With no path, any of them. */
struct ittg_module *ittg_module_set_find_late(const struct ittg_module_set *set, const char *path,
                                              const char *build_id);

#endif

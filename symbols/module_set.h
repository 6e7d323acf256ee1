/* The files of code that a run's processes have mapped, each opened once. One thread at a time. */
#ifndef ITTG_SYMBOLS_MODULE_SET_H
#define ITTG_SYMBOLS_MODULE_SET_H

#include "symbols/mapped_range.h"
#include "symbols/module.h"

/* If it `is_light`, lines are read only from the program's files, where that is cheap. */
struct ittg_module_set *ittg_module_set_new(bool is_light);
void ittg_module_set_free(struct ittg_module_set *set);

/* The module that a process has mapped, which lasts as long as the set. NULL for code in no file.
 * `name` is the mapping's, as the kernel gives it. */
struct ittg_module *ittg_module_set_find(struct ittg_module_set *set, pid_t process,
                                         const struct ittg_mapped_range *range, const char *name);

#endif

/* Domains and string handles. Those that a static part made before it was bound are adopted when
 * they are first used, so it does not matter which module made them, or when. Any thread. */
#ifndef ITTG_ITT_COLLECTOR_NAMES_H
#define ITTG_ITT_COLLECTOR_NAMES_H

#include "itt/api/abi.h"
#include "runtime/runtime.h"

/* NULL for a NULL text, or without memory. */
__itt_domain *ittg_itt_domain(const char *name);
__itt_string_handle *ittg_itt_string(const char *text);

/* False for a NULL domain and for one that --domains drops, which is muted again: programs are
 * told to set the flags of the domains that they create. */
bool ittg_itt_keeps(const __itt_domain *domain);

/* What to call something whose name is `text` or `handle`, either of which may be NULL. */
const char *ittg_itt_text(const char *text);
const char *ittg_itt_handle_text(const __itt_string_handle *handle);

/* The same for a text of `length` bytes, or up to its zero if that is not positive. */
#define ITTG_ITT_SHORT_TEXT_SIZE 1024
const char *ittg_itt_counted_text(char copy[ITTG_ITT_SHORT_TEXT_SIZE], const char *text,
                                  int length);

uint32_t ittg_itt_name(const __itt_domain *domain, enum ittg_category category,
                       const __itt_string_handle *handle);

/* Faster, and leaves the handle's extra2 and extra1 set to the first domain that it named a task
 * in and to that task's name, if it is short: the usual case then takes one compare. */
uint32_t ittg_itt_task_name(const __itt_domain *domain, __itt_string_handle *handle);

/* A task's name for the code at an address: its exported symbol, or else its module and offset. */
uint32_t ittg_itt_function_name(const __itt_domain *domain, const void *function);

#endif

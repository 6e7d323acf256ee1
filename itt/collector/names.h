/* Domains and string handles. Those that a static part made before it was bound are adopted when
 * first used, so it does not matter which module made them, or when. Any thread may call. */
#ifndef ITTG_ITT_COLLECTOR_NAMES_H
#define ITTG_ITT_COLLECTOR_NAMES_H

#include "itt/api/abi.h"
#include "runtime/runtime.h"

/* These return NULL for a NULL text, or without memory. */
__itt_domain *ittg_itt_domain(const char *name);
__itt_string_handle *ittg_itt_string(const char *text);

/* Returns false for NULL, and for a domain that --domains drops. That one is muted again, since
 * programs are told to set the flags of the domains that they create. */
bool ittg_itt_keeps_domain(const __itt_domain *domain);

/* These return the text, or "(unnamed)" for NULL. */
const char *ittg_itt_text(const char *text);
const char *ittg_itt_handle_text(const __itt_string_handle *handle);

/* Returns a text of `length` bytes as a string. If that is not positive, it is one already. */
#define ITTG_ITT_SHORT_TEXT_SIZE 1024
const char *ittg_itt_counted_text(char copy[ITTG_ITT_SHORT_TEXT_SIZE], const char *text,
                                  int length);

uint32_t ittg_itt_name(const __itt_domain *domain, enum ittg_category category,
                       const __itt_string_handle *handle);

/* Does the same for a task, faster. It sets the handle's extra2 to the first domain that it named a
 * task in, and extra1 to that name if it is short, so the usual case takes one compare. */
uint32_t ittg_itt_task_name(const __itt_domain *domain, __itt_string_handle *handle);

/* Names a task after the code at an address: its exported symbol, or its module and offset. */
uint32_t ittg_itt_function_name(const __itt_domain *domain, const void *function);

#endif

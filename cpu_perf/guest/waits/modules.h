/* Says what lies at an address, with no lock. Before glibc 2.35 both answer false. */
#ifndef ITTG_CPU_PERF_GUEST_WAITS_MODULES_H
#define ITTG_CPU_PERF_GUEST_WAITS_MODULES_H

#include <stdbool.h>
#include <stdint.h>

void ittg_modules_start(void);

/* Whether it is in the recorder, the layer or one of our preloads. */
bool ittg_address_is_ours(uintptr_t address);

/* Whether it is in the part of a module that holds code. */
bool ittg_address_is_code(uintptr_t address);

#endif

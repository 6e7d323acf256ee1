/* The code that a process has mapped, and the unwinding of its stacks. One thread at a time. */
#ifndef ITTG_CPU_PERF_HOST_ADDRESS_SPACE_H
#define ITTG_CPU_PERF_HOST_ADDRESS_SPACE_H

#include "capture/format.h"
#include "cpu_perf/host/module.h"
#include "cpu_perf/host/source.h"

/* It starts with the mappings of `parent`, unless that is NULL. */
struct ittg_address_space *ittg_address_space_new(const struct ittg_address_space *parent);
void ittg_address_space_free(struct ittg_address_space *space);

/* Replaces what it overlaps. `module` is NULL for code in no file, and must outlive the space. */
void ittg_address_space_map(struct ittg_address_space *space, const struct ittg_mapped_range *range,
                            struct ittg_module *module);

/* Frees what unwinding has cached, open files among it. */
void ittg_address_space_drop_cache(struct ittg_address_space *space);

struct ittg_code_address {
    struct ittg_module *module;
    uint64_t address; /* The module's own; without one, the process's, or zero if unmapped. */
};

/* Returns the count of frames, at least one, innermost first. A caller's address is in its call. */
size_t ittg_address_space_unwind(struct ittg_address_space *space,
                                 const struct ittg_cpu_event *sample,
                                 struct ittg_code_address frames[ITTG_MAX_SAMPLE_DEPTH]);

#endif

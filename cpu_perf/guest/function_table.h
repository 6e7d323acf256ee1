/* Caches the id of each function's name by its address. Any thread; a known one takes no lock. */
#ifndef ITTG_CPU_PERF_GUEST_FUNCTION_TABLE_H
#define ITTG_CPU_PERF_GUEST_FUNCTION_TABLE_H

#include "runtime/runtime.h"

#define ITTG_FUNCTION_SLOTS (1u << 18)

struct ittg_function_slot {
    _Alignas(8) uint64_t name; /* The id, below the epoch in which it is valid. */
    uintptr_t address;         /* Set once. */
};

struct ittg_function_table {
    uint32_t epoch; /* It changes whenever a module may have been unloaded, and is never zero. */
    struct ittg_function_slot slots[ITTG_FUNCTION_SLOTS];
};

extern __attribute__((visibility("hidden"))) struct ittg_function_table *ittg_function_table;

/* Call once, before any look-up. Returns zero or an errno value. */
int ittg_function_table_start(void);

/* Neighbours in the code are neighbours here, so only a few pages of the table are ever touched. */
static inline struct ittg_function_slot *ittg_function_table_slot(uintptr_t address, size_t probe)
{
    return &ittg_function_table->slots[(address / 16 + probe * probe) % ITTG_FUNCTION_SLOTS];
}

/* The hot path's look-up. It returns zero if the slot holds no valid name for the address. */
static inline uint32_t ittg_function_slot_name(const struct ittg_function_slot *slot,
                                               uintptr_t address)
{
    uint64_t name = __atomic_load_n(&slot->name, __ATOMIC_ACQUIRE);
    return name >> 32 == __atomic_load_n(&ittg_function_table->epoch, __ATOMIC_RELAXED) &&
                   __atomic_load_n(&slot->address, __ATOMIC_RELAXED) == address
               ? (uint32_t)name
               : 0;
}

/* The full look-up, which defines the name in the capture if it is new. */
uint32_t ittg_function_table_name(void *function);

/* Call these around dlclose, after which an address may belong to another function. */
ITTG_EXPORT void ittg_function_table_begin_unload(void);
ITTG_EXPORT void ittg_function_table_end_unload(void);

#endif

/* From a function's address to the id of its name. Any thread; a known one takes no lock. */
#ifndef ITTG_CPU_PERF_GUEST_FUNCTION_NAMES_H
#define ITTG_CPU_PERF_GUEST_FUNCTION_NAMES_H

#include <stddef.h>
#include <stdint.h>

#define ITTG_FUNCTION_SLOTS (1u << 18)

struct ittg_function_slot {
    _Alignas(8) uint64_t name; /* In the low half. The high half is the era in which it holds. */
    uintptr_t address;         /* Set once. */
};

struct ittg_function_names {
    uint32_t era; /* Changes when a module may have gone. Never zero. */
    struct ittg_function_slot slots[ITTG_FUNCTION_SLOTS];
};

extern __attribute__((visibility("hidden"))) struct ittg_function_names *ittg_function_names;

/* Once, before the others. Zero or an errno value. */
int ittg_function_names_start(void);

/* Neighbours in the code are neighbours here, so only a few pages of the table are ever touched. */
static inline struct ittg_function_slot *ittg_function_slot(uintptr_t address, size_t probe)
{
    return &ittg_function_names->slots[(address / 16 + probe * probe) % ITTG_FUNCTION_SLOTS];
}

/* The usual case. Zero if it takes more. */
static inline uint32_t ittg_function_name_in(const struct ittg_function_slot *slot,
                                             uintptr_t address)
{
    uint64_t name = __atomic_load_n(&slot->name, __ATOMIC_ACQUIRE);
    return name >> 32 == __atomic_load_n(&ittg_function_names->era, __ATOMIC_RELAXED) &&
                   __atomic_load_n(&slot->address, __ATOMIC_RELAXED) == address
               ? (uint32_t)name
               : 0;
}

uint32_t ittg_function_name(void *function);

#endif

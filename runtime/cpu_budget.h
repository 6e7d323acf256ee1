/* Holds a thread of ours to a share of a core, whatever the program makes it do. Only the thread
 * whose work it counts may use a budget. */
#ifndef ITTG_RUNTIME_CPU_BUDGET_H
#define ITTG_RUNTIME_CPU_BUDGET_H

#include <stdbool.h>
#include <stdint.h>

/* Set the first two. It starts with all that it can save. */
struct ittg_cpu_budget {
    uint32_t one_part_in;
    uint64_t most_saved_ns;
    uint64_t repaid_ns; /* By then, what has been spent is earned again. */
    uint64_t spent_ns;
};

static inline void ittg_cpu_budget_spend(struct ittg_cpu_budget *budget, uint64_t cpu_ns,
                                         uint64_t now_ns)
{
    budget->spent_ns += cpu_ns;
    budget->repaid_ns =
        (budget->repaid_ns > now_ns ? budget->repaid_ns : now_ns) + cpu_ns * budget->one_part_in;
}

/* Returns the time from which there is something to spend, but none before `wanted_ns`. */
static inline uint64_t ittg_cpu_budget_allows_at(const struct ittg_cpu_budget *budget,
                                                 uint64_t wanted_ns)
{
    uint64_t ahead_ns = budget->most_saved_ns * budget->one_part_in;
    return budget->repaid_ns > wanted_ns + ahead_ns ? budget->repaid_ns - ahead_ns : wanted_ns;
}

/* Work that matters less asks this. */
static inline bool ittg_cpu_budget_is_half_full(const struct ittg_cpu_budget *budget,
                                                uint64_t now_ns)
{
    return budget->repaid_ns <= now_ns + budget->most_saved_ns * budget->one_part_in / 2;
}

#endif

#include "runtime/counters.h"

#include "runtime/thread_events.h"

struct ittg_counter ittg_counter_define(const char *domain, const char *name, const char *unit,
                                        const char *description, uint32_t flags)
{
    struct ittg_name_facts of_name = {ITTG_CATEGORY_COUNTER,
                                      .flags = flags & ITTG_NAME_WHOLE_DEVICE};
    struct ittg_name_facts of_unit = {ITTG_CATEGORY_UNIT, .flags = flags & ITTG_NAME_AMOUNT};

    return (struct ittg_counter){ittg_define_name_with(of_name, domain, name),
                                 ittg_define_name_with(of_unit, unit, description)};
}

void ittg_counter_put(struct ittg_counter counter, uint64_t ns, enum ittg_value_type type,
                      uint64_t bits)
{
    struct ittg_counter_record record = {ns, bits, counter.name, counter.unit, type, true};
    ittg_thread_put(ITTG_RECORD_OF(ITTG_RECORD_COUNTER, record), 1, ittg_clock_ticks());
}

void ittg_counter_put_even_if_paused(struct ittg_counter counter, uint64_t ns, double value)
{
    uint64_t bits = (union ittg_number){.real = value}.bits;
    struct ittg_counter_record record = {ns,  bits, counter.name, counter.unit, ITTG_VALUE_REAL,
                                         true};
    ittg_thread_put_even_if_paused(ITTG_RECORD_OF(ITTG_RECORD_COUNTER, record), 1,
                                   ittg_clock_ticks());
}

#include "runtime/counters.h"

#include "runtime/pause.h"
#include "runtime/thread.h"

struct ittg_counter ittg_define_counter(const char *domain, const char *name, const char *unit,
                                        const char *description, uint32_t flags)
{
    struct ittg_name_facts of_name = {ITTG_CATEGORY_COUNTER,
                                      .flags = flags & ITTG_NAME_WHOLE_DEVICE};
    struct ittg_name_facts of_unit = {ITTG_CATEGORY_UNIT, .flags = flags & ITTG_NAME_AMOUNT};

    return (struct ittg_counter){ittg_name_with_facts(of_name, domain, name),
                                 ittg_name_with_facts(of_unit, unit, description)};
}

static void put(struct ittg_counter counter, uint64_t ns, enum ittg_value_type type, uint64_t bits)
{
    uint64_t now = ittg_clock_ticks();
    struct ittg_counter_record record = {ns ?: now,    bits, counter.name,
                                         counter.unit, type, ns != ITTG_NOW};
    ittg_thread_put(&(struct ittg_record){ITTG_RECORD_COUNTER, {{&record, sizeof(record)}}}, 1,
                    now);
}

void ittg_counter_real(struct ittg_counter counter, uint64_t ns, double value)
{
    put(counter, ns, ITTG_VALUE_REAL, (union ittg_number){.real = value}.bits);
}

void ittg_counter_unsigned(struct ittg_counter counter, uint64_t ns, uint64_t value)
{
    put(counter, ns, ITTG_VALUE_UNSIGNED, value);
}

void ittg_counter_signed(struct ittg_counter counter, uint64_t ns, int64_t value)
{
    put(counter, ns, ITTG_VALUE_SIGNED, (uint64_t)value);
}

void ittg_counter_gap(struct ittg_counter counter, uint64_t ns)
{
    put(counter, ns, ITTG_VALUE_NONE, 0);
}

void ittg_counter_earlier(struct ittg_counter counter, uint64_t ns, double value)
{
    union ittg_number number = {.real = value};
    struct ittg_counter_record record = {ns,           number.bits,     counter.name,
                                         counter.unit, ITTG_VALUE_REAL, true};
    ittg_thread_put_even_if_paused(
        &(struct ittg_record){ITTG_RECORD_COUNTER, {{&record, sizeof(record)}}}, 1,
        ittg_clock_ticks());
}

struct ittg_control_state ittg_read_control(void)
{
    const struct ittg_file_header *header = ittg_process_file.header;
    uint32_t word = ittg_pause_word();

    return (struct ittg_control_state){word, __atomic_load_n(&header->paused_ns, __ATOMIC_RELAXED),
                                       __atomic_load_n(&header->resumed_ns, __ATOMIC_RELAXED)};
}

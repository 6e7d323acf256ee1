/* ITT's counters. The totals are kept here, also during a pause, so every record is absolute. */
#include "runtime/counters.h"
#include "itt/collector/calls.h"
#include "itt/collector/clocks.h"
#include "itt/collector/names.h"
#include "itt/collector/records.h"
#include "runtime/intern.h"
#include "util/time.h"

#include <stdio.h>
#include <string.h>

/* The wide name of an __itt_counter, which Linux never uses, points to its entry. */
struct counter {
    struct ittg_interned interned; /* Its tag is its type. */
    struct ittg_itt_counter itt;
    struct ittg_counter recorded; /* Its name is zero until the first value, and then stays. */
    const char *unit, *description;
    bool was_set;
    _Alignas(8) uint64_t total; /* These are the bits of a union ittg_number. */
};

/* Counters that differ only in type are distinct. The first to have a value gets the bare name. */
struct name_claim {
    struct ittg_interned interned;
    struct counter *owner;
};

static void set_up_counter(struct ittg_interned *entry)
{
    ((struct counter *)entry)->itt = (struct ittg_itt_counter){
        .name = entry->text, .wide_name = entry, .domain = entry->domain, .type = entry->tag};
}

static struct ittg_intern_table counters = {.entry_size = sizeof(struct counter),
                                            .added = set_up_counter};
static struct ittg_intern_table claims = {.entry_size = sizeof(struct name_claim)};

/* Stands for every counter of a dropped domain. */
static struct counter dropped = {.itt.wide_name = &dropped};

static struct counter *find(const char *name, const char *domain, __itt_metadata_type type)
{
    if (domain && *domain && !ittg_itt_keeps_domain(ittg_itt_domain(domain)))
        return &dropped;
    if (type == __itt_metadata_unknown || (unsigned)type > __itt_metadata_double)
        type = __itt_metadata_u64;
    return (struct counter *)ittg_intern(&counters, type, domain, ittg_itt_text(name)) ?: &dropped;
}

/* Returns NULL if nothing is to be recorded. */
static struct counter *entry_of(__itt_counter handle)
{
    struct ittg_itt_counter *theirs = (struct ittg_itt_counter *)handle;
    if (!theirs)
        return NULL;
    struct counter *counter = __atomic_load_n(&theirs->wide_name, __ATOMIC_ACQUIRE);
    if (!counter) {
        counter = find(theirs->name, theirs->domain, theirs->type);
        __atomic_store_n(&theirs->wide_name, counter, __ATOMIC_RELEASE);
    }
    return counter == &dropped ? NULL : counter;
}

static struct ittg_counter define(struct counter *counter)
{
    static const char *const types[] = {"",    "u64", "s64",   "u32",   "s32",
                                        "u16", "s16", "float", "double"};
    const struct ittg_itt_counter *itt = &counter->itt;
    struct name_claim *claim = (struct name_claim *)ittg_intern(&claims, 0, itt->domain, itt->name);
    struct counter *owner = NULL;
    char typed_name[ITTG_ITT_SHORT_TEXT_SIZE];

    bool taken = claim &&
                 !__atomic_compare_exchange_n(&claim->owner, &owner, counter, false,
                                              __ATOMIC_RELAXED, __ATOMIC_RELAXED) &&
                 owner != counter;
    snprintf(typed_name, sizeof(typed_name), "%s (%s)", itt->name, types[itt->type]);
    struct ittg_counter recorded =
        ittg_counter_define(itt->domain, taken ? typed_name : itt->name,
                            __atomic_load_n(&counter->unit, __ATOMIC_ACQUIRE),
                            __atomic_load_n(&counter->description, __ATOMIC_ACQUIRE), 0);
    __atomic_store_n(&counter->recorded.unit, recorded.unit, __ATOMIC_RELAXED);
    __atomic_store_n(&counter->recorded.name, recorded.name, __ATOMIC_RELEASE);
    return recorded;
}

static struct ittg_counter recorded_as(struct counter *counter)
{
    uint32_t name = __atomic_load_n(&counter->recorded.name, __ATOMIC_ACQUIRE);
    return name ? (struct ittg_counter){name,
                                        __atomic_load_n(&counter->recorded.unit, __ATOMIC_RELAXED)}
                : define(counter);
}

static void put(struct counter *counter, uint64_t ns, union ittg_number value)
{
    enum ittg_value_type type = ittg_itt_value_type(counter->itt.type);
    /* One that is only counted up and down has gone below zero, not beyond 2^63. */
    bool negative = value.integer < 0 && !__atomic_load_n(&counter->was_set, __ATOMIC_RELAXED);

    if (type == ITTG_VALUE_UNSIGNED && negative)
        type = ITTG_VALUE_SIGNED;
    ittg_counter_put(recorded_as(counter), ns, type, value.bits);
}

/* The clock is read between the load and the swap, so that the totals of threads that race are in
 * the order of their times, and the last is the final one. */
static void add(struct counter *counter, uint64_t amount, bool down)
{
    if (!counter)
        return;
    union ittg_number old = {.bits = __atomic_load_n(&counter->total, __ATOMIC_ACQUIRE)}, total;
    uint64_t ns;
    do {
        if (ittg_itt_value_type(counter->itt.type) == ITTG_VALUE_REAL)
            total.real = down ? old.real - (double)amount : old.real + (double)amount;
        else
            total.bits = down ? old.bits - amount : old.bits + amount;
        ns = ittg_monotonic_ns();
    } while (!__atomic_compare_exchange_n(&counter->total, &old.bits, total.bits, true,
                                          __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE));
    put(counter, ns, total);
}

static void set_value_ex(__itt_counter handle, __itt_clock_domain *clock, unsigned long long ticks,
                         void *from)
{
    struct counter *counter = entry_of(handle);
    union ittg_number value;

    if (!counter || !from)
        return;
    ittg_itt_read_number(counter->itt.type, from, &value);
    __atomic_store_n(&counter->was_set, true, __ATOMIC_RELAXED);
    __atomic_store_n(&counter->total, value.bits, __ATOMIC_RELEASE);
    put(counter, ittg_itt_clock_ns(clock, ticks) ?: ittg_monotonic_ns(), value);
}

static void set_value(__itt_counter handle, void *from)
{
    set_value_ex(handle, NULL, __itt_timestamp_none, from);
}

static __itt_counter create_typed(const char *name, const char *domain, __itt_metadata_type type)
{
    return (__itt_counter)&find(name, domain, type)->itt;
}

static __itt_counter create(const char *name, const char *domain)
{
    return create_typed(name, domain, __itt_metadata_u64);
}

static __itt_counter create_v3(const __itt_domain *domain, const char *name,
                               __itt_metadata_type type)
{
    return create_typed(name, domain ? domain->nameA : NULL, type);
}

static void destroy(__itt_counter handle)
{
    struct counter *counter = entry_of(handle);
    if (counter && __atomic_load_n(&counter->recorded.name, __ATOMIC_RELAXED)) {
        __atomic_store_n(&counter->total, 0, __ATOMIC_RELEASE);
        ittg_counter_put(recorded_as(counter), ittg_monotonic_ns(), ITTG_VALUE_NONE, 0);
    }
}

static void inc_delta(__itt_counter handle, unsigned long long amount)
{
    add(entry_of(handle), amount, false);
}

static void dec_delta(__itt_counter handle, unsigned long long amount)
{
    add(entry_of(handle), amount, true);
}

static void inc(__itt_counter handle)
{
    inc_delta(handle, 1);
}

static void dec(__itt_counter handle)
{
    dec_delta(handle, 1);
}

/* This family goes by the name alone. Its domain only mutes the call. */
static __itt_counter by_name(const __itt_domain *domain, const __itt_string_handle *name)
{
    return ittg_itt_keeps_domain(domain) ? create(ittg_itt_handle_text(name), NULL) : NULL;
}

static void inc_delta_v3(const __itt_domain *domain, __itt_string_handle *name,
                         unsigned long long amount)
{
    inc_delta(by_name(domain, name), amount);
}

static void dec_delta_v3(const __itt_domain *domain, __itt_string_handle *name,
                         unsigned long long amount)
{
    dec_delta(by_name(domain, name), amount);
}

static void inc_v3(const __itt_domain *domain, __itt_string_handle *name)
{
    inc(by_name(domain, name));
}

static void dec_v3(const __itt_domain *domain, __itt_string_handle *name)
{
    dec(by_name(domain, name));
}

static void describe(__itt_counter handle, __itt_context_type type, const char *text)
{
    struct counter *counter = entry_of(handle);
    bool wanted =
        type == __itt_context_units || type == __itt_context_name || type == __itt_context_device;
    const __itt_string_handle *kept = counter && wanted ? ittg_itt_string(text) : NULL;

    if (!kept || (type == __itt_context_device && counter->description))
        return;
    __atomic_store_n(type == __itt_context_units ? &counter->unit : &counter->description,
                     kept->strA, __ATOMIC_RELEASE);
    if (__atomic_load_n(&counter->recorded.name, __ATOMIC_RELAXED))
        define(counter);
}

static void bind_context_metadata(__itt_counter handle, size_t count,
                                  __itt_context_metadata *metadata)
{
    for (size_t i = 0; metadata && i < count; i++)
        describe(handle, metadata[i].type, metadata[i].value);
}

void ittg_itt_counters_bind(const struct ittg_itt_global *global)
{
    /* Only this row tells that the global is long enough to have the list. */
    const struct ittg_itt_row *row = global->rows;
    while (row->name && strcmp(row->name, "__itt_bind_context_metadata_to_counter") != 0)
        row++;
    if (!row->name)
        return;
    for (const __itt_counter_metadata *item = global->counter_metadata; item; item = item->next)
        describe(item->counter, item->type, item->str_valueA);
}

const struct ittg_itt_call ittg_itt_counter_calls[] = {
    ITTG_ITT_CALL(counter_create, create),
    ITTG_ITT_CALL(counter_create_typed, create_typed),
    ITTG_ITT_CALL(counter_create_v3, create_v3),
    ITTG_ITT_CALL(counter_destroy, destroy),
    ITTG_ITT_CALL(counter_inc, inc),
    ITTG_ITT_CALL(counter_dec, dec),
    ITTG_ITT_CALL(counter_inc_delta, inc_delta),
    ITTG_ITT_CALL(counter_dec_delta, dec_delta),
    ITTG_ITT_CALL(counter_inc_v3, inc_v3),
    ITTG_ITT_CALL(counter_dec_v3, dec_v3),
    ITTG_ITT_CALL(counter_inc_delta_v3, inc_delta_v3),
    ITTG_ITT_CALL(counter_dec_delta_v3, dec_delta_v3),
    ITTG_ITT_CALL(counter_set_value, set_value),
    ITTG_ITT_CALL(counter_set_value_v3, set_value),
    ITTG_ITT_CALL(counter_set_value_ex, set_value_ex),
    ITTG_ITT_CALL(bind_context_metadata_to_counter, bind_context_metadata),
    {0},
};

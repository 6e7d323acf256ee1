#include "itt/collector/clocks.h"

#include "capture/checksum.h"
#include "itt/collector/calls.h"
#include "runtime/intern.h"
#include "util/guest.h"
#include "util/time.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

#define SMALLEST_PAGE 4096u
#define CODE_BYTES 64u

/* A reset writes the next one, and leaves the current one to the threads that are reading it. */
#define READINGS 4u

struct clock_reading {
    __itt_clock_info info;
    uint64_t ns;
};

/* A clock domain's extra2 is its entry. */
struct user_clock {
    struct ittg_interned interned;
    __itt_clock_domain itt;
    struct clock_reading readings[READINGS];
    unsigned started, current;
    bool listed;
    uint64_t code; /* This is a checksum of what `itt.fn` points to, or zero. */
    struct user_clock *next;
};

static void set_up_clock(struct ittg_interned *entry)
{
    ((struct user_clock *)entry)->itt.extra2 = entry;
}

static struct ittg_intern_table clocks = {.entry_size = sizeof(struct user_clock),
                                          .added = set_up_clock};
static struct user_clock *newest;

/* After a hot reload the same address, even in a module of the same name, may be other code. */
static uint64_t code_at(__itt_get_clock_info_fn function)
{
    Dl_info found;
    if (!dladdr((void *)function, &found))
        return 0;
    uint64_t place =
        ittg_checksum((uintptr_t)found.dli_fbase, found.dli_fname, strlen(found.dli_fname) / 4 * 4);
    size_t left_in_page = SMALLEST_PAGE - (uintptr_t)function % SMALLEST_PAGE;
    return ittg_checksum(place, (void *)function, MIN(left_in_page, CODE_BYTES) / 4 * 4);
}

static void read_clock(struct user_clock *clock)
{
    struct clock_reading reading = {0};
    clock->itt.fn(&reading.info, clock->itt.fn_data);
    reading.ns = ittg_monotonic_ns();

    unsigned slot = __atomic_add_fetch(&clock->started, 1, __ATOMIC_RELAXED) % READINGS;
    clock->readings[slot] = reading;
    clock->itt.info = reading.info;
    __atomic_store_n(&clock->current, slot, __ATOMIC_RELEASE);
}

static __itt_clock_domain *clock_domain_create(__itt_get_clock_info_fn function, void *data)
{
    ITTG_AS_GUEST;
    char identity[64];
    snprintf(identity, sizeof(identity), "%p %p", (void *)function, data);
    struct user_clock *clock =
        function ? (struct user_clock *)ittg_intern(&clocks, 0, NULL, identity) : NULL;
    if (!clock)
        return NULL;

    clock->itt.fn = function;
    clock->itt.fn_data = data;
    clock->code = code_at(function);
    read_clock(clock);
    if (!__atomic_exchange_n(&clock->listed, true, __ATOMIC_RELAXED)) {
        while (!__atomic_compare_exchange_n(&newest, &clock->next, clock, true, __ATOMIC_RELEASE,
                                            __ATOMIC_RELAXED))
            continue;
    }
    return &clock->itt;
}

static void clock_domain_reset(void)
{
    ITTG_AS_GUEST;
    for (struct user_clock *clock = __atomic_load_n(&newest, __ATOMIC_ACQUIRE); clock;
         clock = clock->next) {
        if (code_at(clock->itt.fn) == clock->code) /* Otherwise it has been unloaded. */
            read_clock(clock);
    }
}

uint64_t ittg_itt_clock_ns(const __itt_clock_domain *clock, uint64_t ticks)
{
    if (ticks == __itt_timestamp_none)
        return 0;
    if (!clock)
        return ticks;

    const struct user_clock *own = clock->extra2;
    const struct clock_reading *reading =
        own ? &own->readings[__atomic_load_n(&own->current, __ATOMIC_ACQUIRE)] : NULL;
    if (!reading || !reading->info.clock_freq)
        return 0;
    long double ns =
        (long double)(int64_t)(ticks - reading->info.clock_base) * 1e9L / reading->info.clock_freq +
        reading->ns + 0.5L;
    /* Readers take INT64_MAX for an absurd time. */
    return ns >= 1 && ns < 0x1p63L ? (uint64_t)ns : INT64_MAX;
}

static __itt_timestamp get_timestamp(void)
{
    return ittg_monotonic_ns();
}

const struct ittg_itt_call ittg_itt_clock_calls[] = {
    ITTG_ITT_CALL(clock_domain_create, clock_domain_create),
    ITTG_ITT_CALL(clock_domain_reset, clock_domain_reset),
    ITTG_ITT_CALL(get_timestamp, get_timestamp),
    {0},
};

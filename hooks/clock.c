#include "hooks/clock.h"

#include "runtime/runtime.h"
#include "util/renderer.h"
#include "util/time.h"

/* The first reading may have to wait for a driver's thread, and so is vague. */
#define READINGS 2
#define FIRST_INTERVAL_NS UINT64_C(50000000)
#define LAST_INTERVAL_NS UINT64_C(1000000000)

void ittg_gl_clock_start(struct ittg_gl_clock *clock, const struct ittg_gl_driver *driver)
{
    struct ittg_clock_record record = {.ns_per_tick = 1, .valid_bits = driver->timestamp_bits};
    if (ittg_renderer_is_software(driver->renderer))
        record.flags = ITTG_CLOCK_OF_SOFTWARE_DEVICE;
    ittg_define_clock(&record, driver->renderer);
    *clock = (struct ittg_gl_clock){.id = record.id, .started_ns = ittg_monotonic_ns()};
    ittg_gl_clock_keep(clock, driver);
}

void ittg_gl_clock_keep(struct ittg_gl_clock *clock, const struct ittg_gl_driver *driver)
{
    uint64_t before_ns = ittg_monotonic_ns();
    if (before_ns < clock->due_ns || !clock->id || !driver->GetInteger64v)
        return;
    uint64_t age_ns = before_ns - clock->started_ns;
    clock->due_ns = before_ns + FIRST_INTERVAL_NS +
                    (age_ns < LAST_INTERVAL_NS ? age_ns : LAST_INTERVAL_NS - FIRST_INTERVAL_NS);

    struct ittg_clock_pair_record best = {.deviation_ns = UINT32_MAX};
    for (int i = 0; i < READINGS; i++) {
        GLint64 ticks = 0;
        driver->GetInteger64v(GL_TIMESTAMP, &ticks);
        uint64_t after_ns = ittg_monotonic_ns(), half_ns = (after_ns - before_ns) / 2;
        if (ticks && half_ns < best.deviation_ns)
            best = (struct ittg_clock_pair_record){ticks, before_ns + half_ns, clock->id, half_ns};
        before_ns = after_ns;
    }
    if (best.clock)
        ittg_define_clock_pair(&best);
}

#include "analysis/profile.h"

#include "analysis/order.h"

struct ittg_source_position ittg_function_position(const struct ittg_timeline *timeline,
                                                   uint32_t name)
{
    const struct ittg_profile *profile = timeline->profile;
    return name < profile->definition_count ? profile->definitions[name]
                                            : (struct ittg_source_position){0};
}

const struct ittg_sampled_thread *ittg_sampled_thread_of(const struct ittg_timeline *timeline,
                                                         uint32_t track)
{
    uint32_t thread = timeline->profile->thread_of_track[track];
    return thread == ITTG_NO_INDEX ? NULL : &timeline->profile->threads[thread];
}

static int ends_by(const void *interval, const void *time_ns)
{
    return ((const struct ittg_state_interval *)interval)->end_ns <= *(const int64_t *)time_ns ? -1
                                                                                               : 1;
}

size_t ittg_find_state(const struct ittg_sampled_thread *thread, int64_t time_ns)
{
    return ittg_lower_bound(thread->states, thread->state_count, sizeof(*thread->states), &time_ns,
                            ends_by);
}

struct ittg_state_times ittg_state_times_of(const struct ittg_sampled_thread *thread,
                                            int64_t begin_ns, int64_t end_ns)
{
    struct ittg_state_times times = {0};

    if (!thread || begin_ns >= end_ns)
        return times;
    for (size_t i = ittg_find_state(thread, begin_ns);
         i < thread->state_count && thread->states[i].begin_ns < end_ns; i++) {
        const struct ittg_state_interval *interval = &thread->states[i];
        int64_t ns = MIN(interval->end_ns, end_ns) - MAX(interval->begin_ns, begin_ns);
        times.ns[interval->state] += ns;
        times.entries[interval->state] += interval->begin_ns >= begin_ns;
        times.known_ns += ns;
    }
    return times;
}

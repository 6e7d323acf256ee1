#include "analysis/profile.h"

#include "util/order.h"

#include <string.h>

struct ittg_source_position ittg_profile_function_position(const struct ittg_timeline *timeline,
                                                           uint32_t name)
{
    const struct ittg_profile *profile = timeline->profile;
    return name < profile->definition_count ? profile->definitions[name]
                                            : (struct ittg_source_position){0};
}

const struct ittg_sampled_thread *ittg_profile_thread_of(const struct ittg_timeline *timeline,
                                                         uint32_t track)
{
    uint32_t thread = timeline->profile->thread_of_track[track];
    return thread == ITTG_NO_INDEX ? NULL : &timeline->profile->threads[thread];
}

size_t ittg_profile_find_state(const struct ittg_sampled_thread *thread, int64_t time_ns)
{
    return ITTG_FIRST_AT_LEAST(thread->states, thread->state_count, end_ns,
                               ittg_clamp_ns(time_ns) + 1);
}

struct ittg_state_times ittg_profile_state_times(const struct ittg_sampled_thread *thread,
                                                 int64_t begin_ns, int64_t end_ns)
{
    struct ittg_state_times times = {0};

    if (!thread || begin_ns >= end_ns)
        return times;
    for (size_t i = ittg_profile_find_state(thread, begin_ns);
         i < thread->state_count && thread->states[i].begin_ns < end_ns; i++) {
        const struct ittg_state_interval *interval = &thread->states[i];
        int64_t ns = MIN(interval->end_ns, end_ns) - MAX(interval->begin_ns, begin_ns);
        times.ns[interval->state] += ns;
        times.entries[interval->state] += interval->begin_ns >= begin_ns;
        times.known_ns += ns;
    }
    return times;
}

size_t ittg_profile_find_sample(const struct ittg_sampled_thread *thread, int64_t time_ns)
{
    return ITTG_FIRST_AT_LEAST(thread->samples, thread->sample_count, time_ns, time_ns);
}

int64_t ittg_profile_sample_begin_ns(const struct ittg_sampled_thread *thread, size_t index)
{
    const struct ittg_stack_sample *sample = &thread->samples[index];
    return MAX(sample->time_ns - sample->weight_ns, index ? sample[-1].time_ns : INT64_MIN);
}

uint32_t ittg_profile_stack(const struct ittg_profile *profile, uint32_t innermost,
                            uint32_t frames[ITTG_MAX_SAMPLE_DEPTH])
{
    uint32_t count = 0;

    for (uint32_t frame = innermost; frame != ITTG_NO_INDEX && count < ITTG_MAX_SAMPLE_DEPTH;
         frame = profile->frames[frame].caller)
        frames[ITTG_MAX_SAMPLE_DEPTH - ++count] = frame;
    memmove(frames, frames + ITTG_MAX_SAMPLE_DEPTH - count, count * sizeof(*frames));
    return count;
}

uint32_t *ittg_profile_deepest_stacks(const struct ittg_profile *profile)
{
    uint16_t *depths = g_new0(uint16_t, profile->frame_count + 1);
    uint32_t *deepest = g_new0(uint32_t, profile->thread_count);

    for (uint32_t i = 0; i < profile->frame_count; i++) {
        uint32_t caller = profile->frames[i].caller;
        depths[i] = caller == ITTG_NO_INDEX ? 1 : depths[caller] + 1;
    }
    for (uint32_t t = 0; t < profile->thread_count; t++) {
        const struct ittg_sampled_thread *thread = &profile->threads[t];
        for (size_t i = 0; i < thread->sample_count; i++)
            deepest[t] = MAX(deepest[t], depths[thread->samples[i].frame]);
    }
    g_free(depths);
    return deepest;
}

void ittg_profile_free(struct ittg_profile *profile)
{
    for (uint32_t i = 0; i < profile->thread_count; i++) {
        g_free(profile->threads[i].samples);
        g_free(profile->threads[i].states);
        g_free(profile->threads[i].waits);
        g_free(profile->threads[i].totals);
    }
    g_free(profile->threads);
    g_free(profile->frames);
    g_free(profile->thread_of_track);
    g_free(profile->definitions);
    g_free(profile->wakes);
    g_free(profile);
}
